//! Starting a request's context.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;
use std::task::{self, Poll};
use std::time::Duration;

use bytes::Bytes;
use http::request::Parts;
use http::{Method, Request, Response};
use http_body::Body;
use tower_layer::Layer;
use tower_service::Service;

use super::answer::Protocol;
use super::body::ResponseBody;
use super::cutoff::Cutoff;
use super::end::RequestEnd;
use super::request::RequestGuard;
use super::response::ResponseFuture;
use super::shutdown::Shutdown;
use crate::cause::{BoxError, Reason};
use crate::context::Context;
use crate::grpc_timeout;
use crate::tree::Node;
use crate::up::Up;

/// Short enough that a request, and a shutdown, is over within a second of its limit.
const WIND_DOWN: Duration = Duration::from_millis(750);

type RouteLimits = dyn Fn(&Parts) -> Option<Duration> + Send + Sync;

/// A tower layer that gives each request a [`Context`], and ends a request that
/// outlives it. See the [module](super) for how.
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
#[derive(Clone)]
pub struct ContextLayer {
    /// The parent of every request: `shutdown`'s context and any that the user gave.
    root: Context,
    shutdown: Shutdown,
    time_limit: Duration,
    route_limits: Option<Arc<RouteLimits>>,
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
        let node = Node::child(&Up::NONE, Location::caller());
        let shutdown = Shutdown::new(node.clone(), WIND_DOWN);
        ContextLayer {
            root: shutdown.findable().with_node(node),
            shutdown,
            time_limit,
            route_limits: None,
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

    /// Gives a request the limit that `limit_of` returns for it, which may be longer or
    /// shorter than the layer's. `None` leaves it the layer's.
    ///
    /// A second layer on a route can only shorten the limit, since a child never
    /// outlives its parent. Under `Router::layer`, axum's `MatchedPath` is among the
    /// extensions. The path of a gRPC call is `/package.Service/Method`.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::server::ContextLayer;
    /// use std::time::Duration;
    ///
    /// let layer = ContextLayer::new(Duration::from_secs(30))
    ///     .with_route_limits(|head| (head.uri.path() == "/events").then_some(Duration::MAX));
    /// ```
    #[must_use]
    pub fn with_route_limits(
        mut self,
        limit_of: impl Fn(&Parts) -> Option<Duration> + Send + Sync + 'static,
    ) -> ContextLayer {
        self.route_limits = Some(Arc::new(limit_of));
        self
    }

    /// Sets how long a handler or a body may go on once its context has ended. The
    /// default is 750 ms. With [`Duration::MAX`] the layer never drops either.
    ///
    /// Set it before you take the [`shutdown`](Self::shutdown) handle, which waits that long.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::server::ContextLayer;
    /// use std::time::Duration;
    ///
    /// // These handlers need a while to put a partial answer together.
    /// let layer = ContextLayer::new(Duration::from_secs(30)).with_wind_down(Duration::from_secs(3));
    /// ```
    #[must_use]
    pub fn with_wind_down(mut self, wind_down: Duration) -> ContextLayer {
        self.shutdown.wind_down = wind_down;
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

    /// Puts the request's context in its extensions.
    #[inline]
    fn start(&self, head: &mut Parts, asked: Option<Duration>) -> RequestGuard {
        let for_route = self.route_limits.as_ref().and_then(|limit| limit(head));
        let limit = for_route.unwrap_or(self.time_limit);
        let (timeout, end) = match asked {
            Some(asked) if asked < limit => (asked, RequestEnd::CallerTimeout),
            _ => (limit, RequestEnd::TimeLimit),
        };
        let outer = head.extensions.get::<Context>();
        let merged = outer.map(|outer| outer.merge(&self.root));
        let parent = merged.as_ref().unwrap_or(&self.root);
        let origin = Reason::Request(self.location, end);
        let ctx = parent.with_node(Node::with_timeout(&parent.node, timeout, origin));

        head.extensions.insert(ctx.clone());
        RequestGuard::new(head, Cutoff::new(ctx, self.shutdown.wind_down), asked)
    }
}

impl fmt::Debug for ContextLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ContextLayer")
            .field("time_limit", &self.time_limit)
            .field("wind_down", &self.shutdown.wind_down)
            .finish_non_exhaustive()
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
    Out: Body<Data = Bytes, Error: Into<BoxError>>,
{
    type Response = Response<ResponseBody<Out>>;
    type Error = S::Error;
    type Future = ResponseFuture<S::Future>;

    fn poll_ready(&mut self, cx: &mut task::Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        let (mut head, body) = request.into_parts();
        let protocol = Protocol::of(&head.headers);
        let asked = match grpc_timeout::read(&head.headers) {
            Ok(asked) => asked,
            Err(malformed) => return ResponseFuture::rejected(malformed, protocol),
        };
        let head_only = head.method == Method::HEAD;
        let mut guard = self.layer.start(&mut head, asked);
        let future = guard.watch(|| self.inner.call(Request::from_parts(head, body)));
        ResponseFuture::called(future, guard, protocol, head_only)
    }
}
