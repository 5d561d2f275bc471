//! Arguments, output and exit status.

use crate::project::Project;

const MISTAKE: &str = "fn é() { ctxtree::Context::todo(); }\n";

fn reported(project: &Project, arguments: &[&str]) -> Vec<String> {
    let findings = project.findings(arguments);
    findings.into_iter().map(|it| it.file).collect()
}

#[test]
fn a_finding_shows_the_place_the_fix_and_the_page() {
    let project = Project::with([("a.rs", MISTAKE)]);
    let run = project.run(&[]);
    let expected = "\
warning[todo-context]: `Context::todo()` stands in for a context that was never passed down
 --> a.rs:1:10
  |
1 | fn é() { ctxtree::Context::todo(); }
  |          ^^^^^^^^^^^^^^^^^^^^^^
  |
  = help: take `ctx: &Context` from the caller, or use `background()` at the top
  = note: see book/antipatterns/optional.md in The Context Workbook

";
    assert_eq!(run.stdout, expected);
    assert_eq!(run.stderr, "ctxvet: 1 finding in 1 file\n");
    assert_eq!(run.status, Some(1));
    let finding = &project.findings(&[])[0];
    assert_eq!((finding.line, finding.column), (1, 10));
}

#[test]
fn clean_files_pass() {
    let script = "#!/usr/bin/env -S cargo -Zscript 'x\nfn main() {}";
    let project = Project::with([("a.rs", script), ("b.rs", ""), ("c.rs", "#![no_std]")]);
    let run = project.run(&[]);
    assert_eq!((run.status, run.stdout.as_str()), (Some(0), ""));
    assert_eq!(run.stderr, "ctxvet: no findings in 3 files\n");
    assert_eq!(project.run(&["--format", "json"]).stdout, "[]\n");
}

#[test]
fn a_bad_file_is_named_and_the_rest_are_checked() {
    let bad: [(&str, &[u8], &str); 5] = [
        (
            "a.rs",
            b"fn a() {}\nfn b() { let }",
            "a.rs:2:14 does not parse",
        ),
        ("a.rs", b"fn a() {}\nstruct", "a.rs:2:7 does not parse"),
        ("a.rs", b"fn a( {", "unmatched bracket"),
        ("a.rs", b"// \xff", "a.rs was not checked: it is not UTF-8"),
        (
            "Cargo.toml",
            b"[package",
            "Cargo.toml is not a valid manifest",
        ),
    ];
    for (path, content, message) in bad {
        let run = Project::with([(path, content), ("z.rs", MISTAKE.as_bytes())]).run(&[]);
        assert!(run.stderr.contains(message), "{}", run.stderr);
        assert!(run.stdout.contains("z.rs:1:10"));
        assert_eq!(run.status, Some(2));
    }
}

#[test]
fn checking_nothing_is_not_a_pass() {
    let project = Project::with([("docs/a.md", "")]);
    let runs: [(&[&str], &str); 4] = [
        (&["missing"], "cannot read missing"),
        (&["docs"], "no Rust file to check in docs"),
        (&["--format", "xml"], "xml"),
        (&["--exclude", "{a"], "{a"),
    ];
    for (arguments, message) in runs {
        let run = project.run(arguments);
        assert!(run.stderr.contains(message), "{}", run.stderr);
        assert_eq!(run.status, Some(2));
    }
}

#[test]
fn ignored_files_are_skipped_unless_named() {
    let project = Project::with([
        (".gitignore", "generated.rs\n"),
        ("src/a.rs", MISTAKE),
        ("src/generated.rs", MISTAKE),
        ("src/old/b.rs", MISTAKE),
        ("target/CACHEDIR.TAG", ""),
        ("target/built.rs", MISTAKE),
    ]);
    let all = ["src/a.rs", "src/old/b.rs"];
    assert_eq!(reported(&project, &[]), all);
    assert_eq!(reported(&project, &["src", "./src/a.rs"]), all);
    assert_eq!(reported(&project, &["--exclude", "src/old"]), ["src/a.rs"]);
    assert_eq!(reported(&project, &["src", "--exclude=b.rs"]), ["src/a.rs"]);
    assert_eq!(reported(&project, &["src/generated.rs"]).len(), 1);
}

#[test]
fn a_gitignore_above_the_repository_has_no_say() {
    let project = Project::with([
        (".gitignore", "*\n"),
        ("app/.git/HEAD", ""),
        ("app/a.rs", MISTAKE),
    ]);
    assert_eq!(reported(&project, &["app"]), ["app/a.rs"]);
}

#[test]
fn a_bad_allow_says_what_is_wrong_and_allows_nothing() {
    for (comment, message) in [
        ("allow(todo-context)", "gives no reason"),
        ("allow(todo-context): --", "gives no reason"),
        ("allow(todo) later", "no rule `todo`"),
        ("allow(bad-allow) later", "no rule `bad-allow`"),
        ("allow(fresh-root) later", "no `fresh-root` finding here"),
        ("ignore", "not a comment that ctxvet understands"),
        ("deny(todo-context) later", "not a comment that ctxvet"),
    ] {
        let text = format!("// ctxvet: {comment}\n{MISTAKE}");
        let findings = Project::with([("a.rs", text)]).findings(&[]);
        let rules: Vec<_> = findings.iter().map(|it| &it.rule).collect();
        assert_eq!(rules, ["bad-allow", "todo-context"]);
        assert!(findings[0].message.contains(message), "{findings:?}");
    }
}

const BEHIND_CALLS: &str = "\
async fn length(socket: &mut Socket) -> u32 { socket.read_u32().await }
async fn serve(mut socket: Socket) {
    loop { select! { _ = length(&mut socket) => {}, _ = beat.tick() => {} } }
}";

#[test]
fn a_finding_shows_the_chain_to_the_await_that_loses() {
    let run = Project::with([("a.rs", BEHIND_CALLS)]).run(&["--audit"]);
    for line in [
        "--> a.rs:3:26",
        "note: a.rs:3: `serve` calls `length`\n",
        "note: a.rs:1: `length` calls `read_u32`, which",
        "note: a.rs:3: `socket` is used again here",
        "see book/safety/index.md",
    ] {
        assert!(run.stdout.contains(line), "{}", run.stdout);
    }
}

#[test]
fn github_gets_one_escaped_command_for_each_finding_and_error() {
    let run = Project::with([("a,100%.rs", BEHIND_CALLS), ("b.rs", "struct")])
        .run(&["--audit", "--format", "github"]);
    let [warning, error] = Vec::from_iter(run.stdout.lines())[..] else {
        panic!("{}", run.stdout)
    };
    assert!(
        warning.starts_with("::warning file=a%2C100%25.rs,line=3,col=26,title=ctxvet half-read::")
    );
    assert!(warning.contains("%0Aa,100%25.rs:1: `length` calls"));
    assert!(error.starts_with("::error title=ctxvet::b.rs:1:7 does not parse"));
    assert_eq!(run.status, Some(2));
}

#[test]
fn a_mistake_in_the_metadata_is_named() {
    for (line, message) in [
        ("disable = ['half']", "no rule `half`"),
        ("disable = ['bad-allow']", "no rule `bad-allow`"),
        ("disable = 'half-read'", "expected a sequence"),
        ("cancel_safe = []", "unknown field `cancel_safe`"),
        ("cancel-safe = ['next()']", "`Type::method`"),
    ] {
        let manifest = format!("[package]\nname = 'a'\n[package.metadata.ctxvet]\n{line}");
        let run = Project::with([("Cargo.toml", &*manifest), ("a.rs", "")]).run(&[]);
        assert!(run.stderr.contains("[package.metadata.ctxvet]"));
        assert!(run.stderr.contains(message), "{}", run.stderr);
        assert_eq!(run.status, Some(2));
    }
}

const READS_ONCE_MORE: &str = "\
async fn ask(mut socket: Socket) { timeout(LIMIT, socket.read_u32()).await; socket.read_u32().await; }";

#[test]
fn a_finding_that_rests_on_an_assumption_needs_an_audit() {
    for (settings, arguments, status) in [
        ("", &[][..], 0),
        ("", &["--audit"], 1),
        ("enable = ['half-read']", &[], 0),
        ("enable = ['half-read']", &["--audit"], 1),
        ("disable = ['half-read']", &["--audit"], 0),
    ] {
        let manifest = format!("[package]\nname = 'a'\n[package.metadata.ctxvet]\n{settings}");
        let run =
            Project::with([("Cargo.toml", &*manifest), ("a.rs", READS_ONCE_MORE)]).run(arguments);
        assert_eq!(
            run.status,
            Some(status),
            "{settings} {arguments:?}: {}",
            run.stderr
        );
        assert_eq!(
            run.stdout.contains("note: assumed: the later use"),
            status == 1
        );
    }
}

#[test]
fn a_rule_that_is_off_by_default_runs_when_it_is_enabled() {
    let text = "async fn serve(mut socket: Socket) {
        loop { select! { _ = socket.read_u32() => {}, _ = beat.tick() => {} } }
    }";
    for (settings, status) in [("", 0), ("enable = ['half-read']", 1)] {
        let manifest = format!("[package]\nname = 'a'\n[package.metadata.ctxvet]\n{settings}");
        let run = Project::with([("Cargo.toml", &*manifest), ("a.rs", text)]).run(&[]);
        assert_eq!(run.status, Some(status), "{settings}: {}", run.stderr);
    }
}

#[test]
fn a_comment_that_allows_a_finding_of_an_audit_is_no_mistake_without_one() {
    let text = format!("{READS_ONCE_MORE} // ctxvet: allow(half-read) only a goodbye");
    assert_eq!(Project::with([("a.rs", text)]).run(&[]).status, Some(0));
}
