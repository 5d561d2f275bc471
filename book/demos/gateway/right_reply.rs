//! Drops a call to a client whose task reads every reply.

#[path = "parts/driver.rs"]
mod driver;
#[path = "parts/redis.rs"]
mod redis;

use std::time::Duration;

use driver::Client;
use redis::Redis;
use tokio::time::timeout;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    // ANCHOR: shown
    let client = Client::new(Redis::connect());
    let _ = timeout(Duration::from_millis(50), client.call("GET balance:ann")).await;
    println!("Bob has {}", client.call("GET balance:bob").await);
    // ANCHOR_END: shown
}
