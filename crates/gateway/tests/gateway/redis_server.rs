//! Real Redis.

use std::time::Duration;

use ctxtree::Context;
use futures_util::FutureExt;
use gateway::backends::Backends;
use gateway::backends::throwaway::Server;
use gateway::service::{Cache, Error, Strategy};
use redis::aio::MultiplexedConnection;
use redis::{AsyncCommands, AsyncConnectionConfig, Client, RedisResult};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::relay::{Hold, Relay};
use crate::rig::*;

/// The service's client behind a relay, and another straight to the server.
async fn clients(server: &Server) -> (Relay, Cache, Cache) {
    let (relay, ctx) = (Relay::to(&server.url, server.port), Context::background());
    let relayed = Cache::connect(&ctx, &relay.url).await.unwrap();
    let direct = Cache::connect(&ctx, &server.url).await.unwrap();
    (relay, relayed, direct)
}

/// Cancels `call` once the relay is holding its command or its reply.
async fn cancelled_in_flight<T>(
    relay: &Relay,
    hold: Hold,
    call: impl AsyncFnOnce(&Context) -> T,
) -> T {
    let (ctx, guard) = Context::background().with_cancel();
    relay.hold(hold);
    let cancel = async {
        relay
            .until("the call is in flight", |state| state.held > 0)
            .await;
        guard.cancel();
    };
    tokio::join!(call(&ctx), cancel).0
}

async fn plain_client(server: &Server) -> MultiplexedConnection {
    let client = Client::open(&*server.url).unwrap();
    let config = AsyncConnectionConfig::new()
        .set_response_timeout(None)
        .set_connection_timeout(None);
    client
        .get_multiplexed_async_connection_with_config(&config)
        .await
        .unwrap()
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn replies_after_a_cancelled_call_match_their_own_requests() {
    let (server, ctx) = (Server::redis().unwrap(), Context::background());
    let (relay, cache, direct) = clients(&server).await;
    for product in 0..10 {
        for _ in 0..product {
            direct.reserve(&ctx, product).await.unwrap();
        }
    }
    let read = async |ctx: &Context| cache.reserved(ctx, 9).await;
    let cancelled = cancelled_in_flight(&relay, Hold::Replies, read).await;
    assert!(matches!(cancelled, Err(Error::Done(_))), "{cancelled:?}");
    relay.hold(Hold::Nothing);
    for product in 0..10 {
        assert_eq!(
            cache.reserved(&ctx, product).await.unwrap(),
            u64::from(product)
        );
    }
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_cancelled_write_has_an_unknown_outcome() {
    let (server, ctx) = (Server::redis().unwrap(), Context::background());
    // Its sender cannot tell these apart. In the first, a read on another connection overtakes it.
    for (product, hold, done_so_far) in [(1, Hold::Requests, 0), (2, Hold::Replies, 1)] {
        let (relay, cache, direct) = clients(&server).await;
        let write = async |ctx: &Context| cache.reserve(ctx, product).await;
        let cancelled = cancelled_in_flight(&relay, hold, write).await;
        assert!(
            matches!(cancelled, Err(Error::OutcomeUnknown(_))),
            "{cancelled:?}"
        );
        assert_eq!(direct.reserved(&ctx, product).await.unwrap(), done_so_far);
        relay.hold(Hold::Nothing);
        let retried = cache.reserve(&ctx, product).await.unwrap();
        assert_eq!(retried, 2, "a blind retry counts twice");
    }
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_write_that_was_never_sent_or_was_refused_is_not_done() {
    let (server, ctx) = (Server::redis().unwrap(), Context::background());
    let cache = Cache::connect(&ctx, &server.url).await.unwrap();
    let (done, guard) = ctx.with_cancel();
    guard.cancel();
    assert!(matches!(cache.reserve(&done, 1).await, Err(Error::Done(_))));
    let mut no_memory = redis::cmd("CONFIG");
    let no_memory = no_memory.arg(&["SET", "maxmemory", "1"]);
    no_memory
        .exec_async(&mut plain_client(&server).await)
        .await
        .unwrap();
    assert!(matches!(
        cache.reserve(&ctx, 1).await,
        Err(Error::Failed(..))
    ));
    assert_eq!(cache.reserved(&ctx, 1).await.unwrap(), 0);
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn the_service_recovers_from_a_restart() {
    let mut server = Server::redis().unwrap();
    let backends = Backends::at(None, Some(server.url.clone()), None).unwrap();
    let running = Running::start(backends, patient(Strategy::Context)).await;
    assert_eq!(running.page().await, Some(QUICK_PAGE));
    server.stop();
    for _ in 0..3 {
        assert_eq!(running.get(ENDLESS).await.status(), 502);
    }
    assert_eq!(running.outcomes().await, [1, 0, 0, 0, 3]);
    server.start().unwrap();
    until("it recovers", async || {
        running.page().await == Some(QUICK_PAGE)
    })
    .await;
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn it_is_reached_by_its_socket() {
    let (server, ctx) = (Server::redis().unwrap(), Context::background());
    let socket = server.folder().join("socket");
    let url = format!("unix://{}?pass={}", socket.display(), password(&server));
    let cache = Cache::connect(&ctx, &url).await.unwrap();
    assert_eq!(cache.reserve(&ctx, 1).await.unwrap(), 1);
}

// What the chapter says about Redis and its driver.

#[tokio::test]
#[ignore = "needs Redis"]
async fn an_unread_reply_goes_to_the_next_caller() {
    let server = Server::redis().unwrap();
    let balances = [("Ann", 900), ("Bob", 5)];
    let () = plain_client(&server).await.mset(&balances).await.unwrap();
    let mut socket = TcpStream::connect(("127.0.0.1", server.port))
        .await
        .unwrap();
    let (replies, mut commands) = socket.split();
    let mut replies = BufReader::new(replies).lines();
    let mut line = async || replies.next_line().await.unwrap().unwrap();
    let login = format!("AUTH {}\r\n", password(&server));
    commands.write_all(login.as_bytes()).await.unwrap();
    assert_eq!(line().await, "+OK");

    commands.write_all(b"GET Ann\r\n").await.unwrap();
    commands.write_all(b"GET Bob\r\n").await.unwrap();
    assert_eq!([line().await, line().await], ["$3", "900"]);
}

async fn until_blocked(witness: &mut MultiplexedConnection, clients: usize) {
    until(&format!("{clients} clients are blocked"), async || {
        let mut info = redis::cmd("INFO");
        let info: String = info.arg("clients").query_async(witness).await.unwrap();
        info.contains(&format!("\nblocked_clients:{clients}"))
    })
    .await;
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_dropped_blocking_command_still_blocks_those_behind_it_and_still_acts() {
    let server = Server::redis().unwrap();
    let (mut shared, mut witness) = (plain_client(&server).await, plain_client(&server).await);
    tokio::select! {
        popped = shared.blpop::<_, redis::Value>("jobs", 0.0) => panic!("{popped:?}"),
        () = until_blocked(&mut witness, 1) => {}
    }
    let behind = timeout(Duration::from_millis(300), shared.ping::<String>());
    assert!(behind.await.is_err());

    let () = witness.rpush("jobs", "lost").map(Result::unwrap).await;
    assert_eq!(shared.llen("jobs").await, Ok(0));
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn the_default_response_timeout_abandons_a_blocking_command_and_loses_its_job() {
    let server = Server::redis().unwrap();
    let client = Client::open(&*server.url).unwrap();
    let config = AsyncConnectionConfig::new().set_connection_timeout(None);
    let own = client.get_multiplexed_async_connection_with_config(&config);
    let (mut own, mut witness) = (own.await.unwrap(), plain_client(&server).await);
    let popping = own.blpop::<_, redis::Value>("jobs", HOUR.as_secs_f64());
    let popped = eventually("the driver gives up", popping).await;
    assert!(popped.unwrap_err().is_timeout());

    until_blocked(&mut witness, 1).await;
    let () = witness.rpush("jobs", "lost").await.unwrap();
    assert_eq!(witness.llen("jobs").await, Ok(0));
}

// ANCHOR: next_job
/// `None` if no job came within `wait`, which must not be zero: to Redis that means for ever.
async fn next_job(client: &Client, wait: Duration) -> RedisResult<Option<String>> {
    let leeway = Duration::from_secs(10);
    let config = AsyncConnectionConfig::new()
        .set_connection_timeout(Some(leeway))
        .set_response_timeout(Some(wait + leeway));
    let own = client.get_multiplexed_async_connection_with_config(&config);
    let popped: Option<[String; 2]> = own.await?.blpop("jobs", wait.as_secs_f64()).await?;
    Ok(popped.map(|[_list, job]| job))
}
// ANCHOR_END: next_job

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_wait_that_the_server_ends_or_whose_connection_is_dropped_loses_no_job() {
    let server = Server::redis().unwrap();
    let client = Client::open(&*server.url).unwrap();
    let past_the_default = Duration::from_secs(1);
    assert_eq!(next_job(&client, past_the_default).await, Ok(None));

    let mut witness = plain_client(&server).await;
    tokio::select! {
        job = next_job(&client, HOUR) => panic!("{job:?}"),
        () = until_blocked(&mut witness, 1) => {}
    }
    until_blocked(&mut witness, 0).await;
    let () = witness.rpush("jobs", "kept").await.unwrap();
    assert_eq!(next_job(&client, HOUR).await, Ok(Some("kept".into())));
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn adding_to_a_set_is_safe_to_repeat() {
    let server = Server::redis().unwrap();
    let mut redis = plain_client(&server).await;
    for added in [1, 0] {
        assert_eq!(redis.sadd("tickets", "order-17").await, Ok(added));
        assert_eq!(redis.scard("tickets").await, Ok(1));
    }
}
