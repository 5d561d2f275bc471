//! Races two futures that are both ready, with and without `biased`.

use std::collections::BTreeSet;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut random_winners = BTreeSet::new();
    let mut biased_winners = BTreeSet::new();
    // ANCHOR: shown
    for _ in 0..1000 {
        random_winners.insert(tokio::select! {
            winner = async { "kill" } => winner,
            winner = async { "work" } => winner,
        });
        biased_winners.insert(tokio::select! {
            biased;
            winner = async { "kill" } => winner,
            winner = async { "work" } => winner,
        });
    }
    println!("winners: {random_winners:?}, and with `biased`: {biased_winners:?}");
    // ANCHOR_END: shown
}
