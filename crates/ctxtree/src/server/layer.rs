//! Starting a request's context.

use std::panic::Location;
use std::task::{self, Poll};
use std::time::Duration;

use bytes::Bytes;
use http::{Method, Request, Response};
use http_body::Body;
use tower_layer::Layer;
use tower_service::Service;

use super::body::ResponseBody;
use super::end::{RequestEnd, RequestGuard};
use super::response::ResponseFuture;
use super::shutdown::Shutdown;
use crate::cause::Reason;
use crate::context::Context;
use crate::grpc_timeout;
use crate::guard::CancelGuard;
use crate::tree::Node;
use crate::up::Up;

/// A tower layer that gives each request a [`Context`].
///
/// The deadline is the time limit, or the caller's `grpc-timeout` if that is
/// shorter. A malformed `grpc-timeout` is answered with 400 and the reason. If the
/// request has a context already, from an outer layer, the new one is its child.
///
/// # Examples
///
/// ```
/// use ctxtree::{Context, server::ContextLayer};
/// use http::{Request, Response};
/// use std::{convert::Infallible, time::Duration};
/// use tower::{ServiceBuilder, ServiceExt};
///
/// # #[tokio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// let service = ServiceBuilder::new()
///     .layer(ContextLayer::new(Duration::from_secs(30)))
///     .service_fn(async |request: Request<()>| {
///         let ctx = request.extensions().get::<Context>().unwrap();
///         assert_eq!(ctx.remaining(), Some(Duration::from_secs(5)));
///         Ok::<_, Infallible>(Response::new(String::new()))
///     });
///
/// let request = Request::builder().header("grpc-timeout", "5S").body(()).unwrap();
/// service.oneshot(request).await.unwrap();
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct ContextLayer {
    /// The parent of every request: `shutdown`'s context and any that the user gave.
    root: Context,
    shutdown: Shutdown,
    time_limit: Duration,
    location: &'static Location<'static>,
}

impl ContextLayer {
    /// A layer that gives a request, with its response's body, at most `time_limit`.
    /// [`Duration::MAX`] sets no limit.
    ///
    /// # Examples
    ///
    /// ```
    /// let layer = ctxtree::server::ContextLayer::new(std::time::Duration::from_secs(30));
    /// ```
    #[track_caller]
    pub fn new(time_limit: Duration) -> ContextLayer {
        let node = Node::child(&Up::NONE, None, Reason::here(None));
        ContextLayer {
            root: Context::background().with_node(node.clone()),
            shutdown: Shutdown::new(node),
            time_limit,
            location: Location::caller(),
        }
    }

    /// Derives every request's context from `parent`, so that it has the parent's
    /// values and ends with it.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, server::ContextLayer};
    /// use std::time::Duration;
    ///
    /// let (server, _guard) = Context::background().with_cancel();
    /// let layer = ContextLayer::new(Duration::from_secs(30)).with_parent(&server);
    /// ```
    #[track_caller]
    #[must_use]
    pub fn with_parent(mut self, parent: &Context) -> ContextLayer {
        self.root = parent.merge(&self.root);
        self
    }

    /// The handle that ends the requests of this layer and its clones.
    ///
    /// # Examples
    ///
    /// ```
    /// let layer = ctxtree::server::ContextLayer::new(std::time::Duration::from_secs(30));
    /// let shutdown = layer.shutdown();
    /// shutdown.cancel();
    /// ```
    pub fn shutdown(&self) -> Shutdown {
        self.shutdown.clone()
    }

    fn start(&self, outer: Option<&Context>, asked: Option<Duration>) -> (Context, CancelGuard) {
        let (timeout, end) = match asked {
            Some(asked) if asked < self.time_limit => (asked, RequestEnd::CallerTimeout),
            _ => (self.time_limit, RequestEnd::TimeLimit),
        };
        let merged = outer.map(|outer| outer.merge(&self.root));
        let parent = merged.as_ref().unwrap_or(&self.root);
        let origin = Reason::at(self.location, Some(end.into()));
        parent.guarded(Node::with_timeout(&parent.node, timeout, origin))
    }
}

impl<S> Layer<S> for ContextLayer {
    type Service = ContextService<S>;

    fn layer(&self, inner: S) -> ContextService<S> {
        let layer = self.clone();
        ContextService { inner, layer }
    }
}

/// The service made by [`ContextLayer`].
///
/// # Examples
///
/// ```
/// use ctxtree::server::{ContextLayer, ContextService};
/// use tower::Layer;
///
/// let layer = ContextLayer::new(std::time::Duration::from_secs(30));
/// let service: ContextService<axum::Router> = layer.layer(axum::Router::new());
/// ```
#[derive(Clone, Debug)]
pub struct ContextService<S> {
    inner: S,
    layer: ContextLayer,
}

impl<S, In, Out> Service<Request<In>> for ContextService<S>
where
    S: Service<Request<In>, Response = Response<Out>>,
    Out: Body<Data = Bytes>,
{
    type Response = Response<ResponseBody<Out>>;
    type Error = S::Error;
    type Future = ResponseFuture<S::Future>;

    fn poll_ready(&mut self, cx: &mut task::Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, mut request: Request<In>) -> Self::Future {
        let asked = match grpc_timeout::read(request.headers()) {
            Ok(asked) => asked,
            Err(malformed) => return ResponseFuture::rejected(malformed),
        };
        let (context, guard) = self.layer.start(request.extensions().get(), asked);
        request.extensions_mut().insert(context);

        let head_only = request.method() == Method::HEAD;
        let mut guard = RequestGuard::new(guard);
        let future = guard.watch(|| self.inner.call(request));
        ResponseFuture::called(future, guard, head_only)
    }
}
