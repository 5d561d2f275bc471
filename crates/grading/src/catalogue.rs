//! Which exercises there are: the book's `exercise` directives, in reading order.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::kit::Kit;
use crate::verdict::Finding;
use crate::{directive, files, select};

/// The crates of the job, which every answer may use.
pub const TOOLS: [&str; 3] = ["tokio", "tokio_util", "futures"];

#[derive(Clone)]
pub struct Course {
    pub root: PathBuf,
    /// In reading order, relative to the root.
    pub pages: Vec<String>,
    pub exercises: Vec<Exercise>,
    /// The path that `exercises` has been narrowed to.
    pub path: Option<String>,
}

#[derive(Clone)]
pub struct Exercise {
    /// `chapter/name`.
    pub id: String,
    /// The page that teaches it, relative to the root.
    pub page: String,
    pub about: About,
}

/// The `.toml` file beside an exercise's checks.
#[derive(Clone, Deserialize, Hash)]
#[serde(deny_unknown_fields)]
pub struct About {
    pub title: String,
    /// What the answer may import besides `std` and the [`TOOLS`]: a crate, or `crate::item`.
    #[serde(default)]
    pub given: Vec<String>,
    pub withheld: Option<Withheld>,
    /// The only system, or family of systems, that can run it.
    pub needs: Option<System>,
    #[serde(default)]
    pub kit: Kit,
    /// An estimate, for one that takes longer than `book/paths.toml` allows for an exercise.
    pub minutes: Option<usize>,
    pub hints: Vec<String>,
    /// If there are any, the answer is a set of tests, and these take the place of checks.
    #[serde(default, rename = "implementation")]
    pub implementations: Vec<Implementation>,
    /// If there are any, the exercise is an incident, whose faults are shown one at a time.
    #[serde(default, rename = "symptom")]
    pub symptoms: Vec<Symptom>,
}

/// Code that a learner's tests run on. They must pass on a right one, and fail on any other.
#[derive(Clone, Deserialize, Hash)]
#[serde(deny_unknown_fields)]
pub struct Implementation {
    /// The value of the variable `IMPLEMENTATION`, and the name of its check.
    pub name: String,
    #[serde(default)]
    pub right: bool,
    /// What follows "It", such as "gives up after 31 s".
    pub does: String,
    pub hint: String,
}

#[derive(Clone, Deserialize, Hash)]
#[serde(deny_unknown_fields)]
pub struct Symptom {
    /// The check that fails for as long as the fault is there.
    pub check: String,
    pub hints: Vec<String>,
}

/// The hints for where a learner is.
pub struct Hints<'a> {
    /// What the count of those seen is stored under: `ID`, or `ID#CHECK` for a symptom's.
    pub key: String,
    pub texts: &'a [String],
}

/// The parts of the [`TOOLS`] that would do an exercise's work for the learner.
#[derive(Clone, Deserialize, Hash)]
#[serde(deny_unknown_fields)]
pub struct Withheld {
    /// Paths of up to four segments. A module stands for everything in it.
    pub items: Vec<String>,
    /// A sentence.
    pub why: String,
}

impl About {
    pub fn withheld_items(&self) -> &[String] {
        self.withheld
            .as_ref()
            .map_or(&[], |withheld| &withheld.items)
    }

    /// Such as "`std`, `tokio` and `ctxtree`".
    pub fn allowed_imports(&self) -> String {
        let given = self.given.iter().map(String::as_str);
        in_words(["std"].into_iter().chain(TOOLS).chain(given))
    }
}

pub fn in_words<'a>(names: impl Iterator<Item = &'a str>) -> String {
    match &Vec::from_iter(names.map(|name| format!("`{name}`")))[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        few => few.concat(),
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Hash)]
#[serde(rename_all = "lowercase")]
pub enum System {
    Unix,
    Linux,
    Windows,
}

impl System {
    pub fn is_this_one(self) -> bool {
        match self {
            System::Unix => cfg!(unix),
            System::Linux => cfg!(target_os = "linux"),
            System::Windows => cfg!(windows),
        }
    }
}

impl Course {
    /// The root of the course that the current folder is in.
    pub fn root_here() -> Result<PathBuf> {
        let here = env::current_dir().context("cannot tell the current folder")?;
        let root = here
            .ancestors()
            .find(|folder| folder.join("book.toml").is_file())
            .with_context(|| format!("no book.toml in {} or above it", here.display()))?;
        Ok(root.to_owned())
    }

    pub fn open(root: &Path) -> Result<Course> {
        let mut exercises = Vec::<Exercise>::new();
        let pages = Vec::from_iter(pages(&files::read(&root.join("book/SUMMARY.md"))?));
        for page in &pages {
            let text = files::read(&root.join(page))?;
            for found in directive::find_all(&text).filter(|found| found.name == "exercise") {
                let id = found.arguments;
                ensure!(
                    id.contains('/'),
                    "{page}: the id `{id}` is not `chapter/name`"
                );
                let is_new = exercises.iter().all(|exercise| exercise.id != id);
                ensure!(is_new, "{page}: the exercise `{id}` is set twice");
                let about = root.join(about_path(id));
                exercises.push(Exercise {
                    id: id.to_owned(),
                    about: files::read_toml(&about).with_context(|| format!("in {page}"))?,
                    page: page.clone(),
                });
            }
        }
        Ok(Course {
            root: root.to_owned(),
            pages,
            exercises,
            path: None,
        })
    }

    /// The exercises that any of the words name, or all of them for no words.
    pub fn select(&self, words: &[String]) -> Result<Vec<&Exercise>> {
        select::any_of(&self.exercises, words)
    }

    pub fn select_one(&self, word: &str) -> Result<&Exercise> {
        select::one(&self.exercises, word)
    }
}

fn pages(summary: &str) -> impl Iterator<Item = String> {
    summary.lines().filter_map(|line| {
        let (_, link) = line.trim_end().rsplit_once("](")?;
        Some(format!("book/{}.md", link.strip_suffix(".md)")?))
    })
}

// Paths are relative to the root, with `/` on every system. These three take an id, which an
// update knows of exercises that are not in the catalogue.

pub fn answer_path(id: &str) -> String {
    format!("exercises/{id}.rs")
}

pub fn about_path(id: &str) -> String {
    let (chapter, name) = select::chapter_and_name(id);
    format!("exercises/{chapter}/checks/{name}.toml")
}

pub fn solution_path(id: &str) -> String {
    format!("solutions/{id}.rs")
}

impl Exercise {
    pub fn chapter(&self) -> &str {
        select::chapter_and_name(&self.id).0
    }

    pub fn is_written_tests(&self) -> bool {
        !self.about.implementations.is_empty()
    }

    /// Those of the symptom on show, if there is one.
    pub fn hints(&self, finding: Option<&Finding>) -> Hints<'_> {
        let failed = finding.and_then(Finding::first_failure).map(|it| it.0);
        let mut symptoms = self.about.symptoms.iter();
        let (key, texts) = match symptoms.find(|it| Some(it.check.as_str()) == failed) {
            Some(Symptom { check, hints }) => (format!("{}#{check}", self.id), hints),
            None => (self.id.clone(), &self.about.hints),
        };
        Hints { key, texts }
    }

    pub fn runs_here(&self) -> bool {
        self.about.needs.is_none_or(System::is_this_one)
    }

    pub fn file(&self) -> String {
        answer_path(&self.id)
    }

    pub fn checks(&self) -> String {
        let (chapter, name) = select::chapter_and_name(&self.id);
        format!("exercises/{chapter}/checks/{name}.rs")
    }

    pub fn solution(&self) -> String {
        solution_path(&self.id)
    }

    /// Relative to the built book: `book/tree/guard.md` is served as `tree/guard.html`.
    pub fn html_page(&self) -> String {
        let stem = self.page.strip_prefix("book/").unwrap_or(&self.page);
        format!("{}.html", stem.strip_suffix(".md").unwrap_or(stem))
    }

    pub fn variants(&self) -> String {
        format!("solutions/{}.toml", self.id)
    }
}

impl select::Named for Exercise {
    const KIND: &str = "exercise";

    fn id(&self) -> &str {
        &self.id
    }
}
