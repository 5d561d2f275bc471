//! Middleware that looks something up, with an answer for each way in which that can fail.

#[path = "parts/stage.rs"]
mod stage;

use std::io;
use std::time::Duration;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{Response, Result};
use axum::{Router, routing::get};
use ctxtree::Context;
use ctxtree::server::ContextLayer;
use stage::{Server, secs};
use tokio::time::sleep;

const LIMIT: Duration = Duration::from_millis(500);

// ANCHOR: accessor
struct Country(&'static str); // not `pub`

pub fn country_of(ctx: &Context) -> Option<&'static str> {
    ctx.value::<Country>().map(|country| country.0)
}
// ANCHOR_END: accessor

fn client_address(request: &Request) -> &str {
    request.headers()["x-address"].to_str().unwrap()
}

async fn find_country(address: &str) -> io::Result<Option<Country>> {
    match address {
        "known" => Ok(Some(Country("France"))),
        "broken" => Err(io::Error::other("the service is down")),
        "slow" => {
            sleep(secs(60)).await;
            Ok(None)
        }
        _ => Ok(None),
    }
}

// ANCHOR: shown
async fn locate(ctx: Context, mut request: Request, next: Next) -> Result<Response> {
    let address = client_address(&request);
    let (lookup, _guard) = ctx.with_timeout(LIMIT);
    let country = match lookup.run(find_country(address)).await {
        // The service knows the address.
        Ok(Ok(Some(country))) => country,
        // The service does not know the address: 403.
        Ok(Ok(None)) => return Err(StatusCode::FORBIDDEN.into()),
        // The service failed, or the lookup was stopped.
        Ok(Err(_)) | Err(_) => {
            ctx.check()?; // if the request is over, return its error
            return Err(StatusCode::SERVICE_UNAVAILABLE.into()); // otherwise 503
        }
    };
    request.extensions_mut().insert(ctx.with_value(country));
    Ok(next.run(request).await)
}

async fn show_country(ctx: Context) -> &'static str {
    country_of(&ctx).unwrap_or("unknown")
}

fn app() -> Router {
    Router::new()
        .route("/", get(show_country))
        .layer(from_fn(locate))
        .layer(ContextLayer::new(secs(30)))
}
// ANCHOR_END: shown

fn main() {
    stage::run(async {
        let server = Server::start(app());
        for (case, headers) in [
            ("the address is known", &["x-address: known"][..]),
            ("the address is unknown", &["x-address: unknown"]),
            ("the service fails", &["x-address: broken"]),
            ("the lookup's 500 ms pass", &["x-address: slow"]),
            (
                "the request's deadline passes first",
                &["x-address: slow", "grpc-timeout: 300m"],
            ),
        ] {
            let mut client = server.get_with("/", headers).await;
            let (reply, _) = client.reply_within(secs(2)).await;
            println!("{case}: {reply}");
        }
    });
}
