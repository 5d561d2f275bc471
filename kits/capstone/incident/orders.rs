//! Charges and receipts, on an ordinary day and during a shutdown.

use std::time::Duration;

use grader::scenarios::Draw;
use grader::time::{elapsed, millis, secs, tasks_left, virtual_time_once};
use grader::{Outcome, ensure, scene};
use tokio::io::AsyncWriteExt;

use super::{Client, GRACE, Shop, Start, Visit, after, pass};
use crate::shop::{NEVER, Request, World};

/// Orders are numbered from 1, and the id of each one's request is this much more.
const FIRST_ID: u64 = 700;
/// How long a shutdown may take to notice that its work is finished.
const SLACK: Duration = millis(100);
/// With this many receipts queued, an order may wait for the mail.
const QUEUE: u32 = 64;

/// Draws the orders, and says them.
fn orders(draw: &mut Draw, count: usize, world: &mut World) -> (Vec<Visit>, String) {
    let visits = Vec::from_iter((0..count).map(|_| Visit {
        arrives: draw.pick(&[Duration::ZERO, millis(200), millis(900)]),
        patience: draw.one_in(3).then_some(millis(50)),
    }));
    let mut story = format!(
        "The payment provider answered {}, and the mail server {}.",
        after(world.payments.delay),
        after(world.mail.delay),
    );
    for (order, visit) in (1..).zip(&visits) {
        let id = FIRST_ID + u64::from(order);
        story += &format!(" Order {order} came as request {id} {}.", visit.words());
        if world.payments.declines.is_none() && draw.one_in(6) {
            world.payments.declines = Some(order);
            story += " Its card was declined.";
        }
    }
    (visits, story)
}

fn place(shop: &Shop, visits: &[Visit]) -> Vec<Client> {
    let place = |(order, visit): (u32, &Visit)| {
        let id = FIRST_ID + u64::from(order);
        shop.visit(id, Request::Order { order }, *visit)
    };
    (1..).zip(visits).map(place).collect()
}

fn were_answered(shop: &Shop, clients: &[Client], visits: &[Visit]) -> Outcome {
    let payments = &shop.world.payments;
    for ((order, client), visit) in (1..).zip(clients).zip(visits) {
        let is_declined = payments.declines == Some(order);
        let answer = if is_declined { "Declined" } else { "Ordered" };
        if visit.patience.is_none() {
            let mut by = visit.arrives + payments.delay;
            if order > QUEUE {
                by += shop.world.mail.delay * (visits.len() as u32 - QUEUE);
            }
            client.was_told(answer, by)?;
        }
    }
    Ok(())
}

/// The orders that were paid for, and those whose receipts were sent.
fn paid_and_mailed(shop: &Shop) -> (Vec<u32>, Vec<u32>) {
    let charges = shop.world.payments.charges.lock().unwrap();
    let mut paid = Vec::from_iter(charges.iter().map(|(order, _)| *order));
    let mut mailed = shop.world.mail.receipts.lock().unwrap().clone();
    paid.sort();
    mailed.sort();
    (paid, mailed)
}

/// Follows "with". Long lists would hide the difference.
fn compared(paid: &[u32], mailed: &[u32]) -> String {
    if paid.len() < QUEUE as usize {
        return format!("charges for the orders {paid:?} and receipts for {mailed:?}");
    }
    let missing = Vec::from_iter(paid.iter().filter(|order| !mailed.contains(order)));
    let (charges, receipts) = (paid.len(), mailed.len());
    format!("{charges} charges and {receipts} receipts, and no receipt for the orders {missing:?}")
}

pub fn charges(start: Start, draw: &mut Draw) -> Outcome {
    let mut world = World::default();
    world.payments.delay = draw.pick(&[millis(300), secs(2)]);
    world.mail.delay = draw.pick(&[millis(100), secs(1)]);
    let count = 1 + draw.size(3);
    let (visits, story) = orders(draw, count, &mut world);
    scene(story);
    virtual_time_once(async {
        let shop = Shop::open(start, world);
        let clients = place(&shop, &visits);
        pass(secs(8)).await;
        for (order, sent) in shop.world.payments.charges.lock().unwrap().clone() {
            let id = FIRST_ID + u64::from(order);
            let shown = sent.map_or("no request id".to_owned(), |id| format!("request {id}"));
            ensure!(
                sent == Some(id),
                expected = "the provider's record of order {order} shows request {id}",
                got = "it showed {shown}",
                hint = "Support cannot match a charge to the request that caused it.",
            );
        }
        were_answered(&shop, &clients, &visits)?;
        let (paid, mailed) = paid_and_mailed(&shop);
        ensure!(
            paid == mailed && paid.is_sorted_by(|a, b| a < b),
            expected = "one charge and one receipt for each order that is paid",
            got = "charges for the orders {paid:?}, and receipts for {mailed:?}",
            hint = "Customers compare their mail with their bank statements.",
        );
        Ok(())
    })
}

pub fn shutdown(start: Start, draw: &mut Draw) -> Outcome {
    let mut world = World::default();
    world.payments.delay = draw.pick(&[millis(300), secs(2), secs(7), NEVER]);
    world.mail.delay = draw.pick(&[millis(130), millis(1530), millis(3530), NEVER]);
    let count = draw.size(4);
    let (visits, mut story) = orders(draw, count, &mut world);
    let (begins, feed_is_slow) = (draw.pick(&[secs(1), secs(3)]), draw.one_in(4));
    if feed_is_slow {
        story += " Half of a price update had arrived.";
    }
    scene(format!("{story} A shutdown began at {begins:?}."));
    deploy(start, world, &visits, begins, feed_is_slow)
}

/// Clients leave, and a shutdown begins, while the queue of receipts is full.
pub fn backlog(start: Start, draw: &mut Draw) -> Outcome {
    let mut world = World::default();
    world.payments.delay = millis(4);
    // The shutdown comes during the last charges, during their wait for room, or later. It has
    // time for every receipt, so slower mail goes only with a shutdown after the last of them.
    let (mail, begins) = draw.pick(&[
        (secs(7), secs(500)),
        (millis(120), millis(71)),
        (millis(120), millis(80)),
        (millis(120), millis(100)),
        (millis(120), secs(1)),
    ]);
    world.mail.delay = mail;
    // The first receipt is with the mail server, and so no longer in the queue.
    let mut visits = Vec::from_iter((0..=QUEUE).map(|index| Visit {
        arrives: millis(1) * index,
        patience: None,
    }));
    let mut story = format!(
        "The payment provider answered {}, and the mail server {}. From 0s, {} orders came 1ms apart.",
        after(world.payments.delay),
        after(mail),
        visits.len(),
    );
    for _ in 0..=draw.size(2) {
        let visit = Visit {
            arrives: millis(70),
            // It leaves during the charge, or during the wait for room, or it stays.
            patience: draw.pick(&[Some(millis(2)), Some(millis(20)), None]),
        };
        visits.push(visit);
        story += &format!(" Order {} came {}.", visits.len(), visit.words());
    }
    scene(format!("{story} A shutdown began at {begins:?}."));
    deploy(start, world, &visits, begins, false)
}

/// Places the orders, begins a shutdown at `begins`, and checks what it leaves.
fn deploy(
    start: Start,
    world: World,
    visits: &[Visit],
    begins: Duration,
    feed_is_slow: bool,
) -> Outcome {
    // When the work is finished, if receipts are sent one at a time.
    let answered = |(order, visit): (u32, &Visit)| (visit.arrives + world.payments.delay, order);
    let mut answers = Vec::from_iter((1..).zip(visits).map(answered));
    answers.sort();
    let finished = answers.iter().fold(Duration::ZERO, |free, &(at, order)| {
        let has_receipt = world.payments.declines != Some(order);
        free.max(at) + world.mail.delay * u32::from(has_receipt)
    });
    let limit = begins + GRACE;
    let latest = limit.min(finished.max(begins) + SLACK);
    virtual_time_once(async {
        let mut shop = Shop::open(start, world);
        if feed_is_slow {
            let _ = shop.feed.write_all(&[0, 0, 0]).await;
        }
        let clients = place(&shop, visits);
        let operator = shop.shut_down_at(begins);
        let too_late = Visit {
            arrives: begins + millis(1),
            patience: None,
        };
        let late = shop.visit(1, Request::Order { order: 99 }, too_late);

        // The process ends when `shutdown` returns, so nothing later counts.
        let Client { task, answer } = operator;
        let _ = grader::time::within(limit + secs(5), task).await;
        let (paid, mailed) = paid_and_mailed(&shop);
        let ended = answer.get().map(|(_, at)| *at);
        let words = ended.map_or(format!("was still running at {:?}", elapsed()), |at| {
            format!("ended at {at:?}")
        });
        let records = compared(&paid, &mailed);
        let is_out_of_time = finished >= limit && elapsed() >= limit;
        ensure!(
            paid == mailed || is_out_of_time,
            expected = "every paid order has its receipt, unless the {GRACE:?} run out",
            got = "the process {words}, with {records}",
            hint = "After each deployment, a few customers ask where their receipt is.",
        );
        ensure!(
            ended.is_some_and(|at| at <= latest),
            expected = "the process ends by {latest:?}",
            got = "it {words}",
            hint = "A deployment should wait only while there is work, and for at most {GRACE:?}.",
        );
        pass(millis(1)).await;
        ensure!(
            late.told() == "Closed",
            expected = "an order that comes during the shutdown gets Closed",
            got = "it did not",
            hint = "The load balancer sends a request elsewhere only if it gets Closed.",
        );
        if shop.world.payments.delay != NEVER {
            were_answered(&shop, &clients, visits)?;
        }
        clients.iter().for_each(|it| it.task.abort());
        let left = tasks_left().await;
        ensure!(
            left == 0,
            expected = "no task of the service is left after the shutdown",
            got = "the runtime's metrics showed {left}",
            hint = "The shutdown has returned, and the service is still working.",
        );
        Ok(())
    })
}
