//! Times one repeat of a passing test, beside the same number of awaits on plain tokio.
//! Nothing here waits for real time, so processor time is what it takes on an idle machine.

use std::cell::Cell;
use std::time::Duration;

use canceltest::Options;
use cpu_time::ProcessTime;
use tokio::runtime::Builder;
use tokio::sync::Mutex;
use tokio::task::yield_now;
use tokio::time::sleep;

const SAMPLES: usize = 3;

fn main() {
    println!("| Await | Awaits | Runs | One repeat | Against plain tokio |\n|---|---|---|---|---|");
    for awaits in [20, 1000] {
        let lock = Mutex::new(());
        row("`sleep`", awaits, async || {
            sleep(Duration::from_millis(1)).await
        });
        row("`yield_now`", awaits, yield_now);
        row("a free lock", awaits, async || drop(lock.lock().await));
    }
}

fn row(name: &str, awaits: usize, step: impl AsyncFn()) {
    let (runs, steps) = (Cell::new(0), Cell::new(0));
    let kit = fastest(|| {
        runs.set(0);
        steps.set(0);
        Options::new().repeats(1).every_await(async |cut| {
            runs.update(|runs| runs + 1);
            cut.run(async {
                for _ in 0..awaits {
                    step().await;
                    steps.update(|steps| steps + 1);
                }
            })
            .await;
        });
    });
    let plain = fastest(|| {
        let mut builder = Builder::new_current_thread();
        let runtime = builder.enable_all().start_paused(true).build().unwrap();
        runtime.block_on(async {
            for _ in 0..steps.get() {
                step().await;
            }
        });
    });
    let (runs, ratio) = (runs.get(), kit.div_duration_f64(plain));
    println!("| {name} | {awaits} | {runs} | {kit:.1?} | {ratio:.1} times |");
}

fn fastest(work: impl Fn()) -> Duration {
    let time = |_| {
        let began = ProcessTime::now();
        work();
        began.elapsed()
    };
    (0..SAMPLES).map(time).min().unwrap()
}
