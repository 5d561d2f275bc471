//! A stage that tests for its reader before each item.

use std::time::Duration;

use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::time::{Instant, sleep};

const SECOND: Duration = Duration::from_secs(1);

// ANCHOR: shown
async fn alarm(mut input: Receiver<u32>, output: Sender<u32>) {
    while !output.is_closed() {
        let Some(degrees) = input.recv().await else {
            return;
        };
        if degrees > 90 && output.send(degrees).await.is_err() {
            return;
        }
    }
}

async fn thermometer(output: Sender<u32>) {
    while output.send(20).await.is_ok() {
        sleep(60 * SECOND).await;
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    // thermometer -> alarm -> reader
    let (to_alarm, from_thermometer) = channel(1);
    let (to_reader, reader) = channel(1);
    let thermometer_task = tokio::spawn(thermometer(to_alarm));
    let alarm_task = tokio::spawn(alarm(from_thermometer, to_reader));

    sleep(10 * SECOND).await;
    drop(reader);
    println!("reader left at {:?}", start.elapsed());
    alarm_task.await.unwrap();
    println!("alarm ended at {:?}", start.elapsed());
    thermometer_task.await.unwrap();
    println!("thermometer ended at {:?}", start.elapsed());
}
// ANCHOR_END: shown
