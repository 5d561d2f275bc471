//! `orphan-process`.

use crate::finding::Finding;
use crate::flow::{Id, has_fragment, is_among};
use crate::program::{Code, Effect, Race, Rival, Site, What};
use crate::rule::Rule;

pub static RULE: Rule = Rule {
    name: "orphan-process",
    reports: "a child process under a timeout or a `select!` that nothing kills",
    page: "stack/processes",
    is_default: true,
    explanation: "
Dropping the future of `output`, `status` or `wait` does not end the process. Each call that times
out leaves one more running.",
    bug: "
async fn convert(file: &Path) -> Result<Output> {
    let mut command = Command::new(CONVERTER);
    command.arg(file);
    Ok(timeout(LIMIT, command.output()).await??)
}",
    repair: "
async fn convert(file: &Path) -> Result<Output> {
    let mut command = Command::new(CONVERTER);
    command.arg(file).kill_on_drop(true);
    Ok(timeout(LIMIT, command.output()).await??)
}",
};

/// Further down, a command is most often a quick one that the limit was never meant for.
const MAX_CALLS: usize = 3;
/// In milliseconds.
const AT_ONCE: u64 = 5000;
const SHELLS: &str = "sh bash zsh cmd powershell pwsh";

pub fn check(code: Code, races: &[Race], found: &mut Vec<Finding>) {
    for race in races {
        let is_kept =
            code.holder(race.future).is_some_and(|it| it.1) && code.loop_around(race.at).is_some();
        let has_limit = race.rivals.iter().any(|it| it.0 == Rival::Timer);
        let effects = code
            .effects_of(race.future)
            .into_iter()
            .chain(code.spawned_process_wait(race.future))
            .chain(code.abandoned_pipe_read(race));
        for effect in effects.filter(|it| it.what == What::Process) {
            // Whoever passed the command in may have set `kill_on_drop`, or may keep the child.
            let may_be_owned = effect.place.as_ref().is_some_and(|it| {
                let is_given_up = match code.variable_type(it.root).foreign_name() {
                    "Child" => code.callee(effect.chain[0].node) == "wait_with_output",
                    other => other == "Command",
                };
                code.caller_kills() || !is_given_up
            });
            // A `wait` that is raced in a loop is taken up again.
            let is_resumed = || {
                code.callee(race.future) == "wait"
                    && race.rivals.iter().all(|it| code.comes_back(&it.1, race.at))
            };
            let is_near = match has_limit {
                true => code.depth_of(&effect.chain) <= MAX_CALLS,
                false => effect.chain.len() == 1,
            };
            if is_near
                && !may_be_owned
                && !is_kept
                && !code.may_kill(race.at, &effect)
                && !is_resumed()
                && !code.function.accepts_running_on(race.at)
                && (has_limit || !code.is_top_level(race.at))
            {
                let name = code.race_name(race.at);
                let mut finding = code.finding(
                    &RULE,
                    race.at,
                    format!("{name} can drop the wait for a child process, which then runs on"),
                    "set `kill_on_drop(true)` on the command, or kill the child when the wait is given up",
                );
                finding.chain = code.chain(&effect.chain, ", and nothing kills the child");
                finding.assumption = assumed(code, race, &effect);
                found.push(finding);
            }
        }
    }
}

/// The code shows an orphan if it wanted the child's result, and gives up on it.
fn assumed(code: Code, race: &Race, effect: &Effect) -> Option<&'static str> {
    let last = *effect.chain.last()?;
    let wants_output =
        code.code_at(last).callee(last.node).ends_with("output") || code.is_killed_late(effect);
    let gives_up = |rival: Rival, after| match rival {
        Rival::Work => false,
        // A terminal sends its interrupt to the child too.
        Rival::Stop if !code.speaks_of(race.at, "cancelled") => false,
        _ => wants_output || code.is_complaint(after),
    };
    match () {
        _ if code.depth_of(&effect.chain) == MAX_CALLS || is_quick_query(code, race, last) => {
            Some("this command can outlast the limit")
        }
        _ if code.kills_further_down() || code.code_at(last).kills_further_down() => {
            Some("the kill further down is not for this child")
        }
        _ if code.is_meant_to_outlive(race.future) => Some("the child is not meant to run on"),
        _ if race.rivals.iter().any(|it| gives_up(it.0, &it.1)) => None,
        _ => Some("the child is not meant to run on"),
    }
}

/// Whether it only asks a program about itself, or expects a fixed program to answer at once.
fn is_quick_query(code: Code, race: &Race, wait: Site) -> bool {
    let runner = code.code_at(wait);
    asks_about_itself(runner, wait.node)
        || asks_about_itself(code, race.future)
        || code.limit_of(race.at).is_some_and(|it| it <= AT_ONCE)
            && runner
                .program_name(wait.node)
                .is_some_and(|it| !is_among(it, SHELLS))
}

/// Looks at a wait, and at the methods that are called on the variables in it.
fn asks_about_itself(code: Code, wait: Id) -> bool {
    let body = &code.function.body;
    let variables = body.nearby(wait).filter_map(|it| body.variable(it)).take(4);
    let mentions = variables.flat_map(|it| body.variables[it].mentions.iter().take(8));
    let settings = mentions
        .filter_map(|&it| code.parent(it))
        .filter(|&it| is_among(code.callee(it), "arg args"));
    let mut words = (settings.chain([wait]))
        .flat_map(|it| code.nearby(it))
        .flat_map(|it| body.words(it));
    words.any(|it| it == "-version" || has_fragment(it, "--version --help"))
}
