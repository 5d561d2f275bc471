#[path = "../two_hops.rs"]
mod answer;

use grader::Outcome;
use grader::scenarios::generated;
use grader::time::{millis, secs};
use stack_kit::checks::two_hops::{
    Answer, MESSAGES, QUESTION, Scenario, any_scenario, caller_leaves, judge, judge_as_server,
    polled_late, taking,
};
use tonic::Code;

grader::checks![
    each_call_carries_the_time_left,
    the_caller_sees_deadline_exceeded,
    a_failure_is_passed_on,
    connecting_counts,
    no_call_is_made_without_time,
    generated_scenarios,
    nothing_runs_on_when_the_caller_leaves,
];

const ANSWER: Answer = |request, [stock, prices], [most, reserve]| {
    let limits = answer::Limits { most, reserve };
    Box::pin(async move { answer::quote(request, &stock, &prices, limits).await })
};

/// The milliseconds that each service takes.
fn within_a_second(stock: u64, prices: u64) -> Scenario {
    Scenario {
        question: QUESTION,
        timeout: Some(secs(1)),
        most: secs(5),
        reserve: millis(100),
        services: [taking(stock), taking(prices)],
    }
}

fn each_call_carries_the_time_left() -> Outcome {
    judge_as_server(ANSWER, within_a_second(300, 300))
}

fn the_caller_sees_deadline_exceeded() -> Outcome {
    judge_as_server(ANSWER, within_a_second(300, 5000))?;
    judge_as_server(ANSWER, within_a_second(5000, 300))
}

fn a_failure_is_passed_on() -> Outcome {
    for index in [0, 1] {
        for code in 1..=16 {
            let mut scenario = within_a_second(300, 300);
            scenario.services[index].code = Code::from(code);
            judge(ANSWER, scenario)?;
        }
        // These look most like a timeout: they come 1 ms before the deadline.
        for code in [Code::Cancelled, Code::DeadlineExceeded] {
            for message in MESSAGES {
                let mut scenario = within_a_second(0, 0);
                scenario.services[index] = taking(899);
                scenario.services[index].code = code;
                scenario.services[index].message = message;
                judge(ANSWER, scenario)?;
            }
        }
    }
    Ok(())
}

fn connecting_counts() -> Outcome {
    for index in [0, 1] {
        let mut scenario = within_a_second(300, 300);
        scenario.services[index].connecting = secs(60);
        judge(ANSWER, scenario)?;
    }
    Ok(())
}

fn no_call_is_made_without_time() -> Outcome {
    for timeout in [100, 50, 0] {
        let mut scenario = within_a_second(300, 300);
        scenario.timeout = Some(millis(timeout));
        judge(ANSWER, scenario)?;
    }
    let mut half_a_millisecond = within_a_second(900, 0);
    half_a_millisecond.timeout = Some(secs(1) + millis(1) / 2);
    judge(ANSWER, half_a_millisecond)?;
    polled_late(ANSWER, within_a_second(300, 300), millis(0))?;
    polled_late(ANSWER, within_a_second(300, 300), millis(50))?;
    judge(ANSWER, within_a_second(900, 300))
}

fn generated_scenarios() -> Outcome {
    let mut unusual = within_a_second(300, 60_000);
    (unusual.timeout, unusual.most) = (None, secs(7200));
    unusual.services[0].message = "";
    judge(ANSWER, unusual)?;
    // Each needs a larger unit than the one before. The last is the longest that gRPC can send.
    for hours in [1, 48, 40_000, 2_000_000, 99_999_999] {
        let (mut scenario, long) = (within_a_second(300, 300), secs(hours * 3600));
        for (timeout, most) in [(None, long), (Some(long), secs(5)), (Some(secs(1)), long)] {
            (scenario.timeout, scenario.most) = (timeout, most);
            judge(ANSWER, scenario)?;
        }
    }
    for timeout in [None, Some(secs(5)), Some(secs(3600))] {
        for reserve in [0, 100, 6000] {
            let mut scenario = within_a_second(300, 60_000);
            (scenario.timeout, scenario.reserve) = (timeout, millis(reserve));
            judge(ANSWER, scenario)?;
        }
    }
    generated(40, |draw| judge(ANSWER, any_scenario(draw)))
}

fn nothing_runs_on_when_the_caller_leaves() -> Outcome {
    caller_leaves(ANSWER, within_a_second(300, 300))
}
