//! The experiments that criterion and valgrind measure. `benches/peers` has the other two.

pub mod build;
mod cancel;
pub mod checking;
pub mod designs;
mod locality;
pub mod lookup;
mod maps;
mod timers;

use figures::Metric::{self, Allocations, Bytes, Instructions, Nanoseconds, Own};

use crate::Case;
use crate::case::Run;

const DEPTHS: &[usize] = &[1, 2, 5, 10, 20, 30, 40, 50];

const TIME: &[Metric] = &[Nanoseconds];
const WORK: &[Metric] = &[Nanoseconds, Instructions, Own];
const WORK_AND_HEAP: &[Metric] = &[Nanoseconds, Instructions, Own, Allocations, Bytes];

/// A function that makes the cases of one experiment, from a name, sizes, metrics and a run.
fn cases_of(
    experiment: &'static str,
) -> impl Fn(&str, &'static [usize], &'static [Metric], Run) -> Case {
    move |name, sizes, metrics, run| Case {
        experiment,
        name: name.to_owned(),
        sizes,
        metrics,
        batch: 1,
        run,
    }
}

pub fn all() -> Vec<Case> {
    let experiments = [
        lookup::cases,
        build::cases,
        designs::cases,
        locality::cases,
        cancel::cases,
        checking::cases,
        timers::cases,
    ];
    experiments.into_iter().flat_map(|cases| cases()).collect()
}
