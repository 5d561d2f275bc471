#[path = "../half_frame.rs"]
mod answer;

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use answer::Frames;
use grader::cancel::at_every_wait;
use grader::time::{elapsed, millis, secs, virtual_time, virtual_time_once};
use grader::{Outcome, ensure, scene};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, DuplexStream, ReadBuf, duplex};
use tokio::time::{interval, sleep};

grader::checks![
    frames_come_as_soon_as_they_are_whole,
    long_frames_are_whole,
    the_end_of_the_stream_is_reported,
    a_failed_read_is_reported,
    no_byte_is_lost_at_any_wait,
    a_tick_may_win_with_half_a_frame_read,
];

const GAP: Duration = millis(100);

/// A stream on which one piece arrives every `GAP`, and which ends a second after the last.
fn arriving(bytes: &[u8], piece: usize) -> Frames<DuplexStream> {
    let (mut peer, stream) = duplex(1 << 17);
    let bytes = bytes.to_vec();
    grader::task::spawn(async move {
        for piece in bytes.chunks(piece) {
            sleep(GAP).await;
            let _ = peer.write_all(piece).await;
        }
        sleep(secs(1)).await;
    });
    Frames::new(stream)
}

/// What each call of `next` returned, in words.
#[derive(Default)]
struct Seen {
    results: Vec<String>,
    ended: bool,
}

impl Seen {
    fn note(&mut self, result: io::Result<Option<Vec<u8>>>) {
        self.ended = !matches!(result, Ok(Some(_))) || self.results.len() > 6;
        self.results.push(match result {
            Ok(Some(frame)) => format!("\"{}\"", frame.escape_ascii()),
            Ok(None) => "None".to_owned(),
            Err(error) => format!("{:?}", error.kind()),
        });
    }

    async fn and_the_rest(mut self, frames: &mut Frames<impl AsyncRead + Unpin>) -> String {
        while !self.ended {
            self.note(frames.next().await);
        }
        self.results.join(", ")
    }
}

fn frames_come_as_soon_as_they_are_whole() -> Outcome {
    scene("Three frames, one of them empty, arrived together at 100ms. The stream stayed open.");
    virtual_time(async || {
        let mut frames = arriving(b"\0\x03one\0\0\0\x05three", usize::MAX);
        let mut seen = Seen::default();
        for _ in 0..3 {
            seen.note(frames.next().await);
        }
        let (seen, at) = (seen.results.join(", "), elapsed());
        ensure!(
            seen == r#""one", "", "three""# && at == GAP,
            expected = r#""one", "", "three" by 100ms"#,
            got = "{seen} by {at:?}",
            hint = "One read can bring several frames. What becomes of those after the first?",
        );
        Ok(())
    })
}

fn long_frames_are_whole() -> Outcome {
    virtual_time_once(async {
        for length in [258, u16::MAX] {
            scene(format!("A frame of {length} bytes arrived in pieces."));
            let body = Vec::from_iter((0..length).map(|at| (at % 251) as u8));
            let mut frames = arriving(&[&length.to_be_bytes(), &body[..]].concat(), 200);
            let frame = frames.next().await.map_err(|error| error.kind());
            let got = match &frame {
                Ok(Some(frame)) if frame.len() == body.len() => {
                    "as many bytes, but not the same ones".to_owned()
                }
                Ok(Some(frame)) => format!("a frame of {} bytes", frame.len()),
                Ok(None) => "None, as if the stream had ended".to_owned(),
                Err(kind) => format!("the error {kind:?}"),
            };
            ensure!(
                frame.as_ref() == Ok(&Some(body)),
                expected = "those {length} bytes",
                got = "{got}",
                hint = "Do both bytes of the length count, and is there room for such a frame?",
            );
        }
        Ok(())
    })
}

fn the_end_of_the_stream_is_reported() -> Outcome {
    virtual_time(async || {
        for (place, bytes, end) in [
            ("after a frame", &b"\0\x02ok"[..], "None"),
            ("inside a length", b"\0\x02ok\0", "UnexpectedEof"),
            (
                "straight after a length",
                b"\0\x02ok\0\x03",
                "UnexpectedEof",
            ),
            ("inside a body", b"\0\x02ok\0\x03no", "UnexpectedEof"),
        ] {
            scene(format!("The stream ended {place}."));
            let seen = Seen::default().and_the_rest(&mut arriving(bytes, 3)).await;
            ensure!(
                seen == format!("\"ok\", {end}"),
                expected = "\"ok\", {end}",
                got = "{seen}",
                hint = "When a read returns 0, how can you tell whether a frame was under way?",
            );
        }
        Ok(())
    })
}

/// A stream whose every read fails.
struct Reset;

impl AsyncRead for Reset {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context, _: &mut ReadBuf) -> Poll<io::Result<()>> {
        Poll::Ready(Err(io::ErrorKind::ConnectionReset.into()))
    }
}

fn a_failed_read_is_reported() -> Outcome {
    virtual_time_once(async {
        for (place, bytes) in [
            ("after a frame", &b"\0\x02ok"[..]),
            ("inside a length", b"\0\x02ok\0"),
            ("inside a body", b"\0\x02ok\0\x03no"),
        ] {
            scene(format!("The connection was reset {place}."));
            let mut frames = Frames::new(bytes.chain(Reset));
            let seen = Seen::default().and_the_rest(&mut frames).await;
            ensure!(
                seen == r#""ok", ConnectionReset"#,
                expected = r#""ok", ConnectionReset"#,
                got = "{seen}",
                hint = "Does it take a read that failed for the end of the stream?",
            );
        }
        Ok(())
    })
}

fn no_byte_is_lost_at_any_wait() -> Outcome {
    scene("The frames \"hi\" and \"all\" arrived byte by byte. `next` was retried if cancelled.");
    at_every_wait(async |cut| {
        let bytes = b"\0\x02hi\0\x03all";
        let mut frames = arriving(bytes, 1);
        let mut seen = Seen::default();
        cut.run(async {
            while !seen.ended {
                seen.note(frames.next().await);
            }
        })
        .await;
        let count = (elapsed().div_duration_f32(GAP).round() as usize).min(bytes.len());
        let seen = seen.and_the_rest(&mut frames).await;
        ensure!(
            seen == r#""hi", "all", None"#,
            expected = r#""hi", "all", None"#,
            got = "{seen}",
            hint = "By then {count} of the 9 bytes had arrived. Did they outlive the future?",
        );
        Ok(())
    })
}

fn a_tick_may_win_with_half_a_frame_read() -> Outcome {
    scene("`next` raced a tick every 70ms in a `select!` loop, while 3 bytes came every 100ms.");
    virtual_time(async || {
        let mut frames = arriving(b"\0\x05alpha\0\x04beta\0\x05gamma", 3);
        let mut ticks = interval(millis(70));
        let mut seen = Seen::default();
        while !seen.ended && elapsed() < secs(5) {
            tokio::select! {
                result = frames.next() => seen.note(result),
                _ = ticks.tick() => {}
            }
        }
        let seen = seen.results.join(", ");
        ensure!(
            seen == r#""alpha", "beta", "gamma", None"#,
            expected = r#""alpha", "beta", "gamma", None"#,
            got = "{seen}",
            hint = "Each frame takes several calls. Does every call carry on from the last?",
        );
        Ok(())
    })
}
