//! Carries the remaining time to another process in the `grpc-timeout` header.
//!
//! The value is one to eight digits and a unit: `H`, `M`, `S`, `m` (milliseconds),
//! `u` or `n`. It is a duration and not a time of day, so the two clocks need not
//! agree. `read` and `write` need the feature `tower`.
//!
//! # Examples
//!
//! ```
//! use ctxtree::grpc_timeout;
//! use std::time::Duration;
//!
//! let sent = grpc_timeout::format(Duration::from_millis(1500));
//! assert_eq!(grpc_timeout::parse(&sent), Ok(Duration::from_millis(1500)));
//! ```

use std::fmt;
use std::time::Duration;

#[cfg(feature = "tower")]
use http::{HeaderMap, HeaderValue};

/// The header's name.
///
/// # Examples
///
/// ```
/// assert_eq!(ctxtree::grpc_timeout::HEADER, "grpc-timeout");
/// ```
pub const HEADER: &str = "grpc-timeout";
/// A lookup by text would parse it for every request.
#[cfg(feature = "tower")]
static NAME: http::HeaderName = http::HeaderName::from_static(HEADER);

const MAX_DIGITS: usize = 8;
const MAX_COUNT: u128 = 99_999_999;

/// From the finest to the coarsest.
const UNITS: [(u8, Duration); 6] = [
    (b'n', Duration::from_nanos(1)),
    (b'u', Duration::from_micros(1)),
    (b'm', Duration::from_millis(1)),
    (b'S', Duration::from_secs(1)),
    (b'M', Duration::from_mins(1)),
    (b'H', Duration::from_hours(1)),
];

/// What is wrong with a `grpc-timeout` header. The message never quotes the header.
///
/// # Examples
///
/// ```
/// let error = ctxtree::grpc_timeout::parse("123456789S").unwrap_err();
/// assert_eq!(error.to_string(), "malformed grpc-timeout: it has more than 8 digits");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Malformed {
    /// It does not end in a unit.
    Unit,
    /// What comes before the unit is empty, or is not all digits.
    Number,
    /// It has more than eight digits.
    TooLong,
    /// The header is there more than once.
    Repeated,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self {
            Malformed::Unit => "it must end in one of the units H, M, S, m, u and n",
            Malformed::Number => "the unit must follow a whole number, in digits only",
            Malformed::TooLong => "it has more than 8 digits",
            Malformed::Repeated => "it was sent more than once",
        };
        write!(f, "malformed {HEADER}: {reason}")
    }
}

impl std::error::Error for Malformed {}

/// Reads a header value. Zero is a timeout that has already run out.
///
/// # Examples
///
/// ```
/// use ctxtree::grpc_timeout::{Malformed, parse};
/// use std::time::Duration;
///
/// assert_eq!(parse("250m"), Ok(Duration::from_millis(250)));
/// assert_eq!(parse("-1S"), Err(Malformed::Number));
/// ```
pub fn parse(value: impl AsRef<[u8]>) -> Result<Duration, Malformed> {
    let (letter, digits) = value.as_ref().split_last().ok_or(Malformed::Unit)?;
    let unit = UNITS.iter().find(|(known, _)| known == letter);
    let (_, unit) = unit.ok_or(Malformed::Unit)?;
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return Err(Malformed::Number);
    }
    if digits.len() > MAX_DIGITS {
        return Err(Malformed::TooLong);
    }
    let digits = digits.iter().map(|digit| u32::from(digit - b'0'));
    Ok(*unit * digits.fold(0, |count, digit| count * 10 + digit))
}

/// Writes a header value, in the finest unit that fits in eight digits. It rounds
/// down, so the other side is never promised more time than there is.
///
/// # Examples
///
/// ```
/// use ctxtree::grpc_timeout::format;
/// use std::time::Duration;
///
/// assert_eq!(format(Duration::from_secs(2)), "2000000u");
/// assert_eq!(format(Duration::MAX), "99999999H");
/// ```
pub fn format(timeout: Duration) -> String {
    let counts = UNITS.map(|(letter, unit)| (timeout.as_nanos() / unit.as_nanos(), letter));
    let fitting = counts.into_iter().find(|&(count, _)| count <= MAX_COUNT);
    let (count, letter) = fitting.unwrap_or((MAX_COUNT, b'H'));
    format!("{count}{}", char::from(letter))
}

/// The caller's timeout, if `headers` has one.
/// [`ContextLayer`](crate::server::ContextLayer) calls this for you.
///
/// # Examples
///
/// ```
/// use std::time::Duration;
///
/// let mut headers = http::HeaderMap::new();
/// assert_eq!(ctxtree::grpc_timeout::read(&headers), Ok(None));
/// headers.insert("grpc-timeout", "5S".parse().unwrap());
/// assert_eq!(ctxtree::grpc_timeout::read(&headers), Ok(Some(Duration::from_secs(5))));
/// ```
#[cfg(feature = "tower")]
#[inline]
pub fn read(headers: &HeaderMap) -> Result<Option<Duration>, Malformed> {
    let mut values = headers.get_all(&NAME).iter();
    match (values.next(), values.next()) {
        (value, None) => value.map(parse).transpose(),
        (_, Some(_)) => Err(Malformed::Repeated),
    }
}

/// Puts the time that `ctx` has left in the headers of an outgoing call. Without a
/// deadline it removes the header. It never writes zero, which some proxies read as
/// no limit. [`ClientLayer`](crate::client::ClientLayer) calls this for you.
///
/// # Errors
///
/// If `ctx` is done: the call is not worth making.
///
/// # Examples
///
/// ```
/// use std::time::Duration;
///
/// # #[tokio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() -> Result<(), ctxtree::Error> {
/// let (ctx, _guard) = ctxtree::Context::background().with_timeout(Duration::from_secs(2));
/// let mut request = http::Request::new(());
/// ctxtree::grpc_timeout::write(&ctx, request.headers_mut())?;
/// assert_eq!(request.headers()["grpc-timeout"], "2000000u");
/// # Ok(())
/// # }
/// ```
#[cfg(feature = "tower")]
pub fn write(ctx: &crate::Context, headers: &mut HeaderMap) -> Result<(), crate::Error> {
    // In this order: if no time was left, the check fails, and zero is never sent.
    let remaining = ctx.remaining();
    ctx.check()?;
    match remaining.map(format).map(HeaderValue::try_from) {
        Some(value) => headers.insert(HEADER, value.expect("digits and a letter are valid")),
        None => headers.remove(HEADER),
    };
    Ok(())
}
