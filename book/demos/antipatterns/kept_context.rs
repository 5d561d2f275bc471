//! A translator that keeps the context of its first request.

use std::time::Duration;

use ctxtree::{Context, Error};
use tokio::time::sleep;

// ctxvet: allow(context-in-struct) the page shows this mistake
// ANCHOR: shown
struct Translator {
    ctx: Context,
}

impl Translator {
    async fn translate(&self, _text: &str) -> Result<(), Error> {
        self.ctx.run(sleep(Duration::from_secs(1))).await
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let mut cached = None;
    let mut served = 0;
    for text in ["one", "two", "three", "four"] {
        let limit = Duration::from_millis(2500);
        let (ctx, _guard) = Context::background().with_timeout(limit);

        let translator = cached.get_or_insert_with(|| Translator { ctx });
        if translator.translate(text).await.is_ok() {
            served += 1;
        }
    }
    println!("served {served} of 4");
}
// ANCHOR_END: shown
