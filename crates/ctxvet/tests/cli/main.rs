//! The command, run as a user would run it.

mod cases;
mod command;
mod limits;
mod project;
