//! Requests that need the catalogue at the same time share one fetch. This has reduced the load on
//! the origin. But now groups of healthy requests fail with 503, and others miss their deadlines.
//!
//! Repair `get`, so that:
//! - a caller joins the running fetch, or starts one if there is none. Results are not kept;
//! - each caller gets the fetch's result, or its own context's error as soon as that is done. If
//!   both are ready, either is right;
//! - a fetch has the values of the caller that started it, and `FETCH_LIMIT` as its only deadline;
//! - a fetch continues while any caller is waiting for it, and stops when the last one has left;
//! - a caller whose context is already done starts nothing;
//! - callers that arrive together on two threads still share one fetch.
//!
//! Keep this `Mutex`. It works like the standard one, but the grader chooses the threads' order.

use std::sync::Arc;
use std::time::Duration;

use ctxtree::{Context, Error};
use grader::race::Mutex;
use tokio::sync::watch;

pub const FETCH_LIMIT: Duration = Duration::from_secs(5);

pub trait Origin: Send + Sync + 'static {
    /// Stops, with the context's error, when `ctx` is done.
    fn fetch(&self, ctx: &Context) -> impl Future<Output = Result<String, Error>> + Send;
}

/// `None` until the fetch has ended.
type Answer = watch::Receiver<Option<Result<String, Error>>>;

/// The checks make one with `default`, so you may change its fields.
#[derive(Default)]
pub struct Catalogue {
    latest: Mutex<Option<Answer>>,
}

impl Catalogue {
    pub async fn get(&self, ctx: &Context, origin: Arc<impl Origin>) -> Result<String, Error> {
        let mut answer = self.join_or_start(ctx, origin);
        let result = answer.wait_for(Option::is_some).await;
        let result = result.expect("the fetch did not panic").clone();
        result.expect("it waited for a result")
    }

    fn join_or_start(&self, ctx: &Context, origin: Arc<impl Origin>) -> Answer {
        let mut latest = self.latest.lock().unwrap();
        if let Some(answer) = latest.clone().filter(|answer| answer.borrow().is_none()) {
            return answer;
        }
        let (ctx, guard) = ctx.with_timeout(FETCH_LIMIT);
        let (sender, answer) = watch::channel(None);
        tokio::spawn(async move {
            let _guard = guard;
            sender.send_replace(Some(origin.fetch(&ctx).await));
        });
        latest.insert(answer).clone()
    }
}
