//! An axum service that builds a product page from PostgreSQL, Redis and a REST API at once.
//!
//! Read `page.rs` first, and then `pool.rs`, `connection.rs` and `cancel.rs`. `strategy.rs` holds
//! the four alternatives that the experiment compares with `context`; your own service needs none.

mod cache;
mod cancel;
mod config;
mod connection;
mod connector;
mod error;
mod http;
mod metrics;
mod page;
mod pool;
mod request_id;
mod reviews;
mod strategy;
mod tally;
mod urls;

pub use cache::Cache;
pub use config::{Config, Refusal, Urls};
pub use connection::Connection;
pub use error::Error;
pub use http::listen;
pub use metrics::Metrics;
pub use page::{PRICE_QUERY, Page, select_price};
pub use pool::{Loan, Pool};
pub use strategy::Strategy;
pub use urls::UrlFault;

use ctxtree::Context;
use ctxtree::server::ContextLayer;

use reviews::Reviews;

pub struct Service {
    pub config: Config,
    pub metrics: Metrics,
    pub pool: Pool,
    cache: Cache,
    reviews: Reviews,
    contexts: ContextLayer,
}

impl Service {
    /// Fails unless Redis answers and the whole pool can be opened.
    pub async fn connect(ctx: &Context, urls: &Urls, config: Config) -> Result<Service, Error> {
        let metrics = Metrics::new();
        let pool = Pool::new(&urls.postgres, &config, &metrics)?;
        let reviews = Reviews::new(&urls.api)?;
        let cache = Cache::connect(ctx, &urls.redis).await?;
        pool.fill(ctx).await?;
        Ok(Service {
            contexts: ContextLayer::new(config.request_timeout),
            config,
            metrics,
            pool,
            cache,
            reviews,
        })
    }
}
