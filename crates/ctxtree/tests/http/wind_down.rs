//! What becomes of a handler or a body that outlives its context, on virtual time.

use std::future::pending;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{self, Wake, Waker};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use bytes::Bytes;
use ctxtree::server::{ContextLayer, EndsCleanly, RequestEnd};
use ctxtree::{Context, Error};
use futures_util::{StreamExt, stream};
use http::{HeaderMap, Request, Response};
use http_body::Body as _;
use http_body_util::{BodyExt, Channel, Full};
use tokio::time::{advance, sleep, timeout};
use tower::ServiceExt;

use crate::layer::{answer, open, with_timeout};
use crate::peers::{LIMIT, WIND_DOWN, ms, request, timed};

async fn status_and_text(app: Router) -> (u16, Bytes) {
    let response = app.oneshot(request("GET", "/")).await.unwrap();
    let status = response.status().as_u16();
    (status, response.collect().await.unwrap().to_bytes())
}

#[tokio::test(start_paused = true)]
async fn a_deaf_handler_is_dropped_and_answered_for() {
    let cases = [
        (LIMIT * 2, LIMIT, 504, "context deadline exceeded"),
        (ms(2000), ms(2000), 503, "context canceled"),
    ];
    for (grace, ends, status, text) in cases {
        let layer = ContextLayer::new(LIMIT);
        layer.shutdown().cancel_after(grace);
        let held = Arc::new(());
        let weak = Arc::downgrade(&held);
        let mut held = Some(held);
        let service = tower::Layer::layer(
            &layer,
            tower::service_fn(|_| {
                let held = held.take();
                async move { (pending::<io::Result<Response<String>>>().await, held).0 }
            }),
        );
        let mut future = std::pin::pin!(service.oneshot(Request::new(())));
        let (response, took) = timed(&mut future).await;
        assert_eq!((took, weak.strong_count()), (ends + WIND_DOWN, 0));
        let response = response.unwrap();
        assert_eq!(response.status(), status);
        assert_eq!(response.collect().await.unwrap().to_bytes(), text);
    }
}

#[tokio::test(start_paused = true)]
async fn a_handler_that_notices_gives_its_own_answer_until_the_wind_down_is_over() {
    let default = ContextLayer::new(LIMIT);
    for (layer, needs, status) in [
        (default.clone(), WIND_DOWN, 200),
        (default.clone(), WIND_DOWN + ms(1), 504),
        (default.clone().with_wind_down(Duration::ZERO), ms(1), 504),
        (default.with_wind_down(Duration::MAX), LIMIT * 100, 200),
    ] {
        let partial = move |ctx: Context| async move {
            ctx.done().await;
            sleep(needs).await;
            "partial"
        };
        let (got, text) = status_and_text(Router::new().fallback(partial).layer(layer)).await;
        assert_eq!((got, text == "partial"), (status, status == 200));
    }
}

#[tokio::test(start_paused = true)]
async fn a_handler_that_uses_up_the_tasks_budget_is_dropped_too() {
    async fn busy() {
        for _ in 0..1_000_000 {
            tokio::task::consume_budget().await;
        }
    }
    let app = Router::new().fallback(busy).layer(ContextLayer::new(LIMIT));
    let request = tokio::spawn(status_and_text(app));
    tokio::task::yield_now().await;
    advance(LIMIT + WIND_DOWN).await;
    assert_eq!(request.await.unwrap().0, 504);
}

async fn streaming(body: Body) -> (Context, ctxtree::server::ResponseBody<Body>) {
    let layer = ContextLayer::new(LIMIT);
    let (ctx, response) = answer(&layer, Request::new(()), Response::new(body)).await;
    (ctx, response.into_body())
}

#[tokio::test(start_paused = true)]
async fn a_stalled_body_is_dropped_and_fails() {
    let (mut sender, body) = Channel::<Bytes>::new(1);
    let (ctx, mut body) = streaming(Body::new(body)).await;
    let (frame, took) = timed(body.frame()).await;
    let error = Error::find(&*frame.unwrap().unwrap_err());
    assert_eq!(error, Some(Error::DeadlineExceeded));
    assert_eq!(took, LIMIT + WIND_DOWN);
    assert_eq!(RequestEnd::of(&ctx), Some(RequestEnd::TimeLimit));
    assert!(sender.send_data("late".into()).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_body_that_is_always_ready_fails_at_the_same_moment() {
    let endless = stream::repeat("row").map(io::Result::Ok);
    let (_ctx, mut body) = streaming(Body::from_stream(endless)).await;
    advance(LIMIT + WIND_DOWN - ms(1)).await;
    assert!(body.frame().await.unwrap().is_ok());
    advance(ms(1)).await;
    assert!(body.frame().await.unwrap().is_err());
}

#[tokio::test(start_paused = true)]
async fn the_handler_and_its_body_share_one_wind_down() {
    let late = async |ctx: Context| {
        ctx.done().await;
        sleep(ms(500)).await;
        Body::from_stream(stream::pending::<io::Result<Bytes>>())
    };
    let layer = ContextLayer::new(LIMIT);
    layer.shutdown().cancel();
    let app = Router::new().fallback(late).layer(layer);
    let whole = async {
        let response = app.oneshot(request("GET", "/")).await.unwrap();
        response.collect().await.is_ok()
    };
    assert_eq!(timed(whole).await, (false, WIND_DOWN));
}

#[tokio::test(start_paused = true)]
async fn a_body_that_ends_after_its_context_is_whole_only_if_something_vouches_for_it() {
    for (what, whole) in [
        ("nothing", false),
        ("trailers", false),
        ("a longer length", false),
        ("its length", true),
        ("an error status", true),
        ("the extension", true),
    ] {
        let (mut sender, body) = Channel::<Bytes>::new(2);
        let head = match what {
            "a longer length" => Response::builder().header("content-length", 5),
            "its length" => Response::builder().header("content-length", 4),
            "an error status" => Response::builder().status(500),
            "the extension" => Response::builder().extension(EndsCleanly),
            _ => Response::builder(),
        };
        let layer = ContextLayer::new(LIMIT);
        let (ctx, response) = answer(&layer, Request::new(()), head.body(body).unwrap()).await;
        ctx.done().await;
        sender.send_data("part".into()).await.unwrap();
        if what == "trailers" {
            sender.send_trailers(HeaderMap::new()).await.unwrap();
        }
        drop(sender);
        assert_eq!(response.collect().await.is_ok(), whole, "{what}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_cannot_announce_a_doubtful_end_and_so_skip_the_error() {
    for late in [false, true] {
        // Mapping the frames hides the length, and keeps `is_end_stream`.
        let body = Full::new(Bytes::from("part")).map_frame(|frame| frame);
        let (_ctx, mut body) = streaming(Body::new(body)).await;
        advance(LIMIT * late.into()).await;
        assert!(body.frame().await.unwrap().is_ok());
        assert_eq!(body.is_end_stream(), !late);
        assert_eq!(body.frame().await.is_some_and(|last| last.is_err()), late);
    }
}

#[tokio::test(start_paused = true)]
async fn a_route_may_have_a_longer_or_a_shorter_limit() {
    let layer = ContextLayer::new(LIMIT).with_route_limits(|head| match head.uri.path() {
        "/events" => Some(Duration::MAX),
        "/health" => Some(ms(100)),
        _ => None,
    });
    for (path, asked, remaining) in [
        ("/events", None, None),
        ("/events", Some("1M"), Some(LIMIT * 2)),
        ("/health", Some("1S"), Some(ms(100))),
        ("/other", None, Some(LIMIT)),
    ] {
        let mut request = asked.map_or(Request::new(()), with_timeout);
        *request.uri_mut() = path.parse().unwrap();
        assert_eq!(open(&layer, request).await.0.remaining(), remaining);
    }
    let shown = "ContextLayer { time_limit: 30s, wind_down: 750ms, .. }";
    assert_eq!(format!("{layer:?}"), shown);
}

#[tokio::test(start_paused = true)]
async fn a_caller_that_hangs_up_just_before_its_timeout_has_timed_out() {
    use RequestEnd::{CallerTimeout, Disconnected};
    for (asked, leaves, end) in [
        (Some("1S"), ms(949), Disconnected),
        (Some("1S"), ms(950), CallerTimeout),
        (None, LIMIT - ms(1), Disconnected),
    ] {
        let request = asked.map_or(Request::new(()), with_timeout);
        let (ctx, response) = open(&ContextLayer::new(LIMIT), request).await;
        advance(leaves).await;
        drop(response);
        assert_eq!(RequestEnd::of(&ctx), Some(end));
    }
}

#[tokio::test(start_paused = true)]
async fn a_request_learns_of_the_drain_while_it_is_live() {
    use ctxtree::server::draining;
    let layer = ContextLayer::new(LIMIT);
    let (ctx, _response) = open(&layer, Request::new(())).await;
    assert!(timeout(ms(1), draining(&ctx)).await.is_err());
    layer.shutdown().cancel_after(LIMIT);
    assert_eq!(timed(draining(&ctx)).await.1, Duration::ZERO);
    assert!(!ctx.is_done());

    let no_server = Context::background();
    assert!(timeout(LIMIT, draining(&no_server)).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_cause_tells_the_client_why_but_not_where() {
    for (given, text) in [
        (true, "the database is slow"),
        (false, "context deadline exceeded"),
    ] {
        let slow = move |ctx: Context| async move {
            let (ctx, _guard) = match given {
                true => ctx.with_timeout_cause(ms(20), "the database is slow"),
                false => ctx.with_timeout(ms(20)),
            };
            ctx.done().await;
            ctx.cause().unwrap()
        };
        let app = Router::new().fallback(slow).layer(ContextLayer::new(LIMIT));
        assert_eq!(status_and_text(app).await, (504, text.into()));
    }
}

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, SeqCst);
    }
}

#[tokio::test(start_paused = true)]
async fn the_end_of_a_request_does_not_wake_its_own_task() {
    let woken = Arc::new(Woken::default());
    let waker = Waker::from(woken.clone());
    let (_sender, body) = Channel::<Bytes>::new(1);
    let (ctx, mut body) = streaming(Body::new(body)).await;
    let polled = Pin::new(&mut body).poll_frame(&mut task::Context::from_waker(&waker));
    drop(body);
    assert!(polled.is_pending() && ctx.is_done() && !woken.0.load(SeqCst));
}

#[tokio::test(start_paused = true)]
async fn a_waiting_request_hears_a_shutdown_and_leaves_no_waker_whenever_it_got_a_child() {
    for (child_at_poll, shuts_down) in (0..3).flat_map(|poll| [(poll, false), (poll, true)]) {
        let layer = ContextLayer::new(LIMIT);
        let handler = tower::service_fn(|request: Request<()>| {
            let ctx = request.extensions().get::<Context>().unwrap().clone();
            let (mut polls, mut children) = (0.., Vec::new());
            std::future::poll_fn(move |_| {
                children.extend((polls.next() == Some(child_at_poll)).then(|| ctx.with_cancel()));
                task::Poll::<io::Result<Response<String>>>::Pending
            })
        });
        let mut future = Box::pin(tower::Layer::layer(&layer, handler).oneshot(Request::new(())));
        let woken = Arc::new(Woken::default());
        for _ in 0..2 {
            let waker = Waker::from(woken.clone());
            let polled = future.as_mut().poll(&mut task::Context::from_waker(&waker));
            assert!(polled.is_pending());
        }
        if shuts_down {
            layer.shutdown().cancel();
        }
        drop(future);
        assert_eq!(woken.0.load(SeqCst), shuts_down);
        assert_eq!(Arc::strong_count(&woken), 1);
    }
}

/// A bridge lives as one of its context's values.
#[tokio::test(start_paused = true)]
async fn a_request_keeps_what_it_inherited_after_its_handler_and_its_layer_are_gone() {
    for is_outer in [false, true] {
        let token = tokio_util::sync::CancellationToken::new();
        let (mut layer, mut request) = (ContextLayer::new(LIMIT), Request::new(()));
        match is_outer {
            true => drop(
                request
                    .extensions_mut()
                    .insert(Context::from(token.clone())),
            ),
            false => layer = layer.with_parent(&Context::from(token.clone())),
        }
        let deaf = tower::service_fn(|_| pending::<io::Result<Response<String>>>());
        let response = tower::Service::call(&mut tower::Layer::layer(&layer, deaf), request);
        drop(layer);
        let cancel = async {
            sleep(ms(2000)).await;
            token.cancel();
        };
        let ((response, took), ()) = tokio::join!(timed(response), cancel);
        assert_eq!(response.unwrap().status(), 503);
        assert_eq!(took, ms(2000) + WIND_DOWN);
    }
}
