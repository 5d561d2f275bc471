//! `orphan-process`.

use crate::finding::Finding;
use crate::flow::{Id, Kind, MAX_STEPS, has_fragment, has_word, is_among};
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
/// These run other code, or wait for another machine.
const OPEN_ENDED: &str = "python python3 node deno bun ruby perl php java osascript sudo env \
    npm npx uv cargo make docker podman kubectl ssh scp rsync curl wget gh";
/// Arguments that make any program do so.
const OPEN_ENDED_VERBS: &str = "run exec build install upgrade clone fetch pull push connect";
/// A function with such a word in its name wants its command to finish, however late.
const CLEANS_UP: &str = "clean cleanup teardown unmount umount remove delete destroy stop release";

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
        _ if !is_limit_given(code, race) && !may_run_long(code.code_at(last), last) => {
            Some("this command is neither a short query nor a clean-up that should finish")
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
                .is_some_and(|it| !is_among(&it, SHELLS))
}

/// A caller that chooses the limit expects it to expire.
fn is_limit_given(code: Code, race: &Race) -> bool {
    let limit = code
        .children(race.at)
        .first()
        .and_then(|&it| code.variable(it));
    code.callee(race.at) == "timeout" && limit.is_some_and(|it| it < code.function.parameters)
}

/// Whether the program comes from outside, is open-ended, or is set to work on what comes from outside.
fn may_run_long(runner: Code, wait: Site) -> bool {
    let Some(program) = runner.program_name(wait.node) else {
        return true;
    };
    let calls = runner.nearby(runner.root()).filter(|&it| {
        is_among(runner.callee(it), "arg args")
            || (runner.is_resolved(it) && runner.type_of(it).foreign_name() == "Command")
    });
    let arguments = calls.flat_map(|call| {
        let receivers = usize::from(matches!(runner.kind(call), Kind::Method(_)));
        runner.children(call)[receivers..].to_vec()
    });
    let parts = Vec::from_iter(arguments.flat_map(|it| runner.nearby(it)).take(MAX_STEPS));
    let is_verb =
        |&it: &Id| matches!(runner.kind(it), Kind::Literal(it) if is_among(it, OPEN_ENDED_VERBS));
    let is_query = !runner.function.returns.is_unit();
    let works = parts.iter().any(|&it| runner.variable(it).is_some())
        && !is_query
        && !has_word(&runner.function.name, CLEANS_UP);
    is_among(&program, SHELLS)
        || is_among(&program, OPEN_ENDED)
        || parts.iter().any(is_verb)
        || works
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
