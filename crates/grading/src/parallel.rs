//! Works on every core, and reports in order.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result};

/// Calls `report` for each item in turn, as soon as `work` has finished with it. The first error
/// ends the run.
pub fn in_order<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&T) -> Result<R> + Sync,
    report: impl FnMut(&'a T, R) -> Result<()>,
) -> Result<()> {
    in_order_on(usize::MAX, items, work, report)
}

/// The same, on no more than `cores` of them.
pub fn in_order_on<'a, T: Sync, R: Send>(
    cores: usize,
    items: &'a [T],
    work: impl Fn(&T) -> Result<R> + Sync,
    mut report: impl FnMut(&'a T, R) -> Result<()>,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let (finished, results) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism()
            .map_or(1, NonZero::get)
            .min(cores)
        {
            let (finished, next, work) = (finished.clone(), &next, &work);
            scope.spawn(move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(item) = items.get(index) else { break };
                    if finished.send((index, work(item))).is_err() {
                        break;
                    }
                }
            });
        }
        drop(finished);
        // Owned here, so that an early return stops the workers.
        let results = results;
        let mut early = std::collections::HashMap::new();
        for (index, item) in items.iter().enumerate() {
            let result = loop {
                match early.remove(&index) {
                    Some(result) => break result,
                    None => early.extend([results.recv().context("a worker died")?]),
                }
            };
            report(item, result?)?;
        }
        Ok(())
    })
}
