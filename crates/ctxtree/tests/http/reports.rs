//! What `tracing` is told.

use std::future::pending;
use std::io;
use std::sync::{Arc, LazyLock, Mutex};

use axum::Router;
use axum::routing::get;
use ctxtree::Context;
use ctxtree::server::{CleanUp, ContextLayer};
use http_body_util::BodyExt;
use tokio::time::timeout;
use tower::ServiceExt;
use tracing_subscriber::filter::dynamic_filter_fn;
use tracing_subscriber::layer::SubscriberExt;

use crate::peers::{LIMIT, ms, request};

#[derive(Default)]
struct Log(Mutex<Vec<u8>>);

impl io::Write for &Log {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(text)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The subscriber is the global one, and hears only the thread that asked for it. With a scoped
/// one, a test on another thread could have a callsite cached as disabled.
static LOG: LazyLock<Arc<Log>> = LazyLock::new(|| {
    let (log, listener) = (Arc::<Log>::default(), std::thread::current().id());
    let here = dynamic_filter_fn(move |_, _| std::thread::current().id() == listener);
    let lines = tracing_subscriber::fmt::layer()
        .without_time()
        .with_target(false)
        .with_ansi(false);
    let subscriber = tracing_subscriber::registry()
        .with(here)
        .with(lines.with_writer(log.clone()));
    tracing::subscriber::set_global_default(subscriber).unwrap();
    log
});

#[tokio::test(start_paused = true)]
async fn each_request_is_reported_once_with_its_cause_and_no_task() {
    let log = &*LOG;
    let stuck = async |ctx: Context| drop(CleanUp::new(&ctx, ms(5), |_| pending()));
    let layer = ContextLayer::new(LIMIT);
    let app = Router::new()
        .route("/ok", get(async || tracing::info!("working")))
        .route("/stuck", get(stuck))
        .fallback(pending::<()>)
        .layer(layer.clone());
    for (path, patience) in [
        ("/ok?secret", 1),
        ("/left", 1),
        ("/deaf", 60_000),
        ("/stuck", 1),
    ] {
        let tasks = tokio::runtime::Handle::current().metrics();
        let whole = async {
            let response = app.clone().oneshot(request("GET", path)).await.unwrap();
            assert_eq!(tasks.num_alive_tasks(), usize::from(path == "/stuck"));
            response.collect().await.unwrap()
        };
        _ = timeout(ms(patience), whole).await;
    }
    layer.shutdown().cleaned_up().await;

    let expected = [
        (" INFO", "/ok", "working"),
        (
            "DEBUG",
            "/ok",
            "request ended status=200 cause=the response was sent",
        ),
        (
            " INFO",
            "/left",
            "request ended cause=the client disconnected",
        ),
        (
            " WARN",
            "/deaf",
            "request ended status=504 cause=the server's time limit passed",
        ),
        (
            "DEBUG",
            "/stuck",
            "request ended status=200 cause=the response was sent",
        ),
        (" WARN", "/stuck", "a clean-up was dropped at its limit"),
    ];
    let line = |(level, path, text)| {
        format!("{level} request{{method=\"GET\" path=\"{path}\"}}: {text}\n")
    };
    let logged = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    assert_eq!(logged, expected.map(line).concat());
}
