//! A wrapper that keeps its source, and a handler that looks inside every wrapper.

use std::error::Error as StdError;
use std::fmt;
use std::time::Duration;

use textbook::{Context, Error};
use tokio::time::sleep;

type AnyError = Box<dyn StdError + Send + Sync>;

// ANCHOR: shown
#[derive(Debug)]
struct LoadFailed {
    inner: AnyError,
}

impl fmt::Display for LoadFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("could not load user 7")
    }
}

impl StdError for LoadFailed {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&*self.inner) // `*` reaches the error inside the box.
    }
}

async fn load_user(ctx: &Context) -> Result<(), LoadFailed> {
    let query = sleep(Duration::from_secs(5));
    let result = ctx.run(query).await;
    result.map_err(|error| LoadFailed {
        inner: Box::new(error),
    })
}
// ANCHOR_END: shown

// ANCHOR: status
fn status(error: &(dyn StdError + 'static)) -> u16 {
    match error.downcast_ref::<Error>() {
        Some(Error::Canceled) => 499,
        Some(Error::DeadlineExceeded) => 504,
        None => match error.source() {
            Some(inner) => status(inner),
            None => 500,
        },
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let root = Context::background();
    let (ctx, _guard) = root.with_timeout(Duration::from_secs(1));
    let error = load_user(&ctx).await.unwrap_err();
    println!("status {}: {error}", status(&error));
}
// ANCHOR_END: status
