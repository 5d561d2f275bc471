#[path = "../signal.rs"]
mod answer;
mod wake_race;

use std::cell::Cell;
use std::future::poll_fn;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use answer::Signal;
use grader::heap::Mark;
use grader::poll::Polled;
use grader::race::{Mutex, every_order};
use grader::scenarios::{Draw, generated};
use grader::{Outcome, ensure, scene};
use wake_race::Earlier;

grader::checks![
    fired_signal_stays_fired,
    every_waiter_is_woken,
    latest_task_is_woken,
    polling_again_adds_nothing,
    abandoned_waits_leave_nothing,
    nothing_is_allocated_until_someone_waits,
    waker_may_use_the_signal,
    no_wake_up_is_lost,
    generated_scenarios,
];

fn waiting(signal: &Signal) -> Polled<'_, ()> {
    let mut wait = Polled::new(signal.wait());
    let _ = wait.poll();
    wait
}

fn fire_and_expect_all(signal: &Signal, waits: &mut [Polled<()>], hint: &str) -> Outcome {
    signal.fire();
    let (mut asleep, all) = (0, waits.len());
    for wait in &*waits {
        asleep += usize::from(wait.task().wakes() == 0);
    }
    ensure!(
        asleep == 0,
        expected = "every task that still waits is woken",
        got = "{asleep} of {all} were left asleep",
        hint = "{hint}",
    );
    ensure!(
        waits.iter_mut().all(|wait| wait.poll().is_ready()),
        expected = "a woken waiter's next poll returns Ready",
        got = "Pending",
        hint = "Does every poll check whether it has fired?",
    );
    Ok(())
}

fn fired_signal_stays_fired() -> Outcome {
    let signal = Signal::default();
    for times in ["once", "twice"] {
        scene(format!(
            "The signal fired {times}, and then a task began to wait."
        ));
        signal.fire();
        let got = (Polled::new(signal.wait()).poll(), signal.is_fired());
        ensure!(
            got == (Poll::Ready(()), true),
            expected = "Ready at the first poll, and `is_fired` is true",
            got = "{got:?}",
            hint = "How does a waiter that comes late learn what it missed?",
        );
    }
    Ok(())
}

fn every_waiter_is_woken() -> Outcome {
    for &count in &[3, 300] {
        scene(format!("{count} tasks were waiting when the signal fired."));
        let (signal, mut waits) = (Signal::default(), Vec::new());
        for _ in 0..count {
            waits.push(waiting(&signal));
        }
        let hint = "What happens to one waiter's waker when the next waiter arrives?";
        fire_and_expect_all(&signal, &mut waits, hint)?;
    }
    Ok(())
}

fn latest_task_is_woken() -> Outcome {
    scene("A wait was polled by one task and then by another, before the signal fired.");
    let signal = Signal::default();
    let mut wait = waiting(&signal);
    wait.move_to_new_task();
    let _ = wait.poll();
    let hint = "Whose waker does the signal hold after the second poll?";
    fire_and_expect_all(&signal, &mut [wait], hint)?;
    for &(polled, step) in &[("One wait was", 0), ("Two waits were", 1)] {
        let signal = Signal::default();
        let (mut waits, mut at) = ([Box::pin(signal.wait()), Box::pin(signal.wait())], 0);
        let poll = &mut |cx: &mut Context| {
            let _ = waits[at].as_mut().poll(cx);
            at += step;
        };
        wake_race::poll_with_twins(polled, poll, &|| signal.fire())?;
    }
    Ok(())
}

fn polling_again_adds_nothing() -> Outcome {
    scene("One wait was polled 100 times, as it would be in a busy `select!`.");
    let signal = Signal::default();
    let mut wait = Polled::new(signal.wait());
    for _ in 0..100 {
        let _ = wait.poll();
    }
    let held = wait.task().wakers_held();
    ensure!(
        held == 1,
        expected = "the signal holds 1 waker",
        got = "it holds {held}",
        hint = "How does a later poll find what the first one stored?",
    );
    Ok(())
}

fn abandoned_waits_leave_nothing() -> Outcome {
    scene("A wait was polled and then dropped, as the loser of a `select!` is.");
    let signal = Signal::default();
    let held = waiting(&signal).cancel().wakers_held();
    ensure!(
        held == 0,
        expected = "the signal holds no waker",
        got = "it still holds {held}",
        hint = "Which of your code runs when a `Wait` is dropped?",
    );
    scene("A wait was polled, and then dropped because its task panicked.");
    let mut wait = waiting(&signal);
    let task = wait.move_to_new_task();
    let _ = catch_unwind(AssertUnwindSafe(move || {
        let _wait = wait;
        resume_unwind(Box::new(()))
    }));
    let held = task.wakers_held();
    ensure!(
        held == 0,
        expected = "the signal holds no waker",
        got = "it still holds {held}",
        hint = "Does `Drop` remove the waker in every case?",
    );
    let rounds = grader::source::rounds_to_wrap(include_str!("../signal.rs")).max(1000);
    scene(format!(
        "One wait stayed, while {rounds} others were polled and dropped. Each came just before the \
         previous one left. Then the signal fired."
    ));
    let (lasting, mut last) = (waiting(&signal), waiting(&signal));
    let mark = Mark::now();
    for _ in 0..rounds {
        last = waiting(&signal);
    }
    let held = mark.since().held;
    ensure!(
        held < 1000,
        expected = "the signal does not grow",
        got = "it grew by {held} bytes",
        hint = "The waker is gone, but what about the place where it was kept?",
    );
    let hint = "Can a later wait be given the number of one that is still there?";
    fire_and_expect_all(&signal, &mut [lasting, last], hint)
}

fn nothing_is_allocated_until_someone_waits() -> Outcome {
    scene("A signal was made, and a wait too. Nothing was polled until the signal had fired.");
    // On some systems the first lock of a mutex allocates.
    let mark = Mark::now();
    drop(Mutex::new(()).lock());
    let (for_the_mutex, mark) = (mark.since().allocations, Mark::now());
    {
        let signal = Signal::default();
        let _unpolled = signal.wait();
        {
            let _dropped_unpolled = signal.wait();
        }
        signal.is_fired();
        signal.fire();
        let _ = pin!(signal.wait()).poll(&mut Context::from_waker(Waker::noop()));
        signal.fire();
    }
    let allocations = mark.since().allocations.saturating_sub(for_the_mutex);
    ensure!(
        allocations == 0,
        expected = "allocations: 0",
        got = "allocations: {allocations}",
        hint = "No poll returned `Pending`. What was stored or reserved too early?",
    );
    Ok(())
}

fn waker_may_use_the_signal() -> Outcome {
    // Not dropped with the thread, which a failed check ends while the signal is locked.
    type Other = Option<ManuallyDrop<Polled<'static, ()>>>;
    thread_local!(static OTHER: Cell<Other> = const { Cell::new(None) });
    thread_local!(static HAS_FIRED_AGAIN: Cell<bool> = const { Cell::new(false) });
    thread_local!(static IS_WOKEN_EARLY: Cell<bool> = const { Cell::new(false) });
    struct UsesAtOnce(&'static Signal);
    impl Wake for UsesAtOnce {
        fn wake(self: Arc<Self>) {
            IS_WOKEN_EARLY.set(IS_WOKEN_EARLY.get() || !self.0.is_fired());
            drop(OTHER.take().map(ManuallyDrop::into_inner));
            drop(waiting(self.0));
            if !HAS_FIRED_AGAIN.replace(true) {
                self.0.fire();
            }
        }
    }
    for &count in &[1, 2, 100] {
        scene(format!(
            "`fire` had {count} waiter(s). A waker called `is_fired`, dropped another wait if there \
             was one, polled a new one and called `fire`."
        ));
        let signal = Box::leak(Box::<Signal>::default());
        let waker = Waker::from(Arc::new(UsesAtOnce(signal)));
        for number in 0..count {
            if number == 1 {
                OTHER.set(Some(ManuallyDrop::new(waiting(signal))));
            } else {
                let mut wait = ManuallyDrop::new(Box::pin(signal.wait()));
                let _ = wait.as_mut().poll(&mut Context::from_waker(&waker));
            }
        }
        HAS_FIRED_AGAIN.set(false);
        signal.fire();
        ensure!(
            !IS_WOKEN_EARLY.get(),
            expected = "`is_fired` is true when a waker is called",
            got = "it was false",
            hint = "Which comes first in `fire`: setting the flag, or waking?",
        );
    }
    Ok(())
}

fn no_wake_up_is_lost() -> Outcome {
    let [nobody, another, same] = Earlier::ALL;
    for &(earlier, has_company) in &[
        (nobody, false),
        (another, false),
        (same, false),
        (nobody, true),
    ] {
        let company = " Each thread also polled a second wait first, and dropped it.";
        let detail = if has_company { company } else { earlier.told() };
        scene(format!(
            "One thread polled a wait while another fired the signal.{detail}"
        ));
        every_order(|race| {
            let signal = Arc::new(Signal::default());
            let firer = signal.clone();
            let wait = async move {
                drop(has_company.then(|| waiting(&signal)));
                signal.wait().await
            };
            let fire = move || {
                let _company = has_company.then(|| waiting(&firer));
                firer.fire();
            };
            wake_race::poll_against(race, earlier, wait, ("fire", fire))
        })?;
    }
    Ok(())
}

fn generated_scenarios() -> Outcome {
    generated(200, any_waits)?;
    generated(200, any_waits_that_share_tasks)
}

/// Safe code may move a future between polls, but only one that is `Unpin`.
struct Pinned<T>(Pin<Box<T>>);

#[allow(dead_code, reason = "an answer need not be `Unpin`")]
impl<T: Unpin> Pinned<T> {
    /// It hides the trait's method wherever it exists.
    fn moved(self) -> Self {
        let old = Pin::into_inner(self.0);
        Pinned(Box::pin(*old))
    }
}

#[allow(dead_code, reason = "most answers are `Unpin`")]
trait Stays: Sized {
    fn moved(self) -> Self {
        self
    }
}

impl<T> Stays for Pinned<T> {}

fn any_waits_that_share_tasks(draw: &mut Draw) -> Outcome {
    let signal = Signal::default();
    let mut waits = [(); 3].map(|()| Some(Box::pin(signal.wait())));
    let (mut polled_by, lent) = ([None; 3], Cell::new(None));
    let mut tasks = [(); 2].map(|()| {
        Polled::new(poll_fn(|cx| {
            lent.set(Some(cx.waker().clone()));
            Poll::<()>::Pending
        }))
    });
    let mut story = "A signal was made, with waits A, B and C.".to_owned();
    for _ in 0..draw.index(9) {
        let (at, task) = (draw.index(3), draw.pick(&[Some(0), Some(0), Some(1), None]));
        let (Some(mut wait), name) = (waits[at].take(), ["A", "B", "C"][at]) else {
            continue;
        };
        if draw.one_in(5) {
            story += &format!(" {name} was moved in memory, if it is `Unpin`.");
            wait = Pinned(wait).moved().0;
        }
        polled_by[at] = task;
        if let Some(task) = task {
            story += &format!(" Task {task} polled {name}.");
            scene(&story);
            let _ = tasks[task].poll();
            let waker = lent.take().expect("the task lends its waker at each poll");
            let _ = wait.as_mut().poll(&mut Context::from_waker(&waker));
            waits[at] = Some(wait);
        } else {
            story += &format!(" {name} was dropped.");
            scene(&story);
            drop(wait);
        }
    }
    for (number, task) in tasks.iter().enumerate() {
        let mut own = 0;
        for by in polled_by {
            own += usize::from(by == Some(number));
        }
        let (held, wakes) = (task.task().wakers_held(), task.task().wakes());
        ensure!(
            held <= own && wakes == 0,
            expected = "task {number} sleeps, and at most {own} of its wakers are kept",
            got = "{held} wakers, and {wakes} wake-ups",
            hint = "When a wait moves to another task or is dropped, what happens to its entry?",
        );
    }
    scene(story + " The signal fired.");
    signal.fire();
    for (number, task) in tasks.iter().enumerate() {
        ensure!(
            task.task().wakes() > 0 || !polled_by.contains(&Some(number)),
            expected = "task {number} is woken",
            got = "it was left asleep",
            hint = "Waits can have the same waker. Does an entry belong to a task, or to a `Wait`?",
        );
    }
    Ok(())
}

fn any_waits(draw: &mut Draw) -> Outcome {
    let (signal, mut has_fired) = (Signal::default(), false);
    let mut story = "A signal was made.".to_owned();
    let mut tell = |step: &str| {
        story += step;
        scene(&story);
    };
    let mut waits: [Option<Polled<()>>; 4] = [None, None, None, None];
    let mut is_pending = [false; 4];
    let (before, after) = (draw.index(20), draw.size(8));
    for step in 0..=before + after {
        let (kind, at) = (draw.index(9), draw.index(4));
        let (name, mut left_task) = (["A", "B", "C", "D"][at], None);
        if step == before || has_fired && kind == 8 {
            tell(" The signal fired.");
            signal.fire();
            has_fired = true;
        } else if kind == 1 && waits[at].is_none() {
            tell(&format!(" Wait {name} was made, and not polled."));
            waits[at] = Some(Polled::new(signal.wait()));
        } else if let Some(wait) = waits[at].take_if(|_| matches!(kind, 2..=4)) {
            tell(&format!(" Wait {name} was dropped."));
            (left_task, is_pending[at]) = (Some(wait.cancel()), false);
        } else if kind > 0 {
            let how = match &mut waits[at] {
                None => "made and polled",
                Some(wait) if kind == 5 => {
                    left_task = Some(wait.move_to_new_task());
                    "polled by a new task"
                }
                Some(_) => "polled",
            };
            tell(&format!(" Wait {name} was {how}."));
            let got = waits[at]
                .get_or_insert_with(|| Polled::new(signal.wait()))
                .poll();
            ensure!(
                got.is_ready() == has_fired,
                expected = "Pending before the signal has fired, and Ready after",
                got = "{got:?}",
                hint = "Does every poll check whether it has fired, and nothing else?",
            );
            is_pending[at] = !has_fired;
            if has_fired {
                left_task = waits[at].take().map(Polled::cancel);
            }
        }
        if let Some(task) = left_task {
            let (held, wakes) = (task.wakers_held(), task.wakes());
            ensure!(
                held == 0 && (has_fired || wakes == 0),
                expected = "the task that {name} has left is forgotten, and not woken for it",
                got = "{held} of its wakers are kept, and it had {wakes} wake-ups",
                hint =
                    "When a wait moves to another task or is dropped, what happens to its entry?",
            );
        }
        for (at, wait) in waits.iter().enumerate() {
            let (Some(wait), name) = (wait, ["A", "B", "C", "D"][at]) else {
                continue;
            };
            let (held, wakes) = (wait.task().wakers_held(), wait.task().wakes());
            ensure!(
                !has_fired || !is_pending[at] || wakes > 0,
                expected = "the task of wait {name} is woken",
                got = "it was left asleep",
                hint = "After one has left, can two waits use the same entry?",
            );
            ensure!(
                held <= 1 && (has_fired || wakes == 0),
                expected = "wait {name} keeps one waker at most, and sleeps until the signal fires",
                got = "{held} wakers, and {wakes} wake-ups",
                hint = "Does each wait find its own entry again, whatever the others have done?",
            );
        }
        ensure!(
            signal.is_fired() == has_fired,
            expected = "`is_fired` is {has_fired}",
            got = "it is not",
            hint = "What may change that, besides the first `fire`?",
        );
    }
    tell(" Then every wait was dropped.");
    Ok(())
}
