//! The kinds of cancellation bug that real programs have had, each before and after its repair.

use std::cell::Cell;
use std::pin::pin;

use canceltest::{cancel_safe, every_await};
use tokio::io::{AsyncReadExt, DuplexStream};
use tokio::select;
use tokio::sync::{Mutex, mpsc};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::task::AbortOnDropHandle;

use crate::operations::trickle;
use crate::verdict::*;

#[track_caller]
fn caught_until_repaired(code: &str, problem: &str, test: impl Fn(bool)) {
    fails_at(code, problem, || test(false));
    test(true);
}

#[test]
fn half_read() {
    async fn forgetful(stream: &mut DuplexStream) -> Option<Vec<u8>> {
        let mut body = vec![0; stream.read_u8().await.ok()?.into()];
        stream.read_exact(&mut body).await.ok()?;
        Some(body)
    }
    async fn buffered(stream: &mut DuplexStream, unread: &mut Vec<u8>) -> Option<Vec<u8>> {
        while unread
            .first()
            .is_none_or(|&length| unread.len() <= length.into())
        {
            stream
                .read_buf(unread)
                .await
                .ok()
                .filter(|&count| count > 0)?;
        }
        Some(unread.drain(..=usize::from(unread[0])).skip(1).collect())
    }
    caught_until_repaired("read_exact", "uncancelled: Some([7, 8])", |is_repaired| {
        cancel_safe(async |cut| {
            let (mut stream, mut unread) = (trickle(&[2, 7, 8]), Vec::new());
            let frame = async || match is_repaired {
                true => buffered(&mut stream, &mut unread).await,
                false => forgetful(&mut stream).await,
            };
            cut.retry(frame).await
        })
    });
}

#[test]
fn taken_then_awaited() {
    caught_until_repaired("output.send(line)", "uncancelled", |is_repaired| {
        cancel_safe(async |cut| {
            let ((keyboard, mut input), (output, mut sent)) = (mpsc::channel(4), mpsc::channel(4));
            (1..=2).for_each(|line| keyboard.try_send(line).unwrap());
            let forward = async || {
                if is_repaired {
                    let room = output.reserve().await.unwrap();
                    room.send(input.recv().await);
                } else {
                    let line = input.recv().await;
                    output.send(line).await.unwrap();
                }
            };
            cut.retry(forward).await;
            sent.try_recv()
        })
    });
}

#[test]
fn unguarded_count() {
    struct Leave<'a>(&'a Cell<u32>);
    impl Drop for Leave<'_> {
        fn drop(&mut self) {
            self.0.update(|count| count - 1);
        }
    }
    caught_until_repaired("sleep(", "still in flight", |is_repaired| {
        every_await(async |cut| {
            let in_flight = Cell::new(0);
            let handle = async {
                in_flight.update(|count| count + 1);
                let guard = is_repaired.then(|| Leave(&in_flight));
                sleep(secs(1)).await;
                drop(guard.unwrap_or_else(|| Leave(&in_flight)));
            };
            cut.run(handle).await;
            assert_eq!(in_flight.get(), 0, "still in flight");
        })
    });
}

#[cfg(unix)]
#[test]
fn orphan_process() {
    use std::io::{Read, Write, pipe};
    use tokio::process::Command;

    caught_until_repaired("child.wait()", "the child ran on", |is_repaired| {
        ONCE.endless(1).patience(secs(60)).every_await(async |cut| {
            let ((stdin, mut to_child), (mut from_child, stdout)) =
                (pipe().unwrap(), pipe().unwrap());
            let job = async {
                let mut cat = Command::new("cat");
                cat.stdin(stdin).stdout(stdout).kill_on_drop(is_repaired);
                let mut child = cat.spawn().unwrap();
                child.wait().await
            };
            cut.run(job).await;
            // A process that has been sent SIGKILL never runs its own code again.
            let _ = to_child.write_all(b"alive");
            drop(to_child);
            let mut echo = String::new();
            from_child.read_to_string(&mut echo).unwrap();
            assert_eq!(echo, "", "the child ran on");
        })
    });
}

#[test]
fn orphan_task() {
    caught_until_repaired("task.await", "left 1 task running", |is_repaired| {
        every_await(async |cut| {
            let index = async {
                let task = tokio::spawn(sleep(secs(30)));
                match is_repaired {
                    true => AbortOnDropHandle::new(task).await,
                    false => task.await,
                }
            };
            cut.run(index).await;
        })
    });
}

#[test]
fn futurelock() {
    caught_until_repaired("let _report", "hangs", |is_repaired| {
        IMPATIENT.every_await(async |cut| {
            let table = Mutex::new(());
            let collect = async {
                let _table = table.lock().await;
                sleep(secs(2)).await;
            };
            let report = async {
                let _report = table.lock().await;
            };
            let supervise = async {
                let mut collect = pin!(collect);
                select! {
                    () = &mut collect => {}
                    () = sleep(secs(1)) => match is_repaired {
                        true => _ = tokio::join!(collect, report),
                        false => report.await,
                    },
                }
            };
            cut.run(supervise).await;
        })
    });
}

#[test]
fn restarted_timer() {
    caught_until_repaired("sleep(secs(6))", "cancelled: 12s", |is_repaired| {
        cancel_safe(async |cut| {
            let began = Instant::now();
            let give_up = async || match is_repaired {
                true => sleep_until(began + secs(6)).await,
                false => sleep(secs(6)).await,
            };
            cut.retry(give_up).await;
            began.elapsed()
        })
    });
}
