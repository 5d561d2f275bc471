//! The scenarios and clauses of `streams/last_batch`.

use std::cell::RefCell;
use std::time::Duration;

use futures::future::LocalBoxFuture;
use grader::scenarios::{Draw, When};
use grader::time::{elapsed, millis, secs, tasks_left, virtual_time_once, within};
use grader::{Outcome, ensure, scene};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::source::{Source, arrivals, told, told_values, values};
use crate::stop;

pub type Answer = for<'a> fn(
    &'a mut Source<u32>,
    usize,
    &'a CancellationToken,
    &'a Database,
) -> LocalBoxFuture<'a, ()>;

struct Scenario {
    arrivals: Vec<Duration>,
    readings: Vec<u32>,
    ends_at: Option<Duration>,
    size: usize,
    /// For an even reading, and for an odd one.
    label_takes: [Duration; 2],
    store_takes: Duration,
    stop: When,
    /// Whether a reading that is taken at the time of the cancel comes in the same poll.
    stops_in_a_poll: bool,
    /// `label` and `store` begin when they are called, and not at their first poll.
    is_eager: bool,
}

fn reading(place: usize) -> u32 {
    place as u32
}

/// Two readings have the same label, which is empty.
fn label_of(reading: u32) -> String {
    match reading {
        999_998 | 999_999 => String::new(),
        _ => format!("#{reading}"),
    }
}

fn five_readings(label_takes: Duration, store_takes: Duration, stop: When) -> Scenario {
    Scenario {
        arrivals: Vec::from_iter((1..=5).map(secs)),
        readings: Vec::from_iter(0..5),
        ends_at: Some(secs(6)),
        size: 3,
        label_takes: [label_takes; 2],
        store_takes,
        stop,
        stops_in_a_poll: false,
        is_eager: false,
    }
}

pub fn no_stop(answer: Answer) -> Outcome {
    five_readings(millis(100), millis(100), When::Never).check(answer)?;
    let largest_batch = Scenario {
        arrivals: vec![secs(1); 1001],
        readings: Vec::from_iter(0..1001),
        size: 1000,
        ..five_readings(Duration::ZERO, millis(100), When::Never)
    };
    largest_batch.check(answer)
}

pub fn stop_in_a_batch(answer: Answer) -> Outcome {
    five_readings(millis(100), millis(100), When::At(millis(2500))).check(answer)
}

pub fn stop_in_a_call(answer: Answer) -> Outcome {
    five_readings(secs(2), secs(1), When::At(millis(3500))).check(answer)?;
    five_readings(millis(100), secs(4), When::At(millis(5500))).check(answer)
}

pub fn stop_with_a_reading(answer: Answer) -> Outcome {
    let mut scenario = five_readings(millis(100), millis(100), When::At(secs(2)));
    scenario.stops_in_a_poll = true;
    scenario.check(answer)
}

pub fn any(draw: &mut Draw, answer: Answer) -> Outcome {
    let arrivals = arrivals(draw, 7);
    let last = arrivals.last().copied().unwrap_or_default();
    let stop = match draw.when() {
        When::At(_) if draw.one_in(3) => When::At(last + draw.delay()),
        when => when,
    };
    let ends = stop == When::Never || draw.one_in(2);
    draw.tie();
    let scenario = Scenario {
        readings: values(
            draw,
            arrivals.len(),
            reading,
            &[0, u32::MAX, 999_998, 999_999],
        ),
        arrivals,
        ends_at: ends.then(|| last + draw.delay()),
        size: draw.pick(&[1, 2, 2, 3, 3, 4, 140, 1000]),
        label_takes: [draw.delay(), draw.delay()],
        store_takes: draw.delay(),
        stop,
        stops_in_a_poll: draw.one_in(2),
        is_eager: draw.one_in(2),
    };
    scenario.check(answer)
}

/// The two calls that the answer makes.
pub struct Database {
    label_takes: [Duration; 2],
    store_takes: Duration,
    is_eager: bool,
    calls: RefCell<Vec<Call>>,
}

struct Call {
    began: Duration,
    ended: Option<Duration>,
    /// `None` for a call of `label`.
    batch: Option<Vec<String>>,
}

impl Database {
    pub fn label(&self, reading: u32) -> LocalBoxFuture<'_, String> {
        let call = self.call(None, self.label_takes[reading as usize % 2]);
        Box::pin(async move {
            call.await;
            label_of(reading)
        })
    }

    pub fn store(&self, batch: Vec<String>) -> LocalBoxFuture<'_, ()> {
        self.call(Some(batch), self.store_takes)
    }

    fn call(&self, mut batch: Option<Vec<String>>, takes: Duration) -> LocalBoxFuture<'_, ()> {
        let begun = self.is_eager.then(|| self.begin(batch.take()));
        Box::pin(async move {
            let index = begun.unwrap_or_else(|| self.begin(batch));
            if !takes.is_zero() {
                sleep(takes).await;
            }
            self.calls.borrow_mut()[index].ended = Some(elapsed());
        })
    }

    fn begin(&self, batch: Option<Vec<String>>) -> usize {
        let mut calls = self.calls.borrow_mut();
        calls.push(Call {
            began: elapsed(),
            ended: None,
            batch,
        });
        calls.len() - 1
    }
}

fn shortened(batches: &[&[String]]) -> String {
    match batches.concat().len() {
        ..=20 => format!("{batches:?}"),
        _ => format!(
            "batches of {:?} labels",
            Vec::from_iter(batches.iter().map(|it| it.len()))
        ),
    }
}

impl Scenario {
    fn tell(&self) {
        let end = match self.ends_at {
            Some(time) => format!("The stream ended at {time:?}"),
            None => "The stream was then silent".to_owned(),
        };
        let label = match self.label_takes {
            [even, odd] if even == odd => format!("{even:?}"),
            [even, odd] => format!("{even:?} for an even reading and {odd:?} for an odd one"),
        };
        let values = told_values("readings", &self.readings, reading);
        let eager = match self.is_eager {
            true => " Each call began its work before its first poll.",
            false => "",
        };
        scene(format!(
            "Readings arrived: {}.{values} {end}. `size` was {}, `label` took {label}, \
             and `store` took {:?}. `stop` was cancelled {}.{eager}",
            told(&self.arrivals),
            self.size,
            self.store_takes,
            self.stop,
        ));
    }

    fn check(&self, answer: Answer) -> Outcome {
        self.tell();
        virtual_time_once(async {
            let (stop, canceller) = stop::cancelled(self.stop);
            let readings = self
                .arrivals
                .iter()
                .zip(&self.readings)
                .map(|(at, n)| (*at, Some(*n)));
            let end = self.ends_at.map(|at| (at, None));
            let (mut source, usage) = Source::new(readings.chain(end), &stop);
            source.cancels_at = self.stop.time().filter(|_| self.stops_in_a_poll);
            let database = Database {
                label_takes: self.label_takes,
                store_takes: self.store_takes,
                is_eager: self.is_eager,
                calls: RefCell::default(),
            };
            let running = answer(&mut source, self.size, &stop, &database);
            ensure!(
                within(secs(365 * 86_400), running).await.is_some(),
                expected = "it returns",
                got = "it was still waiting after a year",
                hint = "What ends the wait for a reading when the stream is silent?",
            );
            ensure!(
                stop.is_cancelled() || usage.get().taken.len() == self.arrivals.len(),
                expected = "it takes every reading, since `stop` was not cancelled",
                got = "it returned, and left readings in the stream",
                hint = "Which two things may end the loop?",
            );
            ensure!(
                stop.is_cancelled() || self.ends_at.is_some_and(|end| end <= elapsed()),
                expected = "it runs until the stream ends or `stop` is cancelled",
                got = "it returned before either",
                hint = "Which two things may end the loop?",
            );
            ensure!(
                !stop.is_cancelled() || self.stop.time().is_some_and(|at| at <= elapsed()),
                expected = "only the caller cancels `stop`",
                got = "the function cancelled it",
                hint = "Who else may be waiting for that token?",
            );
            for (number, taken) in usage.get().taken.iter().enumerate() {
                let at = taken.at;
                ensure!(
                    !taken.was_stopped || self.stop == When::At(self.arrivals[number]),
                    expected = "no reading is taken once `stop` is cancelled",
                    got = "it took reading {number} at {at:?}, after the cancel",
                    hint = "Does the cancel end the wait for a reading? Does it also win when one is ready?",
                );
            }
            let (calls, taken) = (database.calls.take(), usage.get().taken.len());
            self.all_is_stored(&calls, taken)?;
            self.never_idles(&calls)?;
            drop(canceller);
            ensure!(
                tasks_left().await == 0,
                expected = "no task is left once it has returned",
                got = "a task that it spawned was still alive",
                hint = "What ends that task when `stop` is never cancelled?",
            );
            Ok(())
        })
    }

    fn all_is_stored(&self, calls: &[Call], taken: usize) -> Outcome {
        for call in calls {
            let name = call.batch.as_ref().map_or("label", |_| "store");
            let began = call.began;
            ensure!(
                call.ended.is_some(),
                expected = "every call that begins also finishes",
                got = "the call of `{name}` that began at {began:?} was dropped",
                hint = "That call held readings. Which future does `stop` race against?",
            );
        }
        let stored = Vec::from_iter(calls.iter().filter_map(|call| call.batch.as_deref()));
        let labels = Vec::from_iter(self.readings[..taken].iter().copied().map(label_of));
        let batches = Vec::from_iter(labels.chunks(self.size));
        let (right, got) = (shortened(&batches), shortened(&stored));
        ensure!(
            stored.concat() == labels,
            expected = "it stores the {taken} that it took: {right}",
            got = "it stored {got}",
            hint = "When the loop ends, which readings have left the stream and are not in a full batch?",
        );
        ensure!(
            stored == batches,
            expected = "it stores {right}",
            got = "it stored {got}",
            hint = "Which batch may be smaller than `size`, and can it be empty?",
        );
        let labelled = calls.len() - stored.len();
        ensure!(
            labelled == taken,
            expected = "{taken} calls of `label`",
            got = "{labelled} calls",
            hint = "Is a reading labelled twice?",
        );
        Ok(())
    }

    /// While no call is running, it may only be waiting for a batch to fill. So calls may overlap,
    /// and a reading may be labelled when it comes or with its batch.
    fn never_idles(&self, calls: &[Call]) -> Outcome {
        let (mut idle_from, mut stored) = (Duration::ZERO, 0);
        for call in calls.iter().map(Some).chain([None]) {
            let until = call.map_or(elapsed(), |call| call.began);
            let fills = self.arrivals.get(stored + self.size - 1).copied();
            let mut events = fills
                .into_iter()
                .chain(self.ends_at)
                .chain(self.stop.time());
            ensure!(
                until <= idle_from || events.all(|at| at >= until),
                expected = "it stores a batch, or returns, as soon as it can",
                got = "it did nothing from {idle_from:?} to {until:?}",
                hint = "What was it waiting for? Can `stop` end that wait, and was a batch full?",
            );
            let Some(call) = call else { break };
            idle_from = idle_from.max(call.ended.unwrap_or_default());
            stored += call.batch.as_ref().map_or(0, Vec::len);
        }
        Ok(())
    }
}
