//! The pristine starters, kept in one generated file so that they outlive the learner's edits.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use crate::answer::Answer;
use crate::catalogue::Exercise;
use crate::files;

pub const PATH: &str = "exercises/starters.lock";

pub struct Starters(BTreeMap<String, String>);

impl Starters {
    pub fn load(root: &Path) -> Result<Starters> {
        files::read_toml(&root.join(PATH)).map(Starters)
    }

    pub fn of(&self, exercise: &Exercise) -> Result<&str> {
        let id = &exercise.id;
        let starter = self.0.get(id).map(String::as_str);
        starter.with_context(|| format!("{PATH} lacks {id}: run `cargo course refresh`"))
    }

    pub fn is_starter(&self, exercise: &Exercise, answer: &Answer) -> bool {
        (self.0.get(&exercise.id)).is_some_and(|starter| answer.text() == Some(starter))
    }
}
