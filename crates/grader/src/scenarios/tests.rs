use std::collections::BTreeSet;
use std::time::Duration;

use super::*;
use crate::time::{secs, virtual_time_once};
use crate::{ensure, fail};

fn got(property: Property) -> String {
    generated(100, property).unwrap_err().got
}

#[test]
fn a_hundred_scenarios_reach_each_edge() {
    let mut seen = BTreeSet::new();
    for seed in 0..100 {
        let draw = &mut Draw::seeded(seed);
        let (first, second, limit) = (draw.delay(), draw.delay(), draw.limit());
        let text = draw.text(6);
        let pieces = draw.pieces(text.len());
        assert_eq!(pieces.iter().sum::<usize>(), text.len());
        let edges = [
            first.is_zero(),
            !first.is_zero() && first == second,
            first >= secs(3600),
            limit == Duration::MAX,
            draw.when() == When::BeforeFirstPoll,
            !draw.late_start().is_zero(),
            draw.number(u64::MAX) == 0,
            draw.size_or_max(5) == usize::MAX,
            text.is_empty(),
            pieces.first().is_some_and(|at| !text.is_char_boundary(*at)),
            draw.order(2) == [1, 0],
        ];
        seen.extend(edges.into_iter().enumerate());
    }
    assert_eq!(seen.len(), 2 * 11, "{seen:?}");
}

#[test]
fn a_list_shrinks_to_the_item_that_matters_and_a_number_to_its_bound() {
    let smallest = got(|draw| {
        let items = Vec::from_iter((0..draw.size(9)).map(|_| (draw.delay(), draw.number(9999))));
        ensure!(
            items.iter().all(|it| it.1 < 700),
            expected = "",
            got = "{items:?}",
            hint = ""
        );
        Ok(())
    });
    assert_eq!(smallest, "[(0ns, 700)]");
}

#[test]
fn a_failure_that_needs_an_unlucky_select_is_found_and_shown() {
    let smallest = got(|draw| {
        let (work, limit) = (draw.delay(), draw.delay());
        virtual_time_once(async {
            tokio::select! {
                () = tokio::time::sleep(work) => Ok(()),
                () = tokio::time::sleep(limit) => {
                    ensure!(limit < work, expected = "", got = "{work:?} {limit:?}", hint = "");
                    Ok(())
                }
            }
        })
    });
    let (work, limit) = smallest.split_once(' ').unwrap();
    assert_eq!(work, limit);
}

#[test]
fn a_failure_that_does_not_come_again_is_still_one() {
    thread_local!(static IS_FIRST: std::cell::Cell<bool> = const { std::cell::Cell::new(true) });
    let lesson = got(|_| match IS_FIRST.replace(false) {
        true => fail!(expected = "", got = "", hint = ""),
        false => Ok(()),
    });
    assert!(lesson.contains("failed this once"));
}
