// kit: stack
//! With one key for all attempts, the server ships once.

#![cfg_attr(not(unix), no_main)]
#![cfg(unix)]

#[path = "parts/shop.rs"]
mod shop;

use std::time::Duration;

use reqwest::{Client, StatusCode};
use shop::URL;

#[allow(dead_code, reason = "the reply is only printed")]
// ANCHOR: attempt
#[derive(Debug)]
enum Outcome {
    Shipped(String),
    SoldOut,
    NotSent,
    Unknown,
}

async fn attempt(client: &Client, key: &str) -> Outcome {
    let request = client.post(URL).timeout(Duration::from_secs(5));
    let response = match request.header("Idempotency-Key", key).send().await {
        Ok(response) => response,
        Err(error) if error.is_connect() => return Outcome::NotSent,
        Err(_) => return Outcome::Unknown,
    };
    match response.status() {
        StatusCode::OK => match response.text().await {
            Ok(reply) => Outcome::Shipped(reply),
            Err(_) => Outcome::Unknown, // ask again, to get the reply
        },
        StatusCode::GONE => Outcome::SoldOut, // this shop's final refusal
        _ => Outcome::Unknown,
    }
}
// ANCHOR_END: attempt

// ANCHOR: order
async fn order(client: &Client, key: &str) -> Outcome {
    let mut so_far = Outcome::NotSent;
    for number in 1..=3 {
        let outcome = attempt(client, key).await;
        println!("attempt {number}: {outcome:?}");
        match outcome {
            Outcome::Shipped(_) | Outcome::SoldOut => return outcome,
            Outcome::Unknown => so_far = Outcome::Unknown,
            Outcome::NotSent => {} // keep what the earlier attempts showed
        }
    }
    so_far
}
// ANCHOR_END: order

fn main() {
    shop::run(async |client| {
        // ANCHOR: key
        let key = "5f0c1e"; // A real program makes a new random UUID here.
        order(client, key).await
        // ANCHOR_END: key
    });
}
