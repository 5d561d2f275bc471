//! `update`, between two real git repositories.

use std::{fs, thread};

use crate::small_course::{ABOUT, FIRST, Run, SECOND, SOLUTION, STARTER, SmallCourse};

const NEW_STARTER: &str = "// Mended.\npub fn double(_n: u32) -> u32 {\n    todo!()\n}\n";
const DEMO: &str = "book/demos/sums/hello.rs";
const BACKUP: &str = ".course/backups/0001-update";

#[track_caller]
fn git(course: &SmallCourse, arguments: &str) -> String {
    let mut git = course.program("git");
    git.current_dir(course.path(""));
    git.args(["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]);
    Run::of(git.args(arguments.split(' ')))
        .shows(0, &[])
        .text
        .clone()
}

fn commit(course: &SmallCourse) {
    git(course, "add --all");
    git(course, "commit --quiet --message=Work");
}

/// The course's own repository, and a learner's clone of it.
fn upstream_and_clone() -> (SmallCourse, SmallCourse) {
    let upstream = SmallCourse::new();
    upstream.write(".gitignore", "/.course/\n");
    upstream.write(DEMO, "// demo\n");
    upstream.write("README.md", "Read me.\n");
    git(&upstream, "init --quiet --initial-branch=main");
    commit(&upstream);
    let clone = clone_of(&upstream);
    (upstream, clone)
}

fn clone_of(upstream: &SmallCourse) -> SmallCourse {
    let clone = SmallCourse::new();
    git(&clone, "init --quiet");
    let mut add = clone.program("git");
    Run::of(add.args(["remote", "add", "origin"]).arg(upstream.path(""))).shows(0, &[]);
    git(&clone, "fetch --quiet");
    git(&clone, "checkout --quiet --force main");
    clone
}

/// Commits a course of exactly these exercises, each with its starter.
fn publish(upstream: &SmallCourse, exercises: &[(&str, &str)]) {
    let (mut page, mut starters) = (String::new(), String::new());
    for (name, starter) in exercises {
        upstream.write(&format!("exercises/sums/{name}.rs"), starter);
        upstream.write(&format!("exercises/sums/checks/{name}.toml"), ABOUT);
        page += &format!("{{{{#exercise sums/{name}}}}}\n");
        starters += &format!("'sums/{name}' = {starter:?}\n");
    }
    upstream.write("book/sums.md", page);
    upstream.write("exercises/starters.lock", starters);
    commit(upstream);
}

fn mend_starters(upstream: &SmallCourse) {
    publish(upstream, &[("double", NEW_STARTER), ("twice", NEW_STARTER)]);
}

#[track_caller]
fn assert_updated(clone: &SmallCourse, status: &str) {
    git(clone, "merge-base --is-ancestor origin/main HEAD");
    assert_eq!(git(clone, "status --porcelain"), status);
    assert_eq!(
        clone.run("update").shows(0, &[]).text,
        "The course is up to date.\n"
    );
}

#[test]
fn an_answer_is_kept_and_an_untouched_starter_is_renewed() {
    let crlf = SOLUTION.replace('\n', "\r\n");
    for answer in [SOLUTION.as_bytes(), crlf.as_bytes(), b"\xff\xfe/\0", b""] {
        for is_committed in [false, true] {
            let (upstream, clone) = upstream_and_clone();
            clone.write(FIRST, answer);
            clone.write(SECOND, STARTER.replace('\n', "\r\n"));
            if is_committed {
                git(&clone, &format!("commit --quiet --message=Solved {FIRST}"));
            }
            mend_starters(&upstream);
            let notes = [
                "sums/double  its starter changed; your answer is kept",
                "sums/twice   its starter changed; you had not",
                BACKUP,
            ];
            clone.run("update").shows(0, &notes);
            for file in [FIRST, &format!("{BACKUP}/{FIRST}")] {
                assert_eq!(fs::read(clone.path(file)).unwrap(), answer);
            }
            assert_eq!(clone.read(SECOND), NEW_STARTER);
            assert!(clone.read(&format!("{BACKUP}/{SECOND}")).contains("\r\n"));
            assert_updated(
                &clone,
                if is_committed {
                    ""
                } else {
                    " M exercises/sums/double.rs\n"
                },
            );
            clone.run("reset double").shows(0, &["0002-reset"]);
            assert_eq!(clone.read(FIRST), NEW_STARTER);
        }
    }
}

#[test]
fn commits_and_edits_survive_update_after_update() {
    let (upstream, clone) = upstream_and_clone();
    git(&clone, "config core.autocrlf true");
    git(&clone, "config core.safecrlf false");
    for round in 0..3 {
        clone.write(FIRST, format!("// committed {round}\r\n"));
        clone.write("notes.txt", round.to_string());
        commit(&clone);
        clone.write(FIRST, "// edited\r\n");
        let starter = format!("// starter {round}\n");
        publish(&upstream, &[("double", &starter), ("twice", &starter)]);
        clone.run("update").shows(0, &[]);
        assert_eq!(clone.read(FIRST), "// edited\r\n");
        assert_eq!(clone.read(SECOND), starter.replace('\n', "\r\n"));
        assert_eq!(
            git(&clone, &format!("show HEAD:{FIRST}")),
            format!("// committed {round}\n")
        );
        assert_updated(&clone, " M exercises/sums/double.rs\n");
    }
}

#[test]
fn exercises_are_added_renamed_and_removed() {
    for is_committed in [false, true] {
        let (upstream, clone) = upstream_and_clone();
        clone.write(FIRST, SOLUTION);
        clone.write(SECOND, "// second");
        clone.run("hint double");
        if is_committed {
            commit(&clone);
        }
        // The starter is rewritten too, so only the solution shows that it is the same exercise.
        git(
            &upstream,
            "mv solutions/sums/double.rs solutions/sums/doubled.rs",
        );
        git(&upstream, &format!("rm --quiet {FIRST} {SECOND}"));
        publish(
            &upstream,
            &[("doubled", "// Anew.\n"), ("halve", "// Halve.\n")],
        );
        let notes = [
            "sums/doubled  renamed from sums/double, and its starter changed; your answer is now",
            "sums/halve    new",
            "sums/twice    removed; your answer stays",
        ];
        clone.run("update").shows(0, &notes);
        assert_eq!(clone.read("exercises/sums/doubled.rs"), SOLUTION);
        assert_eq!(clone.read("exercises/sums/halve.rs"), "// Halve.\n");
        assert_eq!(clone.read(SECOND), "// second");
        assert!(!clone.path(FIRST).exists());
        let status = " M exercises/sums/doubled.rs\n?? exercises/sums/twice.rs\n";
        assert_updated(&clone, if is_committed { "" } else { status });
        clone.run("hint doubled").shows(0, &["Hint 2 of 2"]);
    }
}

/// A learner's fork, and their clones of it on two computers.
fn fork_and_two_clones() -> [SmallCourse; 3] {
    let (fork, a) = upstream_and_clone();
    git(&fork, "config receive.denyCurrentBranch ignore");
    let b = clone_of(&fork);
    [fork, a, b]
}

fn push(clone: &SmallCourse, answer: &str) {
    clone.write(FIRST, answer);
    commit(clone);
    git(clone, "push --quiet");
}

#[test]
fn of_two_answers_on_two_computers_neither_replaces_the_other() {
    let [fork, a, b] = fork_and_two_clones();
    b.write(FIRST, "// draft");
    commit(&b);
    push(&a, SOLUTION);
    let theirs = format!("{BACKUP}/upstream/{FIRST}");
    b.run("update").shows(0, &["you have two answers", &theirs]);
    assert_eq!([b.read(FIRST), b.read(&theirs)], ["// draft", SOLUTION]);
    git(&b, "push --quiet");
    assert_eq!(git(&fork, &format!("show main:{FIRST}")), SOLUTION);
    a.run("update").shows(0, &[]);
    assert_eq!(a.read(FIRST), SOLUTION);

    push(&b, "// draft");
    a.run("update").shows(0, &["you have two answers"]);
    assert_eq!(a.read(FIRST), SOLUTION);
}

#[test]
fn a_pushed_answer_takes_the_place_of_a_starter_and_never_the_other_way_round() {
    let [_fork, a, b] = fork_and_two_clones();
    push(&a, SOLUTION);
    let run = b.run("update");
    assert!(
        !run.shows(0, &["the answer that was committed upstream"])
            .text
            .contains("starter")
    );
    assert_eq!(b.read(FIRST), SOLUTION);

    push(&b, STARTER);
    a.run("update")
        .shows(0, &["it was reset upstream; your answer is kept"]);
    assert_eq!(a.read(FIRST), SOLUTION);
}

#[test]
fn a_rename_never_lands_on_other_work() {
    let (upstream, clone) = upstream_and_clone();
    let taken = "exercises/sums/doubled.rs";
    clone.write(FIRST, SOLUTION);
    clone.write(taken, "// mine too");
    git(&upstream, &format!("mv {FIRST} {taken}"));
    publish(&upstream, &[("doubled", STARTER), ("twice", STARTER)]);
    clone
        .run("update")
        .shows(0, &["was there already and is kept", "your answer stays"]);
    assert_eq!(
        [clone.read(FIRST), clone.read(taken)],
        [SOLUTION, "// mine too"]
    );
}

#[test]
fn other_edits_stay_unless_the_course_changed_the_same_file() {
    for step in ["status", "add --all", "commit --quiet --all --message=Play"] {
        let (upstream, clone) = upstream_and_clone();
        for file in [DEMO, "README.md", "book.toml", "new.md"] {
            clone.write(file, "# mine\n");
        }
        git(&clone, step);
        upstream.write(DEMO, "// better\n");
        upstream.write("new.md", "New.\n");
        git(&upstream, "rm --quiet README.md");
        upstream.write("README.md/now a folder", "");
        commit(&upstream);
        let run = clone.run("update");
        for file in [DEMO, "README.md", "new.md"] {
            let copy = format!("{BACKUP}/{file}");
            run.shows(0, &[&copy]);
            assert_eq!(clone.read(&copy), "# mine\n");
        }
        assert_eq!(
            [clone.read(DEMO), clone.read("book.toml")],
            ["// better\n", "# mine\n"]
        );
        git(&clone, "checkout --quiet HEAD book.toml");
        assert_updated(&clone, "");
    }
}

#[test]
fn a_version_that_was_only_staged_is_backed_up() {
    let (upstream, clone) = upstream_and_clone();
    clone.write(FIRST, "// staged");
    git(&clone, "add --all");
    clone.write(FIRST, SOLUTION);
    mend_starters(&upstream);
    clone.run("update").shows(0, &[]);
    assert_eq!(clone.read(&format!("{BACKUP}/staged/{FIRST}")), "// staged");
}

#[test]
fn an_update_that_cannot_begin_says_why_and_changes_nothing() {
    type Spoil = fn(&SmallCourse);
    let cases: [(Spoil, &str); 7] = [
        (
            |clone| drop(git(clone, "remote set-url origin ./gone")),
            "`git fetch` failed",
        ),
        (
            |clone| drop(git(clone, "branch --unset-upstream")),
            "no upstream",
        ),
        (|clone| drop(git(clone, "switch --detach")), "no branch"),
        (
            |clone| fs::remove_dir_all(clone.path(".git")).unwrap(),
            "not a git clone",
        ),
        (
            |clone| clone.write(".git/MERGE_HEAD", ""),
            "merge is under way",
        ),
        (|clone| clone.write(".git/index.lock", ""), "index.lock"),
        (|clone| clone.write("docs", "a file"), "docs is in the way"),
    ];
    for (spoil, cause) in cases {
        let (upstream, clone) = upstream_and_clone();
        upstream.write("docs/new.md", "");
        mend_starters(&upstream);
        clone.write(FIRST, SOLUTION);
        spoil(&clone);
        clone
            .run("update")
            .shows(2, &["your files are as they were", cause]);
        assert_eq!([clone.read(FIRST), clone.read(SECOND)], [SOLUTION, STARTER]);
    }
}

#[test]
fn of_two_updates_at_once_one_does_the_work() {
    let (upstream, clone) = upstream_and_clone();
    clone.write(FIRST, SOLUTION);
    mend_starters(&upstream);
    let runs = thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| clone.run("update")))
            .map(|run| run.join().unwrap())
    });
    assert_eq!(
        runs.iter()
            .filter(|run| run.shows(0, &[]).text.contains(BACKUP))
            .count(),
        1
    );
    assert_eq!(
        [clone.read(FIRST), clone.read(SECOND)],
        [SOLUTION, NEW_STARTER]
    );
}

#[cfg(unix)]
mod interrupted {
    use std::time::Duration;

    use super::*;

    /// Shell that puts a `git` on the path which first runs `script`, as a child of the command.
    fn before_each_git(clone: &SmallCourse, script: &str) -> String {
        clone.write(
            ".git/bin/git",
            format!("#!/bin/sh\n{script}\nPATH=${{PATH#*:}} exec git \"$@\"\n"),
        );
        // A copy, since a file that this process wrote may still be open in another test's child.
        let folder = clone.path(".git/bin");
        format!(
            "cd {folder:?}; cp git copy; chmod +x copy; mv copy git; cd ../..; PATH={folder:?}:$PATH"
        )
    }

    /// An update that was killed with its files in place and its branch not yet moved.
    fn killed_late() -> (SmallCourse, SmallCourse) {
        let (upstream, clone) = upstream_and_clone();
        clone.write(FIRST, SOLUTION);
        mend_starters(&upstream);
        let shell = before_each_git(
            &clone,
            "case $* in *update-index*) kill -9 $PPID; exit; esac",
        );
        clone.run_after(&shell, "update").shows(-1, &[]);
        (upstream, clone)
    }

    #[test]
    fn a_kill_at_any_step_is_made_good_by_the_next_run() {
        let renamed = "exercises/sums/doubled.rs";
        let mut resumed = 0;
        for step in 1.. {
            let (upstream, clone) = upstream_and_clone();
            clone.write(FIRST, SOLUTION);
            commit(&clone);
            clone.write(DEMO, "// mine");
            upstream.write(DEMO, "// better");
            git(&upstream, &format!("mv {FIRST} {renamed}"));
            publish(&upstream, &[("doubled", STARTER), ("twice", NEW_STARTER)]);
            // Killed before each git command that writes, and after the last.
            let count = format!(
                "echo >>.git/steps; [ $(wc -l <.git/steps) = {step} ] && kill -9 $PPID && exit"
            );
            let script = format!(
                "case $* in *fetch*|*checkout-index*|*commit-tree*|*update-*) {count};; esac\n\
                 case $* in *update-ref*) PATH=${{PATH#*:}} git \"$@\"; {count}; exit 0; esac"
            );
            let first = clone.run_after(&before_each_git(&clone, &script), "update");
            if first.code == 0 {
                break;
            }
            first.shows(-1, &[]);
            let second = clone.run("update");
            second.shows(
                0,
                &[
                    "renamed from sums/double; your answer is now",
                    &format!("{BACKUP}/{DEMO}"),
                ],
            );
            resumed += usize::from(second.text.contains("was interrupted"));
            assert_eq!(
                [renamed, SECOND, DEMO].map(|file| clone.read(file)),
                [SOLUTION, NEW_STARTER, "// better"]
            );
            assert_eq!(clone.read(&format!("{BACKUP}/{DEMO}")), "// mine");
            assert_updated(&clone, "");
        }
        assert!(resumed >= 3, "{resumed}");
    }

    #[test]
    fn the_locks_of_a_git_that_was_killed_too_are_cleared() {
        for (command, locks) in [
            ("fetch", "refs/remotes/origin/main.lock packed-refs.lock"),
            ("--force-remove", "index.lock"),
            ("--index-info", "index.lock"),
            ("update-ref", "HEAD.lock refs/heads/main.lock"),
        ] {
            // Git alone, or git and the update.
            for victims in ["$$", "$PPID $$"] {
                let (upstream, clone) = upstream_and_clone();
                clone.write(FIRST, SOLUTION);
                mend_starters(&upstream);
                let script = format!(
                    "case $* in *{command}*) cd .git; touch {locks}; kill -9 {victims}; esac"
                );
                assert_ne!(
                    clone
                        .run_after(&before_each_git(&clone, &script), "update")
                        .code,
                    0
                );
                clone.run("update").shows(0, &["is updated"]);
                assert!(
                    !locks
                        .split(' ')
                        .any(|lock| clone.path(".git").join(lock).exists())
                );
                assert_updated(&clone, " M exercises/sums/double.rs\n");
            }
        }
    }

    #[test]
    fn a_lock_that_the_learner_took_later_is_left_alone() {
        let (_upstream, clone) = killed_late();
        let lock = fs::File::create(clone.path(".git/index.lock")).unwrap();
        let later = lock.metadata().unwrap().modified().unwrap() + Duration::from_secs(60);
        lock.set_modified(later).unwrap();
        clone.run("update").shows(2, &["index.lock"]);
    }

    #[test]
    fn building_the_book_does_not_complete_it() {
        let (_upstream, clone) = killed_late();
        clone.run("preprocess supports html").shows(0, &[]);
        assert!(clone.path(".course/update.json").exists());
    }

    #[test]
    fn a_save_after_the_plan_was_made_is_kept() {
        let renamed = "exercises/sums/doubled.rs";
        for file in [SECOND, renamed, DEMO, "README.md"] {
            let (upstream, clone) = upstream_and_clone();
            clone.write(FIRST, SOLUTION);
            upstream.write(DEMO, "// better");
            git(&upstream, "rm --quiet README.md");
            git(&upstream, &format!("mv {FIRST} {renamed}"));
            publish(&upstream, &[("doubled", STARTER), ("twice", NEW_STARTER)]);
            // The backup begins with a look at the index.
            let script =
                format!("case $* in *ls-files?-sz*) mkdir .git/once && printf late >{file}; esac");
            let run = clone.run_after(&before_each_git(&clone, &script), "update");
            let kept_in = match file.starts_with("exercises") {
                true => file.to_owned(),
                false => format!(".course/backups/0002-update/{file}"),
            };
            assert_eq!(clone.read(&kept_in), "late");
            run.shows(0, &[if kept_in == file { "is kept" } else { &kept_in }]);
            assert_eq!(
                clone.read(if file == renamed { FIRST } else { renamed }),
                SOLUTION
            );
        }
    }

    #[test]
    fn any_command_completes_it_and_keeps_what_was_edited_since() {
        let (upstream, clone) = killed_late();
        // As if the kill had come between two files.
        git(&clone, "checkout --quiet HEAD exercises/starters.lock");
        clone.write(SECOND, "// since");
        publish(
            &upstream,
            &[("double", "// Later.\n"), ("twice", "// Later.\n")],
        );
        clone
            .run("hint double")
            .shows(0, &["was interrupted", "A nudge."]);
        assert_eq!(
            [clone.read(FIRST), clone.read(SECOND)],
            [SOLUTION, "// since"]
        );
        assert!(clone.read("exercises/starters.lock").contains("Mended"));
        assert_eq!(
            git(&clone, "rev-parse HEAD"),
            git(&upstream, "rev-parse HEAD~")
        );
    }

    #[test]
    fn it_is_not_completed_on_another_branch() {
        let (_upstream, clone) = killed_late();
        git(&clone, "switch --quiet --create other");
        clone.run("update").shows(2, &["`git switch main`"]);
        clone
            .run("hint double")
            .shows(0, &["not complete", "A nudge."]);
        git(&clone, "switch --quiet main");
        clone.run("update").shows(0, &["now complete"]);
    }

    #[test]
    fn a_damaged_journal_does_not_stop_it() {
        let (_upstream, clone) = killed_late();
        clone.write(".course/update.json", "{");
        clone.run("update").shows(0, &["set aside", "is updated"]);
        assert_updated(&clone, " M exercises/sums/double.rs\n");
    }

    #[test]
    fn a_complaint_about_many_files_is_cut_short() {
        let (upstream, clone) = upstream_and_clone();
        mend_starters(&upstream);
        let script = "case $* in *checkout-index*) seq 1000 >&2; exit 1; esac";
        let run = clone.run_after(&before_each_git(&clone, script), "update");
        assert!(run.shows(2, &["is the disk full?"]).text.lines().count() < 10);
    }

    #[test]
    fn a_full_disk_stops_it_before_any_file_changes() {
        let long = "// long\n".repeat(20_000);
        for (answer, demo) in [(&*long, "// better"), (SOLUTION, &*long)] {
            let (upstream, clone) = upstream_and_clone();
            clone.write(FIRST, answer);
            upstream.write(DEMO, demo);
            mend_starters(&upstream);
            let run = clone.run_after("trap '' XFSZ; ulimit -f 64", "update");
            run.shows(2, &["your files are as they were"]);
            assert_eq!(
                git(&clone, "status --porcelain"),
                " M exercises/sums/double.rs\n"
            );
            clone.run("update").shows(0, &[BACKUP]);
            assert_eq!([clone.read(FIRST), clone.read(DEMO)], [answer, demo]);
        }
    }
}
