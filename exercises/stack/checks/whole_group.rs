#![cfg_attr(not(unix), no_main)]
#![cfg(unix)]

#[path = "../whole_group.rs"]
mod answer;

use grader::Outcome;
use grader::time::{millis, secs};
use stack_kit::checks::whole_group::{
    Answer, Event, judge, missing_program, no_helper, with_pipes,
};

grader::checks![
    a_missing_program_is_an_error,
    the_script_gets_sigterm_and_its_grace_period,
    it_returns_when_the_script_has_gone,
    an_ordinary_exit_leaves_no_helper,
    a_drop_leaves_nothing_running,
];

const ANSWER: Answer = |command, limit, grace| Box::pin(answer::run(command, limit, grace));

fn a_missing_program_is_an_error() -> Outcome {
    missing_program(ANSWER)
}

fn the_script_gets_sigterm_and_its_grace_period() -> Outcome {
    judge(ANSWER, secs(30), secs(5), Event::NeverExits)?;
    judge(ANSWER, millis(1500), millis(600_500), Event::NeverExits)?;
    let sixty_days = secs(60 * 86_400);
    judge(ANSWER, sixty_days, sixty_days, Event::NeverExits)?;
    judge(ANSWER, secs(0), secs(0), Event::NeverExits)?;
    judge(ANSWER, secs(2), secs(0), Event::NeverExits)
}

fn it_returns_when_the_script_has_gone() -> Outcome {
    judge(ANSWER, secs(30), secs(5), Event::DiesOfSigterm)?;
    with_pipes(ANSWER, Event::DiesOfSigterm)?;
    judge(ANSWER, secs(30), secs(5), Event::Exits(secs(32), Some(7)))?;
    judge(ANSWER, secs(30), secs(5), Event::Exits(secs(32), Some(0)))
}

fn an_ordinary_exit_leaves_no_helper() -> Outcome {
    no_helper(ANSWER)?;
    with_pipes(ANSWER, Event::Exits(secs(1), Some(0)))?;
    judge(ANSWER, secs(30), secs(5), Event::Exits(secs(1), Some(7)))?;
    // A shell uses these for a missing program and for a SIGTERM. Here they are the script's own.
    for code in [127, 143] {
        judge(ANSWER, secs(30), secs(5), Event::Exits(secs(1), Some(code)))?;
    }
    judge(ANSWER, secs(30), secs(5), Event::Exits(secs(1), None))?;
    judge(
        ANSWER,
        secs(3600),
        secs(0),
        Event::Exits(secs(3599), Some(0)),
    )
}

fn a_drop_leaves_nothing_running() -> Outcome {
    judge(ANSWER, secs(30), secs(5), Event::IsDropped(secs(1)))?;
    judge(ANSWER, secs(30), secs(5), Event::IsDropped(secs(32)))
}
