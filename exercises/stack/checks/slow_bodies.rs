#[path = "../slow_bodies.rs"]
mod answer;

use std::time::Duration;

use grader::Outcome;
use grader::scenarios::generated;
use grader::time::{millis, secs};
use stack_kit::checks::slow_bodies::{Answer, Limits, TARGETS, Visit, any_visits, judge};

grader::checks![
    a_slow_handler_gets_a_503,
    the_wait_for_a_handler_counts,
    routes_share_the_limit,
    a_silent_upload_fails,
    a_silent_or_endless_download_fails,
    a_busy_reader_is_not_silence,
    generated_scenarios,
];

const ANSWER: Answer = |routes, limits| {
    let limits = answer::Limits {
        handlers: limits.handlers,
        head: limits.head,
        silence: limits.silence,
        download: limits.download,
    };
    answer::with_limits(routes, limits)
};

const LIMITS: Limits = Limits {
    handlers: 1,
    head: secs(10),
    silence: secs(3),
    download: millis(20_500),
};

fn working(arrives: u64, work: u64, target: usize) -> Visit {
    Visit {
        arrives: secs(arrives),
        work: secs(work),
        target,
        ..Visit::default()
    }
}

fn with_bodies(upload: &[u64], download: &[u64]) -> Outcome {
    let visit = Visit {
        upload: upload.to_vec(),
        download: download.to_vec(),
        ..Visit::default()
    };
    judge(ANSWER, LIMITS, &[visit])
}

fn a_slow_handler_gets_a_503() -> Outcome {
    judge(ANSWER, LIMITS, &[working(0, 60, 0)])
}

fn the_wait_for_a_handler_counts() -> Outcome {
    let visits = [working(0, 8, 0), working(1, 8, 0)];
    judge(ANSWER, LIMITS, &visits)
}

fn routes_share_the_limit() -> Outcome {
    for target in 1..TARGETS.len() {
        judge(ANSWER, LIMITS, &[working(0, 4, 0), working(1, 4, target)])?;
    }
    Ok(())
}

fn a_silent_upload_fails() -> Outcome {
    with_bodies(&[2, 2, 2], &[])?;
    with_bodies(&[2, 60], &[])
}

fn a_silent_or_endless_download_fails() -> Outcome {
    with_bodies(&[], &[2, 60])?;
    with_bodies(&[], &[2; 12])?;
    // The time runs from the head, however late the client reads.
    [8, 30].into_iter().try_for_each(|rests| {
        let visit = Visit {
            download: vec![0, 1, 0],
            client_rests: secs(rests),
            ..Visit::default()
        };
        judge(ANSWER, LIMITS, &[visit])
    })
}

fn a_busy_reader_is_not_silence() -> Outcome {
    let visit = Visit {
        upload: vec![0, 0],
        download: vec![0, 0],
        handler_rests: secs(5),
        client_rests: secs(5),
        ..Visit::default()
    };
    judge(ANSWER, LIMITS, &[visit])
}

fn generated_scenarios() -> Outcome {
    with_bodies(&[0; 30], &[0; 30])?;
    judge(
        ANSWER,
        Limits {
            handlers: 0,
            ..LIMITS
        },
        &[working(0, 1, 0)],
    )?;
    let mut crowd = vec![working(1, 0, 1); 1100];
    crowd[0] = working(0, 4, 0);
    judge(ANSWER, LIMITS, &crowd)?;
    let wide = Limits {
        handlers: 300,
        ..LIMITS
    };
    judge(ANSWER, wide, &vec![working(0, 4, 0); 300])?;
    let huge = Limits {
        handlers: 1 << (usize::BITS - 4),
        head: Duration::MAX,
        silence: Duration::MAX,
        download: Duration::MAX,
    };
    let slow = Visit {
        upload: vec![90_000],
        download: vec![90_000],
        ..working(0, 90_000, 0)
    };
    judge(ANSWER, huge, &[slow.clone(), slow])?;
    generated(150, |draw| {
        let (limits, visits) = any_visits(draw);
        judge(ANSWER, limits, &visits)
    })
}
