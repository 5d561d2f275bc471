//! Records thirty blocks of work under a timeout of 1 s, with and without a yield after each.

use std::time::Duration;

use grader::stepped::spend;
use tokio::task::yield_now;
use tokio::time::{Instant, sleep_until, timeout};

const LIMIT: Duration = Duration::from_secs(1);

async fn record(lane: &str, yields: bool) {
    let start = Instant::now();
    let now = move || start.elapsed().as_millis();
    let due = Duration::from_millis(100);
    let neighbour = tokio::spawn(async move {
        sleep_until(start + due).await;
        now()
    });
    yield_now().await;

    let work = async {
        for _ in 0..30 {
            spend(Duration::from_millis(100));
            if yields {
                yield_now().await;
            }
        }
    };
    let _ = timeout(LIMIT, work).await;
    println!("{lane} | 0 | {} | compresses | live", now());
    let ran = neighbour.await.expect("it does not panic");
    println!(
        "other task ({lane}) | {} | {ran} | waits | bad",
        due.as_millis()
    );
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    record("no yield", false).await;
    record("yield", true).await;
}
