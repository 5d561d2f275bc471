// kit: stack
//! The front service passes on what is left, and names a timeout as one.

use std::time::Duration;

use stack_kit::grpc::{Client, Reply, serve, timeout_of};
use tokio::time::{Instant, sleep, timeout_at};
use tonic::{Request, Response, Status};

async fn back(request: Request<String>) -> Reply {
    println!("back is given {:?}", timeout_of(&request));
    sleep(Duration::from_secs(30)).await;
    Ok(Response::new("found".to_owned()))
}

// ANCHOR: deadline
const LONGEST: Duration = Duration::from_secs(5);
const RESERVE: Duration = Duration::from_millis(100);

fn deadline_of(request: &Request<String>) -> Instant {
    let budget = timeout_of(request).unwrap_or(LONGEST).min(LONGEST);
    Instant::now() + budget.saturating_sub(RESERVE)
}
// ANCHOR_END: deadline

// ANCHOR: call
fn too_late() -> Status {
    Status::deadline_exceeded("no time is left")
}

async fn call_until(deadline: Instant, client: &Client, text: String) -> Reply {
    // With no time left, make no call.
    let left = deadline.saturating_duration_since(Instant::now());
    if left.is_zero() {
        return Err(too_late());
    }

    // Tell the other service how long it has.
    let mut request = Request::new(text);
    request.set_timeout(left);

    // Limit our own wait.
    let Ok(reply) = timeout_at(deadline, client.call(request)).await else {
        return Err(too_late());
    };

    // tonic's timer may have fired first.
    if reply.is_err() && Instant::now() >= deadline {
        return Err(too_late());
    }
    reply
}
// ANCHOR_END: call

// ANCHOR: front
async fn front(request: Request<String>, to_back: Client) -> Reply {
    let deadline = deadline_of(&request);
    let own_work = sleep(Duration::from_millis(300));
    if timeout_at(deadline, own_work).await.is_err() {
        return Err(too_late());
    }
    call_until(deadline, &to_back, request.into_inner()).await
}
// ANCHOR_END: front

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let to_back = serve(back);
    let to_front = serve(move |request| front(request, to_back.clone()));
    let began = Instant::now();

    let mut request = Request::new("tea".to_owned());
    request.set_timeout(Duration::from_secs(1));
    let code = to_front.call(request).await.unwrap_err().code();
    println!("the caller sees {code:?} at {:?}", began.elapsed());
}
