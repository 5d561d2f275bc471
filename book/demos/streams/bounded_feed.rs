// kit: streams
//! A shutdown that does not wait for ever for a client.

#[path = "parts/clock.rs"]
mod clock;
#[path = "parts/ticks.rs"]
mod ticks;
#[path = "parts/time.rs"]
mod time;

use clock::serve;
use stream_fixtures::Server;
use time::SECOND;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (start, (server, client)) = (Instant::now(), Server::with_client());
    // ANCHOR: shown
    let _connection = client.open("/clock").await; // never read
    let stop = sleep(SECOND.mul_f64(3.5));
    let draining = CancellationToken::new();
    let timer = async {
        stop.await; // Step 1.
        draining.cancel(); // Step 2.
        sleep(10 * SECOND).await; // Step 3.
    };
    tokio::select! {
        () = serve(server, draining.clone()) => println!("stopped at {:?}", start.elapsed()),
        () = timer => println!("gave up at {:?}", start.elapsed()),
    }
    // ANCHOR_END: shown
}
