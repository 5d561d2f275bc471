//! The linter agrees with the course.

#[path = "cli/project.rs"]
mod project;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use project::Project;

fn in_course(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// As they were before any learner edited them.
fn starters() -> BTreeMap<String, String> {
    toml::from_str(&fs::read_to_string(in_course("exercises/starters.lock")).unwrap()).unwrap()
}

#[test]
fn the_antipattern_starters_are_flagged() {
    let project = Project::with(
        starters()
            .iter()
            .map(|(id, text)| (format!("{id}.rs"), text)),
    );
    let found: BTreeSet<_> = (project.findings(&["antipatterns"]).iter())
        .map(|it| format!("{} {}", &it.file["antipatterns/".len()..], it.rule))
        .collect();
    let expected = [
        "blind_loop.rs unchecked-loop",
        "fresh_root.rs fresh-root",
        "lost_guard.rs lost-guard",
        "mutable_value.rs mutable-value",
        "optional_context.rs context-not-first",
        "optional_context.rs optional-context",
        "optional_context.rs todo-context",
        "optional_context.rs unused-context",
        "stored_context.rs context-in-struct",
    ];
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn no_solution_is_flagged_or_needs_an_allow() {
    // A review's solution keeps the code under review, bugs and all.
    let ids = starters().into_keys().filter(|id| !id.ends_with("_review"));
    let solutions = ids.map(|id| {
        let file = format!("solutions/{id}.rs");
        let text = fs::read_to_string(in_course(&file)).unwrap();
        (file, text.replace("ctxvet:", ""))
    });
    assert_eq!(Project::with(solutions).findings(&[]), []);
}

#[test]
fn every_page_that_a_finding_names_exists() {
    let mut pages = BTreeSet::new();
    for file in fs::read_dir(in_course("crates/ctxvet/src/rules")).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        let is_page = |it: &&str| it.contains('/') && !it.contains(char::is_whitespace);
        pages.extend(text.split('"').filter(is_page).map(str::to_owned));
    }
    assert!(pages.contains("safety/writes"), "{pages:?}");
    for page in pages {
        assert!(in_course(&format!("book/{page}.md")).exists(), "{page}");
    }
}

#[test]
fn the_manual_lists_every_rule() {
    let manual = fs::read_to_string(in_course("docs/ctxvet.md")).unwrap();
    for rule in Project::with([("a.rs", "")]).rules() {
        assert!(manual.contains(&format!("| `{rule}`")), "{rule}");
    }
}

/// An exercise, the rule that covers it, and a caller that cancels it.
const CANCELLED: [(&str, &str, &str); 4] = [
    (
        "half_frame",
        "half-read",
        "async fn caller(mut it: Frames<R>) { loop { select! { _ = it.next() => {}, _ = beat.tick() => {} } } }",
    ),
    (
        "torn_write",
        "half-read",
        "async fn caller(mut it: Shipper<W>) { loop { let _ = timeout(LIMIT, it.send(line)).await; } }",
    ),
    (
        "lost_message",
        "taken-then-awaited",
        "async fn caller(mut jobs: Jobs) { loop { select! { _ = hand_over(&mut jobs, &queue) => {}, _ = urgent.recv() => {} } } }",
    ),
    ("futurelock", "futurelock", ""),
];

#[test]
fn under_a_caller_that_cancels_the_safety_starters_are_flagged_and_their_solutions_are_not() {
    let starters = starters();
    for (name, rule, caller) in CANCELLED {
        let reported = |text: &str| {
            let findings = Project::with([("a.rs", format!("{text}\n{caller}"))]).findings(&[]);
            Vec::from_iter(findings.into_iter().map(|it| (it.rule, it.assumed)))
        };
        let solution =
            fs::read_to_string(in_course(&format!("solutions/safety/{name}.rs"))).unwrap();
        assert_eq!(
            reported(&starters[&format!("safety/{name}")]),
            [(rule.to_owned(), None)],
            "{name}"
        );
        assert_eq!(reported(&solution), [], "{name}");
    }
}
