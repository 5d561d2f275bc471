//! A proposed change: "Add an agent that sends our logs to the collector". `read_application`,
//! `make_batches` and `upload` each run in a task of their own, joined by channels. Nothing aborts
//! those tasks, so only the `select!` and `timeout` in this file cancel anything.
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

use std::io::{self, ErrorKind};
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::select;
use tokio::sync::mpsc::{Receiver, Sender};
use tokio::time::{interval, sleep, timeout};

type Socket = DuplexStream;

const GREETING_LIMIT: Duration = Duration::from_secs(3);
const REPORT_EVERY: Duration = Duration::from_secs(1);
const FULL_BATCH: usize = 100;
const LONGEST_DELAY: Duration = Duration::from_secs(2);
const SLOW_AFTER: Duration = Duration::from_secs(5);
const WRITE_LIMIT: Duration = Duration::from_secs(10);
const IDLE_LIMIT: Duration = Duration::from_secs(60);

/// Queues the lines of one application, and tells it every second how many have been queued.
pub async fn read_application(socket: Socket, lines: Sender<String>) -> io::Result<()> {
    let mut socket = BufReader::new(socket);
    let mut greeting = [0; 4];
    timeout(GREETING_LIMIT, socket.read_exact(&mut greeting)).await??;
    if &greeting != b"LOG1" {
        return Err(ErrorKind::InvalidData.into());
    }

    let mut reports = interval(REPORT_EVERY);
    let mut queued = 0;
    loop {
        select! {
            line = read_entry(&mut socket) => {
                let Some(line) = line? else { return Ok(()) };
                if lines.send(line).await.is_err() {
                    return Ok(());
                }
                queued += 1;
            }
            _ = reports.tick() => {
                socket.write_u64(queued).await?;
            }
        }
    }
}

async fn read_entry(socket: &mut BufReader<Socket>) -> io::Result<Option<String>> {
    let mut line = String::new();
    let length = socket.read_line(&mut line).await?;
    Ok((length > 0).then(|| line.trim_end().to_owned()))
}

/// Groups lines into batches. If the uploader is fast enough, no line waits here more than 2 s.
pub async fn make_batches(mut lines: Receiver<String>, batches: Sender<String>, slow: &AtomicU64) {
    let mut batch = Vec::new();
    loop {
        let is_due = select! {
            line = lines.recv() => {
                let Some(line) = line else { break };
                batch.push(line);
                batch.len() == FULL_BATCH
            }
            () = sleep(LONGEST_DELAY) => true,
        };
        if is_due {
            hand_over(&mut batch, &batches, slow).await;
        }
    }
    hand_over(&mut batch, &batches, slow).await;
}

/// Waits until the uploader has room. `slow` counts the long waits, for the dashboard.
async fn hand_over(batch: &mut Vec<String>, batches: &Sender<String>, slow: &AtomicU64) {
    while !batch.is_empty() {
        let text = mem::take(batch).join("\n");
        if timeout(SLOW_AFTER, batches.send(text)).await.is_err() {
            slow.fetch_add(1, Ordering::Relaxed);
        }
    }
}

/// Writes each batch to the collector. Closes the connection after a minute with nothing to write.
///
/// A zero byte ends a batch. If a connection closes before it, the collector discards that batch.
pub async fn upload(mut batches: Receiver<String>, mut connect: impl FnMut() -> Socket) {
    let mut connection = None;
    loop {
        select! {
            batch = batches.recv() => {
                let Some(batch) = batch else { return };
                deliver(batch + "\0", &mut connection, &mut connect).await;
            }
            () = sleep(IDLE_LIMIT) => connection = None,
        }
    }
}

async fn deliver(frame: String, kept: &mut Option<Socket>, connect: &mut impl FnMut() -> Socket) {
    loop {
        let mut socket = kept.take().unwrap_or_else(&mut *connect);
        match timeout(WRITE_LIMIT, socket.write_all(frame.as_bytes())).await {
            Ok(Ok(())) => {
                *kept = Some(socket);
                return;
            }
            Ok(Err(_)) | Err(_) => sleep(Duration::from_secs(1)).await,
        }
    }
}
