//! Serves the built pages, and `live.json` from memory. No request runs or changes anything.

use std::convert::Infallible;
use std::net::TcpListener;
use std::path::Path;

use anyhow::{Result, bail};
use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::get;
use tokio::runtime::Builder;
use tokio::sync::watch;
use tower_http::services::{ServeDir, ServeFile};

pub fn serve(
    listener: TcpListener,
    pages: &Path,
    live_json: watch::Receiver<String>,
) -> Result<Infallible> {
    let verdicts = async move || {
        (
            [(CONTENT_TYPE, "application/json")],
            live_json.borrow().clone(),
        )
    };
    let files = ServeDir::new(pages).not_found_service(ServeFile::new(pages.join("404.html")));
    let router = Router::new()
        .route("/live.json", get(verdicts))
        .fallback_service(files)
        .layer(map_response(always_ask_again));
    listener.set_nonblocking(true)?;
    Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
        })?;
    bail!("the book's server stopped")
}

/// Another clone, or a newer course, may be at this address tomorrow.
async fn always_ask_again(mut response: Response) -> Response {
    response
        .headers_mut()
        .insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    response
}
