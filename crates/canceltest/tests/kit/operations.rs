//! The verdict on each of tokio's common operations, and on tokens and contexts.

use std::fmt::Debug;
use std::pin::{Pin, pin};
use std::sync::Arc;

use canceltest::{Cut, Options};
use ctxtree::Context;
use tokio::io::{
    AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, BufWriter, DuplexStream, copy, duplex,
};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Barrier, Mutex, Notify, RwLock, Semaphore, broadcast, mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep, sleep_until, timeout};
use tokio::{join, spawn};
use tokio_util::sync::CancellationToken;

use crate::verdict::*;

#[track_caller]
fn safe<T: PartialEq + Debug>(test: impl AsyncFn(&Cut) -> T) {
    let mut cuts = 0;
    Options::new().repeats(2).cancel_safe(async |cut| {
        let result = test(cut).await;
        cuts += usize::from(cut.cancelled_at().is_some());
        result
    });
    assert!(cuts > 0, "it was never cancelled");
}

/// `after_cancel` is what the first run that differs returns.
#[track_caller]
fn not_safe<T: PartialEq + Debug>(after_cancel: &str, test: impl AsyncFn(&Cut) -> T) {
    let message = failure(|| ONCE.cancel_safe(test));
    assert!(
        message.contains(&format!("  cancelled: {after_cancel}\n")),
        "{message}"
    );
}

/// Does `event` in a second.
fn soon<T>(event: impl FnOnce() -> T + Send + 'static) {
    spawn(async {
        sleep(secs(1)).await;
        event();
    });
}

async fn later<T>(output: T) -> T {
    sleep(secs(1)).await;
    output
}

/// A stream on which a byte comes every second.
pub fn trickle(bytes: &'static [u8]) -> DuplexStream {
    let (mut peer, stream) = duplex(8);
    spawn(async move {
        for &byte in bytes {
            let _ = peer.write_u8(later(byte).await).await;
        }
    });
    stream
}

#[test]
fn receiving() {
    let queue = || {
        let (sender, receiver) = mpsc::channel(1);
        soon(move || sender.try_send(7));
        receiver
    };
    safe(async |cut| {
        let mut receiver = queue();
        cut.retry(async || receiver.recv().await).await
    });
    safe(async |cut| {
        let (mut receiver, mut all) = (queue(), Vec::new());
        cut.retry(async || receiver.recv_many(&mut all, 9).await)
            .await;
        all
    });
    safe(async |cut| {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        soon(move || sender.send(7));
        cut.retry(async || receiver.recv().await).await
    });
    safe(async |cut| {
        let (sender, mut receiver) = broadcast::channel(1);
        soon(move || sender.send(7));
        cut.retry(async || receiver.recv().await).await
    });
}

#[test]
fn sending() {
    not_safe("Ok(None)", async |cut| {
        let ((sender, mut receiver), mut message) = (mpsc::channel(1), Some(7));
        let _ = cut.retry(async || sender.send(message.take()).await).await;
        receiver.try_recv()
    });
    safe(async |cut| {
        let (sender, receiver) = mpsc::channel::<()>(1);
        soon(|| drop(receiver));
        cut.retry(async || sender.closed().await).await;
        sender.is_closed()
    });
}

#[test]
fn one_shot() {
    let reply = || {
        let (sender, receiver) = oneshot::channel();
        soon(|| sender.send(7));
        receiver
    };
    safe(async |cut| {
        let mut receiver = reply();
        cut.retry(async || (&mut receiver).await).await
    });
    not_safe("None", async |cut| {
        let mut receiver = Some(reply());
        cut.retry(async || receiver.take()?.await.ok()).await
    });
}

#[test]
fn watching() {
    let changing = || {
        let (sender, receiver) = watch::channel(0);
        soon(move || sender.send(7));
        receiver
    };
    safe(async |cut| {
        let mut receiver = changing();
        cut.retry(async || receiver.changed().await.is_ok()).await
    });
    safe(async |cut| {
        let mut receiver = changing();
        cut.retry(async || receiver.wait_for(|it| *it == 7).await.is_ok())
            .await
    });
}

/// Who is served first: the call under `cut`, or a rival that queues behind it.
async fn order<A, B>(
    cut: &Cut,
    mine: impl AsyncFn() -> A,
    rival: impl Future<Output = B>,
    release: impl AsyncFnOnce(),
) -> Vec<&'static str> {
    let served = std::sync::Mutex::new(Vec::new());
    let mine = async {
        let _turn = cut.retry(&mine).await;
        served.lock().unwrap().push("mine");
    };
    let rival = async {
        let _turn = later(rival).await.await;
        served.lock().unwrap().push("rival");
    };
    let release = async {
        sleep(secs(2)).await;
        release().await;
    };
    join!(mine, rival, release);
    served.into_inner().unwrap()
}

#[test]
fn a_place_in_a_queue_is_lost() {
    let overtaken = r#"["rival", "mine"]"#;
    not_safe(overtaken, async |cut| {
        let (sender, mut receiver) = mpsc::channel(1);
        sender.try_send(()).unwrap();
        let release = async || _ = receiver.try_recv();
        order(
            cut,
            async || sender.reserve().await,
            sender.reserve(),
            release,
        )
        .await
    });
    not_safe(overtaken, async |cut| {
        let lock = Mutex::new(());
        let held = lock.try_lock();
        order(
            cut,
            async || lock.lock().await,
            lock.lock(),
            async || drop(held),
        )
        .await
    });
    not_safe(overtaken, async |cut| {
        let lock = RwLock::new(());
        let held = lock.try_write();
        order(
            cut,
            async || lock.read().await,
            lock.write(),
            async || drop(held),
        )
        .await
    });
    not_safe(overtaken, async |cut| {
        let lock = RwLock::new(());
        let held = lock.try_write();
        order(
            cut,
            async || lock.write().await,
            lock.write(),
            async || drop(held),
        )
        .await
    });
    not_safe(overtaken, async |cut| {
        let permits = Semaphore::new(0);
        let release = async || permits.add_permits(1);
        order(
            cut,
            async || permits.acquire().await,
            permits.acquire(),
            release,
        )
        .await
    });
    not_safe(overtaken, async |cut| {
        let notify = Notify::new();
        let release = async || {
            notify.notify_one();
            later(&notify).await.notify_one();
        };
        order(
            cut,
            async || notify.notified().await,
            notify.notified(),
            release,
        )
        .await
    });
}

#[test]
fn a_notification_to_all_and_a_barriers_count_are_lost() {
    not_safe("false", async |cut| {
        let notify = Arc::new(Notify::new());
        let notifier = notify.clone();
        soon(move || notifier.notify_waiters());
        timeout(secs(9), cut.retry(async || notify.notified().await))
            .await
            .is_ok()
    });
    not_safe("0ns", async |cut| {
        let (barrier, began) = (Arc::new(Barrier::new(2)), Instant::now());
        let other = barrier.clone();
        spawn(async move { later(other).await.wait().await });
        cut.retry(async || barrier.wait().await).await;
        began.elapsed()
    });
}

type Reader = BufReader<DuplexStream>;

/// What `read` returns and what it leaves in its buffer.
async fn reading<B: Default, T>(
    cut: &Cut,
    read: impl AsyncFn(&mut Reader, &mut B) -> std::io::Result<T>,
) -> (Option<T>, B) {
    let (mut reader, mut buffer) = (BufReader::new(trickle(b"abcd\n")), B::default());
    let result = cut
        .retry(async || read(&mut reader, &mut buffer).await)
        .await;
    (result.ok(), buffer)
}

#[test]
fn single_reads() {
    safe(async |cut| reading(cut, async |from, to: &mut [u8; 2]| from.read(to).await).await);
    safe(async |cut| reading(cut, async |from, to: &mut Vec<u8>| from.read_buf(to).await).await);
    safe(async |cut| reading(cut, async |from, _: &mut ()| from.read_u8().await).await);
    safe(async |cut| {
        reading(cut, async |from, _: &mut ()| {
            Ok(from.fill_buf().await?.to_vec())
        })
        .await
    });
    safe(async |cut| {
        let mut lines = BufReader::new(trickle(b"ab\n")).lines();
        cut.retry(async || lines.next_line().await.ok()).await
    });
    safe(async |cut| {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap())
            .await
            .unwrap();
        let (_, from) = cut.retry(async || listener.accept().await).await.unwrap();
        from == client.local_addr().unwrap()
    });
}

#[test]
fn repeated_reads() {
    let wide = format!("(Some({}), ())", u32::from_be_bytes(*b"bcd\n"));
    not_safe(&wide, async |cut| {
        reading(cut, async |from, _: &mut ()| from.read_u32().await).await
    });
    not_safe("(Some(2), [98, 99])", async |cut| {
        reading(cut, async |from, to: &mut [u8; 2]| {
            from.read_exact(to).await
        })
        .await
    });
    not_safe("(Some(4), [97, 98, 99, 100, 10])", async |cut| {
        reading(cut, async |from, to| from.read_to_end(to).await).await
    });
    not_safe(r#"(Some(4), "bcd\n")"#, async |cut| {
        reading(cut, async |from, to| from.read_to_string(to).await).await
    });
    not_safe(r#"(Some(4), "bcd\n")"#, async |cut| {
        reading(cut, async |from, to| from.read_line(to).await).await
    });
}

#[test]
fn read_until_resumes_in_the_same_buffer_only() {
    safe(async |cut| {
        reading(cut, async |from, to| from.read_until(b'\n', to).await)
            .await
            .1
    });
    not_safe("[98, 99, 100, 10]", async |cut| {
        let afresh = async |from: &mut Reader, to: &mut Vec<u8>| {
            to.clear();
            from.read_until(b'\n', to).await
        };
        reading(cut, afresh).await.1
    });
}

/// What arrives at a peer that takes two bytes every second.
async fn written(write: impl AsyncFnOnce(&mut DuplexStream)) -> String {
    let (mut stream, mut peer) = duplex(2);
    let reader = spawn(async move {
        let mut arrived = Vec::new();
        while later(&mut peer).await.read_buf(&mut arrived).await.unwrap() > 0 {}
        String::from_utf8(arrived).unwrap()
    });
    write(&mut stream).await;
    drop(stream);
    reader.await.unwrap()
}

async fn writing(cut: &Cut, mut write: impl AsyncFnMut(&mut DuplexStream)) -> String {
    written(async |stream| cut.retry(async || write(stream).await).await).await
}

#[test]
fn writes() {
    safe(async |cut| writing(cut, async |to| _ = to.write(b"abcd").await).await);
    safe(async |cut| {
        let mut rest = &b"abcd"[..];
        writing(cut, async |to| _ = to.write_buf(&mut rest).await).await
    });
    safe(async |cut| {
        let flush = async |stream: &mut DuplexStream| {
            let mut stream = BufWriter::new(stream);
            stream.write_all(b"abcd").await.unwrap();
            cut.retry(async || stream.flush().await).await.unwrap();
        };
        written(flush).await
    });
    let twice = r#""ababcd""#;
    not_safe(twice, async |cut| {
        writing(cut, async |to| _ = to.write_all(b"abcd").await).await
    });
    let wide = u32::from_be_bytes(*b"abcd");
    not_safe(twice, async |cut| {
        writing(cut, async |to| _ = to.write_u32(wide).await).await
    });
    not_safe(r#""ab""#, async |cut| {
        let mut source = &b"abcd"[..];
        writing(cut, async |to| _ = copy(&mut source, to).await).await
    });
}

#[test]
fn write_all_buf_resumes_in_the_same_buffer_only() {
    safe(async |cut| {
        let mut rest = &b"abcd"[..];
        writing(cut, async |to| _ = to.write_all_buf(&mut rest).await).await
    });
    not_safe(r#""ababcd""#, async |cut| {
        writing(cut, async |to| {
            _ = to.write_all_buf(&mut &b"abcd"[..]).await
        })
        .await
    });
}

#[test]
fn joining() {
    safe(async |cut| {
        let mut task = spawn(later(7));
        cut.retry(async || (&mut task).await.ok()).await
    });
    not_safe("None", async |cut| {
        let mut task = Some(spawn(later(7)));
        cut.retry(async || task.take()?.await.ok()).await
    });
    safe(async |cut| {
        let mut set = JoinSet::from_iter([later(7)]);
        cut.retry(async || set.join_next().await?.ok()).await
    });
    not_safe("[]", async |cut| {
        let mut set = JoinSet::from_iter([later(7)]);
        cut.retry(async || std::mem::take(&mut set).join_all().await)
            .await
    });
}

async fn time_of(cut: &Cut, call: impl AsyncFnMut()) -> u64 {
    let began = Instant::now();
    cut.retry(call).await;
    began.elapsed().as_secs()
}

#[test]
fn timers_and_cancellations() {
    not_safe("6", async |cut| {
        time_of(cut, async || sleep(secs(3)).await).await
    });
    safe(async |cut| {
        let end = Instant::now() + secs(3);
        time_of(cut, async || sleep_until(end).await).await
    });
    safe(async |cut| {
        let mut ticks = interval(secs(3));
        ticks.tick().await;
        time_of(cut, async || _ = ticks.tick().await).await
    });
    safe(async |cut| {
        let token = CancellationToken::new();
        let guard = token.clone().drop_guard();
        soon(|| drop(guard));
        time_of(cut, async || token.cancelled().await).await
    });
    safe(async |cut| {
        let (ctx, _guard) = Context::background().with_timeout(secs(3));
        time_of(cut, async || _ = ctx.done().await).await
    });
}

type Read<'a> = Pin<&'a mut (dyn Future<Output = Option<u16>> + 'a)>;

#[track_caller]
fn as_the_future_inside(wrap: impl AsyncFn(Read) -> Option<u16>) {
    safe(async |cut| {
        let mut stream = trickle(&[0, 1, 2]);
        cut.retry(async || wrap(pin!(async { stream.read_u8().await.ok().map(u16::from) })).await)
            .await
    });
    not_safe("Some(258)", async |cut| {
        let mut stream = trickle(&[0, 1, 2]);
        cut.retry(async || wrap(pin!(async { stream.read_u16().await.ok() })).await)
            .await
    });
}

#[test]
fn wrappers() {
    as_the_future_inside(async |read| timeout(secs(60), read).await.ok()?);
    as_the_future_inside(async |read| CancellationToken::new().run_until_cancelled(read).await?);
    as_the_future_inside(async |read| {
        let (ctx, _guard) = Context::background().with_timeout(secs(60));
        ctx.run(read).await.ok()?
    });
}
