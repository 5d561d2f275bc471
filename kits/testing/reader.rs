//! The implementations for `testing/retried_read`.

use std::mem::take;

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};
use tokio::io::{AsyncReadExt, DuplexStream};
use tokio::task::coop::unconstrained;
use tokio::time::sleep;
use tokio_util::codec::{FramedRead, LengthDelimitedCodec};

use crate::{TICK, chosen, is};

const HEADER: usize = 2;

/// Reads messages that each begin with their length, as two big-endian bytes.
#[derive(Debug)]
pub struct Reader {
    /// Only one implementation uses the codec. The others read the stream inside it.
    framed: FramedRead<DuplexStream, LengthDelimitedCodec>,
    buffer: Vec<u8>,
    has_ended: bool,
    returned: u32,
    drops_in_this_message: u32,
    /// How many bytes were left in the buffer when the last message was taken.
    read_ahead: usize,
}

impl Reader {
    pub fn new(stream: DuplexStream) -> Reader {
        Reader {
            framed: LengthDelimitedCodec::builder()
                .length_field_length(HEADER)
                .new_read(stream),
            buffer: Vec::new(),
            has_ended: false,
            returned: 0,
            drops_in_this_message: 0,
            read_ahead: 0,
        }
    }

    /// The next message without its length, or `None` at the end of the stream.
    pub fn next_message(&mut self) -> BoxFuture<'_, Option<Vec<u8>>> {
        // The task promises that it waits only for bytes, so tokio's budget must not stop it.
        Box::pin(unconstrained(async move {
            if is("a_codec") {
                return Some(self.framed.next().await?.ok()?.to_vec());
            }
            if is("messages_lost_at_the_close") {
                self.fill().now_or_never();
                if self.has_ended {
                    return None;
                }
            }
            let mut reads = 0;
            loop {
                if is("a_late_message") && self.end().is_some_and(|end| end <= self.buffer.len()) {
                    sleep(TICK).await;
                }
                if let Some(message) = self.take_message() {
                    let ends = message.is_empty() && is("an_empty_message_as_the_end");
                    return (!ends).then_some(message);
                }
                if self.has_ended {
                    let rest = take(&mut self.buffer);
                    return match chosen() {
                        "a_short_last_message" => (!rest.is_empty()).then_some(rest),
                        "an_extra_message_at_the_end" => {
                            (take(&mut self.returned) > 0).then_some(rest)
                        }
                        _ => None,
                    };
                }
                if reads == 2 && is("a_call_that_reads_only_twice") {
                    return Some(take(&mut self.buffer).into_iter().skip(HEADER).collect());
                }
                self.fill().await;
                reads += 1;
            }
        }))
    }

    /// Where the first message in the buffer ends, once its length has arrived.
    fn end(&self) -> Option<usize> {
        let length = u16::from_be_bytes(*self.buffer.first_chunk()?);
        Some(HEADER + usize::from(length))
    }

    fn take_message(&mut self) -> Option<Vec<u8>> {
        let (mut end, arrived) = (self.end()?, self.buffer.len());
        match chosen() {
            "a_message_held_back" if arrived == end && !self.has_ended => return None,
            "a_body_cut_short" if arrived > HEADER => end = end.min(arrived),
            _ => {}
        }
        let mut message = self.buffer.get(HEADER..end)?.to_vec();
        self.buffer.drain(..end);
        match chosen() {
            "a_long_body_cut_short" => message.truncate(99),
            "a_lost_second_message" => self.buffer.clear(),
            "bytes_in_the_wrong_order" if self.drops_in_this_message > 0 => message.reverse(),
            _ => {}
        }
        self.returned += 1;
        self.read_ahead = self.buffer.len();
        self.drops_in_this_message = 0;
        Some(message)
    }

    async fn fill(&mut self) {
        let mut bytes = [0; 512];
        let room = if is("one_byte_at_a_time") { 1 } else { 512 };
        let mut read = Read {
            reader: self,
            is_waiting: true,
        };
        let count = read.reader.framed.get_mut().read(&mut bytes[..room]).await;
        read.is_waiting = false;
        let count = count.unwrap_or(0);
        read.reader.has_ended = count == 0;
        read.reader.buffer.extend(&bytes[..count]);
    }

    fn suffer_a_drop(&mut self) {
        let arrived = self.buffer.len();
        self.drops_in_this_message += u32::from(arrived > 0);
        let lacks_one_byte = self.end() == Some(arrived + 1);
        match (chosen(), arrived) {
            ("a_drop_before_a_message", 0) => self.has_ended = true,
            ("a_drop_inside_the_length", 1) | ("a_drop_after_the_length", HEADER) => {
                self.buffer.clear();
            }
            ("a_drop_inside_the_body", 3) => self.buffer.truncate(HEADER),
            ("a_drop_before_the_last_byte", _) if lacks_one_byte => self.buffer.clear(),
            ("a_repeated_byte", 3) => self.buffer.push(self.buffer[HEADER]),
            ("a_drop_in_a_later_message", _) if self.returned > 0 => self.buffer.clear(),
            ("a_drop_after_reading_one_byte_ahead", _) if self.read_ahead == 1 => {
                self.buffer.clear()
            }
            ("a_drop_after_reading_ahead", _) if self.read_ahead > HEADER => self.buffer.clear(),
            ("a_second_drop", _) if self.drops_in_this_message > 1 => self.buffer.clear(),
            _ => {}
        }
    }
}

/// Does the damage of a drop that comes while the reader waits for bytes.
struct Read<'a> {
    reader: &'a mut Reader,
    is_waiting: bool,
}

impl Drop for Read<'_> {
    fn drop(&mut self) {
        if self.is_waiting {
            self.reader.suffer_a_drop();
        }
    }
}
