//! The client's layer: as a plain service on virtual time, then hyper and reqwest over loopback.

use std::future::{Ready, pending, ready};
use std::io;
use std::task::{self, Poll};

use axum::Router;
use axum::body::Body;
use axum::response::IntoResponse;
use axum::routing::get;
use bytes::Bytes;
use ctxtree::client::{self, CallError, ClientLayer, ClientService};
use ctxtree::server::{ContextLayer, RequestEnd};
use ctxtree::{Context, Error};
use futures_util::stream;
use http::{Request, Response, StatusCode};
use http_body::Body as _;
use http_body_util::BodyExt;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower::{Layer, Service, ServiceExt, service_fn};

use crate::layer::with_timeout;
use crate::peers::{ms, timed};

type Answer = io::Result<Response<String>>;

#[tokio::test(start_paused = true)]
async fn the_shorter_of_the_budget_and_the_requests_own_timeout_is_sent() {
    let echo = service_fn(|request: Request<()>| {
        let sent = request.headers().get("grpc-timeout");
        let sent = sent.map_or("none", |value| value.to_str().unwrap());
        ready(Answer::Ok(Response::new(sent.to_owned())))
    });
    let unlimited = Context::background();
    let (limited, _guard) = unlimited.with_timeout(ms(2000));
    for (ctx, own, sent) in [
        (&limited, None, "2000000u"),
        (&limited, Some("3S"), "2000000u"),
        (&limited, Some("1S"), "1S"),
        (&unlimited, Some("1S"), "1S"),
        (&unlimited, None, "none"),
    ] {
        let service = ClientLayer::new(ctx).layer(echo);
        let request = own.map_or(Request::new(()), with_timeout);
        let mut body = service.clone().oneshot(request).await.unwrap().into_body();
        let shape = (body.size_hint().exact(), body.is_end_stream());
        assert_eq!(shape, (Some(sent.len() as u64), false));
        let frame = body.frame().await.unwrap().unwrap();
        assert!(frame.into_data().unwrap() == sent && body.is_end_stream());
        let shown = format!("{service:?} {body:?}");
        assert_eq!(shown, "ClientService { .. } ReplyBody { .. }");
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_stops_with_the_context_and_is_not_sent_under_a_done_one() {
    struct Busy;
    impl Service<Request<()>> for Busy {
        type Response = Response<String>;
        type Error = io::Error;
        type Future = Ready<Answer>;

        fn poll_ready(&mut self, _: &mut task::Context<'_>) -> Poll<io::Result<()>> {
            Poll::Pending
        }

        fn call(&mut self, _: Request<()>) -> Self::Future {
            unreachable!("it was never ready")
        }
    }
    let (ctx, _guard) = Context::background().with_timeout(ms(200));
    let silent = ClientService::new(&ctx, service_fn(|_| pending::<Answer>()));
    let (silent, busy) = tokio::join!(
        timed(silent.oneshot(Request::new(()))),
        timed(ClientService::new(&ctx, Busy).oneshot(with_timeout("0S"))),
    );
    for (result, took) in [silent, busy] {
        let error = Error::find(&*result.unwrap_err());
        assert_eq!((error, took), (Some(Error::DeadlineExceeded), ms(200)));
    }
    let future = ClientService::new(&ctx, Busy).call(Request::new(()));
    assert_eq!(format!("{future:?}"), "ReplyFuture { .. }");
}

#[tokio::test]
async fn a_failed_call_is_a_502_unless_a_context_or_a_504_explains_it() {
    for (how, status) in [
        ("refused", 502),
        ("cancelled", 503),
        ("504", 504),
        ("500", 500),
    ] {
        let (ctx, guard) = Context::background().with_cancel();
        let far_side = service_fn(async |_| {
            if how == "cancelled" {
                guard.cancel();
            }
            let status: StatusCode = how.parse().map_err(|_| io::Error::other("secret"))?;
            io::Result::Ok(status.into_response())
        });
        let call = ClientService::new(&ctx, far_side).oneshot(Request::new(()));
        let response = call.await.map_err(CallError::from).into_response();
        assert_eq!(response.status(), status, "{how}");
        if how == "refused" {
            let text = response.collect().await.unwrap().to_bytes();
            assert_eq!(text, "an outgoing call failed");
        }
    }
}

/// A server whose `/stalls` sends a head and no body, and which reports each context.
async fn far_side() -> (String, UnboundedReceiver<Context>) {
    let (report, contexts) = unbounded_channel();
    let stalls = move |ctx: Context| async move {
        report.send(ctx).unwrap();
        Body::from_stream(stream::pending::<io::Result<Bytes>>())
    };
    let app = Router::new()
        .route("/stalls", get(stalls))
        .route("/late", get(async || Error::DeadlineExceeded))
        .layer(ContextLayer::new(std::time::Duration::MAX));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, app).into_future());
    (base, contexts)
}

async fn assert_had_a_budget_and_was_left(far: Context) {
    assert!(far.deadline().is_some());
    far.done().await;
    assert_eq!(RequestEnd::of(&far), Some(RequestEnd::Disconnected));
}

#[tokio::test]
async fn hyper_sends_the_budget_and_hangs_up_when_the_context_ends() {
    let (base, mut contexts) = far_side().await;
    let (ctx, guard) = Context::background().with_timeout(ms(3_600_000));
    let hyper = Client::builder(TokioExecutor::new()).build_http();
    let request = Request::get(base + "/stalls").body(String::new()).unwrap();
    let response = ClientService::new(&ctx, hyper).oneshot(request).await;
    guard.cancel();
    let error = response.unwrap().collect().await.unwrap_err();
    assert_eq!(Error::find(&*error), Some(Error::Canceled));
    assert_had_a_budget_and_was_left(contexts.recv().await.unwrap()).await;
}

#[tokio::test]
async fn reqwest_does_the_same_and_keeps_its_url() {
    let (base, mut contexts) = far_side().await;
    let (ctx, guard) = Context::background().with_timeout(ms(3_600_000));
    let reqwest = reqwest::Client::builder().no_proxy().build().unwrap();
    let get = async |path| client::send(&ctx, reqwest.get(format!("{base}{path}"))).await;

    let late = get("/late").await.unwrap_err();
    assert_eq!(Error::find(&late), Some(Error::DeadlineExceeded));

    let response = get("/stalls").await.unwrap();
    assert_eq!(response.url().as_str(), format!("{base}/stalls"));
    guard.cancel();
    let cut = CallError::from(response.text().await.unwrap_err());
    let unsent = get("/stalls").await.unwrap_err();
    assert_eq!(
        [cut, unsent].map(|e| Error::find(&e)),
        [Some(Error::Canceled); 2]
    );
    assert_had_a_budget_and_was_left(contexts.recv().await.unwrap()).await;
    assert!(contexts.is_empty());
}

/// Real time, since the fault is a deadline that passes between two readings of the clock.
#[test]
fn a_budget_of_zero_is_never_written() {
    for nanos in 0..20_000 {
        let (ctx, _guard) =
            Context::background().with_timeout(std::time::Duration::from_nanos(nanos));
        let mut headers = http::HeaderMap::new();
        while ctxtree::grpc_timeout::write(&ctx, &mut headers).is_ok() {
            assert_ne!(headers["grpc-timeout"], "0n");
        }
    }
}
