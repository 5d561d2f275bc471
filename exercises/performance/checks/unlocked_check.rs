#[path = "../unlocked_check.rs"]
mod answer;

use std::sync::Arc;

use answer::Node;
use grader::race::{every_order, locks_taken};
use grader::scenarios::{Draw, generated};
use grader::source::Source;
use grader::{Outcome, ensure, scene};
use textbook::Error;

grader::checks![
    cancel_reaches_descendants,
    check_takes_no_lock,
    no_lock_goes_uncounted,
    check_only_reads,
    late_child_is_born_done,
    first_cancel_wins,
    check_and_cause_agree,
    check_and_cause_have_one_source,
    racing_cancels_have_one_winner,
    racing_child_is_not_missed,
    other_overlaps,
    generated_scenarios,
];

type Ending = (Error, &'static str);
type Seen = (Result<(), Error>, Option<&'static str>);

const LEFT: Ending = (Error::Canceled, "client left");
const LATE: Ending = (Error::DeadlineExceeded, "too slow");
const LIVE: Seen = (Ok(()), None);

fn end(node: &Node, (error, cause): Ending) {
    node.cancel(error, cause);
}

fn look(node: &Node) -> Seen {
    (node.check(), node.cause())
}

fn ended((error, cause): Ending) -> Seen {
    (Err(error), Some(cause))
}

fn describe((state, cause): Seen) -> String {
    let error = state.map_or_else(|error| format!("{error:?}"), |()| "no error".into());
    format!("{error} ({})", cause.unwrap_or("no cause"))
}

fn cancel_reaches_descendants() -> Outcome {
    for ending in [LEFT, LATE] {
        scene(format!("A root's child was cancelled with {ending:?}."));
        let root = Node::root();
        let (node, sibling) = (root.child(), root.child());
        let below = node.child();
        let further = below.child();
        end(&node, ending);
        for (name, node, wanted) in [
            ("that node", node, ended(ending)),
            ("its child", below, ended(ending)),
            ("its grandchild", further, ended(ending)),
            ("its sibling", sibling, LIVE),
            ("the root", root, LIVE),
        ] {
            let seen = look(&node);
            ensure!(
                seen == wanted,
                expected = "`check` and `cause` of {name} give {wanted:?}",
                got = "{seen:?}",
                hint = "`check` has three possible results. Can the value that it reads hold all three?",
            );
        }
    }
    Ok(())
}

fn check_takes_no_lock() -> Outcome {
    for ending in [None, Some(LEFT), Some(LATE)] {
        let state = ending.map_or("live".into(), |(error, _)| format!("done with {error:?}"));
        scene(format!(
            "A root and its child were {state}. Each was checked 500 times."
        ));
        let root = Node::root();
        let child = root.child();
        if let Some(ending) = ending {
            end(&root, ending);
        }
        let before = locks_taken();
        for _ in 0..500 {
            let _ = (root.check(), child.check());
        }
        let locks = locks_taken() - before;
        ensure!(
            locks == 0,
            expected = "no lock is taken",
            got = "{locks} locks",
            hint = "What does `check` need to know that is kept only inside the mutex?",
        );
    }
    Ok(())
}

fn source() -> Source {
    Source::new(include_str!("../unlocked_check.rs"))
}

/// Nothing at run time reveals any other lock, so this is a rule about imports, like `given`.
fn no_lock_goes_uncounted() -> Outcome {
    scene("The file was searched for locks that the checks cannot count.");
    let code = source().words().concat();
    let std_mutex = code.split(';').any(|statement| {
        let is_foreign = ["usestd::", "usetokio::", "usefutures::"]
            .iter()
            .any(|path| statement.contains(path));
        let imports = is_foreign && statement.contains("Mutex");
        imports || statement.replace("race::Mutex", "").contains("::Mutex")
    });
    let rw_lock = code.contains("RwLock");
    let found = if rw_lock { "RwLock" } else { "Mutex" };
    ensure!(
        !std_mutex && !rw_lock,
        expected = "the only lock is the `Mutex` that the file came with",
        got = "it uses a `{found}` from elsewhere",
        hint = "Taking any lock, even to read, writes to shared memory. What can be read without?",
    );
    Ok(())
}

/// A spin lock puts back what it wrote, so no run reveals that either.
fn check_only_reads() -> Outcome {
    scene("`check`, and the functions that it calls, were searched for writes to an atomic.");
    let words = source().reached_from("check").words();
    let writes = [
        "store",
        "swap",
        "compare_",
        "fetch_",
        "update",
        "try_update",
        "upgrade",
        "downgrade",
        "get_or_init",
        "call_once",
    ];
    let file = source().words();
    for (at, call) in words.windows(3).enumerate() {
        let name = &call[1];
        let is_write = [".", ":"].contains(&&*call[0])
            && ((writes.iter().any(|write| name.starts_with(write)) || name == "set")
                && call[2] == "("
                || ["clone", "cloned", "to_owned"].contains(&&**name)
                    && clones_an_arc(&words, at, &file));
        ensure!(
            !is_write || source().function(name).has("fn"),
            expected = "`check` only reads",
            got = "it calls `{name}`",
            hint = "That call writes to memory that the threads share, as a lock does. Can `check` \
                    find its answer with loads alone?",
        );
    }
    Ok(())
}

/// Whether the clone after `words[at]` is of an `Arc`, which writes to its count. A clone of an
/// `Error` is only a read.
fn clones_an_arc(words: &[String], at: usize, file: &[String]) -> bool {
    if words[at] == ":" {
        return words[at - 2] == "Arc";
    }
    // Back over calls such as `.get()`, to a field or a variable.
    let mut start = at - 1;
    while words[start] == ")" && words[start - 1] == "(" && words[start - 3] == "." {
        start -= 4;
    }
    // `get` gives the `Arc` of a `OnceLock<Arc<_>>`, but not that of an `Arc<OnceLock<_>>`.
    let is_inside = |field: &str| matches!(depth_of_arc(field, file), Some(1..));
    if words[start - 1] == "." {
        let field = &words[start];
        return is_inside(field) || start == at - 1 && depth_of_arc(field, file).is_some();
    }
    let is_variable = words[start] != ")";
    is_variable && (1..at).any(|at| words[at - 1] == "." && is_inside(&words[at]))
}

/// Inside how many brackets the type of that field has an `Arc`, if it has one.
fn depth_of_arc(field: &str, file: &[String]) -> Option<usize> {
    for at in 2..file.len() {
        if file[at - 2] != field || file[at - 1] != ":" || file[at] == ":" {
            continue;
        }
        let mut depth = 0;
        for word in &file[at..] {
            match &**word {
                "Arc" => return Some(depth),
                "<" | "(" => depth += 1,
                ">" | ")" if depth > 0 => depth -= 1,
                "," if depth > 0 => {}
                "," | ")" | "{" | "}" | ";" | "=" => break,
                _ => {}
            }
        }
    }
    None
}

fn late_child_is_born_done() -> Outcome {
    for ending in [LEFT, LATE] {
        scene(format!(
            "A node was cancelled with {ending:?}, and then got a child."
        ));
        let root = Node::root();
        end(&root, ending);
        let (seen, wanted) = (look(&root.child()), ended(ending));
        ensure!(
            seen == wanted,
            expected = "the child's `check` and `cause` give {wanted:?}",
            got = "{seen:?}",
            hint = "How many places end a node, and does each write what `check` reads?",
        );
    }
    Ok(())
}

fn first_cancel_wins() -> Outcome {
    for (first, second) in [(LEFT, LATE), (LATE, LEFT)] {
        scene(format!(
            "A node was cancelled with {first:?}, and then with {second:?}."
        ));
        let node = Node::root();
        end(&node, first);
        end(&node, second);
        let (seen, wanted) = (look(&node), ended(first));
        ensure!(
            seen == wanted,
            expected = "`check` and `cause` give {wanted:?}",
            got = "{seen:?}",
            hint = "What does a cancel write before it finds out that it is not the first?",
        );
    }
    Ok(())
}

fn check_and_cause_agree() -> Outcome {
    agree_on("it", LEFT, false)?;
    agree_on("its child", LATE, true)
}

fn agree_on(whom: &str, ending: Ending, is_below: bool) -> Outcome {
    scene(format!(
        "One thread cancelled a node, while another called `check`, `cause` and `check` on {whom}."
    ));
    every_order(|race| {
        let writer = Node::root();
        let reader = if is_below {
            writer.child()
        } else {
            writer.clone()
        };
        let ((), ((before, cause), after)) = race.run(
            ("cancel", move || end(&writer, ending)),
            ("reader", move || (look(&reader), reader.check())),
        )?;
        ensure!(
            before.is_ok() || cause.is_some(),
            expected = "once `check` has failed, there is a cause",
            got = "{before:?}, and then no cause",
            hint = "Can a reader get the lock after the error is visible, and before the cause is?",
        );
        ensure!(
            cause.is_none() || after.is_err(),
            expected = "once there is a cause, `check` fails",
            got = "{cause:?}, and then {after:?}",
            hint = "Can a reader get the lock after the cause is visible, and before the error is?",
        );
        let (error, wanted) = (before.and(after), ended(ending));
        ensure!(
            (error.is_ok() || error == wanted.0) && (cause.is_none() || cause == wanted.1),
            expected = "the reader sees no error and cause but {ending:?}",
            got = "{error:?} and {cause:?}",
            hint = "Is there a moment at which only half of the result is written?",
        );
        Ok(())
    })
}

/// Threads are switched only at the lock, so no order falls between two writes that need none.
fn check_and_cause_have_one_source() -> Outcome {
    scene("`cause` was called before and after a cancel. Then it was compared with `check`.");
    let (live, done) = (Node::root(), Node::root());
    end(&done, LEFT);
    let before = locks_taken();
    let _ = (live.cause(), done.cause());
    let (of_check, of_cause) = (fields_read_by("check"), fields_read_by("cause"));
    let mut are_apart = locks_taken() == before && !of_check.is_empty() && !of_cause.is_empty();
    for field in &of_check {
        are_apart &= !of_cause.contains(field);
    }
    ensure!(
        !are_apart,
        expected = "`check` fails at exactly the moments at which there is a cause",
        got = "with no lock, `check` reads only {of_check:?} and `cause` only {of_cause:?}",
        hint = "`cancel` writes those one after the other. What does a reader see in between?",
    );
    Ok(())
}

fn fields_read_by(function: &str) -> Vec<String> {
    let (words, mut fields) = (source().reached_from(function).words(), Vec::new());
    for four in words.windows(4) {
        if four[0] == "self" && four[1] == "." && four[3] != "(" {
            fields.push(four[2].clone());
        }
    }
    fields
}

fn racing_cancels_have_one_winner() -> Outcome {
    scene(
        "Two threads cancelled a node that had a child, with different errors, and each read them.",
    );
    every_order(|race| {
        let node = Node::root();
        let child = node.child();
        let cancel = |ending| {
            let (node, child) = (node.clone(), child.clone());
            move || {
                end(&node, ending);
                let has_reached = child.check().is_err();
                (look(&node), has_reached)
            }
        };
        let ((first, one), (second, other)) =
            race.run(("first", cancel(LEFT)), ("second", cancel(LATE)))?;
        let (kept, below) = (look(&node), look(&child));
        let [by_first, by_second, in_node, in_child] = [first, second, kept, below].map(describe);
        ensure!(
            [ended(LEFT), ended(LATE)].contains(&kept) && first == kept && second == kept,
            expected = "both threads see one cancel's error and cause, which the node then keeps",
            got = "the first saw {by_first}, the second saw {by_second}, and it kept {in_node}",
            hint = "Can both cancels believe that they are the first, or one return too soon?",
        );
        ensure!(
            below == kept,
            expected = "the child ends as its parent did, with {in_node}",
            got = "the child has {in_child}",
            hint =
                "Is the cancel that takes the children always the one whose error the node keeps?",
        );
        ensure!(
            one && other,
            expected = "the child is done by the time either `cancel` returns",
            got = "one returned while the child was live",
            hint = "What made the losing cancel wait until the winner had reached the children?",
        );
        Ok(())
    })
}

fn racing_child_is_not_missed() -> Outcome {
    overlap(&[(Act::Cancel(0, LATE), Act::Derive(0))])
}

/// What one thread does to a line of nodes: a root, its child and its grandchild.
#[derive(Clone, Copy)]
enum Act {
    Cancel(usize, Ending),
    /// It looks at the node, derives a child from it, and looks at that.
    Derive(usize),
}

const NAMES: [&str; 3] = ["the root", "its child", "its grandchild"];

impl Act {
    /// The node that it ended or made, a `check`, and what it then saw of that node. The `check` is
    /// of the grandchild after a cancel, and of the parent before a new child.
    fn on(self, line: &[Arc<Node>; 3]) -> (Arc<Node>, Seen, Seen) {
        let (node, before) = match self {
            Act::Cancel(level, ending) => {
                end(&line[level], ending);
                (line[level].clone(), (line[2].check(), None))
            }
            Act::Derive(level) => {
                let before = (line[level].check(), None);
                (line[level].child(), before)
            }
        };
        let after = look(&node);
        (node, before, after)
    }

    fn told(self) -> String {
        match self {
            Act::Cancel(level, ending) => format!("cancelled {} with {ending:?}", NAMES[level]),
            Act::Derive(level) => format!("checked {} and derived a node from it", NAMES[level]),
        }
    }
}

fn other_overlaps() -> Outcome {
    overlap(&[
        (Act::Cancel(0, LEFT), Act::Cancel(1, LATE)),
        (Act::Cancel(0, LATE), Act::Derive(1)),
        (Act::Derive(2), Act::Derive(2)),
    ])
}

fn overlap(pairs: &[(Act, Act)]) -> Outcome {
    for &(first, second) in pairs {
        scene(format!(
            "A root had a child and a grandchild. One thread {}, while another {}. \
             Afterwards the root was cancelled, if it was still live.",
            first.told(),
            second.told()
        ));
        every_order(|race| {
            let root = Node::root();
            let child = root.child();
            let line = [root, child.clone(), child.child()];
            let work = |act: Act| {
                let line = line.clone();
                move || act.on(&line)
            };
            let (one, other) = race.run(("first", work(first)), ("second", work(second)))?;
            if let Act::Derive(_) = first {
                end(&line[0], LEFT);
            }
            let (kept, below) = (look(&line[1]), look(&line[2]));
            let [in_child, in_grandchild] = [kept, below].map(describe);
            ensure!(
                [ended(LEFT), ended(LATE)].contains(&kept) && below == kept,
                expected =
                    "the child has one cancel's error and cause, and the grandchild has the same",
                got = "{in_child} in the child, and {in_grandchild} in the grandchild",
                hint = "Does a cancel from above follow the same rules as a node's own `cancel`?",
            );
            for (act, (node, before, after)) in [(first, one), (second, other)] {
                let (last, is_new) = (look(&node), matches!(act, Act::Derive(_)));
                let [right, saw, has] =
                    [if is_new { kept } else { last }, after, last].map(describe);
                ensure!(
                    is_new || before != LIVE,
                    expected = "the grandchild is done by the time either `cancel` returns",
                    got = "one returned while the grandchild was live",
                    hint =
                        "What makes a cancel wait for another that is still going down the tree?",
                );
                ensure!(
                    !is_new || last == kept,
                    expected = "the new node ends with {right}",
                    got = "{has}",
                    hint = "Can the other thread miss a new child, or overwrite it? Does `child` check its \
                            parent under the lock?",
                );
                ensure!(
                    after == last || is_new && before == LIVE && after.0.is_ok(),
                    expected = "a thread that has cancelled a node, or derived it from a done one, \
                                sees the error and cause that it keeps: {right}",
                    got = "it saw {saw}",
                    hint =
                        "Is there a moment at which only the error or only the cause is written?",
                );
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn generated_scenarios() -> Outcome {
    generated(400, any_tree)?;
    scene(
        "A root had a chain of 300 below it, and 300 other children with one child each. The \
         handles to the inner nodes were dropped, and the root was cancelled.",
    );
    let root = Node::root();
    let (mut deepest, oldest, mut newest) = (root.child(), root.child().child(), root.child());
    for _ in 0..300 {
        (deepest, newest) = (deepest.child(), root.child().child());
    }
    end(&root, LATE);
    ensure!(
        look(&deepest) == ended(LATE)
            && look(&oldest) == ended(LATE)
            && look(&newest) == ended(LATE),
        expected = "every leaf is done, with the root's error and cause",
        got = "one is not",
        hint = "Does anything change once a node has many children, or many ancestors?",
    );
    Ok(())
}

/// A node, and what it should give.
struct Modelled {
    /// `None` once the check has dropped its handle.
    node: Option<Arc<Node>>,
    parent: usize,
    wanted: Seen,
}

fn any_tree(draw: &mut Draw) -> Outcome {
    let root = Node::root();
    let mut ever = vec![Arc::downgrade(&root)];
    let mut all = vec![Modelled {
        node: Some(root),
        parent: 0,
        wanted: LIVE,
    }];
    let mut told = "Node 0 was a root.".to_owned();
    for turns_left in (0..2 + draw.index(16)).rev() {
        // Mostly the newest node, so that trees grow deep. In the end the root is cancelled.
        let newest = all.len() - 1;
        let (number, event) = match turns_left {
            0 => (0, 5),
            _ if draw.one_in(3) => (draw.index(newest + 1), draw.index(8)),
            _ => (newest - draw.size(newest).min(newest), draw.index(8)),
        };
        let Some(node) = all[number].node.clone() else {
            continue;
        };
        if event < 5 {
            told += &format!(" Node {} was derived from {number}.", all.len());
            scene(&told);
            let (child, wanted) = (node.child(), all[number].wanted);
            ever.push(Arc::downgrade(&child));
            all.push(Modelled {
                node: Some(child),
                parent: number,
                wanted,
            });
            if number > 0 && draw.one_in(3) {
                told += &format!(" The handle of node {number} was dropped.");
                scene(&told);
                all[number].node = None;
            }
        } else if event == 5 {
            let ending = (
                draw.pick(&[LEFT, LATE]).0,
                draw.pick(&["client left", "too slow", ""]),
            );
            told += &format!(" Node {number} was cancelled with {ending:?}.");
            scene(&told);
            end(&node, ending);
            if all[number].wanted == LIVE {
                all[number].wanted = ended(ending);
            }
        } else {
            told += &format!(" The handle of node {number} was dropped.");
            scene(&told);
            all[number].node = None;
        }
        drop(node);
        for number in 0..all.len() {
            // A parent comes before its children.
            if all[number].wanted == LIVE {
                all[number].wanted = all[all[number].parent].wanted;
            }
            let Modelled {
                node: Some(node),
                wanted,
                ..
            } = &all[number]
            else {
                continue;
            };
            let before = locks_taken();
            let state = node.check();
            let (locks, seen) = (locks_taken() - before, (state, node.cause()));
            ensure!(
                seen == *wanted,
                expected = "`check` and `cause` of node {number} give {wanted:?}",
                got = "{seen:?}",
                hint =
                    "Does each node keep the first cancel to reach it, from itself or from above?",
            );
            ensure!(
                locks == 0,
                expected = "`check` of node {number} takes no lock",
                got = "it took {locks}",
                hint = "What does `check` need to know here that is kept only inside the mutex?",
            );
        }
    }
    scene(told + " Then every handle was dropped.");
    drop(all);
    for (number, node) in ever.iter().enumerate() {
        ensure!(
            node.strong_count() == 0,
            expected = "every node is freed",
            got = "node {number} is not",
            hint = "Do a parent and its child own each other?",
        );
    }
    Ok(())
}
