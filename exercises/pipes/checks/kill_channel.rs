#[path = "../kill_channel.rs"]
mod answer;
mod stage;

use std::pin::pin;

use answer::{either, relay};
use grader::poll::Polled;
use grader::scenarios::{Draw, generated};
use grader::time::{millis, secs, tasks_left, virtual_time, virtual_time_once, within};
use grader::{Outcome, ensure, scene};
use stage::{Ending, MOST_ITEMS, Pipeline, after_dropping, holding, read_slowly};
use tokio::sync::{mpsc, watch};
use tokio::time::sleep;

grader::checks![
    relay_passes_everything_on,
    relay_stops_at_a_failed_send,
    kill_ends_a_wait_for_input,
    kill_ends_a_wait_for_room,
    kill_wins_a_tie,
    generated_relays,
    generated_pairs,
];

fn relay_passes_everything_on() -> Outcome {
    scene("Four items came and the input ended. The reader was slow, and there was no kill.");
    virtual_time_once(async {
        let ((_, input), (output, reader)) = (holding(&[3, 1, 4, 1]), holding(&[]));
        let (_switch, kill) = watch::channel(());
        let items = read_slowly(reader, pin!(relay(input, output, kill))).await;
        let got = items.map_or("it never returned".to_owned(), |all| format!("{all:?}"));
        ensure!(
            got == "[3, 1, 4, 1]",
            expected = "[3, 1, 4, 1], and then it returns",
            got = "{got}",
            hint = "Does it wait for room? What does it do when `recv` returns `None`?",
        );
        Ok(())
    })
}

enum Event {
    ReaderLeaves,
    Kill,
}

/// The input holds `items` and stays open, and nobody reads the output.
fn returns_at_once(items: &[u32], event: Event, hint: &str) -> Outcome {
    virtual_time_once(async {
        let ((_source, input), (output, reader)) = (holding(items), holding(&[]));
        let (switch, kill) = watch::channel(());
        let relay = pin!(relay(input, output, kill));
        let ending = match event {
            Event::ReaderLeaves => after_dropping(Box::new(reader), relay).await,
            Event::Kill => after_dropping(Box::new(switch), relay).await,
        };
        ensure!(
            ending == Ending::AtOnce,
            expected = "it returns at once",
            got = "{ending}",
            hint = "{hint}",
        );
        Ok(())
    })
}

fn relay_stops_at_a_failed_send() -> Outcome {
    scene("`relay` was waiting for room when its reader left. The input stayed open.");
    let hint = "What became of the result of `send`?";
    returns_at_once(&[1, 2, 3], Event::ReaderLeaves, hint)
}

fn kill_ends_a_wait_for_input() -> Outcome {
    scene("`relay` had passed one item on and was waiting for another when it was killed.");
    let hint = "While it waits in `recv`, is anything waiting for the kill?";
    returns_at_once(&[1], Event::Kill, hint)
}

fn kill_ends_a_wait_for_room() -> Outcome {
    scene("The output was full, and `relay` was waiting to send when it was killed.");
    let hint = "Once a branch of `select!` has won, who is watching the other branches?";
    returns_at_once(&[1, 2, 3], Event::Kill, hint)
}

/// The kill comes at the same moment as an item to send, or as room for one that is waiting.
async fn tie(waiting_for_room: bool) -> Outcome {
    let items: &[u32] = if waiting_for_room { &[1, 2] } else { &[1] };
    let ((source, input), (output, mut reader)) = (holding(items), holding(&[]));
    let (switch, kill) = watch::channel(());
    let kill_and_make_ready = async {
        sleep(millis(100)).await;
        grader::trace::cancel("the kill came");
        drop(switch);
        let _ = (reader.try_recv(), source.try_send(2));
    };
    tokio::join!(
        within(secs(1), relay(input, output, kill)),
        kill_and_make_ready
    );
    ensure!(
        reader.try_recv().is_err(),
        expected = "it sends nothing more",
        got = "it sent an item after the kill",
        hint = "Which branch does `select!` take when two are ready?",
    );
    Ok(())
}

fn kill_wins_a_tie() -> Outcome {
    scene("`relay` was waiting for an item. The kill came, then the item, before it next ran.");
    virtual_time(async || tie(false).await)?;
    scene("`relay` was waiting for room. The kill came, then the room, before it next ran.");
    virtual_time(async || tie(true).await)
}

fn generated_relays() -> Outcome {
    generated(100, any_events)
}

fn any_events(draw: &mut Draw) -> Outcome {
    let room = 1 + draw.index(2);
    virtual_time_once(async {
        let ((source, input), (output, reader)) = (mpsc::channel(MOST_ITEMS), mpsc::channel(room));
        let (switch, kill) = watch::channel(());
        let pipeline = Pipeline {
            stage: Polled::new(relay(input, output, kill)),
            source: Some(source),
            reader: Some(reader),
            switch: Some(Box::new(switch)),
            passes: |_| true,
            is_slow: false,
            also: &|_| Ok(()),
            story: format!(
                "`relay` had room for {room} in its output, and had not been polled yet."
            ),
        };
        pipeline.play(draw).await
    })
}

fn generated_pairs() -> Outcome {
    generated(30, any_pair)
}

fn any_pair(draw: &mut Draw) -> Outcome {
    const KILLED: [&str; 3] = ["`first` was", "`second` was", "Both were"];
    let (which, wait) = (draw.index(3), draw.pick(&[0, 1, 100_000]));
    let (is_early, are_clones) = (wait == 0 && draw.one_in(2), draw.one_in(6));
    let (who, wait) = (KILLED[if are_clones { 2 } else { which }], secs(wait));
    let clones = if are_clones {
        " They were clones of one channel."
    } else {
        ""
    };
    scene(match is_early {
        true => format!("{who} killed before the call to `either`.{clones}"),
        false => format!("{who} killed {wait:?} after the call to `either`.{clones}"),
    });
    virtual_time_once(async {
        let ((one, first), (other, second)) = (watch::channel(()), watch::channel(()));
        let second = if are_clones { first.clone() } else { second };
        let (mut one, mut other) = (Some(one), Some(other));
        let mut kill_now = || {
            drop(one.take_if(|_| which != 1 || are_clones));
            drop(other.take_if(|_| which != 0));
        };
        if is_early {
            kill_now();
        }
        let kill = either(first, second);
        if !wait.is_zero() {
            sleep(wait).await;
        }
        ensure!(
            is_early || kill.has_changed().is_ok(),
            expected = "the new channel is live until then",
            got = "it had been killed already",
            hint = "Who owns the new switch, and what else can make them drop it?",
        );
        kill_now();
        let tasks = tasks_left().await;
        ensure!(
            kill.has_changed().is_err(),
            expected = "the new channel is killed at that moment",
            got = "it was still live",
            hint = "Does a kill count whenever it comes, and from either side?",
        );
        ensure!(
            tasks == 0,
            expected = "no task is left",
            got = "{tasks} still alive",
            hint = "What is such a task waiting for, and when will that happen?",
        );
        Ok(())
    })
}
