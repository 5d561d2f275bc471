//! Seeded requests over loopback sockets, to axum in front of tonic, from clients that
//! leave, stall and read slowly. Half-way through, both servers are shut down and replaced.

use std::collections::BTreeMap;
use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::routing::post;
use axum::serve::ListenerExt;
use bytes::Bytes;
use ctxtree::client::{CallError, ClientService};
use ctxtree::server::{CleanUp, ContextLayer, Stopped};
use ctxtree::{CancelGuard, Context};
use fastrand::Rng;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use http_body_util::BodyExt;
use hyper_util::rt::TokioIo;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpSocket, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::RwLock;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tonic::transport::{Channel, Endpoint};

use crate::peers::{BOTH, Sender, ms, request, timed};
use crate::rpc;

const CLIENTS: usize = 64;
const LIMIT: Duration = ms(300);
const GRACE: Duration = ms(200);
const CLEAN_UP: Duration = ms(100);
const BOUND: Duration = GRACE.saturating_add(CLEAN_UP).saturating_add(ms(1000));

const ROWS: usize = 10;
static ROW: [u8; 8192] = [b'x'; 8192];
/// Small, so that a reader soon holds the server up by not reading.
const SOCKET_BUFFER: u32 = 64 * 1024;

/// Counts the clean-ups that a pair of servers has armed and not yet finished.
#[derive(Clone, Default)]
struct Owed(Arc<AtomicUsize>);

impl Owed {
    fn arm(&self, ctx: &Context) -> CleanUp {
        let owed = self.0.clone();
        owed.fetch_add(1, SeqCst);
        CleanUp::new(ctx, CLEAN_UP, async move |_| {
            owed.fetch_sub(1, SeqCst);
            sleep(CLEAN_UP / 2).await;
        })
    }
}

/// Waits `pause` ms before each row. It stops without a word when its context ends if the pause is
/// even, and otherwise never looks.
fn rows(ctx: Context, pause: u64, held: CleanUp) -> impl Stream<Item = ()> {
    let rows = stream::repeat(ms(pause)).take(ROWS).then(sleep);
    rows.take_until(async move {
        let _held = held;
        match pause % 2 {
            0 => _ = ctx.done().await,
            _ => pending().await,
        }
    })
}

async fn front(
    ctx: Context,
    State((owed, back)): State<(Owed, Channel)>,
    Path((route, pause)): Path<(String, u64)>,
    _upload: Bytes,
) -> Result<Body, CallError> {
    let held = owed.arm(&ctx);
    Ok(match &*route {
        "stream" => Body::from_stream(rows(ctx, pause, held).map(|()| io::Result::Ok(&ROW[..]))),
        "relay" => {
            let numbers = rpc::count(ClientService::new(&ctx, back), pause).await?;
            Body::from_stream(numbers.map_ok(|_| &ROW[..]))
        }
        "flood" => Body::from_stream(stream::repeat_with(move || {
            let _ = &held;
            io::Result::Ok(&ROW[..])
        })),
        _ => {
            ctx.run(rows(ctx.clone(), pause, held).count()).await?;
            ctx.check()?;
            ROW.repeat(ROWS).into()
        }
    })
}

struct Process {
    address: SocketAddr,
    running: CancelGuard,
    task: JoinHandle<Stopped>,
}

impl Process {
    fn start(routes: Router) -> Process {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_send_buffer_size(SOCKET_BUFFER).unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let address = socket.local_addr().unwrap();
        let listener = socket.listen(1024).unwrap();
        let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));

        let (ctx, running) = Context::background().with_cancel();
        let (layer, stop) = (ContextLayer::new(LIMIT), ctx.done_owned());
        let app = routes.layer(layer.clone());
        let task = tokio::spawn(layer.shutdown().serve(listener, app, stop, GRACE));
        Process {
            address,
            running,
            task,
        }
    }

    async fn connect(&self) -> TcpStream {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_recv_buffer_size(SOCKET_BUFFER).unwrap();
        socket.set_nodelay(true).unwrap();
        // Or the closed connections would use up the ports.
        socket.set_zero_linger().unwrap();
        socket.connect(self.address).await.unwrap()
    }

    async fn stop(self) -> (Stopped, Duration) {
        self.running.cancel();
        timed(async { self.task.await.unwrap() }).await
    }
}

struct Site {
    front: Process,
    back: Process,
    owed: Owed,
    /// Clients that never finish and never hang up.
    squatters: Vec<TcpStream>,
}

impl Site {
    async fn start() -> Site {
        let owed = Owed::default();
        let owed_by_back = owed.clone();
        let count = move |request: tonic::Request<u64>| {
            let ctx = Context::try_from(&request).unwrap();
            let held = owed_by_back.arm(&ctx);
            let numbers = rows(ctx, request.into_inner(), held).map(|()| Ok(0));
            std::future::ready(Ok(tonic::Response::new(numbers.boxed())))
        };
        let back = Process::start(rpc::routes(count).into_axum_router());

        // It connects once. After the shutdown, the port may be another program's.
        let mut socket = Some(TokioIo::new(back.connect().await));
        let connect = tower::service_fn(move |_| std::future::ready(socket.take().ok_or("closed")));
        let channel = Endpoint::from_static("http://back").connect_with_connector_lazy(connect);
        let routes = Router::new().route("/{route}/{pause}", post(front));
        Site {
            front: Process::start(routes.with_state((owed.clone(), channel))),
            back,
            owed,
            squatters: Vec::new(),
        }
    }

    /// Returns how long the slower server took, and the squatters, still connected.
    async fn stop(mut self) -> (Duration, Vec<TcpStream>) {
        for text in [
            "POST /stream/0 HTTP/1.1\r\nhost: te",
            "POST /stream/0 HTTP/1.1\r\nhost: test\r\ncontent-length: 9\r\n\r\nhalf",
            "POST /flood/0 HTTP/1.1\r\nhost: test\r\n\r\n",
        ] {
            let mut socket = self.front.connect().await;
            socket.write_all(text.as_bytes()).await.unwrap();
            self.squatters.push(socket);
        }
        // The last has been answered, so the server has accepted them all.
        self.squatters[2].readable().await.unwrap();
        let (front, back) = tokio::join!(self.front.stop(), self.back.stop());
        assert_eq!((front.0, self.owed.0.load(SeqCst)), (Stopped::Dropped, 0));
        (front.1.max(back.1), self.squatters)
    }
}

/// Makes one request, and says how it went.
async fn visit(socket: TcpStream, mut random: Rng) -> &'static str {
    let route = random.choice(["whole", "stream", "relay"]).unwrap();
    // Most are quick. The rest straddle the limit, or are far past it.
    let pause = match random.u8(..10) {
        0 => random.u64(25..35),
        1 => random.u64(100..200),
        _ => random.u64(..3),
    };
    let mut request = request("POST", &format!("/{route}/{pause}"));
    let (mut patience, mut between_reads) = (Duration::MAX, Duration::ZERO);
    match random.u8(..50) {
        0..5 => patience = ms(random.u64(..40)),
        5..10 => between_reads = ms(random.u64(..60)),
        10..15 => {
            let timeout = format!("{}m", random.u8(..50)).parse().unwrap();
            request.headers_mut().insert("grpc-timeout", timeout);
        }
        15 => *request.body_mut() = Body::from_stream(stream::pending::<io::Result<Bytes>>()),
        _ => {}
    }
    let stalls = random.u8(..50) == 0;

    let exchange = async {
        let mut client = Sender::over(socket, random.choice(BOTH).unwrap()).await?;
        let mut response = client.send(request).await?;
        let mut length = 0;
        if stalls {
            sleep(LIMIT + ms(1000)).await;
        }
        while let Some(frame) = response.frame().await {
            length += frame?.data_ref().map_or(0, Bytes::len);
            if !between_reads.is_zero() {
                sleep(between_reads).await;
            }
        }
        hyper::Result::Ok((response.status().as_u16(), length))
    };
    match timeout(patience, exchange).await {
        Ok(Ok((200, length))) if length == ROWS * ROW.len() => "whole",
        Ok(Ok((502..=504, _))) => "refused",
        Ok(Ok(other)) => panic!("/{route}/{pause} gave {other:?}, with no error"),
        Ok(Err(_)) => "broken",
        Err(_) => "left",
    }
}

/// Returns how long the slowest shutdown took.
async fn storm(requests: usize, seed: u64) -> Duration {
    let site = Arc::new(RwLock::new(Site::start().await));
    let outcomes = Arc::new(Mutex::new(BTreeMap::<_, usize>::new()));
    let (mut random, mut clients) = (Rng::with_seed(seed), JoinSet::new());
    let mut first_shutdown = None;
    for number in 0..requests {
        if clients.len() == CLIENTS {
            clients.join_next().await.unwrap().unwrap();
        }
        if number == requests / 2 {
            let next = Site::start().await;
            let old = std::mem::replace(&mut *site.write().await, next);
            first_shutdown = Some(tokio::spawn(old.stop()));
        }
        let (site, outcomes, random) = (site.clone(), outcomes.clone(), random.fork());
        clients.spawn(async move {
            let socket = site.read().await.front.connect().await;
            let outcome = visit(socket, random).await;
            *outcomes.lock().unwrap().entry(outcome).or_default() += 1;
        });
    }
    clients.join_all().await;
    let first = first_shutdown.unwrap().await.unwrap();
    let second = Arc::into_inner(site).unwrap().into_inner().stop().await;

    // The clients' own tasks end once they see that their connections have closed.
    while Handle::current().metrics().num_alive_tasks() > 0 {
        sleep(ms(10)).await;
    }
    let outcomes = outcomes.lock().unwrap();
    println!(
        "{outcomes:?}; shutdowns took {:?} and {:?}",
        first.0, second.0
    );
    assert_eq!(outcomes.values().sum::<usize>(), requests);
    assert_eq!(outcomes.len(), 4, "{outcomes:?}");
    first.0.max(second.0)
}

/// The sockets are real and the clock is not. It jumps whenever the runtime is idle, so a ticker
/// keeps each jump to a millisecond.
async fn storm_on_virtual_time(requests: usize, seed: u64) {
    let ticker = async {
        for _ in 0..requests * 100 {
            sleep(ms(1)).await;
        }
    };
    tokio::select! {
        took = storm(requests, seed) => assert!(took <= BOUND, "{took:?}"),
        () = ticker => panic!("a request or a task never ended"),
    }
}

#[tokio::test(start_paused = true)]
async fn no_truncated_success_no_task_left_and_each_exit_within_the_bound() {
    storm_on_virtual_time(500, 1).await;
}

#[tokio::test(start_paused = true)]
#[ignore = "takes ten seconds"]
async fn ten_thousand_requests() {
    storm_on_virtual_time(10_000, 2).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes half a minute of real time"]
async fn on_threads_and_in_real_time() {
    let ended = timeout(Duration::from_mins(10), storm(10_000, 3)).await;
    ended.expect("a request or a task never ended");
}
