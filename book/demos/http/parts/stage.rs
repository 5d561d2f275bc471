//! Runs a program beside the checks' loopback server, with a clock that moves only in `wait`.
#![allow(unused_imports, reason = "each program uses a part of this")]

#[path = "../../../../exercises/http/checks/loopback.rs"]
mod loopback;

pub use grader::time::{elapsed, millis, secs};
pub use loopback::{Reply, Server, head, post_head, wait};

pub fn run(program: impl Future<Output = ()>) {
    let outcome = grader::stepped::stepped_time(async {
        program.await;
        Ok(())
    });
    outcome.expect("a program makes no checks");
}
