//! tonic on both sides, in memory and on virtual time.

use std::future::pending;
use std::io;
use std::time::Duration;

use axum::Router;
use axum::middleware::map_request;
use ctxtree::client::ClientService;
use ctxtree::server::{ContextLayer, EndsCleanly, RequestEnd};
use ctxtree::{Context, Error};
use futures_util::{StreamExt, TryStreamExt, stream};
use hyper_util::rt::TokioIo;
use tokio::sync::mpsc::unbounded_channel;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Code, Request, Response, Status};
use tower::ServiceExt;

use crate::peers::{Door, LIMIT, Serving, WIND_DOWN, ms, timed};
use crate::rpc::{self, Numbers};

const WHOLE: u64 = 0;
const POLITE: u64 = 1;
const DEAF: u64 = 2;
const STOPS_ON_DONE: u64 = 3;
const STALLS: u64 = 4;
const OWN_STATUS: u64 = 5;
const VOUCHED_FOR: u64 = 6;

async fn behave(request: Request<u64>) -> Result<Response<Numbers>, Status> {
    let (ctx, how) = (Context::try_from(&request)?, request.into_inner());
    match how {
        POLITE => ctx.run(pending::<()>()).await?,
        DEAF => pending().await,
        _ => {}
    }
    let until_done = stream::pending().take_until(ctx.done_owned());
    let rest = match how {
        WHOLE => stream::empty().boxed(),
        STALLS => stream::pending().boxed(),
        OWN_STATUS => until_done
            .chain(stream::iter([Err(Status::aborted(""))]))
            .boxed(),
        _ => until_done.boxed(),
    };
    let mut response = Response::new(stream::iter([Ok(1)]).chain(rest).boxed());
    if how == VOUCHED_FOR {
        response.extensions_mut().insert(EndsCleanly);
    }
    Ok(response)
}

fn channel(door: &Door) -> Channel {
    let door = door.clone();
    let connect = move |_| std::future::ready(io::Result::Ok(TokioIo::new(door.pipe())));
    Endpoint::from_static("http://test").connect_with_connector_lazy(tower::service_fn(connect))
}

fn start(layer: &ContextLayer, routes: Router) -> (Serving, Channel) {
    let serving = Serving::start(layer, routes);
    let channel = channel(&serving.door);
    (serving, channel)
}

fn routes() -> Router {
    rpc::routes(behave).into_axum_router()
}

async fn call(ctx: &Context, channel: &Channel, how: u64) -> Result<Vec<u64>, Status> {
    let numbers = rpc::count(ClientService::new(ctx, channel.clone()), how).await?;
    numbers.try_collect().await
}

async fn code(ctx: &Context, channel: &Channel, how: u64) -> (Code, Duration) {
    let (result, took) = timed(call(ctx, channel, how)).await;
    (result.map_or_else(|error| error.code(), |_| Code::Ok), took)
}

#[tokio::test(start_paused = true)]
async fn the_servers_limit_reaches_the_client_as_a_status_under_either_server() {
    let layer = ContextLayer::new(LIMIT);
    let (_serving, ours) = start(&layer, routes());
    let (door, mut pipes) = Door::new();
    let incoming = stream::poll_fn(move |cx| pipes.0.poll_recv(cx)).map(io::Result::Ok);
    let tonics = Server::builder()
        .layer(layer)
        .add_routes(rpc::routes(behave));
    tokio::spawn(tonics.serve_with_incoming(incoming));

    for channel in [ours, channel(&door)] {
        for (how, expected) in [
            (WHOLE, (Code::Ok, ms(0))),
            (POLITE, (Code::DeadlineExceeded, LIMIT)),
            (DEAF, (Code::DeadlineExceeded, LIMIT + WIND_DOWN)),
            (STOPS_ON_DONE, (Code::DeadlineExceeded, LIMIT)),
            (STALLS, (Code::DeadlineExceeded, LIMIT + WIND_DOWN)),
            (OWN_STATUS, (Code::Aborted, LIMIT)),
            (VOUCHED_FOR, (Code::Ok, LIMIT)),
        ] {
            let got = code(&Context::background(), &channel, how).await;
            assert_eq!(got, expected, "{how}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_tells_the_client_to_try_elsewhere() {
    for how in [DEAF, STOPS_ON_DONE] {
        let layer = ContextLayer::new(LIMIT);
        let (_serving, channel) = start(&layer, routes());
        let shutdown = layer.shutdown();
        tokio::spawn(async move { (tokio::time::sleep(ms(1)).await, shutdown.cancel()) });
        let got = code(&Context::background(), &channel, how).await;
        assert_eq!(got.0, Code::Unavailable);
    }
}

#[tokio::test(start_paused = true)]
async fn the_callers_deadline_ends_a_call_or_a_stream_on_both_sides() {
    let (report, mut contexts) = unbounded_channel();
    let spy = map_request(move |ctx: Context, request: axum::extract::Request| {
        report.send(ctx).unwrap();
        async { request }
    });
    let (_serving, channel) = start(&ContextLayer::new(LIMIT), routes().layer(spy));
    for how in [POLITE, DEAF, STOPS_ON_DONE, STALLS] {
        let (ctx, _guard) = Context::background().with_timeout(ms(200));
        let got = code(&ctx, &channel, how).await;
        assert_eq!(got, (Code::DeadlineExceeded, ms(200)), "{how}");
        let far_side = contexts.recv().await.unwrap();
        assert_eq!(RequestEnd::of(&far_side), Some(RequestEnd::CallerTimeout));
    }
}

#[tokio::test(start_paused = true)]
async fn a_malformed_timeout_is_a_status_that_says_so() {
    let (_serving, channel) = start(&ContextLayer::new(LIMIT), routes());
    let channel = channel.map_request(|mut request: http::Request<_>| {
        let soon = "soon".parse().unwrap();
        request.headers_mut().insert("grpc-timeout", soon);
        request
    });
    let status = rpc::count(channel, WHOLE).await.unwrap_err();
    assert_eq!(status.code(), Code::Internal);
    assert!(status.message().starts_with("malformed grpc-timeout: "));
}

#[tokio::test]
async fn only_grpc_itself_is_answered_in_grpc() {
    for (media_type, grpc) in [
        ("application/grpc", true),
        ("application/grpc+proto", true),
        ("application/grpc;v=1", true),
        ("application/grpc-web", false),
        ("text/plain", false),
    ] {
        let mut request = crate::layer::with_timeout("soon").map(|()| String::new());
        let media_type = media_type.parse().unwrap();
        request.headers_mut().insert("content-type", media_type);
        let app = routes().layer(ContextLayer::new(LIMIT));
        let response = app.oneshot(request).await.unwrap();
        let answered_in = &response.headers()["content-type"];
        assert_eq!(answered_in == "application/grpc", grpc);
        assert_eq!(response.status() == 200, grpc);
    }
}

#[tokio::test(start_paused = true)]
async fn a_context_error_from_axum_middleware_becomes_a_status() {
    async fn refuse(_: axum::extract::Request) -> Result<axum::extract::Request, Error> {
        Err(Error::DeadlineExceeded)
    }
    let too_late = map_request(refuse);
    let (_serving, channel) = start(&ContextLayer::new(LIMIT), routes().layer(too_late));
    let status = rpc::count(channel, WHOLE).await;
    assert_eq!(status.unwrap_err().code(), Code::DeadlineExceeded);
}

#[test]
fn errors_and_causes_become_statuses_and_are_found_again() {
    let cause = |given: RequestEnd| {
        let (ctx, guard) = Context::background().with_cancel();
        guard.cancel_with(given);
        ctx.cause().unwrap()
    };
    let (canceled, exceeded) = (Some(Error::Canceled), Some(Error::DeadlineExceeded));
    for (status, code, found) in [
        (Error::Canceled.into(), Code::Cancelled, canceled),
        (
            Error::DeadlineExceeded.into(),
            Code::DeadlineExceeded,
            exceeded,
        ),
        (cause(RequestEnd::Failed).into(), Code::Cancelled, canceled),
        (
            cause(RequestEnd::Shutdown).into(),
            Code::Unavailable,
            canceled,
        ),
        (Status::cancelled(""), Code::Cancelled, canceled),
        (
            Status::deadline_exceeded(""),
            Code::DeadlineExceeded,
            exceeded,
        ),
        (Status::unavailable(""), Code::Unavailable, None),
    ] {
        assert_eq!(status.code(), code);
        let report = anyhow::Error::new(status).context("asking the stock service");
        assert_eq!(Error::find(&*report), found, "{code}");
    }
    let status = Status::from(cause(RequestEnd::Failed));
    assert_eq!(status.message(), "the service failed");

    let no_layer = Context::try_from(&Request::new(())).unwrap_err();
    assert!(no_layer.code() == Code::Internal && no_layer.message().contains("ContextLayer"));
}
