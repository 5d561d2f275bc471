//! A reqwest call under a context.

use reqwest::{Body, RequestBuilder, Response, ResponseBuilderExt};

use super::call::{ReplyFuture, Wording, write_budget};
use super::error::CallError;
use crate::context::Context;

/// Sends a reqwest request under `ctx`. See the [module](super) for what that does.
/// Needs the feature `reqwest`.
///
/// Reading the body fails too once `ctx` has ended, so keep its guard until then.
///
/// # Cancel safety
///
/// Dropping the future drops the call, which the other side may have carried out.
///
/// # Examples
///
/// ```
/// use ctxtree::{Context, client::{self, CallError}};
///
/// async fn reviews(ctx: &Context, http: &reqwest::Client) -> Result<String, CallError> {
///     let response = client::send(ctx, http.get("http://127.0.0.1:3000/reviews")).await?;
///     Ok(response.error_for_status()?.text().await?)
/// }
/// ```
pub async fn send(ctx: &Context, request: RequestBuilder) -> Result<Response, CallError> {
    let (client, request) = request.build_split();
    let mut request = request?;
    write_budget(ctx, request.headers_mut())?;
    let reply = async { client.execute(request).await.map(keeping_the_url) };
    let response = ReplyFuture::new(ctx, Some(reply), Wording::Plain).await?;
    Ok(response.map(Body::wrap).into())
}

/// reqwest's own conversion loses the URL, and the one back looks for it in an extension.
fn keeping_the_url(response: Response) -> http::Response<Body> {
    let mut with_url = http::Response::builder().url(response.url().clone());
    let mut response = http::Response::from(response);
    let url = with_url.extensions_mut().map(std::mem::take);
    response.extensions_mut().extend(url.unwrap_or_default());
    response
}
