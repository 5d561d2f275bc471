//! Why a list? Four ways to keep values: building, reading, and a request that does both.

use std::hint::black_box;

use super::lookup::Wanted;
use super::maps::{Copied, Global};
use super::{DEPTHS, TIME, WORK, WORK_AND_HEAP, build, cases_of};
use crate::store::Store;
use crate::{Case, Meter};

#[path = "../../../solutions/performance/flat_lookup.rs"]
mod flat_lookup;

const REQUEST_DEPTH: usize = 20;
const LOOKUPS: &[usize] = &[1, 3, 10, 30, 100, 1000];

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::from_iter(
        [
            design::<textbook::Context>("chain"),
            design::<Copied>("copied-map"),
            design::<Global>("global-map"),
            design::<ctxtree::Context>("ctxtree"),
        ]
        .into_iter()
        .flatten(),
    );
    cases.push(keyed("plain-walk", plain_walk));
    cases.push(keyed("with-an-index", crate::keyed_lookup!(flat_lookup)));
    cases
}

fn design<S: Store>(series: &str) -> [Case; 3] {
    let (case, name) = (cases_of("designs"), |group| format!("{group}.{series}"));
    [
        case(
            &name("build"),
            DEPTHS,
            WORK_AND_HEAP,
            build::one_by_one::<S>,
        ),
        case(&name("read"), DEPTHS, WORK, read::<S>),
        case(&name("request"), LOOKUPS, TIME, request::<S>),
    ]
}

/// After enough lookups for a design to have built its index, so that counts and times agree.
fn read<S: Store>(depth: usize, meter: Meter) {
    let store = S::empty().plus(Wanted(7)).padded(depth - 1);
    let found = (0..100).all(|_| store.find() == Some(Wanted(7)));
    assert!(found, "the oldest value is lost");
    meter.repeat(&store, S::find::<Wanted>);
}

/// From building to dropping, so that a design which puts work off pays for it here.
fn request<S: Store>(lookups: usize, meter: Meter) {
    meter.repeat(&lookups, |&lookups| {
        let store = S::empty().plus(Wanted(7)).padded(REQUEST_DEPTH - 1);
        for _ in 0..lookups {
            black_box(black_box(&store).find::<Wanted>());
        }
    });
}

/// The exercise's chain has numbers for keys, which are cheap to compare. So it takes a deeper one
/// to show what an index is for, and a plain walk of its own to compare with.
pub fn keyed(series: &str, run: fn(usize, Meter)) -> Case {
    let depths = &[1, 10, 25, 50, 100, 150, 200];
    // Not counted: the standard map's seed is random, so its instructions differ from run to run.
    cases_of("designs")(&format!("keyed.{series}"), depths, TIME, run)
}

/// The run of a [`keyed`] case for an answer to `performance/flat_lookup`: its oldest key.
#[macro_export]
macro_rules! keyed_lookup {
    ($answer:ident) => {
        |depth, meter| {
            let chain = (0..depth).fold($answer::Chain::empty(), |chain, key| chain.with(key, 7));
            assert!(chain.get(&0) == Some(&7), "the oldest value is lost");
            meter.repeat(&(chain, 0), |(chain, key)| chain.get(key).copied());
        }
    };
}

fn plain_walk(depth: usize, meter: Meter) {
    struct Link(usize, i32, Option<Box<Link>>);
    let chain = (0..depth).fold(None, |older, key| Some(Box::new(Link(key, 7, older))));
    meter.repeat(&(chain, 0), |(chain, key)| {
        let mut links = std::iter::successors(chain.as_deref(), |link| link.2.as_deref());
        links.find(|link| link.0 == *key).map(|link| link.1)
    });
}
