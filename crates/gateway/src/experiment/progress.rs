//! Says on standard error how far the experiment has got.

use std::io::{IsTerminal, stderr};
use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::time::timeout;

use super::{Contender, Outcome, Point, Trial};

pub struct Progress {
    begun: usize,
    runs: usize,
}

impl Progress {
    pub fn over(trials: &[Trial]) -> Progress {
        let runs = trials.iter().map(|trial| trial.contenders.len()).sum();
        let steady = trials.iter().filter(|trial| !trial.point.burst);
        let ms = steady.map(|trial| trial.point.duration_ms.0 * trial.contenders.len() as u64);
        let seconds = ms.sum::<u64>() / 1000 + 2 * runs as u64;
        let time = humantime::format_duration(Duration::from_secs(seconds));
        eprintln!("This will take about {time}");
        Progress { begun: 0, runs }
    }

    /// A terminal gets a clock while the run lasts. Anything gets a line when it is over.
    pub async fn show(
        &mut self,
        contender: Contender,
        point: &Point,
        run: impl Future<Output = Result<Outcome>>,
    ) -> Result<Outcome> {
        self.begun += 1;
        let load = match point.burst {
            true => "burst".to_owned(),
            false => format!("load {}", point.load),
        };
        let (begun, runs, leaving) = (self.begun, self.runs, point.leaving_percent);
        let label = format!("[{begun}/{runs}] {contender}, {load}, {leaving}% leaving:");
        let (mut run, began, clock) = (pin!(run), Instant::now(), Clock(stderr().is_terminal()));
        let outcome = loop {
            clock.show(&format!("{label} {} s", began.elapsed().as_secs()));
            if let Ok(outcome) = timeout(Duration::from_secs(1), &mut run).await {
                break outcome?;
            }
        };
        drop(clock);
        let (exhaustions, p99) = (outcome.service.pool_exhaustions, outcome.p99_ms);
        let p99 = p99.map_or(String::new(), |p99| format!(", p99 {p99:.0} ms"));
        eprintln!("{label} {exhaustions} exhaustions{p99}");
        Ok(outcome)
    }
}

/// A line that is overwritten, and wiped when dropped. It holds whether there is a terminal.
struct Clock(bool);

impl Clock {
    fn show(&self, text: &str) {
        if self.0 {
            eprint!("\r\x1b[K{text}");
        }
    }
}

impl Drop for Clock {
    fn drop(&mut self) {
        self.show("");
    }
}
