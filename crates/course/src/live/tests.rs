use serde_json::Value;
use tempfile::TempDir;

use super::*;
use crate::verdict::Step;

/// A course with one exercise, and its board.
struct Scene {
    board: Board,
    course: Course,
    _root: TempDir,
}

impl Scene {
    fn new() -> Scene {
        let root = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("book/SUMMARY.md", "- [P](c/p.md)"),
            ("book/c/p.md", "{{#exercise c/e}}"),
            ("exercises/c/checks/e.toml", "title = 'E'\nhints = []"),
            ("exercises/c/e.rs", "starter"),
            ("exercises/starters.lock", "'c/e' = 'starter'"),
        ] {
            files::write(&root.path().join(file), text).unwrap();
        }
        let course = Course::open(root.path()).unwrap();
        Scene {
            board: Board::new(&course),
            course,
            _root: root,
        }
    }

    fn exercise(&self) -> &Exercise {
        &self.course.exercises[0]
    }

    fn answer(&self) -> PathBuf {
        self.course.root.join(self.exercise().file())
    }

    fn save(&self, text: &str) {
        files::write(&self.answer(), text).unwrap();
    }

    fn grade(&self, verdict: &Verdict) {
        self.board.grading(self.exercise());
        self.board.set(self.exercise(), verdict);
    }

    fn published(&self) -> PathBuf {
        self.course.root.join(FOLDER).join(FILE)
    }

    fn shown(&self) -> Value {
        self.board.publish();
        let json: Value = serde_json::from_str(&files::read(&self.published()).unwrap()).unwrap();
        json["exercises"][0].clone()
    }
}

fn pass() -> Verdict {
    Verdict::Checked(vec![("works".to_owned(), Outcome::Passed)])
}

#[test]
fn an_exercise_goes_from_waiting_to_solved() {
    let scene = Scene::new();
    assert_eq!(scene.shown()["state"], "waiting");
    assert_eq!(scene.shown()["page"], "c/p.html");

    let failure = Verdict::Refused(Step::Compile, Lesson::new("a", "<b>", "c"));
    scene.grade(&failure);
    assert_eq!(scene.shown()["state"], "todo");

    scene.save("an attempt");
    scene.grade(&failure);
    assert_eq!(scene.shown()["state"], "failed");

    scene.board.grading(scene.exercise());
    assert_eq!(scene.shown()["state"], "grading");
    assert_eq!(scene.shown()["failure"]["lesson"]["got"], "<b>");

    scene.board.set(scene.exercise(), &pass());
    assert_eq!(scene.shown()["state"], "solved");
    assert_eq!(scene.shown()["failure"], Value::Null);
}

#[test]
fn a_pass_holds_only_for_the_text_that_earned_it() {
    let scene = Scene::new();
    scene.save("right");
    scene.grade(&pass());
    scene.save("not right");
    assert_eq!(scene.shown()["state"], "changed");
    scene.save("right");
    assert_eq!(scene.shown()["state"], "solved");
    fs::remove_file(scene.answer()).unwrap();
    assert_eq!(scene.shown()["state"], "changed");
}

#[test]
fn a_save_during_grading_does_not_get_the_pass() {
    let scene = Scene::new();
    scene.board.grading(scene.exercise());
    scene.save("saved meanwhile");
    for _repeated in 0..2 {
        scene.board.set(scene.exercise(), &pass());
        assert_eq!(scene.shown()["state"], "changed");
    }
}

#[test]
fn the_file_comes_back_after_a_rebuild_and_goes_with_the_board() {
    let scene = Scene::new();
    scene.grade(&pass());
    scene.board.publish();
    let published = scene.published();
    fs::remove_file(&published).unwrap();
    assert_eq!(scene.shown()["state"], "solved");
    drop(scene.board);
    assert!(!published.exists());
}

#[test]
fn publishing_nothing_new_renews_the_date() {
    let scene = Scene::new();
    let file = File::options().write(true).open(scene.published()).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    scene.board.publish();
    assert_ne!(stamp(&scene.published()).unwrap().0, SystemTime::UNIX_EPOCH);
}

#[cfg(unix)]
#[test]
fn an_answer_that_cannot_be_read_to_its_end_does_not_stop_the_board() {
    let pipe: fn(&Path) =
        |path| assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
    let huge: fn(&Path) = |path| File::create(path).unwrap().set_len(2 << 20).unwrap();
    for spoil in [pipe, huge] {
        let scene = Scene::new();
        scene.grade(&Verdict::Checked(Vec::new()));
        fs::remove_file(scene.answer()).unwrap();
        spoil(&scene.answer());
        assert_eq!(scene.shown()["state"], "changed");
        assert_eq!(lock(&scene.board.sheet).rows[0].text, None);
    }
}
