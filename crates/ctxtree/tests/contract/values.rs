//! Rule 9: how long values live, and lookups in lists longer than the scripts make.

use std::cell::RefCell;
use std::panic::catch_unwind;
use std::thread;

use ctxtree::Context;
use fastrand::Rng;

use crate::probes::{Counter, OnDrop};

#[test]
fn a_value_is_dropped_once_with_the_last_context_that_can_reach_it() {
    let drops = Counter::default();
    let first = Context::background().with_value(OnDrop::new(drops.callback()));
    let second = Context::background().with_value(OnDrop::new(drops.callback()));
    let merged = first
        .with_value(Key::<0>(1))
        .merge(&second)
        .without_cancel();
    drop((first, second));
    assert_eq!(drops.get(), 0);
    drop(merged);
    assert_eq!(drops.get(), 2);
}

#[test]
fn a_guard_keeps_no_value_alive() {
    let drops = Counter::default();
    let (ctx, _guard) = Context::background()
        .with_value(OnDrop::new(drops.callback()))
        .with_cancel();
    drop(ctx);
    assert_eq!(drops.get(), 1);
}

#[test]
fn values_of_any_size_and_alignment_are_found() {
    #[repr(align(256))]
    struct Aligned([u8; 4096]);
    let ctx = Context::background()
        .with_value(())
        .with_value(Aligned([7; 4096]));
    assert_eq!(ctx.value::<()>(), Some(&()));
    assert_eq!(ctx.value::<Aligned>().unwrap().0, [7; 4096]);
}

struct Key<const K: usize>(usize);

type Found = [Option<usize>; 4];

fn look_up(ctx: &Context) -> Found {
    fn one<const K: usize>(ctx: &Context) -> Option<usize> {
        ctx.value::<Key<K>>().map(|key| key.0)
    }
    [one::<0>(ctx), one::<1>(ctx), one::<2>(ctx), one::<3>(ctx)]
}

/// Enough lookups to earn indexes, among forks, shadowed values and reused links.
#[test]
fn long_and_much_searched_lists_agree_with_a_table() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let mut held = vec![(Context::background(), Found::default())];
        for step in 0..300 {
            let (ctx, mut found) =
                held[rng.usize(held.len().saturating_sub(2)..held.len())].clone();
            let (ctx, key) = match rng.u8(..60) {
                0 => (ctx.with_value(Key::<0>(step)), Some(0)),
                1 => (ctx.with_value(Key::<1>(step)), Some(1)),
                2..5 => (ctx.with_value(Key::<2>(step)), Some(2)),
                5 => {
                    found = Found::default();
                    (Context::background().with_value(Key::<3>(step)), Some(3))
                }
                6..9 => {
                    let (other, theirs) = rng.choice(&held).unwrap();
                    found = std::array::from_fn(|key| found[key].or(theirs[key]));
                    (ctx.merge(other), None)
                }
                _ => (ctx.with_value(Key::<4>(step)), None),
            };
            if let Some(key) = key {
                found[key] = Some(step);
            }
            held.push((ctx, found));
            if rng.bool() {
                held.remove(rng.usize(..held.len() - 1));
            }

            let (ctx, expected) = rng.choice(&held).unwrap();
            for _ in 0..[1, 1, 1, 40][rng.usize(..4)] {
                assert_eq!(look_up(ctx), *expected, "seed {seed}, step {step}");
            }
        }
    }
}

#[test]
fn an_index_keeps_no_value_alive() {
    let drops = Counter::default();
    let oldest = Context::background().with_value(OnDrop::new(drops.callback()));
    let ctx = (0..50).fold(oldest, |ctx, level| ctx.with_value(Key::<0>(level)));
    (0..1000).for_each(|_| assert!(ctx.value::<OnDrop>().is_some()));
    drop(ctx);
    assert_eq!(drops.get(), 1);
}

#[test]
fn a_destructor_that_panics_costs_no_older_value_its_own() {
    let drops = Counter::default();
    let older = Context::background().with_value(OnDrop::new(drops.callback()));
    let ctx = older.with_value(OnDrop::new(|| panic!("a destructor's bug")));
    drop(older);
    assert!(catch_unwind(|| drop(ctx)).is_err());
    assert_eq!(drops.get(), 1);
    assert!(
        Context::background()
            .with_value(Key::<0>(1))
            .value::<OnDrop>()
            .is_none()
    );
}

/// Thread-locals are destroyed in either order, depending on which was used first.
/// There is no cancel here: once any test has paused it, tokio's clock panics in this place.
#[test]
fn values_work_while_their_thread_is_ending() {
    thread_local!(static LAST_WORDS: RefCell<Option<OnDrop>> = const { RefCell::new(None) });
    for spares_first in [true, false] {
        let calls = Counter::default();
        let call = calls.callback();
        let use_one = || {
            let ctx = Context::background().with_value(Key::<0>(7));
            assert_eq!(look_up(&ctx)[0], Some(7));
        };
        let thread = thread::spawn(move || {
            spares_first.then(use_one);
            LAST_WORDS.set(Some(OnDrop::new(move || {
                use_one();
                call();
            })));
            use_one();
        });
        thread.join().unwrap();
        assert_eq!(calls.get(), 1);
    }
}
