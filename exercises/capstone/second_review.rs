//! A proposed change: "Make thumbnails on demand, and cache them". `thumbnail` and `album` are
//! called by HTTP handlers, so either future is dropped when its client leaves. `shutdown` is the
//! whole server's token.
//!
//! Review it. Mark each fault with a comment such as `// BUG: orphan`, at the end of its line or on
//! the line above. One mark for each fault is enough. Mark no code that is right, and change no
//! code. The doc comments say what the author intends. The reasons are:
//!
//! - `partial-io`: A read or write is dropped halfway, and the stream is used again.
//! - `lost-message`: A future is dropped while it owns a message.
//! - `skipped-cleanup`: Code that must run comes after an await, and a cancel skips it.
//! - `orphan`: A task runs on when nobody wants its work.
//! - `futurelock`: A future holds a lock and is not polled, so another future waits for ever.
//! - `restarted-timer`: A time limit starts again when it should keep counting.
//! - `ignored-cancel`: A wait or a loop goes on after it was told to stop.
//! - `wrong-cancel`: A cancel reaches work that should go on.
//! - `false-success`: Work that was cut short is reported as complete.
//! - `unknown-outcome`: A cancelled call may have had its effect, and the code assumes not.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::sync::{Notify, Semaphore};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

/// Each step may take this long. A request as a whole has no limit.
const STEP_LIMIT: Duration = Duration::from_secs(5);

pub type Image = Vec<u8>;

/// Other services. The work of each call stops when its future is dropped.
pub trait Backend: Send + Sync {
    fn download(&self, photo: u32) -> BoxFuture<'static, Image>;
    /// This is the expensive one.
    fn resize(&self, original: Image) -> BoxFuture<'static, Image>;
    fn count_view(&self, photo: u32) -> BoxFuture<'static, ()>;
    /// Moves a photo to fast storage. It is only an optimisation.
    fn warm(&self, photo: u32) -> BoxFuture<'static, ()>;
    fn render_page(&self, photos: &[u32]) -> BoxFuture<'static, String>;
}

#[derive(Debug)]
pub enum Error {
    TimedOut,
    Failed,
    ShuttingDown,
}

enum Entry {
    Loading,
    Ready(Image),
}

pub struct Thumbnails {
    backend: Arc<dyn Backend>,
    entries: Mutex<HashMap<u32, Entry>>,
    changed: Notify,
    downloads: Semaphore,
    shutdown: CancellationToken,
    /// The server waits for these before it exits.
    tasks: TaskTracker,
}

impl Thumbnails {
    pub fn new(backend: Arc<dyn Backend>, shutdown: CancellationToken, tasks: TaskTracker) -> Self {
        Thumbnails {
            backend,
            entries: Mutex::default(),
            changed: Notify::new(),
            downloads: Semaphore::new(2),
            shutdown,
            tasks,
        }
    }

    /// Callers that want the same photo share one download. A view counts even if its client leaves.
    pub async fn thumbnail(&self, photo: u32) -> Result<Image, Error> {
        if self.shutdown.is_cancelled() {
            return Err(Error::ShuttingDown);
        }
        let view = self.backend.count_view(photo);
        self.tasks.spawn(timeout(STEP_LIMIT, view));

        loop {
            let changed = self.changed.notified();
            {
                let mut entries = self.entries.lock().unwrap();
                match entries.get(&photo) {
                    Some(Entry::Ready(image)) => return Ok(image.clone()),
                    Some(Entry::Loading) => {}
                    None => {
                        entries.insert(photo, Entry::Loading);
                        break;
                    }
                }
            }
            changed.await;
        }

        let made = self.make(photo).await;
        let mut entries = self.entries.lock().unwrap();
        match &made {
            Ok(image) => entries.insert(photo, Entry::Ready(image.clone())),
            Err(_) => entries.remove(&photo),
        };
        self.changed.notify_waiters();
        made
    }

    async fn make(&self, photo: u32) -> Result<Image, Error> {
        let original = self.download(photo).await?;
        let resizing = tokio::spawn(self.backend.resize(original));
        match timeout(STEP_LIMIT, resizing).await {
            Ok(resized) => resized.map_err(|_| Error::Failed),
            Err(_) => Err(Error::TimedOut),
        }
    }

    async fn download(&self, photo: u32) -> Result<Image, Error> {
        let queueing = timeout(STEP_LIMIT, self.downloads.acquire());
        let _permit = queueing.await.map_err(|_| Error::TimedOut)?;
        let task = AbortOnDropHandle::new(tokio::spawn(self.backend.download(photo)));
        match timeout(STEP_LIMIT, task).await {
            Ok(original) => original.map_err(|_| Error::Failed),
            Err(_) => Err(Error::TimedOut),
        }
    }

    /// An album's page. Its photos are warmed in the background, and that goes on after the page is
    /// sent. Warming stops at shutdown, or if the client leaves without the page.
    pub async fn album(&self, photos: &[u32]) -> String {
        let stop = self.shutdown.clone();
        let guard = stop.clone().drop_guard();
        for &photo in photos {
            let warming = timeout(STEP_LIMIT, self.backend.warm(photo));
            let warming = stop.clone().run_until_cancelled_owned(warming);
            self.tasks.spawn(warming);
        }
        let page = self.backend.render_page(photos).await;
        guard.disarm();
        page
    }
}
