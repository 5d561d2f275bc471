//! The p99 that was recorded for a service that takes no notice of departed clients.

#[path = "parts/recorded.rs"]
mod recorded;

fn main() {
    let p99 = recorded::nearest("real-none-p99", [150, 180, 2000]);
    println!("about {p99} ms");
}
