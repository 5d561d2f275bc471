//! A client bound to a context.

use std::fmt;
use std::task::{self, Poll};

use http::{Request, Response};
use tower_layer::Layer;
use tower_service::Service;

use super::call::{ReplyBody, ReplyFuture, Wording, write_budget};
use crate::cause::BoxError;
use crate::context::Context;
use crate::watch::Watch;

/// A tower layer that puts a client's calls under one context. See the
/// [module](super) for what that does.
///
/// It is cheap: make one for each request, around a clone of the shared client.
///
/// # Examples
///
/// ```
/// use ctxtree::{Context, client::ClientLayer};
/// use hyper_util::client::legacy::{Client, connect::HttpConnector};
/// use tower::{BoxError, Layer, ServiceExt};
///
/// async fn is_up(ctx: &Context, client: &Client<HttpConnector, String>) -> Result<bool, BoxError> {
///     let request = http::Request::get("http://127.0.0.1:3000/health").body(String::new())?;
///     let response = ClientLayer::new(ctx).layer(client).oneshot(request).await?;
///     Ok(response.status().is_success())
/// }
/// ```
#[derive(Clone, Debug)]
pub struct ClientLayer {
    ctx: Context,
}

impl ClientLayer {
    /// A layer for calls under `ctx`.
    ///
    /// # Examples
    ///
    /// ```
    /// let layer = ctxtree::client::ClientLayer::new(&ctxtree::Context::background());
    /// ```
    pub fn new(ctx: &Context) -> ClientLayer {
        ClientLayer { ctx: ctx.clone() }
    }
}

impl<S> Layer<S> for ClientLayer {
    type Service = ClientService<S>;

    fn layer(&self, inner: S) -> ClientService<S> {
        ClientService::new(&self.ctx, inner)
    }
}

/// The service made by [`ClientLayer`]. The [module](super) has an example with tonic.
pub struct ClientService<S> {
    inner: S,
    watch: Watch,
}

impl<S> ClientService<S> {
    /// Puts the calls of `inner` under `ctx`.
    ///
    /// # Examples
    ///
    /// ```
    /// use ctxtree::{Context, client::ClientService};
    ///
    /// let client = ClientService::new(&Context::background(), axum::Router::<()>::new());
    /// ```
    pub fn new(ctx: &Context, inner: S) -> ClientService<S> {
        let watch = Watch::new(ctx.clone());
        ClientService { inner, watch }
    }
}

impl<S, In, Out> Service<Request<In>> for ClientService<S>
where
    S: Service<Request<In>, Response = Response<Out>, Error: Into<BoxError>>,
{
    type Response = Response<ReplyBody<Out>>;
    type Error = BoxError;
    type Future = ReplyFuture<S::Future>;

    /// Under a done context it is ready, and the call fails. tonic would turn an error
    /// from here into `Unknown`.
    fn poll_ready(&mut self, cx: &mut task::Context<'_>) -> Poll<Result<(), BoxError>> {
        match self.inner.poll_ready(cx) {
            Poll::Pending => self.watch.poll(cx).map(|_| Ok(())),
            ready => ready.map_err(Into::into),
        }
    }

    fn call(&mut self, mut request: Request<In>) -> Self::Future {
        let ctx = self.watch.context();
        let wording = Wording::of(request.headers());
        let worth_sending = write_budget(ctx, request.headers_mut()).is_ok();
        let reply = worth_sending.then(|| self.inner.call(request));
        ReplyFuture::new(ctx, reply, wording)
    }
}

impl<S: Clone> Clone for ClientService<S> {
    fn clone(&self) -> Self {
        ClientService::new(self.watch.context(), self.inner.clone())
    }
}

impl<S> fmt::Debug for ClientService<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientService").finish_non_exhaustive()
    }
}
