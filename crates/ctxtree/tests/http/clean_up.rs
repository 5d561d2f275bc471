//! Clean-up that survives its handler, on virtual time.

use std::future::pending;
use std::time::Duration;

use axum::Router;
use ctxtree::server::{CleanUp, ContextLayer};
use ctxtree::{Context, Error};
use http::Request;
use tokio::sync::mpsc::unbounded_channel;
use tokio::time::{sleep, timeout};
use tower::ServiceExt;

use crate::layer::open;
use crate::peers::{LIMIT, ms, request, timed};

const OWN_LIMIT: Duration = ms(2000);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Seat;

#[tokio::test(start_paused = true)]
async fn it_runs_once_under_its_own_limit_however_the_handler_ends() {
    for how in ["returns", "panics", "times out", "is deaf", "is dropped"] {
        let (report, mut reports) = unbounded_channel();
        let handler = move |ctx: Context| async move {
            let _release = CleanUp::new(&ctx.with_value(Seat), OWN_LIMIT, async move |ctx| {
                let seen = (ctx.remaining(), ctx.value().copied());
                ctx.run(sleep(ms(1000))).await.unwrap();
                report.send(seen).unwrap();
            });
            assert_ne!(how, "panics");
            match how {
                "returns" => {}
                "times out" => _ = ctx.done().await,
                _ => pending().await,
            }
        };
        let layer = ContextLayer::new(LIMIT);
        let app = Router::new().fallback(handler).layer(layer.clone());
        let patience = if how == "is dropped" { 1 } else { 60_000 };
        _ = tokio::spawn(timeout(ms(patience), app.oneshot(request("GET", "/")))).await;

        assert_eq!(timed(layer.shutdown().cleaned_up()).await.1, ms(1000));
        assert_eq!(reports.try_recv(), Ok((Some(OWN_LIMIT), Some(Seat))));
        assert_eq!(reports.recv().await, None, "{how}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_waits_for_no_longer_than_the_limit_and_not_for_a_dismissed_one() {
    let layer = ContextLayer::new(LIMIT);
    let (ctx, _response) = open(&layer, Request::new(())).await;
    let (stuck, shutdown) = (|_| pending(), layer.shutdown());

    CleanUp::new(&ctx, OWN_LIMIT, stuck).dismiss();
    assert_eq!(timed(shutdown.cleaned_up()).await.1, Duration::ZERO);

    drop(CleanUp::new(&ctx, OWN_LIMIT, stuck));
    assert_eq!(timed(shutdown.cleaned_up()).await.1, OWN_LIMIT);

    let straggler = CleanUp::new(&ctx, OWN_LIMIT, stuck);
    assert_eq!(timed(shutdown.cleaned_up()).await.1, ms(50));
    tokio::spawn(async move { drop(straggler) });
    assert_eq!(timed(shutdown.cleaned_up()).await.1, OWN_LIMIT);
}

#[tokio::test(start_paused = true)]
async fn finish_waits_for_it_and_passes_its_panic_on() {
    let (ctx, guard) = Context::background().with_cancel();
    guard.cancel();
    let taking = |time| CleanUp::new(&ctx, OWN_LIMIT, move |_| sleep(time));
    assert_eq!(timed(taking(ms(5)).finish()).await, (Ok(()), ms(5)));
    let too_slow = (Err(Error::DeadlineExceeded), OWN_LIMIT);
    assert_eq!(timed(taking(LIMIT).finish()).await, too_slow);

    let broken = CleanUp::new(&ctx, OWN_LIMIT, async |_| panic!("broken"));
    assert_eq!(format!("{broken:?}"), "CleanUp { .. }");
    assert!(tokio::spawn(broken.finish()).await.unwrap_err().is_panic());
}

#[tokio::test(start_paused = true)]
async fn it_may_be_dropped_on_a_thread_outside_the_runtime() {
    let (report, ran) = tokio::sync::oneshot::channel();
    let ctx = Context::background();
    let clean_up = CleanUp::new(&ctx, OWN_LIMIT, async |_| report.send(()).unwrap());
    std::thread::spawn(|| drop(clean_up)).join().unwrap();
    ran.await.unwrap();
}
