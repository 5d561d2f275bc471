#[path = "../deep.rs"]
mod answer;
mod family;
mod history;
mod model;

use std::sync::Arc;
use std::thread;

use answer::Node;
use family::{
    Call, cancel_reaches_every_descendant, done_parent_lets_its_children_go, growth,
    large_tree_is_cancelled, race, racing_child_is_never_missed, racing_siblings_both_join,
};
use grader::scenarios::generated;
use grader::{Outcome, ensure, scene};
use history::{Version, any_history};

grader::checks![
    cancel_reaches_every_descendant,
    racing_child_is_never_missed,
    two_cancels_never_deadlock,
    deep_chain_is_cancelled,
    deep_chain_is_dropped,
    held_node_outlives_its_ancestors,
    generated_scenarios,
    racing_siblings_both_join,
    requests_leave_nothing_behind,
    done_parent_lets_its_children_go,
    large_tree_is_cancelled,
    deep_root_is_cancelled,
];

/// Leaves about 40 bytes of stack for each level, which no recursion fits in.
const DEPTH: usize = 3000;
const STACK_BYTES: usize = 128 << 10;

fn on_a_small_stack(check: fn() -> Outcome) -> Outcome {
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(check);
    thread.unwrap().join().unwrap()
}

/// Every second node also has an older and a younger child, so that following only the first or the
/// last child is not enough. Returns handles to half of the younger ones, and last to the deepest.
fn chain_below(top: &Arc<Node>) -> Vec<Arc<Node>> {
    let (mut node, mut held) = (top.clone(), Vec::new());
    for level in 0..DEPTH {
        if level % 2 == 1 {
            node = node.child();
            continue;
        }
        node.child();
        let (next, younger) = (node.child(), node.child());
        if level % 4 == 0 {
            held.push(younger);
        }
        node = next;
    }
    held.push(node);
    held
}

/// Makes a chain with no branches.
fn end_of_chain(top: &Arc<Node>) -> Arc<Node> {
    let mut node = top.clone();
    for _ in 0..DEPTH {
        node = node.child();
    }
    node
}

fn two_cancels_never_deadlock() -> Outcome {
    let hint = "Did each thread leave that node to the other?";
    race(3, [Call::Cancel(0), Call::Cancel(1)], hint)?;
    race(3, [Call::Cancel(1), Call::Cancel(2)], hint)?;
    race(3, [Call::Cancel(0), Call::Cancel(2)], hint)
}

fn deep_chain_is_cancelled() -> Outcome {
    on_a_small_stack(|| {
        scene(
            "A root's child had a chain of 3,000 nodes below it, half of them with three children. \
             A new node at its end was cancelled, and then that child, on a stack of 128 KiB.",
        );
        let root = Node::root();
        let top = root.child();
        let leaves = chain_below(&top);
        leaves[leaves.len() - 1].child().cancel();
        top.cancel();
        for leaf in &leaves {
            ensure!(
                leaf.is_done(),
                expected = "every leaf is done",
                got = "one is live",
                hint = "Where does the walk stop?",
            );
        }
        scene("A chain of 3,000 was made below a done node and dropped, on a stack of 128 KiB.");
        end_of_chain(&top);
        Ok(())
    })
}

fn deep_chain_is_dropped() -> Outcome {
    scene(
        "A chain of 3,000 nodes, half of them with three children, was dropped without a cancel, \
         on a stack of 128 KiB. The root went first, and then the handles to some leaves.",
    );
    on_a_small_stack(|| {
        let held = growth(&mut || {
            let leaves = chain_below(&Node::root());
            drop(leaves);
        });
        ensure!(
            held <= 0,
            expected = "the thread that drops the chain frees all of it",
            got = "it left {held} bytes",
            hint = "Was the recursion avoided by leaking the children, or by passing them on?",
        );
        scene(
            "A root was dropped, and then its child, with 3,000 below it, on a stack of 128 KiB.",
        );
        let top = Node::root().child();
        end_of_chain(&top);
        drop(top);
        Ok(())
    })
}

fn deep_root_is_cancelled() -> Outcome {
    on_a_small_stack(|| {
        scene("A root with a chain of 3,000 below it was cancelled, on a stack of 128 KiB.");
        let root = Node::root();
        let deepest = end_of_chain(&root);
        root.cancel();
        ensure!(
            deepest.is_done(),
            expected = "the deepest node is done",
            got = "it is live",
            hint = "Is a root cancelled in the same way as any other node?",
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

fn requests_leave_nothing_behind() -> Outcome {
    family::serve_requests(grader::source::rounds_to_wrap(include_str!("../deep.rs")))
}

fn generated_scenarios() -> Outcome {
    const VERSION: Version = Version {
        takes_late_children: true,
        leaves_its_parent: true,
    };
    generated(300, |draw| any_history(draw, &VERSION))
}
