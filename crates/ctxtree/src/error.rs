//! The two ways in which a context ends.

use std::error::Error as StdError;
use std::sync::Arc;
use std::{fmt, io};

use crate::cause::Cause;

/// How a context ended. For why it did, see [`Context::cause`](crate::Context::cause).
///
/// # Examples
///
/// ```
/// use ctxtree::{Context, Error};
///
/// let (ctx, guard) = Context::background().with_cancel();
/// guard.cancel();
/// assert_eq!(ctx.check(), Err(Error::Canceled));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Error {
    /// A guard of this context or of an ancestor was cancelled or dropped.
    Canceled,
    /// The deadline passed.
    DeadlineExceeded,
}

impl Error {
    /// Finds the context error behind `error`, as Go's `errors.Is` does.
    ///
    /// Follows [`source`](StdError::source), looks inside [`io::Error`], and
    /// takes a [`Cause`] for its [`kind`](Cause::kind). The outermost match wins.
    /// (Go's `errors.Is` finds neither error in a cause of your own.)
    /// Pass an `anyhow::Error` or a `Box<dyn Error>` as `&*error`.
    ///
    /// It cannot see an error that was turned into text, or one whose wrapper
    /// leaves it out of `source`, as thiserror's `#[error(transparent)]` does.
    /// An operating system's time-out is not a context error.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::Error;
    /// use std::io;
    ///
    /// let read = io::Error::from(Error::DeadlineExceeded);
    /// let report = anyhow::Error::new(read).context("loading the profile");
    /// assert_eq!(Error::find(&*report), Some(Error::DeadlineExceeded));
    ///
    /// assert_eq!(Error::find(&io::Error::other("disk full")), None);
    /// ```
    pub fn find(mut error: &(dyn StdError + 'static)) -> Option<Error> {
        loop {
            if let Some(found) = error.downcast_ref::<Error>() {
                return Some(*found);
            }
            if let Some(cause) = error.downcast_ref::<Cause>() {
                return Some(cause.kind());
            }
            #[cfg(feature = "tonic")]
            if error.is::<tonic::Status>() {
                return crate::status::stands_for(error);
            }
            // These wrappers answer `source` with their content's source, which
            // skips the content itself.
            error = if let Some(io) = error.downcast_ref::<io::Error>() {
                io.get_ref()?
            } else if let Some(shared) = error.downcast_ref::<Arc<io::Error>>() {
                &**shared
            } else if let Some(shared) = error.downcast_ref::<Arc<dyn StdError + Send + Sync>>() {
                &**shared
            } else {
                error.source()?
            };
        }
    }

    pub(crate) fn io_kind(self) -> io::ErrorKind {
        match self {
            Error::Canceled => io::ErrorKind::Other,
            Error::DeadlineExceeded => io::ErrorKind::TimedOut,
        }
    }

    fn message(self) -> &'static str {
        match self {
            Error::Canceled => "context canceled",
            Error::DeadlineExceeded => "context deadline exceeded",
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl StdError for Error {}

/// Lets `?` pass a context error out of a function that returns [`io::Result`].
///
/// A passed deadline is `TimedOut`. A cancel is `Other`, and not `Interrupted`,
/// which `read_exact` and its kin would retry for ever.
impl From<Error> for io::Error {
    fn from(error: Error) -> io::Error {
        io::Error::new(error.io_kind(), error)
    }
}

/// For a [`Scope`](crate::Scope) whose tasks fail with text.
#[expect(clippy::from_over_into, reason = "`?` must not turn it into text")]
impl Into<&'static str> for Error {
    fn into(self) -> &'static str {
        self.message()
    }
}

/// For a [`Scope`](crate::Scope) whose tasks fail with text.
#[expect(clippy::from_over_into, reason = "`?` must not turn it into text")]
impl Into<String> for Error {
    fn into(self) -> String {
        self.to_string()
    }
}
