//! Runs an operation for whichever instrument is watching, with its set-up outside the measurement.

use std::hint::black_box;
use std::mem;

use criterion::measurement::WallTime;
use criterion::{BatchSize, BenchmarkGroup};

use crate::times;

pub struct Meter<'a> {
    /// Without a clock the operation runs twice, and valgrind, if it is there, counts the second.
    pub(crate) clock: Option<BenchmarkGroup<'a, WallTime>>,
}

impl Meter<'_> {
    pub fn is_a_clock(&self) -> bool {
        self.clock.is_some()
    }

    /// Measures `operation` on the same input over and over, with the drop of what it returns.
    pub fn repeat<Input, T>(self, input: &Input, operation: impl Fn(&Input) -> T) {
        let once = || operation(black_box(input));
        if let Some(mut clock) = self.clock {
            clock.bench_function(times::NAME, |bencher| bencher.iter(once));
        } else {
            black_box(once());
            counted(once);
        }
    }

    /// Measures an `operation` that uses its input up. `at_once` inputs are made, and then used
    /// between two readings of the clock.
    pub fn use_up<Input>(
        self,
        at_once: usize,
        set_up: impl Fn() -> Input,
        operation: impl Fn(&mut Input),
    ) {
        if let Some(mut clock) = self.clock {
            let batch = BatchSize::NumIterations(at_once as u64);
            clock.bench_function(times::NAME, |bencher| {
                bencher.iter_batched_ref(&set_up, &operation, batch);
            });
        } else {
            operation(&mut set_up());
            let mut input = set_up();
            counted(|| operation(black_box(&mut input)));
            // So that DHAT finds at the end whatever the operation left in it.
            mem::forget(input);
        }
    }
}

/// Valgrind counts only inside this function.
pub(crate) const COUNTED: &str = "benches::meter::counted*";

#[inline(never)]
fn counted<T>(operation: impl FnOnce() -> T) {
    black_box(operation());
}
