//! A translator that is given the context of each request.

use std::time::Duration;

use ctxtree::{Context, Error};
use tokio::time::sleep;

// ANCHOR: shown
struct Translator;

impl Translator {
    async fn translate(&self, ctx: &Context, _text: &str) -> Result<(), Error> {
        ctx.run(sleep(Duration::from_secs(1))).await
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let translator = Translator;
    let mut served = 0;
    for text in ["one", "two", "three", "four"] {
        let limit = Duration::from_millis(2500);
        let (ctx, _guard) = Context::background().with_timeout(limit);

        if translator.translate(&ctx, text).await.is_ok() {
            served += 1;
        }
    }
    println!("served {served} of 4");
}
// ANCHOR_END: shown
