//! The tonic server, which counts slowly.

use std::time::Duration;

use ctxtree::Context;
use ctxtree::server::CleanUp;
use futures_util::{StreamExt, stream};
use tokio::time::sleep;
use tonic::{Request, Response, Status};
use tracing::info;

use crate::rpc::{self, Numbers};

const STEP: Duration = Duration::from_millis(100);
const CLEAN_UP: Duration = Duration::from_secs(1);

pub fn app() -> axum::Router {
    rpc::routes(count).into_axum_router()
}

async fn count(request: Request<u64>) -> Result<Response<Numbers>, Status> {
    let ctx = Context::try_from(&request)?;
    info!(budget = ?ctx.remaining(), "opened the cursor");
    let close = CleanUp::new(&ctx, CLEAN_UP, async |_ctx| {
        sleep(STEP).await;
        info!("closed the cursor");
    });

    let numbers = stream::iter(1..=request.into_inner()).then(move |number| {
        // The cursor stays open for as long as the stream lives.
        let _ = &close;
        async move {
            sleep(STEP).await;
            Ok(number)
        }
    });
    Ok(Response::new(ctx.bound(numbers).boxed()))
}
