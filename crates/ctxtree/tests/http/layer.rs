//! The layer as a plain service, on virtual time.

use std::convert::Infallible;
use std::future::{Ready, pending, ready};
use std::task::{self, Poll, Waker};
use std::time::Duration;
use std::{io, panic, sync::mpsc};

use axum::Router;
use axum::body::Body;
use axum::routing::get;
use bytes::Bytes;
use ctxtree::server::{ContextLayer, RequestEnd, ResponseBody};
use ctxtree::{Context, Error};
use http::{HeaderMap, Request, Response, StatusCode};
use http_body::Body as _;
use http_body_util::{BodyExt, Channel, Full};
use tokio::time::{Instant, sleep};
use tower::{BoxError, Layer, Service, ServiceExt, service_fn};

const SECOND: Duration = Duration::from_secs(1);
const LIMIT: Duration = Duration::from_secs(30);

pub fn with_timeout(value: &str) -> Request<()> {
    Request::builder()
        .header("grpc-timeout", value)
        .body(())
        .unwrap()
}

/// Passes a request through the layer to a service that answers `response`.
pub async fn answer<B: http_body::Body<Data = Bytes, Error: Into<BoxError>>>(
    layer: &ContextLayer,
    request: Request<()>,
    response: Response<B>,
) -> (Context, Response<ResponseBody<B>>) {
    let (mut seen, mut response) = (None, Some(response));
    let service = layer.layer(service_fn(|request: Request<()>| {
        seen = request.extensions().get::<Context>().cloned();
        ready(response.take().ok_or("called twice"))
    }));
    let response = service.oneshot(request).await.unwrap();
    (seen.unwrap(), response)
}

pub async fn open(layer: &ContextLayer, request: Request<()>) -> (Context, impl Sized + use<>) {
    answer(layer, request, Response::new(String::from("unsent"))).await
}

async fn text(body: impl http_body::Body<Error: std::fmt::Debug>) -> Bytes {
    body.collect().await.unwrap().to_bytes()
}

#[tokio::test(start_paused = true)]
async fn the_shorter_of_the_limit_and_the_callers_timeout_ends_the_request() {
    let cases = [
        (Request::new(()), LIMIT, RequestEnd::TimeLimit),
        (with_timeout("99999999H"), LIMIT, RequestEnd::TimeLimit),
        (with_timeout("30S"), LIMIT, RequestEnd::TimeLimit),
        (with_timeout("2S"), SECOND * 2, RequestEnd::CallerTimeout),
        (
            with_timeout("0S"),
            Duration::ZERO,
            RequestEnd::CallerTimeout,
        ),
    ];
    for (request, after, end) in cases {
        let start = Instant::now();
        let (ctx, _response) = open(&ContextLayer::new(LIMIT), request).await;
        assert_eq!(ctx.is_done(), after.is_zero());
        assert_eq!(ctx.done().await, Error::DeadlineExceeded);
        assert_eq!((start.elapsed(), RequestEnd::of(&ctx)), (after, Some(end)));
        assert_eq!(ctx.cause().unwrap().location().file(), file!());
    }
}

#[tokio::test]
async fn the_longest_limit_is_none() {
    let (ctx, _response) = open(&ContextLayer::new(Duration::MAX), Request::new(())).await;
    assert_eq!((ctx.deadline(), RequestEnd::of(&ctx)), (None, None));
}

#[tokio::test]
async fn a_malformed_timeout_gets_400_with_the_reason_and_never_reaches_the_service() {
    for (value, reason) in [
        ("-1S", "digits only"),
        ("123456789S", "8 digits"),
        ("<b>", "units"),
    ] {
        let unreached =
            service_fn(|_| -> Ready<Result<Response<String>, Infallible>> { panic!("called") });
        let service = ContextLayer::new(LIMIT).layer(unreached);
        let (head, mut body) = service
            .oneshot(with_timeout(value))
            .await
            .unwrap()
            .into_parts();
        assert_eq!(head.status, StatusCode::BAD_REQUEST);
        assert_eq!(head.headers["content-type"], "text/plain; charset=utf-8");

        let promised = (body.size_hint().exact(), body.is_end_stream());
        let message = String::from_utf8(text(&mut body).await.into()).unwrap();
        assert_eq!(promised, (Some(message.len() as u64), false));
        assert!(body.is_end_stream());
        assert!(
            message.contains(reason) && !message.contains(value),
            "{message}"
        );
    }
}

#[tokio::test]
async fn the_context_is_live_while_the_body_streams() {
    for trailers in [false, true] {
        let (mut sender, body) = Channel::<Bytes>::new(2);
        let layer = ContextLayer::new(LIMIT);
        let (ctx, mut response) = answer(&layer, Request::new(()), Response::new(body)).await;
        sender.send_data("part".into()).await.unwrap();
        assert!(response.frame().await.is_some() && !ctx.is_done());

        if trailers {
            sender.send_trailers(HeaderMap::new()).await.unwrap();
        }
        drop(sender);
        assert_eq!(response.frame().await.is_some(), trailers);
        assert_eq!(RequestEnd::of(&ctx), Some(RequestEnd::ResponseSent));
        assert!(!trailers || response.frame().await.is_none());
    }
}

#[tokio::test]
async fn a_dropped_body_is_a_disconnect_only_if_something_was_left_to_send() {
    use RequestEnd::{Disconnected, ResponseSent};
    let cases = [
        ("GET", 200, None, Disconnected),
        ("GET", 200, Some("5"), Disconnected),
        ("GET", 200, Some("4"), ResponseSent),
        ("HEAD", 200, None, ResponseSent),
        ("GET", 101, None, ResponseSent),
        ("GET", 204, None, ResponseSent),
        ("GET", 304, None, ResponseSent),
    ];
    for (method, status, length, end) in cases {
        let (mut sender, body) = Channel::<Bytes>::new(1);
        let mut response = Response::builder().status(status).body(body).unwrap();
        if let Some(length) = length {
            response
                .headers_mut()
                .insert("content-length", length.parse().unwrap());
        }
        let request = Request::builder().method(method).body(()).unwrap();
        let (ctx, mut response) = answer(&ContextLayer::new(LIMIT), request, response).await;
        if (method, status) == ("GET", 200) {
            sender.send_data("part".into()).await.unwrap();
            response.frame().await;
        }
        drop(response);
        assert_eq!(
            RequestEnd::of(&ctx),
            Some(end),
            "{method} {status} {length:?}"
        );
    }
}

#[tokio::test]
async fn a_body_keeps_its_size_and_its_end() {
    let whole = Response::new(Full::new(Bytes::from("whole")));
    let (ctx, mut response) = answer(&ContextLayer::new(LIMIT), Request::new(()), whole).await;
    assert_eq!(
        (response.size_hint().exact(), response.is_end_stream()),
        (Some(5), false)
    );
    assert!(response.frame().await.is_some() && response.is_end_stream());
    assert_eq!(format!("{:?}", response.into_body()), "ResponseBody { .. }");
    assert_eq!(RequestEnd::of(&ctx), Some(RequestEnd::ResponseSent));
}

#[tokio::test]
async fn an_error_in_the_body_is_a_failure() {
    let (sender, body) = Channel::<Bytes, io::Error>::new(1);
    let (ctx, response) = answer(
        &ContextLayer::new(LIMIT),
        Request::new(()),
        Response::new(body),
    )
    .await;
    sender.abort(io::Error::other("upstream broke"));
    assert!(response.collect().await.is_err());
    assert_eq!(RequestEnd::of(&ctx), Some(RequestEnd::Failed));
}

#[tokio::test]
async fn an_error_or_a_panic_is_a_failure_and_a_dropped_handler_a_disconnect() {
    use RequestEnd::{Disconnected, Failed};
    for (how, end) in [
        ("error", Failed),
        ("panic in call", Failed),
        ("panic", Failed),
        ("hang", Disconnected),
    ] {
        let (sender, contexts) = mpsc::channel();
        let handler = |request: Request<()>| {
            let ctx = request.extensions().get::<Context>().unwrap();
            // The handler's own child must learn the real cause, not "its guard was dropped".
            let (child, guard) = ctx.with_cancel();
            sender
                .send(if how == "hang" { child } else { ctx.clone() })
                .unwrap();
            assert_ne!(how, "panic in call");
            async move {
                let _guard = guard;
                assert_ne!(how, "panic");
                if how == "hang" {
                    pending::<()>().await;
                }
                Err::<Response<String>, _>("broken")
            }
        };
        let _ = panic::catch_unwind(|| {
            let mut service = ContextLayer::new(LIMIT).layer(service_fn(handler));
            let future = std::pin::pin!(service.call(Request::new(())));
            future.poll(&mut task::Context::from_waker(Waker::noop()))
        });
        assert_eq!(
            RequestEnd::of(&contexts.recv().unwrap()),
            Some(end),
            "{how}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn shutdown_ends_old_and_new_requests_when_the_grace_runs_out() {
    let (layer, start) = (ContextLayer::new(LIMIT), Instant::now());
    let (ctx, _response) = open(&layer.clone(), Request::new(())).await;
    drop(layer.shutdown());
    layer.shutdown().cancel_after(SECOND * 10);
    assert_eq!(
        (ctx.done().await, start.elapsed()),
        (Error::Canceled, SECOND * 10)
    );

    let (late, _response) = open(&layer, Request::new(())).await;
    assert_eq!(
        [&ctx, &late].map(RequestEnd::of),
        [Some(RequestEnd::Shutdown); 2]
    );
}

#[tokio::test(start_paused = true)]
async fn a_request_derives_from_the_layers_parent_and_an_outer_layers_context() {
    for ender in ["parent", "outer", "shutdown"] {
        // ctxvet: allow(primitive-value) any value will do here
        let (parent, parent_guard) = Context::background().with_value(1_u8).with_cancel();
        // ctxvet: allow(primitive-value) any value will do here
        let (outer, outer_guard) = Context::background().with_value(2_u16).with_timeout(SECOND);
        let layer = ContextLayer::new(LIMIT).with_parent(&parent);
        let request = Request::builder().extension(outer).body(()).unwrap();
        let (ctx, _response) = open(&layer, request).await;
        assert_eq!((ctx.value(), ctx.value()), (Some(&1_u8), Some(&2_u16)));
        assert_eq!((ctx.remaining(), ctx.check()), (Some(SECOND), Ok(())));
        match ender {
            "parent" => parent_guard.cancel(),
            "outer" => outer_guard.cancel(),
            _ => layer.shutdown().cancel(),
        }
        assert!(ctx.is_done(), "{ender}");
    }
}

#[test]
fn back_pressure_passes_through() {
    struct Busy;
    impl Service<Request<()>> for Busy {
        type Response = Response<String>;
        type Error = Infallible;
        type Future = Ready<Result<Response<String>, Infallible>>;

        fn poll_ready(&mut self, _: &mut task::Context<'_>) -> Poll<Result<(), Infallible>> {
            Poll::Pending
        }

        fn call(&mut self, _: Request<()>) -> Self::Future {
            ready(Ok(Response::default()))
        }
    }
    let layer = ContextLayer::new(LIMIT);
    let mut service = layer.layer(Busy);
    assert!(
        service
            .poll_ready(&mut task::Context::from_waker(Waker::noop()))
            .is_pending()
    );
    let shown = format!("{:?}", (service.call(Request::new(())), layer.shutdown()));
    assert_eq!(shown, "(ResponseFuture { .. }, Shutdown { .. })");
}

#[test]
fn each_end_has_its_own_message() {
    use RequestEnd::*;
    let ends = [
        Disconnected,
        TimeLimit,
        CallerTimeout,
        ResponseSent,
        Shutdown,
        Failed,
    ];
    let messages = std::collections::BTreeSet::from(ends.map(|end| end.to_string()));
    assert_eq!(messages.len(), ends.len());
}

#[tokio::test(start_paused = true)]
async fn a_handler_takes_the_context_and_may_return_its_error() {
    let slow = async |ctx: Context| ctx.run(sleep(LIMIT * 2)).await;
    let app = Router::new().route("/", get(slow));
    let status_and_text = async |app: Router| {
        let response = app.oneshot(Request::new(Body::empty())).await.unwrap();
        (response.status().as_u16(), text(response).await)
    };

    let (status, message) = status_and_text(app.clone()).await;
    assert!(
        status == 500 && message.ends_with(b"ContextLayer"),
        "{status} {message:?}"
    );

    let layer = ContextLayer::new(LIMIT);
    let app = app.layer(layer.clone());
    assert_eq!(
        status_and_text(app.clone()).await,
        (504, "context deadline exceeded".into())
    );
    layer.shutdown().cancel();
    assert_eq!(status_and_text(app).await, (503, "context canceled".into()));
}
