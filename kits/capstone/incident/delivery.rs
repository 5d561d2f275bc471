//! The time that `Delivery` and `Stock` take.

use std::time::Duration;

use grader::scenarios::Draw;
use grader::time::{millis, secs, virtual_time_once};
use grader::{Outcome, ensure, scene};

use super::{Shop, Start, Visit, after, at, pass};
use crate::shop::{NEVER, Request, Source, World};

const LIMIT: Duration = secs(2);
const PAUSE: Duration = millis(100);
const SECOND_SERVER_AFTER: Duration = millis(200);

pub fn delivery(start: Start, draw: &mut Draw) -> Outcome {
    if draw.one_in(6) {
        return stock(start, draw);
    }
    // No sum of these and of pauses is exactly the limit.
    let delays = [millis(1), millis(1501), millis(301), millis(1901), NEVER];
    let mut source = |adds| Source {
        delay: draw.pick(&delays),
        failures: draw.pick(&[0, 0, 1, 4, 30]),
        adds,
        ..Source::default()
    };
    let (depots, carrier) = (source(10), source(20));
    let arrives = draw.pick(&[Duration::ZERO, secs(3)]);
    let words = |source: &Source| match source.failures {
        0 => format!("answered {}", after(source.delay)),
        count => format!(
            "answered {}, and failed its first {count} calls",
            after(source.delay)
        ),
    };
    scene(format!(
        "A client sent `Delivery` {}. The list of depots {}. The carrier {}.",
        at(arrives),
        words(&depots),
        words(&carrier),
    ));
    let time = |source: &Source| (source.delay + PAUSE) * source.failures as u32 + source.delay;
    let needed = time(&depots) + time(&carrier);
    let world = World {
        depots,
        carrier,
        ..World::default()
    };
    virtual_time_once(async {
        let shop = Shop::open(start, world);
        let patience = None;
        let client = shop.visit(
            1,
            Request::Delivery { book: 1 },
            Visit { arrives, patience },
        );
        let deadline = arrives + LIMIT;
        pass(deadline).await;
        let running = shop.world.depots.running.get() + shop.world.carrier.running.get();
        pass(secs(3)).await;
        let story = client.story();
        ensure!(
            client.told_at().is_some_and(|time| time <= deadline),
            expected = "an answer or TimedOut by {deadline:?}",
            got = "the client got {story}",
            hint = "The shop's web page waits for this request, and customers say that it is slow.",
        );
        // It may give up instead of a pause that no call can follow.
        let (answer, earliest, latest) = match needed < LIMIT {
            true => ("Days(31)", arrives + needed, arrives + needed),
            false => ("TimedOut", deadline - PAUSE, deadline),
        };
        client.was_told(answer, latest)?;
        ensure!(
            client.told_at() >= Some(earliest),
            expected = "{answer} at {latest:?}",
            got = "the client got {story}",
            hint = "A request may use all of its {LIMIT:?}, and pauses for {PAUSE:?} after a failed call.",
        );
        ensure!(
            running == 0,
            expected = "no call is running once the client has its answer",
            got = "{running} still ran",
            hint = "The other teams see calls from the shop that no client is waiting for.",
        );
        Ok(())
    })
}

fn stock(start: Start, draw: &mut Draw) -> Outcome {
    let delays = [(); 2].map(|()| draw.pick(&[millis(50), millis(500), NEVER]));
    scene(format!(
        "A client sent `Stock`. The first server answered {}, and the second {}.",
        after(delays[0]),
        after(delays[1]),
    ));
    let mut world = World::default();
    [world.stock[0].delay, world.stock[1].delay] = delays;
    virtual_time_once(async {
        let shop = Shop::open(start, world);
        let client = shop.ask(1, Request::Stock { book: 7 });
        pass(secs(3)).await;
        match delays[0].min(SECOND_SERVER_AFTER + delays[1]) {
            NEVER => client.was_told("TimedOut", secs(1)),
            time => client.was_told("Stock(7)", time),
        }
    })
}
