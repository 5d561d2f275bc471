//! The REST API, which has each product's rating.

use ctxtree::Context;
use reqwest::Url;
use tokio::sync::Semaphore;

use super::request_id::{self, RequestId};
use super::{Error, urls};

/// Each call takes a socket. Without a limit, a stalled API would take all of ours.
const MOST_CALLS: usize = 256;

pub struct Reviews {
    client: reqwest::Client,
    base: Url,
    calls: Semaphore,
}

impl Reviews {
    pub fn new(url: &str) -> Result<Reviews, Error> {
        let base = urls::api(url)?;
        let client = reqwest::Client::builder().no_proxy().build();
        Ok(Reviews {
            client: client.map_err(Error::api)?,
            base,
            calls: Semaphore::new(MOST_CALLS),
        })
    }

    /// When `ctx` ends, the call's connection is closed. HTTP/1.1 has no other way to stop it.
    pub async fn stars(&self, ctx: &Context, product: u32) -> Result<u8, Error> {
        let url = self.base.join(&format!("reviews/{product}"));
        let mut request = self.client.get(url.expect("an http URL takes a path"));
        if let Some(id) = RequestId::of(ctx) {
            request = request.header(request_id::HEADER, id);
        }
        let call = async {
            let _turn = self.calls.acquire().await;
            request.send().await?.error_for_status()?.json().await
        };
        ctx.run(call).await?.map_err(Error::api)
    }
}
