//! A warning for slow requests, whose timer ends with its request.

use std::sync::Arc;
use std::time::Duration;

use textbook::{Error, Node};
use tokio::runtime::Handle;
use tokio::time::sleep;

// ANCHOR: shown
fn warn_if_slow(request: Arc<Node>) {
    tokio::spawn(async move {
        tokio::select! {
            () = sleep(Duration::from_secs(30)) => println!("slow request"),
            _ = request.done() => {} // Drops the sleep, and the task ends.
        }
    });
}

async fn handle_request(server: &Arc<Node>) {
    let request = server.child();
    warn_if_slow(request.clone());

    sleep(Duration::from_millis(10)).await; // the work
    request.cancel(Error::Canceled);
}
// ANCHOR_END: shown

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let server = Node::root();
    for _ in 0..1000 {
        handle_request(&server).await;
    }
    sleep(Duration::from_millis(1)).await; // Lets the last task run.
    let tasks = Handle::current().metrics().num_alive_tasks();
    println!("{} children, {tasks} tasks", server.child_count());
}
