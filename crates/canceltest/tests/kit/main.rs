//! The kit accepts right code, catches wrong code, and names the line.

mod cuts;
mod field_bugs;
mod hangs;
mod leftovers;
mod messages;
mod operations;
mod outside;
mod verdict;
