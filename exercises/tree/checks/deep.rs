#[path = "../deep.rs"]
mod answer;
mod family;
mod history;
mod model;

use std::sync::Arc;
use std::thread;

use answer::Node;
use family::{
    Call, cancel_reaches_every_descendant, cancelled_child_leaves_its_parent,
    done_parent_lets_its_children_go, late_child_is_born_done, race, racing_child_is_never_missed,
    racing_siblings_both_join, requests_leave_nothing_behind,
};
use grader::heap::measure;
use grader::scenarios::generated;
use grader::{Outcome, ensure, scene};
use history::{Version, any_history};

grader::checks![
    cancel_reaches_every_descendant,
    done_parent_lets_its_children_go,
    late_child_is_born_done,
    racing_child_is_never_missed,
    cancelled_child_leaves_its_parent,
    two_cancels_never_deadlock,
    deep_chain_is_cancelled,
    deep_chain_is_dropped,
    held_node_outlives_its_ancestors,
    racing_siblings_both_join,
    requests_leave_nothing_behind,
    generated_scenarios,
];

/// Leaves about 30 bytes of stack for each level, which no recursion fits in.
const DEPTH: usize = 4000;
const STACK_BYTES: usize = 128 << 10;

fn on_a_small_stack(check: fn() -> Outcome) -> Outcome {
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(check);
    thread.unwrap().join().unwrap()
}

/// Every fourth node has a second child, so that following only children is not enough.
fn leaf_below(root: &Arc<Node>) -> Arc<Node> {
    let mut node = root.clone();
    for level in 0..DEPTH {
        if level % 4 == 0 {
            node.child();
        }
        node = node.child();
    }
    node
}

fn two_cancels_never_deadlock() -> Outcome {
    let hint = "Did each thread leave that node to the other?";
    race(3, [Call::Cancel(0), Call::Cancel(1)], hint)?;
    race(3, [Call::Cancel(0), Call::Cancel(2)], hint)
}

fn deep_chain_is_cancelled() -> Outcome {
    scene(
        "The root of a chain of 4,000 nodes, some with a second child, was cancelled, on a \
         stack of 128 KiB.",
    );
    on_a_small_stack(|| {
        let root = Node::root();
        let leaf = leaf_below(&root);
        root.cancel();
        ensure!(
            leaf.is_done(),
            expected = "the deepest node is done",
            got = "it is live",
            hint = "Where does the walk stop?",
        );
        Ok(())
    })
}

fn deep_chain_is_dropped() -> Outcome {
    scene(
        "A chain of 4,000 nodes, some with a second child, was dropped without a cancel, on a \
         stack of 128 KiB.",
    );
    on_a_small_stack(|| {
        let held = measure(|| drop(leaf_below(&Node::root()))).1.held;
        ensure!(
            held < DEPTH.cast_signed(),
            expected = "the thread that drops the chain frees all of it",
            got = "it left {held} bytes",
            hint = "Was the recursion avoided by leaking the children, or by passing them on?",
        );
        Ok(())
    })
}

fn held_node_outlives_its_ancestors() -> Outcome {
    scene("A root was dropped, while its child and grandchild were still in use.");
    let root = Node::root();
    let middle = root.child();
    let leaf = middle.child();
    drop(root);
    ensure!(
        !middle.is_done() && !leaf.is_done(),
        expected = "they are live",
        got = "they are done",
        hint = "Is dropping a handle the same as cancelling?",
    );
    middle.cancel();
    ensure!(
        leaf.is_done(),
        expected = "cancelling the child still reaches the grandchild",
        got = "the grandchild is live",
        hint = "May a drop take the children of a node that somebody else still holds?",
    );
    Ok(())
}

fn generated_scenarios() -> Outcome {
    const VERSION: Version = Version {
        takes_late_children: true,
        leaves_its_parent: true,
    };
    generated(100, |draw| any_history(draw, &VERSION))
}
