//! Each rule's explanation is true.

use crate::project::Project;

const IMPORTS: &str =
    "use {ctxtree::Context, tokio::process::Command, tokio_util::sync::CancellationToken};";

#[test]
fn every_rule_reports_its_bug_and_not_its_repair() {
    let nothing = Project::with([("a.rs", "")]);
    let rules = nothing.rules();
    assert!(rules.len() > 20, "{rules:?}");
    for rule in rules {
        let text = nothing.run(&["explain", &rule]).stdout;
        let [_, bug, _, repair, _] = Vec::from_iter(text.split("```"))[..] else {
            panic!("{text}")
        };
        let reported = |code: &str, arguments: &[&str]| {
            let project = Project::with([("a.rs", code.replacen("rust", IMPORTS, 1))]);
            project.run(arguments).stdout.matches("warning[").count()
        };
        let [found] =
            &Project::with([("a.rs", bug.replacen("rust", IMPORTS, 1))]).findings(&[])[..]
        else {
            panic!("the bug of {rule}")
        };
        assert_eq!((&found.rule, &found.assumed), (&rule, &None));
        let is_default = !text.contains("off by default");
        assert_eq!(reported(bug, &[]), usize::from(is_default), "{rule}");
        assert_eq!(reported(repair, &["--audit"]), 0, "the repair of {rule}");
    }
}

#[test]
fn an_unknown_rule_is_answered_with_the_known_ones() {
    let run = Project::with([("a.rs", "")]).run(&["explain", "half"]);
    assert!(
        run.stderr.contains("name one of: half-read, "),
        "{}",
        run.stderr
    );
    assert_eq!(run.status, Some(2));
}
