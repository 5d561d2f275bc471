#[path = "../drain.rs"]
mod answer;
mod loopback;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use answer::{Stopped, serve};
use axum::Router;
use axum::http::Uri;
use ctxtree::Context;
use grader::stepped::stepped_time;
use grader::time::{elapsed, millis, secs, settle};
use grader::{Outcome, ensure, scene};
use loopback::{Server, wait};
use tokio::sync::Notify;
use tokio::time::sleep;

grader::checks![
    it_serves_until_it_is_stopped,
    the_door_closes_at_once,
    running_requests_finish,
    an_idle_server_stops_at_once,
    slow_requests_are_cancelled_and_heard,
    a_stalled_client_is_left_behind,
];

/// `/N` works for N seconds. If its context ends, it takes 0.5 s to roll back, and gives the cause.
async fn handle(ctx: Context, uri: Uri) -> String {
    let seconds = uri.path()[1..].parse().unwrap();
    if ctx.run(sleep(secs(seconds))).await.is_ok() {
        return "finished".to_owned();
    }
    sleep(millis(500)).await;
    ctx.cause().unwrap().to_string()
}

struct Process {
    server: Server,
    signal: Arc<Notify>,
    exit: Arc<OnceLock<(String, Duration)>>,
}

impl Process {
    async fn start() -> Process {
        let (server, listener) = Server::listen();
        let (signal, exit) = (Arc::new(Notify::new()), Arc::new(OnceLock::new()));
        let (stop, report) = (signal.clone().notified_owned(), exit.clone());
        grader::task::spawn(async move {
            let result = serve(listener, Router::new().fallback(handle), stop).await;
            report.get_or_init(|| (format!("{result:?}"), elapsed()));
        });
        settle().await;
        Process {
            server,
            signal,
            exit,
        }
    }

    fn is_serving(&self) -> Outcome {
        let at = elapsed();
        ensure!(
            self.server.is_listening() && self.exit.get().is_none(),
            expected = "it serves until `stop` is ready",
            got = "it had stopped by {at:?}, with no signal",
            hint = "From which moment do your limits count?",
        );
        Ok(())
    }

    /// Sends the signal, and returns the time.
    async fn stop(&self) -> Duration {
        grader::trace::cancel("the signal came");
        self.signal.notify_one();
        settle().await;
        elapsed()
    }

    fn exited(&self, how: Stopped, signal: Duration, after: Duration, hint: &str) -> Outcome {
        let wanted = format!("Ok({how:?}) {after:?} after the signal");
        let got = match self.exit.get() {
            Some((result, at)) => format!("{result} {:?} after it", at.saturating_sub(signal)),
            None => "it had not returned".to_owned(),
        };
        ensure!(
            self.exit.get() == Some(&(format!("Ok({how:?})"), signal + after)),
            expected = "{wanted}",
            got = "{got}",
            hint = "{hint}",
        );
        Ok(())
    }
}

fn it_serves_until_it_is_stopped() -> Outcome {
    stepped_time(async {
        let process = Process::start().await;
        for (work, body, after) in [
            (20, "finished", secs(20)),
            (60, "the server's time limit passed", millis(30_500)),
        ] {
            scene(format!(
                "No signal came. A request had {work}s of work to do."
            ));
            process.is_serving()?;
            let mut client = process.server.get(&format!("/{work}")).await;
            let (reply, took) = client.reply_within(secs(35)).await;
            process.is_serving()?;
            ensure!(
                reply.body == body && took == after,
                expected = "{body:?} after {after:?}",
                got = "{reply} after {took:?}",
                hint = "Before the signal, is `TIME_LIMIT` the only limit on a request?",
            );
        }
        Ok(())
    })
}

fn the_door_closes_at_once() -> Outcome {
    scene("The signal came while a request was running.");
    stepped_time(async {
        let process = Process::start().await;
        process.is_serving()?;
        let _client = process.server.get("/5").await;
        process.stop().await;
        ensure!(
            !process.server.is_listening(),
            expected = "the listener is closed",
            got = "it was still open",
            hint = "When does axum consider that the signal has come?",
        );
        Ok(())
    })
}

fn running_requests_finish() -> Outcome {
    stepped_time(async {
        for (work, left) in [(4, millis(3500)), (10, millis(9500))] {
            scene(format!(
                "The signal came when a request needed {left:?} more."
            ));
            let process = Process::start().await;
            process.is_serving()?;
            let mut client = process.server.get(&format!("/{work}")).await;
            wait(millis(500)).await;
            let signal = process.stop().await;
            wait(left).await;
            let reply = client.reply();
            ensure!(
                reply.is(200, "finished"),
                expected = "it finishes its work",
                got = "{reply}",
                hint = "How long after the signal is its context cancelled?",
            );
            let hint = "When the last request has ended, what is there left to wait for?";
            process.exited(Stopped::Cleanly, signal, left, hint)?;
        }
        Ok(())
    })
}

fn an_idle_server_stops_at_once() -> Outcome {
    scene("The signal came with no request running. One client had kept its connection open.");
    stepped_time(async {
        let process = Process::start().await;
        process.is_serving()?;
        let _client = process.server.get("/1").await;
        wait(secs(2)).await;
        let signal = process.stop().await;
        let hint = "Who closes the connections that are between requests?";
        process.exited(Stopped::Cleanly, signal, Duration::ZERO, hint)
    })
}

fn slow_requests_are_cancelled_and_heard() -> Outcome {
    scene("The signal came during a request of 25s, which takes 0.5s to roll back if cancelled.");
    stepped_time(async {
        let process = Process::start().await;
        process.is_serving()?;
        let mut client = process.server.get("/25").await;
        wait(secs(3)).await;
        let signal = process.stop().await;
        let (reply, took) = client.reply_within(secs(13)).await;
        let cause = "the shutdown grace period ran out";
        ensure!(
            reply.body == cause && took == millis(10_500),
            expected = "{cause:?}, 10.5s after the signal",
            got = "{reply}, {took:?} after it",
            hint = "A graceful shutdown only waits. Who ends the request's context, and when?",
        );
        let hint = "The process exits when `serve` returns. Had the handler responded by then?";
        process.exited(Stopped::Cleanly, signal, took, hint)
    })
}

fn a_stalled_client_is_left_behind() -> Outcome {
    scene("The signal came when a client had sent half of a request's head, and then nothing.");
    stepped_time(async {
        let process = Process::start().await;
        process.is_serving()?;
        let mut client = process.server.connect();
        client.send("GET /1 HTTP/1.1\r\nhost: loc").await;
        wait(secs(3)).await;
        let signal = process.stop().await;
        wait(secs(15)).await;
        let hint = "That request has no context to cancel. What bounds the wait for it?";
        process.exited(Stopped::LeavingRequests, signal, secs(12), hint)
    })
}
