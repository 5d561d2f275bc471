//! The fixed list of reasons.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reason {
    pub name: &'static str,
    pub meaning: &'static str,
}

macro_rules! reasons {
    ($($constant:ident $name:literal $meaning:literal)+) => {
        $(pub const $constant: Reason = Reason { name: $name, meaning: $meaning };)+
        pub const ALL: &[Reason] = &[$($constant),+];
    };
}

reasons! {
    PARTIAL_IO "partial-io" "A read or write is dropped halfway, and the stream is used again."
    LOST_MESSAGE "lost-message" "A future is dropped while it owns a message."
    SKIPPED_CLEANUP "skipped-cleanup" "Code that must run comes after an await, and a cancel skips it."
    ORPHAN "orphan" "A task runs on when nobody wants its work."
    FUTURELOCK "futurelock" "A future holds a lock and is not polled, so another future waits for ever."
    RESTARTED_TIMER "restarted-timer" "A time limit starts again when it should keep counting."
    IGNORED_CANCEL "ignored-cancel" "A wait or a loop goes on after it was told to stop."
    WRONG_CANCEL "wrong-cancel" "A cancel reaches work that should go on."
    FALSE_SUCCESS "false-success" "Work that was cut short is reported as complete."
    UNKNOWN_OUTCOME "unknown-outcome" "A cancelled call may have had its effect, and the code assumes not."
}

impl Reason {
    /// The reason that `text` begins with, and what follows it. `text` is in lower case.
    pub(super) fn starting(text: &str) -> Option<(Reason, &str)> {
        ALL.iter().find_map(|reason| {
            let mut rest = text;
            for word in reason.name.split('-') {
                rest = rest.trim_start_matches(|it: char| !it.is_alphanumeric());
                rest = rest.strip_prefix(word)?;
            }
            Some((*reason, rest))
        })
    }
}
