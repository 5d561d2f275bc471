//! Forwards the server's kill to each request with a task.

use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::sleep;

async fn serve(_kill: watch::Receiver<()>) {
    sleep(Duration::from_millis(5)).await;
}

// ANCHOR: shown
async fn request(mut server_kill: watch::Receiver<()>) {
    let (switch, kill) = watch::channel(());
    tokio::spawn(async move {
        let _ = server_kill.changed().await;
        drop(switch); // Closes the request's channel.
    });
    serve(kill).await;
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (_server_switch, server_kill) = watch::channel(());
    for _ in 0..10_000 {
        request(server_kill.clone()).await;
    }
    let tasks = Handle::current().metrics().num_alive_tasks();
    println!("tasks alive: {tasks}");
}
// ANCHOR_END: shown
