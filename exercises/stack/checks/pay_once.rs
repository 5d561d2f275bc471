#![cfg_attr(not(unix), no_main)]
#![cfg(unix)]

#[path = "../pay_once.rs"]
mod answer;

use std::io::ErrorKind;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use grader::Outcome;
use grader::scenarios::generated;
use grader::time::{millis, secs};
use stack_kit::checks::pay_once::{Answer, Fate, Limits, any_bank, judge, judge_order};

grader::checks![
    final_answers_are_returned,
    a_retry_has_the_same_key,
    the_limit_includes_the_body,
    no_connection_means_not_sent,
    an_unknown_outcome_stays_unknown,
    generated_scenarios,
];

const ANSWER: Answer = |client, order, limits| {
    static KEYS: AtomicU32 = AtomicU32::new(1);
    let new_key = || format!("key-{}", KEYS.fetch_add(1, Ordering::Relaxed));
    let limits = answer::Limits {
        attempts: limits.attempts,
        per_attempt: limits.per_attempt,
        pause: limits.pause,
    };
    Box::pin(async move { format!("{:?}", answer::pay(client, order, limits, new_key).await) })
};

const PAID: Fate = Fate::Receipt(0, 0);

fn two_attempts(first: Fate, second: Fate) -> Outcome {
    let limits = Limits {
        attempts: 2,
        per_attempt: secs(4),
        pause: secs(1),
    };
    judge(ANSWER, limits, &[first, second], 2)
}

fn final_answers_are_returned() -> Outcome {
    two_attempts(PAID, PAID)?;
    two_attempts(Fate::Chunks, PAID)?;
    two_attempts(Fate::LongReceipt, PAID)?;
    for status in [200, 402, 503] {
        two_attempts(Fate::Latin1(status), PAID)?;
    }
    two_attempts(Fate::Status(200), PAID)?;
    two_attempts(Fate::Status(402), PAID)?;
    two_attempts(Fate::BrokenBody(402), PAID)?;
    two_attempts(Fate::SilentBody(402), PAID)
}

fn a_retry_has_the_same_key() -> Outcome {
    two_attempts(Fate::Receipt(99, 0), PAID)
}

fn the_limit_includes_the_body() -> Outcome {
    two_attempts(Fate::Receipt(3, 2), PAID)?;
    two_attempts(Fate::SilentBody(503), PAID)?;
    two_attempts(Fate::BrokenBody(503), PAID)?;
    two_attempts(Fate::HalfReceipt, PAID)
}

fn no_connection_means_not_sent() -> Outcome {
    two_attempts(Fate::Refused, Fate::NeverConnects)?;
    let first = Fate::Unreachable(ErrorKind::HostUnreachable);
    two_attempts(first, Fate::Unreachable(ErrorKind::ConnectionReset))?;
    two_attempts(Fate::Unreachable(ErrorKind::Other), PAID)
}

fn an_unknown_outcome_stays_unknown() -> Outcome {
    let statuses = [
        201, 202, 203, 204, 206, 303, 307, 400, 401, 403, 404, 405, 408, 409, 410, 422, 429, 500,
        501, 502, 503, 504,
    ]
    .map(Fate::Status);
    let others = [
        Fate::Receipt(99, 0),
        Fate::Closed,
        Fate::Garbage,
        Fate::HalfReceipt,
        Fate::BrokenBody(503),
    ];
    let limits = Limits {
        attempts: 3,
        per_attempt: secs(2),
        pause: secs(3),
    };
    for fate in others.into_iter().chain(statuses) {
        judge(ANSWER, limits, &[fate, fate, Fate::Refused], 1)?;
    }
    for place in 0..3 {
        let mut fates = [Fate::Refused; 3];
        fates[place] = Fate::Closed;
        judge(ANSWER, limits, &fates, 1)?;
    }
    two_attempts(Fate::Status(503), Fate::Status(402))
}

fn generated_scenarios() -> Outcome {
    let many = Limits {
        attempts: 12,
        per_attempt: secs(2),
        pause: secs(1),
    };
    judge(ANSWER, many, &[Fate::Refused; 12], 1)?;
    let fractions = Limits {
        attempts: 2,
        per_attempt: millis(3500),
        pause: millis(1500),
    };
    judge(ANSWER, fractions, &[Fate::Receipt(99, 0), PAID], 1)?;
    judge_order(ANSWER, "", many, &[Fate::Closed, PAID], 1)?;
    let mut huge = Limits {
        attempts: u32::MAX,
        per_attempt: Duration::MAX,
        pause: secs(1),
    };
    judge(ANSWER, huge, &[Fate::Closed, Fate::Receipt(31, 2)], 1)?;
    (huge.attempts, huge.pause) = (1 << 16, Duration::MAX);
    judge(ANSWER, huge, &[PAID], 1)?;
    generated(30, |draw| {
        let (limits, fates) = any_bank(draw);
        judge(ANSWER, limits, &fates, 1)
    })
}
