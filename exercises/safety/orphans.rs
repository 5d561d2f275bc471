//! A handler calls `gather` to compute the parts of a page in parallel. When a client leaves or a
//! part fails, the other parts keep running, although nobody will read their results.
//!
//! Repair `gather`, so that no part runs longer than the call:
//! - each part runs as its own task, and the results are in the order of `parts`;
//! - the first part to fail stops the others at once, and its failure is returned;
//! - a part that panics also stops the others, and `gather` then panics with the same payload;
//! - when `gather` returns or panics, every part has ended and its future has been dropped, for
//!   any number of parts;
//! - if `gather` itself is cancelled, every part stops at its next `.await`.
//!
//! If two parts fail at the same moment, either may count as the first.

use std::panic::resume_unwind;
use std::pin::Pin;

pub type Part = Pin<Box<dyn Future<Output = Result<String, Failure>> + Send>>;

#[derive(Debug, PartialEq)]
pub struct Failure(pub String);

pub async fn gather(parts: Vec<Part>) -> Result<Vec<String>, Failure> {
    let tasks = Vec::from_iter(parts.into_iter().map(tokio::spawn));
    let mut results = Vec::new();
    for task in tasks {
        match task.await {
            Ok(result) => results.push(result?),
            Err(error) => resume_unwind(error.into_panic()),
        }
    }
    Ok(results)
}
