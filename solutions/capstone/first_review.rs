//! The log agent, with its three faults marked.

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
            // BUG: partial-io. A tick drops this future, with the part of the line that it has
            // read. Use `lines()`, whose `next_line` keeps that part in the reader.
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
            // BUG: restarted-timer. Each line starts the 2 s again. Compute a deadline when the
            // batch gets its first line, and use `sleep_until`.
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
        // BUG: lost-message. The timeout drops `send` with the text in it, and `batch` is empty by
        // then. Put the timeout around `reserve`, and take the batch only when there is room.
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
