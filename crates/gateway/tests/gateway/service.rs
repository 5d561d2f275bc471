//! The service on the embedded stand-ins.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::HeaderMap;
use axum::routing::get;
use ctxtree::Context;
use futures_util::FutureExt;
use gateway::backends::Backends;
use gateway::service::{Config, Page, Refusal, Strategy, select_price};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::{Mutex, watch};

use crate::rig::*;

const STRATEGIES: [Strategy; 5] = [
    Strategy::None,
    Strategy::Flag,
    Strategy::KillChannel,
    Strategy::DropOnly,
    Strategy::Context,
];

async fn status_line(client: &mut TcpStream) -> String {
    let mut line = [0; 12];
    let reading = client.read_exact(&mut line);
    eventually("there is a response", reading).await.unwrap();
    String::from_utf8_lossy(&line).into_owned()
}

#[tokio::test]
async fn every_strategy_builds_the_page_from_all_three_sources() {
    for strategy in STRATEGIES {
        let running = Running::start(embedded(), patient(strategy)).await;
        assert_eq!(running.page().await, Some(QUICK_PAGE));
        let reserve = running.http.post(running.url("/products/7/reservations"));
        assert_eq!(reserve.send().await.unwrap().text().await.unwrap(), "1");
        assert_eq!(running.page().await.unwrap().reserved, 1);
        assert_eq!(running.outcomes().await, [3, 0, 0, 0, 0], "{strategy:?}");
    }
}

#[tokio::test]
async fn the_strategies_differ_over_a_client_who_leaves_the_queue() {
    for strategy in STRATEGIES {
        let running = Running::start(embedded(), patient(strategy)).await;
        let metrics = &running.service.metrics;
        let only_connection = running.service.pool.borrow(&Context::background()).await;
        let client = running.send(QUICK).await;
        running.leave(client).await;
        match strategy {
            Strategy::None | Strategy::Flag => assert_eq!(metrics.in_flight.get(), 1),
            _ => running.until_in_flight(0).await,
        }
        only_connection.unwrap().give_back();
        assert_eq!(running.outcomes().await, [0, 1, 0, 0, 0], "{strategy:?}");
        let ran_its_query = metrics.wasted_seconds.get() > 0.0;
        assert_eq!(ran_its_query, strategy == Strategy::None, "{strategy:?}");
    }
}

#[tokio::test]
async fn the_stand_in_runs_a_dropped_query_until_it_is_told_to_stop() {
    let running = Running::start(embedded(), patient(Strategy::Context)).await;
    let (pool, metrics) = (&running.service.pool, &running.service.metrics);
    let loan = pool.borrow(&Context::background()).await.unwrap();
    assert!(select_price(&loan, 1, HOUR / 2).now_or_never().is_none());
    let next = tokio::time::timeout(Duration::from_millis(50), loan.check_connection());
    assert!(next.await.is_err(), "the drop ended the query");
    drop(loan);
    assert_eq!(running.page().await, Some(QUICK_PAGE));
    assert!(metrics.cancel_requests.get() > 0);
    assert_eq!(metrics.connections_discarded.get(), 0);
}

#[tokio::test]
async fn the_stand_in_ends_a_query_at_its_statement_timeout() {
    let config = Config {
        sub_deadline: Duration::from_millis(20),
        ..patient(Strategy::Context)
    };
    let running = Running::start(embedded(), config).await;
    let loan = borrow(&running.service.pool).await;
    let ended = eventually("the query ends", select_price(&loan, 1, HOUR)).await;
    assert!(format!("{ended:?}").contains("57014"), "{ended:?}");
    assert_eq!(select_price(&loan, 7, Duration::ZERO).await.unwrap(), 107);
}

#[tokio::test]
async fn a_passed_deadline_is_a_timeout_under_every_strategy() {
    for strategy in STRATEGIES {
        let running = Running::start(embedded(), patient(strategy)).await;
        let request = running.http.get(running.url(QUICK));
        let response = request.header("grpc-timeout", "0S").send().await.unwrap();
        assert_eq!(response.status(), 504);
        assert_eq!(running.outcomes().await, [0, 0, 1, 0, 0], "{strategy:?}");
    }
}

#[tokio::test]
async fn a_wait_past_the_sub_deadline_is_an_exhaustion_and_a_timeout() {
    let config = Config {
        sub_deadline: Duration::from_millis(20),
        exhaustion: Duration::from_millis(10),
        ..patient(Strategy::Context)
    };
    let running = Running::start(embedded(), config).await;
    let (pool, ctx) = (&running.service.pool, Context::background());
    let _only_connection = borrow(pool).await;
    let exhaustions = &running.service.metrics.pool_exhaustions;
    let before = exhaustions.get();
    assert!(pool.borrow(&ctx).await.is_err());
    assert_eq!(exhaustions.get(), before + 1);
    assert_eq!(running.get(QUICK).await.status(), 504);
    assert_eq!(running.outcomes().await, [0, 0, 1, 0, 0]);
}

#[tokio::test]
async fn hopeless_work_and_a_full_queue_are_refused() {
    let refusal = Some(Refusal {
        query_needs: HOUR / 2,
        queue_places: 1,
    });
    let config = Config {
        refusal,
        ..patient(Strategy::Context)
    };
    let running = Running::start(embedded(), config).await;
    let short_of_time = running
        .http
        .get(running.url(QUICK))
        .header("grpc-timeout", "20M");
    assert_eq!(short_of_time.send().await.unwrap().status(), 503);

    let only_connection = running.service.pool.borrow(&Context::background()).await;
    let queued = running.send(QUICK).await;
    assert_eq!(running.get(QUICK).await.status(), 503);
    running.leave(queued).await;
    only_connection.unwrap().give_back();
    assert_eq!(running.page().await, Some(QUICK_PAGE), "the place was lost");
    assert_eq!(running.outcomes().await, [1, 1, 0, 2, 0]);
}

#[tokio::test]
async fn a_stalled_api_costs_only_its_part_and_only_while_it_lasts() {
    let (stalled, stall) = watch::channel(true);
    let ids = Arc::new(Mutex::new(Vec::new()));
    let seen = ids.clone();
    let reviews = async move |headers: HeaderMap| {
        seen.lock().await.push(headers["x-request-id"].clone());
        let _ = stall.clone().wait_for(|stalled| !stalled).await;
        "3"
    };
    let listener = loopback();
    let api = format!("http://{}/", listener.local_addr().unwrap());
    let router = Router::new().route("/reviews/7", get(reviews));
    tokio::spawn(axum::serve(listener, router).into_future());
    let config = Config {
        budget: Duration::from_millis(200),
        ..patient(Strategy::Context)
    };
    let running = Running::start(Backends::at(None, None, Some(api)).unwrap(), config).await;

    let listeners = stalled.receiver_count();
    let bare = Page {
        stars: None,
        ..QUICK_PAGE
    };
    assert_eq!(running.page().await, Some(bare));
    let hung_up = async || stalled.receiver_count() <= listeners;
    until("the stalled call's connection is closed", hung_up).await;

    stalled.send_replace(false);
    until(
        "the stars are back, fetched with the request's id",
        async || {
            let response = running.get(QUICK).await;
            let id = response.headers()["x-request-id"].clone();
            response.json::<Page>().await.unwrap() == QUICK_PAGE && ids.lock().await.contains(&id)
        },
    )
    .await;
    assert_eq!(running.outcomes().await[1..], [0; 4]);
}

#[tokio::test]
async fn a_shutdown_lets_a_request_finish() {
    let mut running = Running::start(embedded(), patient(Strategy::Context)).await;
    let only_connection = running.service.pool.borrow(&Context::background()).await;
    let mut idle = TcpStream::connect(running.address).await.unwrap();
    let mut client = running.send(QUICK).await;
    running.stop.cancel();
    let closed = eventually("an idle connection is closed", idle.read_u8()).await;
    assert!(closed.is_err());
    only_connection.unwrap().give_back();
    assert_eq!(status_line(&mut client).await, "HTTP/1.1 200");
    eventually("it stops", &mut running.stopped).await.unwrap();
}

#[tokio::test]
async fn a_shutdown_cancels_what_outlasts_the_grace_period() {
    for strategy in STRATEGIES {
        let config = Config {
            grace: Duration::from_millis(1),
            ..patient(strategy)
        };
        let mut running = Running::start(embedded(), config).await;
        let mut client = running.send(ENDLESS).await;
        running.stop.cancel();
        assert_eq!(status_line(&mut client).await, "HTTP/1.1 503");
        eventually("it stops", &mut running.stopped).await.unwrap();
    }
}

#[tokio::test]
async fn half_a_request_cannot_hold_up_a_shutdown() {
    let config = Config {
        grace: Duration::from_millis(1),
        sub_deadline: Duration::from_millis(1),
        ..patient(Strategy::Context)
    };
    let mut running = Running::start(embedded(), config).await;
    let mut client = TcpStream::connect(running.address).await.unwrap();
    client
        .write_all(b"GET /products/1 HTTP/1.1\r\nho")
        .await
        .unwrap();
    assert_eq!(running.get("/health").await.status(), 200);
    running.stop.cancel();
    eventually("it stops", &mut running.stopped).await.unwrap();
}
