// kit: stack
//! tonic does not pass a request's timeout on to the next service.

use std::time::Duration;

use stack_kit::grpc::{Client, Reply, serve, timeout_of};
use tokio::time::{Instant, sleep};
use tonic::{Request, Response};

struct SaysWhenDropped(Instant);

impl Drop for SaysWhenDropped {
    fn drop(&mut self) {
        println!("back is dropped after {:?}", self.0.elapsed());
    }
}

// ANCHOR: shown
async fn back(request: Request<String>) -> Reply {
    let _guard = SaysWhenDropped(Instant::now()); // prints "back is dropped after …"
    println!("back is given {:?}", timeout_of(&request));
    sleep(Duration::from_secs(30)).await;
    Ok(Response::new("found".to_owned()))
}

async fn front(request: Request<String>, to_back: Client) -> Reply {
    sleep(Duration::from_millis(300)).await; // its own work
    to_back.call(Request::new(request.into_inner())).await
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let to_back = serve(back);
    let to_front = serve(move |request| front(request, to_back.clone()));
    // ANCHOR: caller
    let began = Instant::now();
    let mut request = Request::new("tea".to_owned());
    request.set_timeout(Duration::from_secs(1));
    let code = to_front.call(request).await.unwrap_err().code();
    println!("the caller sees {code:?} at {:?}", began.elapsed());
    // ANCHOR_END: caller
    sleep(Duration::from_secs(60)).await;
}
