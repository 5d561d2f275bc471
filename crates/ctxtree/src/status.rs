//! Context errors as tonic's `Status`, and back.

use std::error::Error as StdError;
use std::sync::Arc;

use tonic::{Code, Status};

use crate::cause::Cause;
use crate::context::Context;
use crate::error::Error;
use crate::server::{NO_LAYER, RequestEnd};

/// Lets a tonic handler use `?`: a passed deadline is `DeadlineExceeded`, and a cancel
/// is `Cancelled`. Needs the feature `tonic`.
///
/// # Examples
///
/// ```
/// use ctxtree::Context;
/// use tonic::{Request, Response, Status};
///
/// async fn ping(request: Request<()>) -> Result<Response<()>, Status> {
///     let ctx = Context::try_from(&request)?;
///     ctx.run(tokio::task::yield_now()).await?;
///     Ok(Response::new(()))
/// }
/// ```
impl From<Error> for Status {
    fn from(error: Error) -> Status {
        caused_by(error, code_of(error), error.to_string())
    }
}

/// As for [`Error`], with the error that was given as the message. A shutdown is
/// `Unavailable`, which tells the client to try elsewhere. Needs the feature `tonic`.
impl From<Cause> for Status {
    fn from(cause: Cause) -> Status {
        let code = match cause.downcast_ref() {
            Some(RequestEnd::Shutdown) => Code::Unavailable,
            _ => code_of(cause.kind()),
        };
        let message = cause.for_a_client();
        caused_by(cause, code, message)
    }
}

fn code_of(error: Error) -> Code {
    match error {
        Error::Canceled => Code::Cancelled,
        Error::DeadlineExceeded => Code::DeadlineExceeded,
    }
}

fn caused_by(source: impl StdError + Send + Sync + 'static, code: Code, message: String) -> Status {
    let mut status = Status::new(code, message);
    status.set_source(Arc::new(source));
    status
}

/// Gives a tonic handler the request's context. Without a
/// [`ContextLayer`](crate::server::ContextLayer) the status is `Internal`, and says so.
/// Needs the feature `tonic`.
impl<T> TryFrom<&tonic::Request<T>> for Context {
    type Error = Status;

    fn try_from(request: &tonic::Request<T>) -> Result<Self, Status> {
        let ctx = request.extensions().get().cloned();
        ctx.ok_or_else(|| Status::internal(NO_LAYER))
    }
}

/// A status from another process has no source to follow, only its code.
pub(crate) fn stands_for(error: &(dyn StdError + 'static)) -> Option<Error> {
    let status = error.downcast_ref::<Status>()?;
    let by_code = match status.code() {
        Code::Cancelled => Some(Error::Canceled),
        Code::DeadlineExceeded => Some(Error::DeadlineExceeded),
        _ => None,
    };
    status.source().and_then(Error::find).or(by_code)
}
