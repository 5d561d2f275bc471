//! A connection that prints what happens to it.

use std::future::pending;
use std::io;

use tokio::task::yield_now;

pub struct Conn;

impl Conn {
    pub async fn slow_query(&mut self) {
        println!("query sent");
        pending().await
    }

    pub async fn reset(&mut self) -> io::Result<()> {
        yield_now().await;
        println!("query stopped, transaction rolled back");
        Ok(())
    }

    pub fn give_back(self) {
        println!("connection given back");
    }
}
