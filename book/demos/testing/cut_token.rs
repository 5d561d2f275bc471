// kit: testing
//! Cancels a token at each await of a function.

use std::time::Duration;

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

// ANCHOR: wash
async fn wash(dirty: &mut Vec<u32>, clean: &mut Vec<u32>, stop: &CancellationToken) {
    while !dirty.is_empty() {
        let washing = sleep(Duration::from_secs(5));
        // This returns `None` as soon as `stop` is cancelled.
        if stop.run_until_cancelled(washing).await.is_none() {
            return;
        }
        clean.push(dirty.remove(0));
    }
}
// ANCHOR_END: wash

// ANCHOR: shown
// In a test file, put #[test] here.
fn it_stops_at_once() {
    let options = canceltest::Options::new().repeats(1);
    options.every_await(async |cut| {
        let (mut dirty, mut clean) = (vec![1, 2], Vec::new());
        let stop = CancellationToken::new();
        let future = wash(&mut dirty, &mut clean, &stop);
        cut.signal(|| stop.cancel(), future).await;

        if let Some(cancelled) = cut.cancelled_at() {
            // No time has passed since the cancel.
            assert_eq!(cancelled.elapsed(), Duration::ZERO);
        } else {
            // With no cut, every plate is washed.
            assert_eq!(clean, [1, 2]);
        }
        // No plate is lost, and the order is the same.
        assert_eq!([clean, dirty].concat(), [1, 2]);
    });
}
// ANCHOR_END: shown

fn main() {
    it_stops_at_once();
    println!("it_stops_at_once: passed");
}
