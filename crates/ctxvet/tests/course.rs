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
    let solutions = starters().into_keys().map(|id| {
        let file = format!("solutions/{id}.rs");
        let text = fs::read_to_string(in_course(&file)).unwrap();
        (file, text.replace("ctxvet:", ""))
    });
    assert_eq!(Project::with(solutions).findings(&[]), []);
}

#[test]
fn every_page_that_a_finding_names_exists() {
    let rules = include_str!("../src/rule.rs").split('"');
    let pages: Vec<_> = rules
        .filter(|it| it.contains('/') && !it.contains(' '))
        .collect();
    assert_eq!(pages.len(), 11);
    for page in pages {
        assert!(in_course(&format!("book/{page}.md")).exists(), "{page}");
    }
}
