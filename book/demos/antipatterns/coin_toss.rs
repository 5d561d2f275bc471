//! A done context against work that is ready, in `select!` and in `run`.

use std::future::ready;

use ctxtree::Context;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    // ANCHOR: shown
    let (ctx, guard) = Context::background().with_cancel();
    guard.cancel();

    let mut select_chose_work = false;
    let mut run_chose_work = false;
    for _ in 0..1000 {
        tokio::select! {
            _ = ctx.done() => {}
            _ = ready(()) => select_chose_work = true,
        }
        if ctx.run(ready(())).await.is_ok() {
            run_chose_work = true;
        }
    }
    println!("select! ever chose the work: {select_chose_work}");
    println!("ctx.run ever chose the work: {run_chose_work}");
    // ANCHOR_END: shown
}
