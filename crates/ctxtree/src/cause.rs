//! Why a context ended.

use std::error::Error as StdError;
use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use crate::error::Error;

pub(crate) type BoxError = Box<dyn StdError + Send + Sync>;
/// The inner box keeps this pointer, and so every node, one word smaller.
pub(crate) type SharedError = Arc<BoxError>;

/// A cause before its kind is known.
#[derive(Clone)]
pub(crate) struct Reason {
    location: &'static Location<'static>,
    error: Option<SharedError>,
}

impl Default for Reason {
    #[inline]
    fn default() -> Reason {
        Reason::here(None)
    }
}

impl Reason {
    #[inline]
    #[track_caller]
    pub(crate) fn here(error: Option<BoxError>) -> Reason {
        Reason::at(Location::caller(), error)
    }

    #[inline]
    pub(crate) fn at(location: &'static Location<'static>, error: Option<BoxError>) -> Reason {
        Reason::shared(location, error.map(Arc::new))
    }

    #[inline]
    pub(crate) fn shared(
        location: &'static Location<'static>,
        error: Option<SharedError>,
    ) -> Reason {
        Reason { location, error }
    }

    pub(crate) fn location(&self) -> &'static Location<'static> {
        self.location
    }
}

/// Why a context ended, as returned by [`Context::cause`](crate::Context::cause).
///
/// It displays as the error that was given, which is also its
/// [`source`](StdError::source). With none given, it names the file and line
/// that created the guard or set the deadline.
///
/// # Examples
///
/// ```
/// use ctxtree::Context;
///
/// let (ctx, guard) = Context::background().with_cancel();
/// guard.cancel_with("the client left");
/// assert_eq!(ctx.cause().unwrap().to_string(), "the client left");
///
/// // The guard is dropped at once, and the cause says where it came from.
/// let (ctx, _) = Context::background().with_cancel();
/// assert!(ctx.cause().unwrap().to_string().contains(file!()));
/// ```
#[derive(Clone)]
pub struct Cause {
    kind: Error,
    reason: Reason,
}

impl Cause {
    pub(crate) fn new(kind: Error, reason: Reason) -> Cause {
        Cause { kind, reason }
    }

    /// The error that [`Context::check`](crate::Context::check) returns.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, Error};
    /// use std::time::Duration;
    ///
    /// let (ctx, _guard) = Context::background().with_timeout_cause(Duration::ZERO, "too slow");
    /// assert_eq!(ctx.cause().unwrap().kind(), Error::DeadlineExceeded);
    /// ```
    pub fn kind(&self) -> Error {
        self.kind
    }

    /// The error that was given, if there was one and it is an `E`.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::Context;
    /// use std::io;
    ///
    /// let (ctx, guard) = Context::background().with_cancel();
    /// guard.cancel_with(io::Error::from(io::ErrorKind::BrokenPipe));
    ///
    /// let cause = ctx.cause().unwrap();
    /// assert_eq!(cause.downcast_ref::<io::Error>().unwrap().kind(), io::ErrorKind::BrokenPipe);
    /// ```
    pub fn downcast_ref<E: StdError + 'static>(&self) -> Option<&E> {
        self.source()?.downcast_ref()
    }

    /// Where the guard was created or the deadline set.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::Context;
    ///
    /// let ((ctx, guard), line) = (Context::background().with_cancel(), line!());
    /// guard.cancel_with("the client left");
    /// assert_eq!(ctx.cause().unwrap().location().line(), line);
    /// ```
    pub fn location(&self) -> &'static Location<'static> {
        self.reason.location
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, location) = (self.kind, self.location());
        match (&self.reason.error, kind) {
            (Some(error), _) => error.fmt(f),
            (None, Error::Canceled) => write!(f, "{kind} by the guard created at {location}"),
            (None, Error::DeadlineExceeded) => write!(f, "{kind} (set at {location})"),
        }
    }
}

impl fmt::Debug for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cause")
            .field("kind", &self.kind)
            .field("error", &self.reason.error)
            .field("location", &format_args!("{}", self.location()))
            .finish()
    }
}

impl StdError for Cause {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&***self.reason.error.as_ref()?)
    }
}
