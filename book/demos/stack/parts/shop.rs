//! A server that ships a parcel at once, and whose first reply is slow.

use std::fmt::Debug;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::HeaderMap;
use axum::{Router, routing::post};
use grader::time::secs;
use reqwest::Client;

pub const URL: &str = "http://shop/parcels";

/// The key of each parcel, if it had one.
static PARCELS: Mutex<Vec<Option<String>>> = Mutex::new(Vec::new());
static IS_FIRST: AtomicBool = AtomicBool::new(true);

async fn ship(headers: HeaderMap) -> &'static str {
    let key = headers.get("Idempotency-Key");
    let key = key.map(|key| key.to_str().unwrap().to_owned());
    if key.is_none() || !PARCELS.lock().unwrap().contains(&key) {
        PARCELS.lock().unwrap().push(key);
    }
    if IS_FIRST.swap(false, Ordering::Relaxed) {
        tokio::time::sleep(secs(8)).await;
    }
    "on its way"
}

/// Runs `order` against the shop, and prints its result and the number of parcels.
pub fn run<T: Debug>(order: impl AsyncFnOnce(&Client) -> T) {
    stack_kit::http::run(async {
        let client = stack_kit::http::serve(Router::new().route("/parcels", post(ship)));
        let result = order(&client.build().unwrap()).await;
        println!("{result:?}, parcels: {}", PARCELS.lock().unwrap().len());
    });
}
