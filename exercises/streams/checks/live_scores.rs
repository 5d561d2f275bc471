#[path = "../live_scores.rs"]
mod answer;

use grader::Outcome;
use grader::scenarios::generated;
use stream_fixtures::live_scores::{self as scenarios, Answer};

grader::checks![
    shutdown_ends_each_feed,
    other_requests_finish,
    grace_limits_the_wait,
    slow_client_gets_no_more_scores,
    late_request_gets_bye,
    signal_may_come_first,
    generated_scenarios
];

const ANSWER: Answer = |server, app, scores, signal, grace| {
    Box::pin(answer::serve(server, app, scores, signal, grace))
};

fn shutdown_ends_each_feed() -> Outcome {
    scenarios::watchers(ANSWER)
}

fn other_requests_finish() -> Outcome {
    scenarios::report(ANSWER)
}

fn grace_limits_the_wait() -> Outcome {
    scenarios::client_that_does_not_read(ANSWER)
}

fn slow_client_gets_no_more_scores() -> Outcome {
    scenarios::slow_client(ANSWER)
}

fn late_request_gets_bye() -> Outcome {
    scenarios::request_that_ends_after_the_signal(ANSWER)
}

fn signal_may_come_first() -> Outcome {
    scenarios::signal_before_the_start(ANSWER)
}

fn generated_scenarios() -> Outcome {
    generated(80, |draw| scenarios::any(draw, ANSWER))
}
