#[path = "../fresh_root.rs"]
mod answer;
mod request;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use answer::{Mail, sign_up};
use ctxtree::{Context, Error};
use grader::time::{elapsed, millis, secs, virtual_time};
use grader::{Outcome, ensure, scene};
use request::{cancelled_after, trace_id, traced};
use tokio::time::{Instant, sleep};

grader::checks![
    only_a_valid_address_is_welcomed,
    verification_ends_with_the_request,
    verification_is_told_the_earlier_deadline,
    mail_outlives_the_request,
    mail_has_its_own_limit,
    both_calls_are_in_the_trace,
    mails_context_ends_with_the_mail,
];

#[derive(Default)]
struct Seen {
    traces: Vec<Option<u32>>,
    verify_budget: Option<Duration>,
    /// How each mail ended, and when.
    mails: Vec<(Result<String, Error>, Duration)>,
    // ctxvet: allow(context-in-struct) the check inspects what the answer passed
    // ctxvet: allow(optional-context) no mail has been sent at first
    mail_context: Option<Context>,
}

/// Verifies in 1 s, and takes 4 s over a mail unless the address is stuck.
struct Provider(Arc<Mutex<Seen>>);

impl Mail for Provider {
    async fn verify(&self, ctx: &Context, address: &str) -> Result<bool, Error> {
        self.0.lock().unwrap().traces.push(trace_id(ctx));
        self.0.lock().unwrap().verify_budget = ctx.deadline().map(|at| at - Instant::now());
        ctx.run(sleep(secs(1))).await?;
        Ok(address.contains('@'))
    }

    async fn welcome(&self, ctx: &Context, address: &str) {
        self.0.lock().unwrap().traces.push(trace_id(ctx));
        self.0.lock().unwrap().mail_context = Some(ctx.clone());
        let wait = if address.starts_with("stuck") { 60 } else { 4 };
        let result = ctx.run(sleep(secs(wait))).await;
        let mail = (result.map(|()| address.to_owned()), elapsed());
        self.0.lock().unwrap().mails.push(mail);
    }
}

/// The request's result, when it came, and what the provider had seen long afterwards.
async fn serve(ctx: &Context, address: &str) -> (Result<bool, Error>, Duration, Seen) {
    let seen = Arc::<Mutex<Seen>>::default();
    let (ctx, guard) = ctx.with_cancel();
    let result = sign_up(&ctx, Provider(seen.clone()), address.to_owned()).await;
    let at = elapsed();
    guard.cancel();
    sleep(secs(100)).await;
    (result, at, std::mem::take(&mut seen.lock().unwrap()))
}

fn only_a_valid_address_is_welcomed() -> Outcome {
    for (address, valid) in [("ada@example.com", true), ("ada", false)] {
        scene(format!("Verifying {address:?} took 1s, and gave {valid}."));
        virtual_time(async || {
            let (result, at, seen) = serve(&traced(1), address).await;
            let (mails, wanted) = (seen.mails.len(), usize::from(valid));
            ensure!(
                result == Ok(valid) && at == secs(1) && mails == wanted,
                expected = "Ok({valid}) at 1s, and mails started: {wanted}",
                got = "{result:?} at {at:?}, and mails started: {mails}",
                hint = "Does it still verify first, and leave the mail to a task?",
            );
            Ok(())
        })?;
    }
    Ok(())
}

fn verification_ends_with_the_request() -> Outcome {
    scene("The client left 300ms into a verification that takes 1s.");
    virtual_time(async || {
        let ctx = cancelled_after(&traced(1), millis(300));
        let (result, at, seen) = serve(&ctx, "ada@example.com").await;
        let mails = seen.mails.len();
        ensure!(
            result == Err(Error::Canceled) && at == millis(300) && mails == 0,
            expected = "Err(Canceled) at 300ms, and no mail",
            got = "{result:?} at {at:?}, and mails started: {mails}",
            hint = "Follow the verification's context up to its root. Do you pass the request?",
        );
        Ok(())
    })
}

fn verification_is_told_the_earlier_deadline() -> Outcome {
    for (left, wanted) in [(millis(1500), millis(1500)), (secs(30), secs(2))] {
        scene(format!("The request had {left:?} left."));
        virtual_time(async || {
            let (ctx, _guard) = traced(1).with_timeout(left);
            let budget = serve(&ctx, "ada@example.com").await.2.verify_budget;
            ensure!(
                budget == Some(wanted),
                expected = "the budget in the verification's context is Some({wanted:?})",
                got = "it was {budget:?}",
                hint = "The provider reads the context that it is given. Are both limits in it?",
            );
            Ok(())
        })?;
    }
    Ok(())
}

fn mail_outlives_the_request() -> Outcome {
    scene("A request with a limit of 3s was answered at 1s. Its mail needed 4s more.");
    virtual_time(async || {
        let (ctx, _guard) = traced(1).with_timeout(secs(3));
        grader::trace::deadline_in(secs(3));
        let mails = serve(&ctx, "ada@example.com").await.2.mails;
        ensure!(
            mails == [(Ok("ada@example.com".to_owned()), secs(5))],
            expected = "the mail to ada@example.com has gone at 5s",
            got = "{mails:?}",
            hint = "That root was there for a reason. What did it get away from?",
        );
        Ok(())
    })
}

fn mail_has_its_own_limit() -> Outcome {
    scene("A mail was started at 1s, and the provider never answered.");
    virtual_time(async || {
        let mails = serve(&traced(1), "stuck@example.com").await.2.mails;
        ensure!(
            mails == [(Err(Error::DeadlineExceeded), secs(11))],
            expected = "it ends with DeadlineExceeded at 11s",
            got = "{mails:?}",
            hint = "Once it is detached from the request, what is left to stop it?",
        );
        Ok(())
    })
}

fn both_calls_are_in_the_trace() -> Outcome {
    scene("The request's context held the trace id 7, put there by a module that you cannot see.");
    virtual_time(async || {
        let traces = serve(&traced(7), "ada@example.com").await.2.traces;
        ensure!(
            traces == [Some(7), Some(7)],
            expected = "the verification and the mail see [Some(7), Some(7)]",
            got = "they saw {traces:?}",
            hint = "What does a root lose, besides cancellation?",
        );
        Ok(())
    })
}

fn mails_context_ends_with_the_mail() -> Outcome {
    scene("The mail had gone at 5s, well within its limit. The provider had kept its context.");
    virtual_time(async || {
        let seen = serve(&traced(1), "ada@example.com").await.2;
        let ending = seen.mail_context.map_or(Ok(()), |ctx| ctx.check());
        ensure!(
            ending == Err(Error::Canceled),
            expected = "that context is cancelled once the mail has gone",
            got = "it stayed live, and in the end gave {ending:?}",
            hint = "Who drops the guard of the mail's context? A forgotten one cancels nothing.",
        );
        Ok(())
    })
}
