//! Each file of `tests/cases` is a small project. It starts in `src/lib.rs`, and `//- PATH` starts
//! another file. `//~ RULE…` marks a line that must be reported, and no other line may be.
//! `RULE?` is a finding that rests on an assumption.

use std::collections::BTreeMap;

use crate::project::Project;

fn files(case: &str) -> BTreeMap<&str, String> {
    let mut files = BTreeMap::from([("Cargo.toml", "[package]\nname = \"my-app\"\n".to_owned())]);
    let mut path = "src/lib.rs";
    for line in case.lines() {
        if let Some(next) = line.strip_prefix("//- ") {
            path = next;
            files.remove(path);
        } else {
            *files.entry(path).or_default() += &format!("{line}\n");
        }
    }
    files
}

fn check(case: &str) {
    let files = files(case);
    let mut expected = Vec::new();
    for (path, text) in &files {
        for (line, number) in text.lines().zip(1..) {
            let rules = line.split_once("//~").map_or("", |(_, rules)| rules);
            expected.extend((rules.split_whitespace()).map(|it| format!("{path}:{number} {it}")));
        }
    }
    let project = Project::with(&files);
    let findings = project.findings(&[]);
    let mut extra: Vec<_> = (findings.iter())
        .map(|it| {
            let mark = it.assumed.as_ref().map_or("", |_| "?");
            format!("{}:{} {}{mark}", it.file, it.line, it.rule)
        })
        .collect();
    expected.retain(|wanted| {
        let found = extra.iter().position(|it| it == wanted);
        found.map(|at| extra.remove(at)).is_none()
    });
    assert!(
        expected.is_empty() && extra.is_empty(),
        "missed: {expected:#?}\nfalse alarms: {extra:#?}"
    );

    for path in files.keys().filter(|path| path.ends_with(".rs")) {
        let alone = project.findings(&[path]);
        let of_all = findings.iter().filter(|it| it.file == *path);
        assert!(of_all.eq(&alone), "{path} alone gives {alone:#?}");
    }
    let from_windows = (files.iter())
        .map(|(path, text)| (path, format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    assert_eq!(Project::with(from_windows).findings(&[]), findings);
}

macro_rules! cases {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("../cases/", stringify!($name), ".txt")));
        }
    )*};
}

cases! {
    allow, blocking_wait, calls, escapes, fields, futurelock, half_read, ignored_cancel, leads, lost_guard,
    macros, manifests, names, orphan_process, orphan_task, prelude, restarted_timer, returns, roots,
    signatures, taken_then_awaited, unchecked_loop, unguarded_count, unused_child, unused_code,
    unused_context, values
}
