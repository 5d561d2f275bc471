//! Tests a task's clauses as properties, on generated scenarios.
//!
//! A property draws its scenario from a [`Draw`], says it with [`scene`](crate::scene), runs the
//! answer and tests the clauses. The scenarios are seeded, so every learner gets the same ones. One
//! that fails is shrunk, and the lesson is about the smallest that still does.
//!
//! ```
//! use grader::scenarios::{Draw, generated};
//! use grader::{Outcome, ensure, scene};
//!
//! fn total(prices: &[u64]) -> u64 {
//!     prices.iter().take(2).sum()
//! }
//!
//! fn any_basket(draw: &mut Draw) -> Outcome {
//!     let prices = Vec::from_iter((0..draw.size(8)).map(|_| draw.number(500)));
//!     scene(format!("The prices were {prices:?}."));
//!     let (got, sum) = (total(&prices), prices.iter().sum::<u64>());
//!     ensure!(got == sum, expected = "{sum}", got = "{got} for {prices:?}", hint = "Which count?");
//!     Ok(())
//! }
//!
//! assert_eq!(generated(100, any_basket).unwrap_err().got, "0 for [0, 0, 1]");
//! ```

mod draw;
mod shrink;

use std::env;
use std::time::Duration;

use cpu_time::ThreadTime;

pub use draw::{Draw, When};

use crate::{Outcome, panics};

/// For a scenario in which two things happen at once, and so `select!` may choose.
const RUNS_OF_A_TIE: usize = 4;
/// For showing again a failure that has been seen once.
const MOST_REPLAYS: usize = 500;
/// Of processor time. Slow scenarios stay larger, and do not run into the check's limit.
const MOST_SHRINKING: Duration = Duration::from_millis(500);

type Property = fn(&mut Draw) -> Outcome;

/// Tests `property` on `count` scenarios, the simplest first. Run async code in it with
/// [`virtual_time_once`](crate::time::virtual_time_once) or
/// [`at_every_wait_once`](crate::cancel::at_every_wait_once): scenarios with a tie are repeated here.
///
/// `cargo course verify --seeds` sets `GRADER_SEED`, for other scenarios than the learner's.
pub fn generated(count: u64, property: Property) -> Outcome {
    let seed = env::var("GRADER_SEED").map_or(0, |seed| seed.parse().expect("a number"));
    for number in 0..count {
        let mut draw = match (seed, number) {
            (0, 0) => Draw::replay(Vec::new()),
            _ => Draw::seeded(seed * count + number),
        };
        if ever_fails(property, &mut draw) {
            return show(property, draw.choices().to_vec());
        }
    }
    Ok(())
}

fn ever_fails(property: Property, draw: &mut Draw) -> bool {
    let fails = |draw: &mut Draw| panics::is_failure(&mut || property(draw));
    fails(draw)
        || draw.has_tie()
            && (1..RUNS_OF_A_TIE).any(|_| fails(&mut Draw::replay(draw.choices().to_vec())))
}

/// The last run is an ordinary one, so its scene, trace and prints are the lesson's.
fn show(property: Property, choices: Vec<u64>) -> Outcome {
    let began = ThreadTime::now();
    let smallest = shrink::smallest(choices.clone(), &mut |choices| {
        let mut draw = Draw::replay(choices.to_vec());
        let is_worth_it = began.elapsed() < MOST_SHRINKING;
        (is_worth_it && ever_fails(property, &mut draw)).then(|| draw.choices().to_vec())
    });
    crate::report::forget_prints();
    for choices in [smallest, choices] {
        for _ in 0..MOST_REPLAYS {
            property(&mut Draw::replay(choices.clone()))?;
        }
    }
    crate::fail!(
        expected = "the same result each time",
        got = "it failed this once, and then passed {MOST_REPLAYS} times",
        hint = "Does it keep something from an earlier call, in a `static` or a thread-local?",
    )
}

#[cfg(test)]
mod tests;
