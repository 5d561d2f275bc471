//! Four ways to deal with a guard that you do not mean to call.

use std::mem;

use ctxtree::Context;

// ctxvet: allow(lost-guard) the page shows this mistake
// ctxvet: allow(lost-guard) the page shows this mistake
// ctxvet: allow(lost-guard) the page shows this mistake
fn main() {
    // ANCHOR: shown
    let root = Context::background();

    let (a, _) = root.with_cancel();
    let (b, _guard) = root.with_cancel();
    let c = root.with_cancel().0;
    let (d, guard) = root.with_cancel();
    mem::forget(guard);

    let all = [("a", a), ("b", b), ("c", c), ("d", d)];
    let live = all.iter().filter(|(_, ctx)| !ctx.is_done());
    println!("live: {:?}", Vec::from_iter(live.map(|(name, _)| name)));
    // ANCHOR_END: shown
}
