//! What the methods of tokio, futures and their like do, going by their names.

use super::places::Place;
use super::{Code, What};
use crate::flow::{Id, Kind, is_among};

const NUMBERS: &str = "u16 u32 u64 u128 i16 i32 i64 i128 f32 f64";
const TAKES: &str = "recv next try_next next_line next_segment message recv_async \
    select_next_some next_message frame chunk accept accept_bi accept_uni receive next_event";
/// These make a stream out of the streams given to them.
const STREAM_ADAPTERS: &str = "map filter filter_map chunks ready_chunks chunks_timeout fuse merge \
    chain take_while take_until enumerate boxed pin select stream_select";
/// These take from a queue without waiting.
pub const POPS: &str = "pop try_recv";

fn is_number(method: &str, verb: &str) -> bool {
    let number = method.strip_prefix(verb);
    number.is_some_and(|it| is_among(it.trim_end_matches("_le"), NUMBERS))
}

impl Code<'_> {
    /// What a call of another crate's function does, and to which stream or channel.
    pub(super) fn primitive(self, call: Id) -> Option<(What, Option<Place>)> {
        let (name, arguments) = (self.callee(call), self.children(call));
        let is_method = matches!(self.kind(call), Kind::Method(_));
        let is_of_trait = matches!(self.kind(call), Kind::Call(path) if path.segments.iter().any(|it| it.ends_with("Ext")));
        let what = match (name, arguments) {
            ("copy", [_, _]) if self.words(call).iter().any(|it| it == "io") => What::HalfRead,
            _ if !is_method && !is_of_trait => return None,
            ("read_line" | "read_until" | "read_to_end" | "read_to_string", &[_, .., buffer])
                if self.is_discarded(buffer) =>
            {
                return None;
            }
            ("read_exact", &[_, buffer]) if self.is_one_byte(buffer) => What::Reads,
            ("read_exact" | "read_line", [_, _]) => What::HalfRead,
            (_, [_]) if is_number(name, "read_") => What::HalfRead,
            // What these have read stays in the buffer, so all depends on whether that is kept.
            ("read_until", &[_, _, buffer]) | ("read_to_end" | "read_to_string", &[_, buffer]) => {
                if self.is_started_afresh(buffer, call) {
                    What::HalfRead
                } else {
                    What::Reads
                }
            }
            ("read" | "read_buf", [_, _]) | ("read_u8" | "read_i8", [_]) => What::Reads,
            ("write_all", [_, _]) => What::HalfWrite,
            (_, [_, _]) if is_number(name, "write_") => What::HalfWrite,
            ("write" | "write_buf" | "write_all_buf" | "write_u8", [_, _]) => What::Writes,
            ("recv_many", [_, _, _]) => What::Reads,
            (_, &[stream]) if is_among(name, TAKES) => {
                let lender = self.lender_of(stream, 8).unwrap_or(stream);
                return Some((What::Takes, Some(self.place(lender)?)));
            }
            ("changed" | "tick", [_]) => What::Wakes,
            ("send" | "feed" | "send_async", [_, _]) => What::Sends,
            _ => return self.process_wait(call),
        };
        Some((what, Some(self.place(arguments[0])?)))
    }

    /// `rx` in `(&mut rx).map(…)`, which loses whatever is taken from the adapter.
    fn lender_of(self, stream: Id, depth: usize) -> Option<Id> {
        let deeper = |&it: &Id| self.lender_of(it, depth.checked_sub(1)?);
        match (self.kind(stream), self.children(stream)) {
            (Kind::Variable(var), _) => deeper(&self.variables[*var].source?),
            (Kind::Borrow, &[lent]) => Some(lent),
            (Kind::Method(name), &[lent]) if name == "by_ref" => Some(lent),
            (_, parts) if is_among(self.callee(stream), STREAM_ADAPTERS) => {
                parts.iter().take(2).find_map(deeper)
            }
            _ => None,
        }
    }

    /// Whether this is `&mut byte` after `let mut byte = [0; 1]`, which cannot be half filled.
    fn is_one_byte(self, buffer: Id) -> bool {
        let array = self
            .holder(buffer)
            .and_then(|it| self.variables[it.0].source);
        array.is_some_and(|it| match (self.kind(it), self.children(it)) {
            (Kind::Other, &[fill, length]) => {
                self.words(fill) == ["0"] && self.words(length) == ["1"]
            }
            _ => false,
        })
    }

    /// Whether nothing looks at what is read into a buffer.
    fn is_discarded(self, buffer: Id) -> bool {
        let (Kind::Borrow, &[lent]) = (self.kind(buffer), self.children(buffer)) else {
            return false;
        };
        let Some(variable) = self.variable(lent).map(|it| &self.variables[it]) else {
            return self.callee(lent) == "new";
        };
        let ignores =
            |&it: &Id| it == lent || self.parent(it).is_some_and(|it| self.callee(it) == "clear");
        variable.name.starts_with('_')
            || (variable
                .source
                .is_some_and(|it| is_among(self.callee(it), "new with_capacity"))
                && variable.mentions.iter().all(ignores))
    }

    /// Whether a buffer is made anew or cleared before each attempt at `call`.
    fn is_started_afresh(self, buffer: Id, call: Id) -> bool {
        let Some(buffer) = self.place(buffer) else {
            return true;
        };
        let round = self.loop_around(call).unwrap_or(self.frame(call));
        let clears = |id| {
            let is_certain = || {
                self.parent(id)
                    .is_some_and(|it| self.subtree(it).contains(&call))
            };
            self.callee(id) == "clear"
                && is_certain()
                && self
                    .children(id)
                    .first()
                    .and_then(|&it| self.place(it))
                    .as_ref()
                    == Some(&buffer)
        };
        self.is_declared_in(buffer.root, round)
            || self.nearby(round).take_while(|&it| it < call).any(clears)
    }
}
