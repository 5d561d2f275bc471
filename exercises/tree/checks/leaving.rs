#[path = "../leaving.rs"]
mod answer;
mod family;
mod history;
mod model;

use family::{
    cancel_reaches_every_descendant, cancelled_child_leaves_its_parent,
    done_parent_lets_its_children_go, large_tree_is_cancelled, late_child_is_born_done,
    racing_child_is_never_missed, racing_siblings_both_join,
};
use grader::Outcome;
use grader::scenarios::generated;
use history::{Version, any_history};

grader::checks![
    cancel_reaches_every_descendant,
    done_parent_lets_its_children_go,
    late_child_is_born_done,
    racing_child_is_never_missed,
    cancelled_child_leaves_its_parent,
    requests_leave_nothing_behind,
    generated_scenarios,
    large_tree_is_cancelled,
    racing_siblings_both_join,
];

fn requests_leave_nothing_behind() -> Outcome {
    family::serve_requests(grader::source::rounds_to_wrap(include_str!(
        "../leaving.rs"
    )))
}

fn generated_scenarios() -> Outcome {
    const VERSION: Version = Version {
        takes_late_children: true,
        leaves_its_parent: true,
    };
    generated(300, |draw| any_history(draw, &VERSION))
}
