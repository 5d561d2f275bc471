// kit: testing
//! Lets `canceltest` drop two versions of a function.

#[path = "parts/seating.rs"]
mod seating;

use std::panic;

use seating::{Guests, seat};

// ANCHOR: shown
fn no_guest_is_lost(function: impl AsyncFn(&Guests, &Guests)) {
    canceltest::every_await(async |cut| {
        let (waiting, seated) = (Guests::new(vec!["Ada"]), Guests::default());
        cut.run(function(&waiting, &seated)).await;
        // `into_inner` takes the list out of its `Mutex`.
        let guests = waiting.into_inner().len() + seated.into_inner().len();
        assert!(guests == 1, "{guests} guests are left");
    });
}
// ANCHOR_END: shown

// ANCHOR: repaired
async fn repaired(waiting: &Guests, seated: &Guests) {
    let mut waiting = waiting.lock().await;
    let mut seated = seated.lock().await;
    seated.push(waiting.pop().unwrap());
}
// ANCHOR_END: repaired

fn report(name: &str, test: fn()) {
    match panic::catch_unwind(test) {
        Ok(()) => println!("{name}: passed"),
        Err(panic) => {
            // The rest of the message depends on the build's debug info.
            let message = panic.downcast::<String>().unwrap();
            let first_line = message.lines().find(|line| !line.is_empty());
            println!("{name}: FAILED\n{}", first_line.unwrap());
        }
    }
}

fn main() {
    panic::set_hook(Box::new(|_| {}));
    report("seat", || no_guest_is_lost(seat));
    report("repaired", || no_guest_is_lost(repaired));
}
