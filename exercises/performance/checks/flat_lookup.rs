#[path = "../flat_lookup.rs"]
mod answer;

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::{mem, ptr};

use grader::heap::measure;
use grader::{Outcome, ensure, scene};

grader::checks![
    newest_value_wins,
    branches_stay_apart,
    keys_with_one_hash_stay_apart,
    later_lookups_are_quick,
    absent_keys_are_quick,
    first_lookup_builds_one_index,
    short_chains_pay_nothing,
    children_share_the_work,
    adding_stays_cheap,
    values_go_with_their_chains,
    dropping_takes_little_stack,
    no_walk_goes_uncounted,
];

const QUICK_STEPS: usize = 40;
const ABSENT: u32 = u32::MAX;

type Chain = answer::Chain<Key, u32>;

const _: () = {
    const fn shared_between_threads<T: Send + Sync>() {}
    shared_between_threads::<Chain>();
};

thread_local! {
    static STEPS: Cell<usize> = const { Cell::new(0) };
}

#[derive(Eq)]
struct Key(u32);

impl Key {
    fn step(&self) -> u32 {
        STEPS.set(STEPS.get() + 1);
        self.0
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        self.step() == other.0
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u32(self.step());
    }
}

impl Clone for Key {
    fn clone(&self) -> Key {
        Key(self.step())
    }
}

/// Each key's value is the key's own number.
fn extended(chain: Chain, keys: Range<u32>) -> Chain {
    keys.fold(chain, |chain, key| chain.with(Key(key), key))
}

fn deep(depth: u32) -> Chain {
    extended(Chain::empty(), 0..depth)
}

/// A chain that has had its one slow lookup.
fn searched(depth: u32) -> Chain {
    let chain = deep(depth);
    chain.get(&Key(0));
    chain
}

/// The steps and allocations of a lookup, unless it was quick.
fn slow_lookup(chain: &Chain, key: u32) -> Option<String> {
    STEPS.set(0);
    let allocations = measure(|| chain.get(&Key(key))).1.allocations;
    let steps = STEPS.get();
    let slow = steps > QUICK_STEPS || allocations > 0;
    slow.then(|| format!("{steps} steps and {allocations} allocation(s)"))
}

fn is_quick(chain: &Chain, key: u32, question: &str) -> Outcome {
    let cost = slow_lookup(chain, key).unwrap_or_default();
    ensure!(
        cost.is_empty(),
        expected = "at most {QUICK_STEPS} steps, and no allocation",
        got = "{cost}",
        hint = "{question}",
    );
    Ok(())
}

fn finds(chain: &Chain, key: u32, wanted: Option<u32>, question: &str) -> Outcome {
    let found = chain.get(&Key(key)).copied();
    ensure!(
        found == wanted,
        expected = "key {key} gives {wanted:?}",
        got = "{found:?}",
        hint = "{question}",
    );
    Ok(())
}

fn newest_value_wins() -> Outcome {
    for depth in [2, 9, 16, 17, 50, 200] {
        scene(format!(
            "A chain had {depth} keys. Key 0 was set again, to 777, and 60 more keys followed."
        ));
        let parent = deep(depth);
        let mut chain = parent.with(Key(0), 777);
        for key in depth..depth + 60 {
            let question = "When two links have the same key, which one is kept?";
            finds(&chain, 0, Some(777), question)?;
            chain = chain.with(Key(key), key);
        }
        let question = "Is every link either compared or covered by an index?";
        (1..depth + 60).try_for_each(|key| finds(&chain, key, Some(key), question))?;
        finds(&chain, ABSENT, None, "Where did that value come from?")?;
        let question = "This is the chain from before key 0 was set again. What has written to it?";
        finds(&parent, 0, Some(0), question)?;
    }
    Ok(())
}

fn branches_stay_apart() -> Outcome {
    for depth in [1, 15, 100] {
        scene(format!(
            "A chain of {depth} had two branches, which set key 500 to 111 and 222 and then grew."
        ));
        let parent = searched(depth);
        let left = extended(parent.with(Key(500), 111), 1000..1040);
        let right = extended(parent.with(Key(500), 222), 2000..2040);
        let question = "Does a lookup write to anything that a parent or a sibling will read?";
        let (left, right) = ((&left, Some(111)), (&right, Some(222)));
        for (chain, value) in [left, right, (&parent, None), left] {
            finds(chain, 0, Some(0), question)?;
            finds(chain, 500, value, question)?;
            finds(chain, 1000, (value == Some(111)).then_some(1000), question)?;
        }
    }
    Ok(())
}

fn keys_with_one_hash_stay_apart() -> Outcome {
    #[derive(Clone, PartialEq, Eq)]
    struct Clashing(u32);
    impl Hash for Clashing {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            hasher.write_u32(self.0 / 3);
        }
    }
    scene("Keys 0, 1 and 2 had one hash, 3, 4 and 5 another, and so on. Two of each were set.");
    let value = |key: u32| (key % 3 != 2).then_some(key);
    let stored = (0..150).filter_map(value);
    let chain = stored.fold(answer::Chain::empty(), |chain, key| {
        chain.with(Clashing(key), key)
    });
    for key in (0..150).chain(0..150) {
        let (found, wanted) = (chain.get(&Clashing(key)).copied(), value(key));
        ensure!(
            found == wanted,
            expected = "key {key} gives {wanted:?}",
            got = "{found:?}",
            hint = "Equal keys have equal hashes. Do equal hashes mean equal keys?",
        );
    }
    Ok(())
}

fn later_lookups_are_quick() -> Outcome {
    for depth in [50, 127, 1000] {
        scene(format!(
            "A chain of {depth} had been searched once. Then each key was looked up."
        ));
        let chain = searched(depth);
        let question = "What could the first lookup have left behind for the others?";
        (0..depth).try_for_each(|key| is_quick(&chain, key, question))?;
    }
    Ok(())
}

fn absent_keys_are_quick() -> Outcome {
    for depth in [50, 1000] {
        scene(format!(
            "A chain of {depth} had been searched once. Then absent keys were looked up."
        ));
        let chain = searched(depth);
        let question = "Is there a way to be sure that a key is absent, without asking every link?";
        (depth..depth + 20).try_for_each(|key| is_quick(&chain, key, question))?;
    }
    Ok(())
}

fn first_lookup_builds_one_index() -> Outcome {
    scene("A new chain of 1,000 was searched for its oldest key.");
    let chain = deep(1000);
    STEPS.set(0);
    chain.get(&Key(0));
    let steps = STEPS.get();
    ensure!(
        steps <= 10_000,
        expected = "at most 10000 steps",
        got = "{steps} steps",
        hint = "How many indexes does this one lookup build, and how many does it need?",
    );
    Ok(())
}

fn short_chains_pay_nothing() -> Outcome {
    for depth in (0..=10).rev() {
        scene(format!(
            "A new chain of {depth} was searched for the first time."
        ));
        let question = "Is an index worth building for a walk as short as this?";
        is_quick(&deep(depth), 0, question)?;
        is_quick(&deep(depth), ABSENT, question)?;
    }
    Ok(())
}

fn children_share_the_work() -> Outcome {
    for depth in [200, 207, 500] {
        scene(format!(
            "A chain of {depth} had been searched. Ten values were added, with a lookup after each."
        ));
        let (mut chain, mut slow) = (searched(depth), 0);
        for key in depth..depth + 10 {
            chain = chain.with(Key(key), key);
            slow += usize::from(slow_lookup(&chain, key - depth).is_some());
        }
        ensure!(
            slow <= 2,
            expected = "at most 2 of the 10 lookups are slow",
            got = "{slow} were",
            hint = "Can a child use work that was done for a link a little way behind it?",
        );
    }
    Ok(())
}

fn adding_stays_cheap() -> Outcome {
    scene("A chain grew to 300 values, and was searched now and then.");
    let (mut chain, mut short) = (Chain::empty(), 0);
    for depth in 0..300 {
        STEPS.set(0);
        let (longer, usage) = measure(|| chain.with(Key(depth), depth));
        let (steps, bytes) = (STEPS.get(), usage.bytes);
        if depth < 10 {
            short = short.max(bytes);
        }
        ensure!(
            steps <= 2 && bytes <= short,
            expected = "each `with` takes at most 2 steps, and {short} bytes as in a short chain",
            got = "{steps} steps and {bytes} bytes, at depth {depth}",
            hint = "Who should pay for an index: whoever adds a value, or whoever needs it?",
        );
        chain = longer;
        if depth % 50 == 49 {
            chain.get(&Key(0));
        }
    }
    Ok(())
}

fn values_go_with_their_chains() -> Outcome {
    scene("A chain of 100 was searched, and then dropped.");
    let held = measure(|| drop(searched(100))).1.held;
    ensure!(
        held == 0,
        expected = "all its memory is freed",
        got = "{held} bytes are still held",
        hint = "Does any link own an `Arc` of itself, through something that it holds?",
    );
    Ok(())
}

/// Measures the stack, because whether it overflows can depend on the random order of a map.
fn dropping_takes_little_stack() -> Outcome {
    const LIMIT_KIB: usize = 32;
    thread_local! {
        static TOP: Cell<usize> = const { Cell::new(0) };
        static FURTHEST: Cell<usize> = const { Cell::new(0) };
    }
    fn stack_position() -> usize {
        let local = 0_u8;
        ptr::from_ref(std::hint::black_box(&local)).addr()
    }
    struct Probe;
    impl Drop for Probe {
        fn drop(&mut self) {
            FURTHEST.set(FURTHEST.get().max(TOP.get().abs_diff(stack_position())));
        }
    }
    for (is_searched, history) in [(false, "never searched"), (true, "searched once")] {
        scene(format!("A chain of 8,001 was {history}, and then dropped."));
        let chain = (0..8001).fold(answer::Chain::empty(), |chain, key| {
            chain.with(Key(key), Probe)
        });
        if is_searched {
            chain.get(&Key(0));
        }
        TOP.set(stack_position());
        FURTHEST.set(0);
        drop(chain);
        ensure!(
            FURTHEST.get() <= LIMIT_KIB * 1024,
            expected = "the drop takes at most {LIMIT_KIB} KiB of stack",
            got = "it took more, so a longer chain would overflow the stack",
            hint = "When a link is freed, what frees the one behind it: a loop, or a nested drop?",
        );
    }
    Ok(())
}

/// A walk that compares stored hashes takes no steps. Here it would visit two thousand million
/// links, and be stopped as an endless loop.
fn no_walk_goes_uncounted() -> Outcome {
    // An answer that the counts can refuse should not have to wait for that.
    absent_keys_are_quick()?;
    first_lookup_builds_one_index()?;
    scene(
        "A chain of 65,537 was asked for 30,000 absent keys. That is too much for \
         a lookup that visits every link, even if it touches none of their keys.",
    );
    // Dropping it is another check's lesson.
    let chain = mem::ManuallyDrop::new(searched(65_537));
    let question = "Does each lookup still go all the way down the chain?";
    (100_000..130_000).try_for_each(|key| is_quick(&chain, key, question))
}
