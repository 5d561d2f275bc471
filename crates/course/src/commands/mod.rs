//! One function for each command. Each returns whether all was well.

mod check;
mod current;
mod demo;
mod hint;
mod list;
mod refresh;
mod reset;
mod solution;
mod test;
mod verify;

pub use check::check;
pub use demo::demo;
pub use hint::hint;
pub use list::list;
pub use refresh::refresh;
pub use reset::reset;
pub use solution::solution;
pub use test::test;
pub use verify::{Runs, verify};
