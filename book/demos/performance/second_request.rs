//! Counts the allocations of three like requests, one after another on one thread.

#![allow(dead_code, reason = "the values are stored and never read")]

use grader::heap::{Counting, measure};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Id(u64);
struct User(u64);
struct Locale(&'static str);

macro_rules! requests {
    ($library:ident) => {
        let (server, _guard) = $library::Context::background().with_cancel();
        drop(server.with_cancel());
        for id in 1..=3 {
            let request = || {
                let ctx = server.with_value(Id(id)).with_value(User(7));
                drop(ctx.with_value(Locale("en")).with_cancel());
            };
            let count = measure(request).1.allocations;
            let tone = if count == 0 { "live" } else { "" };
            let library = stringify!($library);
            println!("{library} | request {id} | {count} allocations | {tone}");
        }
    };
}

fn main() {
    requests!(textbook);
    requests!(ctxtree);
}
