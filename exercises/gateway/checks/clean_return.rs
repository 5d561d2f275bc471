#[path = "../clean_return.rs"]
mod answer;
mod client;
mod postgres;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use answer::{Connection, Failure, transaction};
use ctxtree::{CancelGuard, Context, Error};
use grader::time::{elapsed, millis, secs, virtual_time, within};
use grader::{Outcome, ensure, fail, scene};
use postgres::{Delays, Postgres, State, Transaction};
use tokio::time::sleep;

grader::checks![
    success_commits_and_gives_back,
    failed_statement_is_rolled_back,
    ended_request_leaves_a_clean_connection,
    dropped_future_leaves_a_clean_connection,
    abandoned_commit_has_an_unknown_outcome,
    unsent_commit_has_a_known_outcome,
    failed_commit_is_reported,
    failed_clean_up_closes_the_connection,
    clean_up_has_a_limit,
];

const ORDER: &str = "INSERT order";
const SLOW: &[&str] = &[ORDER, "SELECT pg_sleep(30)"];
/// A statement takes 5ms to arrive and 10ms to run. These are moments in `SLOW`.
const MOMENTS: [(u64, &str); 3] = [
    (1, "while BEGIN was on its way"),
    (22, "during an INSERT"),
    (500, "during a statement of 30s"),
];
const DURING_COMMIT: u64 = 41;

enum Fate {
    GivenBack(Box<State>),
    Closed(Duration),
}

/// The pool's view of one loan.
#[derive(Clone)]
struct Pool {
    server: Postgres,
    /// A statement that fails without having run.
    refuses: Option<&'static str>,
    /// A statement, and a guard that is cancelled in the poll that returns its reply.
    cancels_after: Option<(&'static str, Arc<CancelGuard>)>,
    lent_at: Duration,
    fate: Arc<OnceLock<Fate>>,
}

struct Lent(Pool);

impl Connection for Lent {
    async fn execute(&mut self, sql: &str) -> Result<(), Failure> {
        if self.0.refuses == Some(sql) {
            return Err(Failure::Sql);
        }
        let reply = self.0.server.execute(sql).await;
        if let Some((last, guard)) = &self.0.cancels_after
            && *last == sql
        {
            grader::trace::cancel("the context was cancelled");
            guard.cancel();
        }
        reply.map_err(|_| Failure::Sql)
    }

    async fn interrupt(&mut self) {
        while self.0.server.state().busy_with().is_some() {
            self.0.server.cancel().await;
            sleep(millis(20)).await;
        }
    }

    fn give_back(self) {
        let state = Box::new(self.0.server.state());
        let _ = self.0.fate.set(Fate::GivenBack(state));
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        (self.0.fate).get_or_init(|| Fate::Closed(elapsed() - self.0.lent_at));
    }
}

impl Pool {
    fn new() -> Self {
        Pool::with_delays(5, 2)
    }

    fn with_delays(statement: u64, cancel: u64) -> Self {
        Pool {
            server: Postgres::with_delays(Delays { statement, cancel }),
            refuses: None,
            cancels_after: None,
            lent_at: elapsed(),
            fate: Arc::default(),
        }
    }

    async fn run(&self, ctx: &Context, statements: &[&str]) -> (Result<(), Failure>, Duration) {
        let result = transaction(ctx, Lent(self.clone()), statements).await;
        (result, elapsed() - self.lent_at)
    }

    async fn fate(&self) -> Option<&Fate> {
        sleep(secs(5)).await;
        self.fate.get()
    }

    async fn ensure_clean(&self) -> Outcome {
        let state = match self.fate().await {
            Some(Fate::GivenBack(state)) => state,
            Some(Fate::Closed(at)) => {
                let sent = self.server.state().sent;
                fail!(
                    expected = "the connection is cleaned and given back",
                    got = "it was closed at {at:?}, after {sent:?}",
                    hint = "This one could be saved. Who cleans it, and what must stop first?",
                )
            }
            None => fail!(
                expected = "the connection is cleaned and given back",
                got = "it was still on loan 5s later",
                hint = "Who has it, and what are they waiting for?",
            ),
        };
        if let Some(sql) = state.busy_with() {
            fail!(
                expected = "the next borrower gets an idle connection",
                got = "it was given back while the server still had `{sql}` to finish",
                hint = "Dropping a future unsends nothing. What do you know on this way out?",
            );
        }
        let (transaction, sent) = (state.transaction, &state.sent);
        ensure!(
            transaction == Transaction::None,
            expected = "the next borrower gets no transaction",
            got = "it got one in the state {transaction:?}, after {sent:?}",
            hint = "What ends a transaction, even one in which a statement has failed?",
        );
        Ok(())
    }

    fn ensure_nothing_saved(&self) -> Outcome {
        let State { saved, sent, .. } = self.server.state();
        ensure!(
            saved.is_empty() && !sent.iter().any(|sql| sql == "COMMIT"),
            expected = "no COMMIT is sent, and nothing is saved",
            got = "it sent {sent:?}, and saved {saved:?}",
            hint = "Does the work go on after it should have ended?",
        );
        Ok(())
    }

    async fn ensure_closed(&self, by: Duration) -> Outcome {
        let fate = match self.fate().await {
            Some(Fate::Closed(at)) if *at <= by => return Ok(()),
            Some(Fate::Closed(at)) => format!("closed at {at:?}"),
            Some(Fate::GivenBack(_)) => "given back".to_owned(),
            None => "still on loan 5s later".to_owned(),
        };
        fail!(
            expected = "the connection is closed by {by:?}",
            got = "it was {fate}",
            hint = "What becomes of the connection when the clean-up itself does not succeed?",
        )
    }
}

fn success_commits_and_gives_back() -> Outcome {
    scene("Two statements succeeded under a live context.");
    virtual_time(async || {
        let (pool, statements) = (Pool::new(), [ORDER, "SELECT pg_sleep(3)"]);
        let (result, _) = pool.run(&Context::background(), &statements).await;
        pool.ensure_clean().await?;
        let sent = pool.server.state().sent;
        ensure!(
            result.is_ok() && sent == ["BEGIN", ORDER, statements[1], "COMMIT"],
            expected = "Ok(()), after BEGIN, the two statements and COMMIT",
            got = "{result:?}, after {sent:?}",
            hint = "Does a transaction that succeeded need any clean-up?",
        );
        Ok(())
    })
}

fn failed_statement_is_rolled_back() -> Outcome {
    scene("The second of three statements failed.");
    virtual_time(async || {
        let (pool, statements) = (Pool::new(), [ORDER, "SELECT 1/0", "INSERT invoice"]);
        let (result, _) = pool.run(&Context::background(), &statements).await;
        pool.ensure_clean().await?;
        let sent = pool.server.state().sent;
        ensure!(
            result == Err(Failure::Sql) && !sent.iter().any(|sql| sql == statements[2]),
            expected = "Err(Sql), with the third statement not sent",
            got = "{result:?}, after {sent:?}",
            hint = "`run` returns a result inside a result. Do you look at both?",
        );
        pool.ensure_nothing_saved()
    })
}

fn ended_request_leaves_a_clean_connection() -> Outcome {
    virtual_time(async || {
        let errors = [Error::Canceled, Error::DeadlineExceeded, Error::Canceled];
        for ((after, when), error) in MOMENTS.into_iter().zip(errors) {
            scene(format!("The request ended at {after}ms, {when}."));
            let (ctx, _guard) = client::ending(error, millis(after));
            let pool = Pool::new();
            let (result, at) = pool.run(&ctx, SLOW).await;
            ensure!(
                result == Err(Failure::Ended(error)) && at == millis(after),
                expected = "Err(Ended({error:?})) at {after}ms",
                got = "{result:?} at {at:?}",
                hint = "Does the caller have to wait for the statement, or for the clean-up?",
            );
            pool.ensure_clean().await?;
            pool.ensure_nothing_saved()?;
        }
        Ok(())
    })
}

fn dropped_future_leaves_a_clean_connection() -> Outcome {
    virtual_time(async || {
        let live = Context::background();
        for (after, when) in MOMENTS {
            scene(format!(
                "`transaction` was dropped {when}. Its context stayed live."
            ));
            let pool = Pool::new();
            within(millis(after), pool.run(&live, SLOW)).await;
            pool.ensure_clean().await?;
            pool.ensure_nothing_saved()?;
        }
        scene("`transaction` was dropped during COMMIT. Its context stayed live.");
        let pool = Pool::new();
        within(millis(DURING_COMMIT), pool.run(&live, &[ORDER])).await;
        pool.ensure_clean().await
    })
}

fn abandoned_commit_has_an_unknown_outcome() -> Outcome {
    scene("The client left at 41ms, during COMMIT. A cancel request would have come too late.");
    virtual_time(async || {
        let (ctx, _guard) = client::ending(Error::Canceled, millis(DURING_COMMIT));
        let pool = Pool::with_delays(5, 30);
        let (result, at) = pool.run(&ctx, &[ORDER]).await;
        pool.ensure_clean().await?;
        let saved = pool.server.state().saved;
        ensure!(
            result == Err(Failure::OutcomeUnknown) && at == millis(DURING_COMMIT),
            expected = "Err(OutcomeUnknown) at 41ms",
            got = "{result:?} at {at:?}, and the server saved {saved:?}",
            hint = "What will a caller do who is told that the order was not placed?",
        );
        Ok(())
    })
}

fn unsent_commit_has_a_known_outcome() -> Outcome {
    scene("The client left just as the last statement's reply was read, before COMMIT was sent.");
    virtual_time(async || {
        let (ctx, guard) = Context::background().with_cancel();
        let mut pool = Pool::new();
        pool.cancels_after = Some((ORDER, Arc::new(guard)));
        let (result, _) = pool.run(&ctx, &[ORDER]).await;
        pool.ensure_clean().await?;
        pool.ensure_nothing_saved()?;
        ensure!(
            result == Err(Failure::Ended(Error::Canceled)),
            expected = "Err(Ended(Canceled)), since nothing can have been saved",
            got = "{result:?}, although COMMIT was never sent",
            hint = "`run` also fails when it has never polled its future. Is that outcome unknown?",
        );
        Ok(())
    })
}

fn failed_commit_is_reported() -> Outcome {
    scene("The statements succeeded, but COMMIT failed.");
    virtual_time(async || {
        let mut pool = Pool::new();
        pool.refuses = Some("COMMIT");
        let (result, _) = pool.run(&Context::background(), &[ORDER]).await;
        ensure!(
            result == Err(Failure::Sql),
            expected = "Err(Sql)",
            got = "{result:?}",
            hint = "Do you look at the reply to COMMIT?",
        );
        pool.ensure_clean().await
    })
}

fn failed_clean_up_closes_the_connection() -> Outcome {
    virtual_time(async || {
        for (what, statements, wanted) in [
            ("The client left", SLOW, Failure::Ended(Error::Canceled)),
            ("A statement failed", &["SELECT 1/0"], Failure::Sql),
        ] {
            scene(format!("{what}, and then ROLLBACK failed."));
            let (ctx, _guard) = client::ending(Error::Canceled, millis(500));
            let mut pool = Pool::new();
            pool.refuses = Some("ROLLBACK");
            let (result, at) = pool.run(&ctx, statements).await;
            pool.ensure_closed(at + secs(1)).await?;
            ensure!(
                result.as_ref() == Err(&wanted),
                expected = "Err({wanted:?})",
                got = "{result:?}",
                hint = "Which failure does the caller need to hear of?",
            );
        }
        Ok(())
    })
}

fn clean_up_has_a_limit() -> Outcome {
    virtual_time(async || {
        // The last is too slow only when its two steps are added up.
        for (statement, cancel) in [(5, 900), (5, 3_600_000), (600, 600)] {
            let (stopping, rolling_back) = (millis(cancel), millis(statement));
            scene(format!(
                "The client left at 2s. A cancel request took {stopping:?} to arrive, \
                 and a statement {rolling_back:?}."
            ));
            let (ctx, _guard) = client::ending(Error::Canceled, secs(2));
            let pool = Pool::with_delays(statement, cancel);
            let _ = pool.run(&ctx, SLOW).await;
            if stopping + rolling_back < secs(1) {
                pool.ensure_clean().await?;
            } else {
                pool.ensure_closed(secs(3)).await?;
            }
        }
        Ok(())
    })
}
