//! What each context holds after the request has been cancelled.

use std::time::Duration;

use ctxtree::Context;

struct TraceId(u32);

// ctxvet: allow(context-not-first) the context is what it prints, not what it runs under
fn show(depth: usize, label: &str, ctx: &Context, wanted_live: bool) {
    let trace = match ctx.value::<TraceId>() {
        Some(TraceId(id)) => format!("trace {id}"),
        None => "no trace".to_owned(),
    };
    let (state, tone) = match (ctx.is_done(), wanted_live) {
        (true, _) => ("done", "done"),
        (false, true) => ("live", "live"),
        (false, false) => ("live", "bad"),
    };
    println!("{}{label} | {state}, {trace} | {tone}", "  ".repeat(depth));
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let limit = Duration::from_secs(5);
    let (root, second_root) = (Context::background(), Context::background());
    let (request, guard) = root.with_value(TraceId(7)).with_cancel();
    let (geocode, _geocode_guard) = second_root.with_timeout(limit);
    guard.cancel();

    show(0, "root in main", &root, true);
    show(1, "request", &request, false);
    show(0, "root in geocode", &second_root, true);
    show(1, "timeout of 5 s", &geocode, false);
}
