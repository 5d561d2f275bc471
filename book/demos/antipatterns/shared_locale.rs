//! Two invoices, written at once, with the language in a lock.

// ctxvet: allow-in-file(mutable-value) the page shows this mistake

use std::sync::Mutex;
use std::time::Duration;

use ctxtree::Context;
use tokio::time::sleep;

// ANCHOR: shown
struct Language(&'static str);

async fn invoice(ctx: &Context, language: &'static str) -> &'static str {
    let current = ctx.value::<Mutex<Language>>().unwrap();
    *current.lock().unwrap() = Language(language);
    render(ctx).await
}

async fn render(ctx: &Context) -> &'static str {
    sleep(Duration::from_millis(10)).await; // Loads the template.
    ctx.value::<Mutex<Language>>().unwrap().lock().unwrap().0
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let ctx = Context::background().with_value(Mutex::new(Language("English")));
    let (a, b) = tokio::join!(invoice(&ctx, "French"), invoice(&ctx, "German"));
    println!("{a} and {b}");
}
// ANCHOR_END: shown
