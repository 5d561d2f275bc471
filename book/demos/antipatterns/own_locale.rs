//! Two invoices, written at once, each under a child with its own language.

use std::time::Duration;

use ctxtree::Context;
use tokio::time::sleep;

struct Language(&'static str);

// ANCHOR: shown
async fn invoice(ctx: &Context, language: &'static str) -> &'static str {
    let child = ctx.with_value(Language(language));
    render(&child).await
}

async fn render(ctx: &Context) -> &'static str {
    sleep(Duration::from_millis(10)).await; // Loads the template.
    ctx.value::<Language>().map_or("English", |found| found.0)
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let ctx = Context::background().with_value(Language("English"));
    let (a, b) = tokio::join!(invoice(&ctx, "French"), invoice(&ctx, "German"));
    println!("{a} and {b}");
}
// ANCHOR_END: shown
