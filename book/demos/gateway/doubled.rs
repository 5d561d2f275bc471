//! The share that was recorded as served in time, at twice the capacity and with a deadline.

#[path = "parts/recorded.rs"]
mod recorded;

fn main() {
    let served = recorded::nearest("doubled-deadline", [30, 50, 70]);
    println!("about {served}%");
}
