#[path = "../kill_channel.rs"]
mod answer;
mod stage;

use std::pin::pin;

use answer::{either, relay};
use grader::time::{millis, secs, settle, tasks_left, virtual_time, within};
use grader::{Outcome, ensure, scene};
use stage::{Ending, after_dropping, holding, read_slowly};
use tokio::sync::watch;
use tokio::time::sleep;

grader::checks![
    relay_passes_everything_on,
    relay_stops_at_a_failed_send,
    kill_ends_a_wait_for_input,
    kill_ends_a_wait_for_room,
    kill_wins_a_tie,
    either_follows_each_channel,
    either_leaves_no_task,
];

fn relay_passes_everything_on() -> Outcome {
    scene("Four items came and the input ended. The reader was slow, and there was no kill.");
    virtual_time(async || {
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
    virtual_time(async || {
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

fn either_follows_each_channel() -> Outcome {
    virtual_time(async || {
        for which in ["first", "second"] {
            scene(format!("After 250ms, `{which}` was killed."));
            let ((mut switch, first), (mut other, second)) =
                (watch::channel(()), watch::channel(()));
            if which == "second" {
                std::mem::swap(&mut switch, &mut other);
            }
            let mut kill = either(first, second);
            let wait = async { while kill.changed().await.is_ok() {} };
            let ending = after_dropping(Box::new(switch), pin!(wait)).await;
            ensure!(
                ending == Ending::AtOnce,
                expected = "a wait on the new channel returns at that moment",
                got = "{ending}",
                hint = "Who owns the new switch, and when exactly is it dropped?",
            );
        }
        Ok(())
    })
}

fn either_leaves_no_task() -> Outcome {
    scene(
        "Ten requests each joined their own kill to the server's, then ended. The server ran on.",
    );
    virtual_time(async || {
        let (_server_switch, server) = watch::channel(());
        let mut joined = Vec::new();
        for number in 0..10 {
            let (switch, request) = watch::channel(());
            joined.push(match number % 2 {
                0 => either(server.clone(), request),
                _ => either(request, server.clone()),
            });
            settle().await;
            drop(switch);
        }
        let tasks = tasks_left().await;
        ensure!(
            tasks == 0,
            expected = "no task is left",
            got = "{tasks} tasks were still alive",
            hint = "What are they waiting for, and when will that happen?",
        );
        Ok(())
    })
}
