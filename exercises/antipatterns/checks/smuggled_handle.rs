#[path = "../smuggled_handle.rs"]
mod answer;
mod request;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use answer::{Bank, Database, Failure};
use ctxtree::Context;
use grader::{Outcome, ensure, scene};
use request::{trace_id, traced};

grader::checks![
    deposit_uses_the_primary,
    statement_uses_both_databases,
    interest_uses_the_primary,
    every_call_gets_the_callers_context,
    failures_are_returned,
    old_contexts_hold_no_database,
    no_database_travels_as_a_weak_handle,
];

/// The context of every call, kept as a tracing library would keep it.
type Calls = Arc<Mutex<Vec<Context>>>;

struct Table {
    rows: Mutex<BTreeMap<String, u64>>,
    refusal: Option<&'static str>,
    // ctxvet: allow(context-in-struct) the check inspects what the answer passed
    calls: Calls,
}

impl Table {
    fn row(&self, key: &str) -> u64 {
        self.rows.lock().unwrap().get(key).copied().unwrap_or(0)
    }
}

impl Database for Table {
    fn get(&self, ctx: &Context, key: &str) -> Result<u64, Failure> {
        self.calls.lock().unwrap().push(ctx.clone());
        Ok(self.row(key))
    }

    fn set(&self, ctx: &Context, key: &str, value: u64) -> Result<(), Failure> {
        self.calls.lock().unwrap().push(ctx.clone());
        if let Some(refusal) = self.refusal {
            return Err(refusal.into());
        }
        self.rows.lock().unwrap().insert(key.to_owned(), value);
        Ok(())
    }
}

/// Every row of the replica is behind the primary's.
fn open(primary_refusal: Option<&'static str>) -> (Bank, Arc<Table>, Calls) {
    let calls = Calls::default();
    let table = |[ada, cy, views]: [u64; 3], refusal| {
        let rows = [("ada", ada), ("cy", cy), ("views", views)];
        Arc::new(Table {
            rows: Mutex::new(rows.map(|(key, value)| (key.to_owned(), value)).into()),
            refusal,
            calls: calls.clone(),
        })
    };
    let primary = table([700, 1200, 40], primary_refusal);
    let bank = Bank {
        primary: primary.clone(),
        replica: table([500, 900, 30], Some("the replica is read-only")),
    };
    (bank, primary, calls)
}

/// Calls each method, and says which of them succeeded.
fn use_all(ctx: &Context, bank: &Bank) -> [bool; 3] {
    [
        bank.deposit(ctx, "ada", 25).is_ok(),
        bank.statement(ctx, "ada").is_ok(),
        bank.add_interest(ctx, "ada").is_ok(),
    ]
}

fn deposit_uses_the_primary() -> Outcome {
    scene("Ada had 700 on the primary and 500 on the replica. She paid in 25, and Bo paid in 3.");
    let (bank, primary, _) = open(None);
    let results = [("ada", 25), ("bo", 3)].map(|(who, sum)| bank.deposit(&traced(1), who, sum));
    let (ada, bo) = (primary.row("ada"), primary.row("bo"));
    ensure!(
        results.iter().all(Result::is_ok) && (ada, bo) == (725, 3),
        expected = "[Ok(()), Ok(())], with 725 and 3 on the primary",
        got = "{results:?}, with {ada} and {bo} on the primary",
        hint = "Does it read from the database that it writes to?",
    );
    Ok(())
}

fn statement_uses_both_databases() -> Outcome {
    let (bank, primary, _) = open(None);
    for (who, behind, before) in [("ada", 500, 40), ("cy", 900, 41)] {
        scene(format!(
            "The replica had {behind} for {who:?}. The primary had more, and {before} views."
        ));
        let result = bank.statement(&traced(1), who);
        let (views, wanted) = (primary.row("views"), before + 1);
        ensure!(
            result.as_ref().ok() == Some(&behind) && views == wanted,
            expected = "Ok({behind}), with {wanted} views on the primary",
            got = "{result:?}, with {views} views on the primary",
            hint = "Which database does each of its two steps use? Can you tell from the call?",
        );
    }
    Ok(())
}

fn interest_uses_the_primary() -> Outcome {
    let (bank, primary, _) = open(None);
    for (who, before, wanted) in [("ada", 700, 707), ("cy", 1200, 1212)] {
        scene(format!(
            "The nightly job added 1% for {who:?}, who had {before} on the primary."
        ));
        let result = bank.add_interest(&Context::background(), who);
        let balance = primary.row(who);
        ensure!(
            result.is_ok() && balance == wanted,
            expected = "Ok(()), with {wanted} on the primary",
            got = "{result:?}, with {balance} on the primary",
            hint = "Where does it get a database from, and is that one up to date?",
        );
    }
    Ok(())
}

fn every_call_gets_the_callers_context() -> Outcome {
    scene("A request with a trace id called all three methods, and was then cancelled.");
    let (bank, _, calls) = open(None);
    let (ctx, guard) = traced(7).with_cancel();
    use_all(&ctx, &bank);
    guard.cancel();
    let calls = calls.lock().unwrap();
    let is_cut_off = |ctx: &&Context| trace_id(ctx) != Some(7) || !ctx.is_done();
    let (cut_off, all) = (calls.iter().filter(is_cut_off).count(), calls.len());
    ensure!(
        cut_off == 0,
        expected = "every database call's context has that trace id, and is now done",
        got = "that was not so for {cut_off} of the {all} calls",
        hint = "The database had no business in the context. Does the rest still get through?",
    );
    Ok(())
}

fn failures_are_returned() -> Outcome {
    scene("The primary's disk was full, and it refused every write.");
    let (bank, ..) = open(Some("the disk is full"));
    let succeeded = use_all(&traced(1), &bank);
    let successes = succeeded.iter().filter(|ok| **ok).count();
    ensure!(
        successes == 0,
        expected = "`deposit`, `statement` and `add_interest` all fail",
        got = "{successes} of them returned Ok",
        hint = "Is the result of some write thrown away?",
    );
    Ok(())
}

fn old_contexts_hold_no_database() -> Outcome {
    scene("The bank was dropped in a fail-over. A tracer still had the contexts of its calls.");
    let (bank, _, _calls) = open(None);
    use_all(&traced(1), &bank);
    let databases = [&bank.primary, &bank.replica].map(Arc::downgrade);
    drop(bank);
    let open = databases.iter().filter(|db| db.strong_count() > 0).count();
    ensure!(
        open == 0,
        expected = "both databases are closed with the bank",
        got = "the contexts kept {open} of them open",
        hint = "Under whatever key, is a database still travelling as a value?",
    );
    Ok(())
}

fn no_database_travels_as_a_weak_handle() -> Outcome {
    scene("All three methods had returned. A tracer still had the contexts of their calls.");
    let (bank, _, _calls) = open(None);
    use_all(&traced(1), &bank);
    let handles = Arc::weak_count(&bank.primary) + Arc::weak_count(&bank.replica);
    ensure!(
        handles == 0,
        expected = "no context leads to a database",
        got = "`Weak` handles to the databases, {handles} in all",
        hint = "A `Weak` lets the database close. Does a signature now say which one a call needs?",
    );
    Ok(())
}
