//! The `cargo course` command, `cargo test -p exercises`, and the book's preprocessor.
//!
//! docs/architecture.md follows an answer through these modules.

mod answer_file;
mod backup;
mod book;
pub mod catalogue;
pub mod commands;
mod demo;
mod directive;
mod files;
pub mod grading;
pub mod live;
mod lock;
mod parallel;
mod progress;
mod reset;
mod select;
mod starters;
mod stored;
mod targets;
mod terminal;
mod update;
mod variants;
pub mod verdict;
#[cfg(feature = "cli")]
pub mod watch;
