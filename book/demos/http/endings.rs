//! Each way in which a request's context ends, and what the client gets.

#[path = "parts/stage.rs"]
mod stage;

use std::sync::Mutex;

use ctxtree::server::RequestEnd;
use ctxtree::{Context, Error};
use stage::{Server, secs, wait};
use tokio::time::sleep;

static LATEST: Mutex<Vec<Context>> = Mutex::new(Vec::new());

async fn work(ctx: Context) -> Result<(), Error> {
    LATEST.lock().unwrap().push(ctx.clone());
    ctx.run(sleep(secs(3))).await
}

fn row(event: &str, status: Option<u16>) {
    let ctx = LATEST.lock().unwrap().pop().unwrap();
    let (error, end) = (ctx.check().unwrap_err(), RequestEnd::of(&ctx).unwrap());
    let status = status.map_or("nothing".to_owned(), |status| status.to_string());
    println!("{event} | `{error:?}` | `{end:?}` | {status}");
}

fn main() {
    println!("What happens | `ctx.check()` | `RequestEnd::of(&ctx)` | The client gets");
    stage::run(async {
        for (event, limit, headers) in [
            ("The whole response has been sent", 30, &[][..]),
            ("The layer's limit expires", 2, &[]),
            (
                "The caller's `grpc-timeout` passes",
                30,
                &["grpc-timeout: 1S"],
            ),
        ] {
            let mut client = Server::of(work, secs(limit)).get_with("/", headers).await;
            wait(secs(3)).await;
            row(event, Some(client.reply().status));
        }
        let server = Server::of(work, secs(30));
        server.get("/").await.leave().await;
        row("The client leaves", None);

        let mut client = server.get("/").await;
        server.cancel_requests().await;
        row(
            "The server cancels its requests",
            Some(client.reply().status),
        );
    });
}
