//! Conclusions follow from the numbers. These numbers are made up.

use std::collections::BTreeMap;

use figures::{Folder, Metric, Point, Reading, Run};

fn run(experiment: &str, points: &[(&str, usize, f64)]) -> Run {
    let mut run = Run::parse(include_str!("format-1.json")).unwrap();
    run.experiment = experiment.to_owned();
    run.points = Vec::from_iter(points.iter().map(|&(case, size, value)| Point {
        case: case.to_owned(),
        size,
        readings: [(Metric::Nanoseconds, value.into())].into(),
    }));
    run
}

fn drawn(run: Run) -> BTreeMap<String, String> {
    Folder::local().draw(&[run]).unwrap()
}

const PEERS: [(&str, usize, f64); 6] = [
    ("derive_cancel.ctxtree", 1, 10.0),
    ("derive_cancel.tokio-util", 1, 80.0),
    ("derive_cancel.go", 1, 19.0),
    ("check_live.ctxtree", 1, 10.9),
    ("check_live.tokio-util", 1, 10.0),
    ("check_live.go", 1, 50.0),
];

#[test]
fn each_row_is_judged_against_its_faster_peer() {
    let numbers = &drawn(run("peers", &PEERS))["peers.txt"];
    for line in [
        "derive_cancel.peer = Go",
        "derive_cancel.ratio = 1.9",
        "derive_cancel.verdict = missed",
        "check_live.peer = tokio-util",
        "check_live.verdict = met",
        "geometric-mean = 1.32",
        "floors-met = 1",
    ] {
        assert!(
            numbers.lines().any(|found| found == line),
            "{line}\n{numbers}"
        );
    }
    assert!(numbers.contains("misses the goal") && !numbers.contains("trusted"));
}

#[test]
fn a_noisy_comparison_says_so() {
    let mut noisy = run("peers", &PEERS);
    let vague = Reading::within(10.0, [9.0, 30.0]);
    noisy.points[0].readings.insert(Metric::Nanoseconds, vague);
    assert!(
        figures::summary(&[noisy])
            .unwrap()
            .contains("too much for these ratios to be trusted")
    );
}

#[test]
fn without_go_no_sheet_with_go_is_drawn_or_left() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::measured_here(scratch.path());
    let mut peers = run("peers", &PEERS);
    folder.publish(&[peers.clone()]).unwrap();
    assert!(scratch.path().join("peers.txt").exists());

    peers.points.retain(|point| !point.case.ends_with(".go"));
    folder.publish(&[peers]).unwrap();
    assert!(!scratch.path().join("peers.txt").exists());
    assert!(scratch.path().join("peers-rust.txt").exists());
}

#[test]
fn a_design_wins_where_its_time_is_lowest() {
    let points = [
        ("read.chain", 1, 2.0),
        ("read.chain", 50, 90.0),
        ("read.copied-map", 1, 5.0),
        ("read.copied-map", 50, 5.0),
        ("read.ctxtree", 1, 3.0),
        ("read.ctxtree", 50, 4.0),
    ];
    let table = &drawn(run("designs", &points))["designs-times.winners.md"];
    assert!(
        table.ends_with("| reading, at depth | 1 | 50 | 50 |\n"),
        "{table}"
    );
}
