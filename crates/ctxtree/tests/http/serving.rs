//! `Shutdown::serve` against clients that behave badly, in memory and on virtual time.

use std::future::pending;
use std::io;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::ConnectInfo;
use axum::routing::any;
use bytes::Bytes;
use ctxtree::Context;
use ctxtree::server::{CleanUp, ContextLayer, Stopped, draining};
use futures_util::{StreamExt, stream};
use http_body_util::BodyExt;
use tokio::io::AsyncWriteExt;
use tokio::runtime::Handle;
use tokio::time::sleep;

use crate::peers::{BOTH, GRACE, LIMIT, Serving, Version, WIND_DOWN, ms, request, timed};

const CLEAN_UP: Duration = ms(2000);
const FLUSH: Duration = ms(100);

fn silence() -> stream::Pending<io::Result<Bytes>> {
    stream::pending()
}

/// Endless, with a clean-up that takes all of its limit.
async fn flood(ctx: Context) -> Body {
    let stuck = CleanUp::new(&ctx, CLEAN_UP, |_| pending());
    Body::from_stream(stream::repeat_with(move || {
        let _ = &stuck;
        io::Result::Ok(vec![0; 8192])
    }))
}

fn routes() -> Router {
    let until_done = async |ctx: Context| Body::from_stream(silence().take_until(ctx.done_owned()));
    let events = async |ctx: Context| Body::from_stream(silence().take_until(draining(&ctx)));
    let peer = async |ConnectInfo(peer): ConnectInfo<&'static str>| peer;
    Router::new()
        .route("/peer", any(peer))
        .route("/short", any(async || sleep(ms(3000)).await))
        .route("/polite", any(async |ctx: Context| ctx.done().await))
        .route("/deaf", any(pending::<()>))
        .route("/upload", any(async |_: Bytes| ()))
        .route("/until-done", any(until_done))
        .route("/events", any(events))
        .route("/flood", any(flood))
}

fn start() -> (ContextLayer, Serving) {
    let layer = ContextLayer::new(LIMIT);
    let serving = Serving::start(&layer, routes());
    (layer, serving)
}

/// The status, if the whole response arrives.
async fn outcome(
    serving: &Serving,
    version: Version,
    path: &str,
) -> tokio::task::JoinHandle<Option<u16>> {
    let mut client = serving.door.connect(version).await;
    let mut request = request("POST", path);
    if path == "/upload" {
        *request.body_mut() = Body::from_stream(silence());
    }
    tokio::spawn(async move {
        let response = client.send(request).await.ok()?;
        let status = response.status().as_u16();
        response.collect().await.ok().map(|_| status)
    })
}

#[tokio::test(start_paused = true)]
async fn every_request_ends_within_a_second_of_its_limit() {
    let (_layer, serving) = start();
    for version in BOTH {
        for (path, status, after) in [
            ("/polite", Some(504), LIMIT),
            ("/until-done", None, LIMIT),
            ("/deaf", Some(504), LIMIT + WIND_DOWN),
            ("/upload", Some(504), LIMIT + WIND_DOWN),
        ] {
            let (got, took) = timed(outcome(&serving, version, path).await).await;
            assert_eq!((got.unwrap(), took), (status, after), "{version:?} {path}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_that_stops_reading_loses_its_response_and_nothing_else() {
    for version in BOTH {
        let (layer, serving) = start();
        let mut client = serving.door.connect(version).await;
        let unread = client.send(request("GET", "/flood")).await.unwrap();
        // Its clean-up starts when the body is dropped.
        sleep(LIMIT + ms(1000)).await;
        let waited = ms(1000) + timed(layer.shutdown().cleaned_up()).await.1;
        assert_eq!(waited, WIND_DOWN + FLUSH + CLEAN_UP, "{version:?}");
        assert!(unread.collect().await.is_err());
        if let Version::Http2 = version {
            assert!(client.send(request("GET", "/peer")).await.is_ok());
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_connection_outlives_the_limits_of_its_earlier_requests() {
    let (_layer, serving) = start();
    for version in BOTH {
        let mut client = serving.door.connect(version).await;
        for (path, text) in [
            ("/polite", "context deadline exceeded"),
            ("/peer", "a pipe"),
        ] {
            let response = client.send(request("GET", path)).await.unwrap();
            assert_eq!(response.collect().await.unwrap().to_bytes(), text);
            sleep(LIMIT * 2).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_takes_only_as_long_as_its_slowest_request() {
    use Stopped::{Canceled, Drained};
    for version in BOTH {
        for (path, status, stopped) in [
            ("/peer", Some(200), (Drained, ms(0))),
            ("/events", Some(200), (Drained, ms(0))),
            ("/short", Some(200), (Drained, ms(2000))),
            ("/polite", Some(503), (Canceled, GRACE)),
            ("/until-done", None, (Canceled, GRACE)),
            ("/deaf", Some(503), (Canceled, GRACE + WIND_DOWN)),
            ("/upload", Some(503), (Canceled, GRACE + WIND_DOWN)),
        ] {
            let (_layer, serving) = start();
            let _idle = serving.door.connect(version).await;
            let reply = outcome(&serving, version, path).await;
            sleep(ms(1000)).await;
            assert_eq!(serving.stop().await, stopped, "{version:?} {path}");
            assert_eq!(reply.await.unwrap(), status, "{version:?} {path}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn no_client_can_hold_a_shutdown_past_its_bound_or_leave_a_task_behind() {
    let (_layer, serving) = start();
    let mut pipes = Vec::new();
    for text in [
        "",
        "GET /peer HTTP/1.1\r\nhost: te",
        "GET /flood HTTP/1.1\r\nhost: test\r\n\r\n",
        "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
    ] {
        let mut pipe = serving.door.pipe();
        pipe.write_all(text.as_bytes()).await.unwrap();
        pipes.push(pipe);
    }
    sleep(ms(1000)).await;
    let (door, stopping) = (serving.door.clone(), serving.stop());
    sleep(ms(1)).await;
    assert!(door.is_closed());
    let bound = GRACE + WIND_DOWN + FLUSH + CLEAN_UP;
    assert_eq!(stopping.await, (Stopped::Dropped, bound));
    assert_eq!(Handle::current().metrics().num_alive_tasks(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_cancel_from_elsewhere_stops_the_server() {
    let (layer, serving) = start();
    layer.shutdown().cancel();
    sleep(ms(1)).await;
    assert!(serving.door.is_closed());
}

#[tokio::test(start_paused = true)]
async fn dropping_the_server_drops_its_connections() {
    let (door, pipes) = crate::peers::Door::new();
    let layer = ContextLayer::new(LIMIT);
    let app = routes().layer(layer.clone());
    let server = layer.shutdown().serve(pipes, app, pending::<()>(), GRACE);
    tokio::spawn(tokio::time::timeout(ms(1000), server));
    let mut client = door.connect(Version::Http2).await;
    let (reply, took) = timed(client.send(request("GET", "/deaf"))).await;
    assert_eq!((reply.is_err(), took), (true, ms(1000)));
}
