//! Holding a request's context open until there is a response.

use std::fmt;
use std::pin::Pin;
use std::task::{self, Poll, ready};

use http::header::CONTENT_LENGTH;
use http::{Response, StatusCode};
use http_body::Body;
use pin_project_lite::pin_project;

use super::answer::Protocol;
use super::body::ResponseBody;
use super::end::RequestEnd;
use super::request::RequestGuard;
use crate::grpc_timeout::Malformed;

pin_project! {
    /// The future of a [`ContextService`](super::ContextService).
    ///
    /// # Cancel safety
    ///
    /// Dropping it unfinished cancels the request's context with
    /// [`RequestEnd::Disconnected`], and then drops the handler.
    ///
    /// # Examples
    ///
    /// ```
    /// # use ctxtree::server::ContextLayer;
    /// # use tower::{Layer, Service};
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// # let layer = ContextLayer::new(std::time::Duration::from_secs(30));
    /// # let mut service = layer.layer(axum::Router::new().fallback("hello"));
    /// let request = http::Request::builder().header("grpc-timeout", "soon").body(String::new());
    /// let response = service.call(request.unwrap()).await.unwrap();
    /// assert_eq!(response.status(), 400);
    /// # }
    /// ```
    #[must_use = "futures do nothing unless polled"]
    pub struct ResponseFuture<F> {
        #[pin]
        state: State<F>,
        protocol: Protocol,
    }
}

pin_project! {
    #[project = StateProjection]
    enum State<F> {
        Called {
            // Dropped before the handler, whose own guards would otherwise end
            // their contexts first, with a cause that explains nothing.
            guard: Option<RequestGuard>,
            #[pin]
            future: F,
            head_only: bool,
        },
        Rejected { malformed: Malformed },
        Spent,
    }
}

const SPENT: &str = "`ResponseFuture` was polled after it had returned";

impl<F> ResponseFuture<F> {
    pub(super) fn called(
        future: F,
        guard: RequestGuard,
        protocol: Protocol,
        head_only: bool,
    ) -> Self {
        let state = State::Called {
            guard: Some(guard),
            future,
            head_only,
        };
        ResponseFuture { state, protocol }
    }

    pub(super) fn rejected(malformed: Malformed, protocol: Protocol) -> Self {
        let state = State::Rejected { malformed };
        ResponseFuture { state, protocol }
    }
}

impl<F, B: Body, E> Future for ResponseFuture<F>
where
    F: Future<Output = Result<Response<B>, E>>,
{
    type Output = Result<Response<ResponseBody<B>>, E>;

    fn poll(self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        let protocol = *this.protocol;
        let (slot, future, head_only) = match this.state.as_mut().project() {
            StateProjection::Called {
                guard,
                future,
                head_only,
            } => (guard, future, *head_only),
            StateProjection::Rejected { malformed } => {
                let response = protocol.malformed(*malformed);
                return Poll::Ready(Ok(response.map(ResponseBody::message)));
            }
            StateProjection::Spent => panic!("{SPENT}"),
        };

        let guard = slot.as_mut().expect(SPENT);
        // The handler goes first, so that its own answer wins a tie.
        let own_answer = match guard.watch(|| future.poll(cx)) {
            Poll::Ready(Ok(response)) => match protocol.restate(&response) {
                Some(restated) => restated,
                None => {
                    let mut guard = slot.take().expect(SPENT);
                    guard.report.status(response.status());
                    let length = length_to_send(&response, head_only);
                    let response = ResponseBody::guarding(response, guard, protocol, length);
                    return Poll::Ready(Ok(response));
                }
            },
            Poll::Ready(Err(error)) => {
                slot.take().expect(SPENT).end(RequestEnd::Failed);
                return Poll::Ready(Err(error));
            }
            Poll::Pending => protocol.ended(ready!(guard.cutoff.poll_as_guard(cx))),
        };
        guard.report.status(own_answer.status());
        guard.on_drop = RequestEnd::ResponseSent;
        this.state.set(State::Spent);
        Poll::Ready(Ok(own_answer.map(ResponseBody::message)))
    }
}

/// How many bytes the server will take from the body, if that is known. Once it has
/// them, hyper drops the body without asking it for its end.
fn length_to_send<B: Body>(response: &Response<B>, head_only: bool) -> Option<u64> {
    let status = response.status();
    let bodiless = [StatusCode::NO_CONTENT, StatusCode::NOT_MODIFIED];
    if head_only || status.is_informational() || bodiless.contains(&status) {
        return Some(0);
    }
    let declared = response.headers().get(CONTENT_LENGTH);
    let declared = declared.and_then(|length| length.to_str().ok()?.parse().ok());
    declared.or(response.body().size_hint().exact())
}

impl<F> fmt::Debug for ResponseFuture<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResponseFuture").finish_non_exhaustive()
    }
}
