//! A running service for a test to talk to.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::extract::Request;
use axum::middleware::{self, Next};
use ctxtree::{CancelGuard, Context};
use gateway::backends::Backends;
use gateway::service::{Config, Error, Loan, Page, Pool, Service, Strategy, listen};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

pub const HOUR: Duration = Duration::from_hours(1);
pub const ENDLESS: &str = "/products/1?query_ms=3000000";
pub const QUICK: &str = "/products/7?query_ms=1";
pub const QUICK_PAGE: Page = Page {
    price: 107,
    reserved: 0,
    stars: Some(3),
};

/// A pool of one, so that the next borrower gets the same connection, and no limit within reach.
pub fn patient(strategy: Strategy) -> Config {
    Config {
        strategy,
        pool_size: 1,
        request_timeout: HOUR,
        sub_deadline: HOUR,
        budget: HOUR,
        exhaustion: HOUR,
        grace: HOUR,
        refusal: None,
    }
}

pub fn embedded() -> Backends {
    Backends::at(None, None, None).unwrap()
}

pub fn loopback() -> TcpListener {
    listen((Ipv4Addr::LOCALHOST, 0).into()).unwrap()
}

#[cfg(unix)]
pub fn password(server: &gateway::backends::throwaway::Server) -> String {
    let url = reqwest::Url::parse(&server.url).unwrap();
    url.password().unwrap().to_owned()
}

/// Turns a hang into a failure that says what never happened.
pub async fn eventually<T>(what: &str, future: impl Future<Output = T>) -> T {
    let result = timeout(Duration::from_secs(60), future).await;
    result.unwrap_or_else(|_| panic!("gave up waiting until {what}"))
}

pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    eventually(what, async {
        while !holds().await {
            sleep(Duration::from_millis(2)).await;
        }
    })
    .await;
}

/// It outwaits a short sub-deadline, but any other error fails the test.
pub async fn borrow(pool: &Pool) -> Loan {
    eventually("a connection is free", async {
        loop {
            match pool.borrow(&Context::background()).await {
                Err(Error::Done(_)) => {}
                loan => break loan.unwrap(),
            }
        }
    })
    .await
}

pub struct Running {
    pub service: Arc<Service>,
    pub address: SocketAddr,
    pub stop: CancelGuard,
    pub stopped: JoinHandle<()>,
    handlers: Arc<AtomicUsize>,
    pub http: reqwest::Client,
    _backends: Backends,
}

impl Running {
    pub async fn start(backends: Backends, config: Config) -> Running {
        let (ctx, stop) = Context::background().with_cancel();
        let service = Service::connect(&ctx, &backends.urls, config).await;
        let (service, listener) = (Arc::new(service.unwrap()), loopback());
        let address = listener.local_addr().unwrap();
        let handlers = Arc::new(AtomicUsize::new(0));
        let counted = handlers.clone();
        let count = move |request: Request, next: Next| {
            let counted = counted.clone();
            async move {
                counted.fetch_add(1, Ordering::SeqCst);
                let _running = CountDown(counted);
                next.run(request).await
            }
        };
        let router = service.router().layer(middleware::from_fn(count));
        let serving = service.clone();
        Running {
            stopped: tokio::spawn(async move { serving.serve(&ctx, listener, router).await }),
            service,
            address,
            stop,
            handlers,
            http: reqwest::Client::builder().no_proxy().build().unwrap(),
            _backends: backends,
        }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub async fn get(&self, path: &str) -> reqwest::Response {
        let response = self.http.get(self.url(path)).send();
        eventually("the service answers", response).await.unwrap()
    }

    /// `None` for an error.
    pub async fn page(&self) -> Option<Page> {
        let response = self.get(QUICK).await.error_for_status().ok()?;
        Some(response.json().await.unwrap())
    }

    /// Returns once the service is working on the request.
    pub async fn send(&self, path: &str) -> TcpStream {
        let before = self.service.metrics.in_flight.get();
        let mut client = TcpStream::connect(self.address).await.unwrap();
        let request = format!("GET {path} HTTP/1.1\r\nhost: test\r\n\r\n");
        client.write_all(request.as_bytes()).await.unwrap();
        self.until_in_flight(before + 1).await;
        client
    }

    /// Returns once the only handler has been dropped.
    pub async fn leave(&self, client: TcpStream) {
        drop(client);
        let gone = async || self.handlers.load(Ordering::SeqCst) == 0;
        until("the handler is dropped", gone).await;
    }

    pub async fn until_in_flight(&self, count: i64) {
        let reached = async || self.service.metrics.in_flight.get() == count;
        until(&format!("{count} requests are in flight"), reached).await;
    }

    /// Succeeded, cancelled, timed out, refused and failed, as `/metrics` shows them.
    pub async fn outcomes(&self) -> [u64; 5] {
        self.until_in_flight(0).await;
        let text = self.get("/metrics").await.text().await.unwrap();
        ["succeeded", "cancelled", "timed_out", "refused", "failed"].map(|outcome| {
            let name = format!("gateway_requests_{outcome}_total");
            assert!(text.contains(&format!("# TYPE {name} counter\n")), "{text}");
            let value = text.lines().find_map(|line| line.strip_prefix(&name));
            value.unwrap().trim().parse().unwrap()
        })
    }
}

struct CountDown(Arc<AtomicUsize>);

impl Drop for CountDown {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}
