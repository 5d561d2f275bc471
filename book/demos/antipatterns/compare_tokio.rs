//! A long-lived client, called by three requests, with tokio-util's token.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};

// ANCHOR: shown
use tokio_util::sync::CancellationToken as Token;

struct Index {
    limit: Duration,
}

enum Stop {
    Cancelled,
    TooSlow,
}

impl Index {
    async fn scan(&self, token: &Token, pages: u32) -> Result<u32, Stop> {
        let deadline = Instant::now() + self.limit;
        for _ in 0..pages {
            let page = timeout_at(deadline, read_page());
            match token.run_until_cancelled(page).await {
                None => return Err(Stop::Cancelled),
                Some(Err(_elapsed)) => return Err(Stop::TooSlow),
                Some(Ok(())) => {}
            }
        }
        Ok(pages)
    }
}

async fn handle(token: &Token, index: &Index) {
    match index.scan(token, 3).await {
        Ok(pages) => println!("scanned {pages} pages"),
        Err(Stop::Cancelled) => println!("request ended"),
        Err(Stop::TooSlow) => println!("index failed: too slow"),
    }
}
// ANCHOR_END: shown

async fn read_page() {
    sleep(Duration::from_millis(1)).await;
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let index = |limit| Index { limit };
    let (healthy, too_slow) = (index(Duration::from_secs(3600)), index(Duration::ZERO));
    let departed = Token::new();
    departed.cancel();
    handle(&departed, &healthy).await;
    handle(&Token::new(), &healthy).await;
    handle(&Token::new(), &too_slow).await;
}
