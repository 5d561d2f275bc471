//! Each of the grader's tools accepts right code and catches the mistake that it is for.
//! How a check's process ends is tested through `cargo course`, in that crate.

mod cancel;
mod heap;
mod race;
mod source;
mod stepped;
mod time;

#[global_allocator]
static ALLOCATOR: grader::heap::Counting = grader::heap::Counting;
