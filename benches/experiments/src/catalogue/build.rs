//! What does it cost to add values to a context, and to drop them again?

use std::hint::black_box;

use anyhow::Result;
use figures::{Axis, Sheet};
use textbook::{Chain, Context};

use super::{DEPTHS, Experiment, Method, WORK_AND_HEAP, cases_of};
use crate::results::Metric::{Allocations, Instructions, Nanoseconds};
use crate::results::Run;
use crate::results::drawing::{lines, readings};
use crate::store::Store;
use crate::{Case, Meter};

#[path = "../../../../solutions/performance/one_allocation.rs"]
#[expect(dead_code, reason = "changing the locale is not measured")]
mod one_allocation;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "build",
    page: "bundles",
    method: Method::Cases {
        cases,
        with_go: true,
        draw,
    },
    findings: &[
        ("Add ten values as links", "chain", 10),
        ("Add them as one bundle", "bundle", 10),
        ("Add them to your chain", "yours", 10),
        ("Store a request your way", "request.yours", 10),
    ],
};

fn cases() -> Vec<Case> {
    vec![
        links::<Chain>("chain"),
        cases_of(&EXPERIMENT)("bundle", DEPTHS, WORK_AND_HEAP, bundle),
        links::<ctxtree::Context>("ctxtree"),
        request_case("ten-links", ten_links),
        request_case("one-struct", crate::store_request!(one_allocation)),
    ]
}

pub fn links<S: Store>(series: &str) -> Case {
    cases_of(&EXPERIMENT)(series, DEPTHS, WORK_AND_HEAP, one_by_one::<S>)
}

pub(super) fn one_by_one<S: Store>(depth: usize, meter: Meter) {
    meter.repeat(&depth, |&depth| S::empty().padded(depth));
}

/// The same values in one link.
fn bundle(values: usize, meter: Meter) {
    macro_rules! sized {
        ($($n:literal)*) => {
            match values {
                $($n => meter.repeat(&[7_u64; $n], |&all| Chain::empty().plus(all)),)*
                _ => unreachable!("{values} is not among the depths"),
            }
        };
    }
    sized!(1 2 5 10 20 30 40 50);
}

pub fn request_case(series: &str, run: fn(usize, Meter)) -> Case {
    cases_of(&EXPERIMENT)(&format!("request.{series}"), &[10], WORK_AND_HEAP, run)
}

/// The ten facts of `performance/one_allocation`, for the `Request` of that module.
#[macro_export]
macro_rules! request {
    ($answer:ident) => {
        $answer::Request {
            id: 1,
            trace: 2,
            span: 3,
            sampled: true,
            client: [192, 0, 2, 1].into(),
            user: Some(4),
            tenant: "tenant".into(),
            region: "eu",
            locale: "fr",
            attempt: 5,
        }
    };
}

/// The run of a [`request_case`] for an answer to that exercise.
#[macro_export]
macro_rules! store_request {
    ($answer:ident) => {
        |_, meter| {
            let (root, facts) = (textbook::Context::background(), $crate::request!($answer));
            let found = $answer::request(&$answer::with_request(&root, &facts));
            assert!(found.as_ref() == Some(&facts), "the facts do not come back");
            meter.repeat(&facts, |facts| $answer::with_request(&root, facts));
        }
    };
}

fn ten_links(_: usize, meter: Meter) {
    struct Fact<const N: usize, T>(T);
    meter.repeat(&crate::request!(one_allocation), |facts| {
        black_box(Context::background())
            .plus(Fact::<0, _>(facts.id))
            .plus(Fact::<1, _>(facts.trace))
            .plus(Fact::<2, _>(facts.span))
            .plus(Fact::<3, _>(facts.sampled))
            .plus(Fact::<4, _>(facts.client))
            .plus(Fact::<5, _>(facts.user))
            .plus(Fact::<6, _>(facts.tenant.clone()))
            .plus(Fact::<7, _>(facts.region))
            .plus(Fact::<8, _>(facts.locale))
            .plus(Fact::<9, _>(facts.attempt))
    });
}

fn draw(run: &Run, sheet: &mut Sheet) -> Result<()> {
    for metric in [Allocations, Instructions, Nanoseconds] {
        let values = Axis::linear("data", "values of 8 bytes");
        lines(
            run,
            sheet,
            ("", metric),
            values,
            (Axis::linear, "adding all"),
        )?;
    }
    readings(run, sheet, "request", "ten fields in")
}
