//! One run: find the files, learn what their names mean, then check each.

use std::path::PathBuf;

use rayon::prelude::*;

use crate::files::{self, File};
use crate::finding::Located;
use crate::names::Index;
use crate::package::Packages;
use crate::problem::Problem;
use crate::{allow, check, nesting, source};

#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Located>,
    pub problems: Vec<Problem>,
    pub files_checked: usize,
}

pub fn run(paths: &[PathBuf], exclude: &[String]) -> Outcome {
    let mut outcome = Outcome::default();
    let wanted = files::wanted(paths, exclude, &mut outcome.problems);
    let threads = rayon::ThreadPoolBuilder::new().stack_size(nesting::STACK_BYTES);
    match threads.build() {
        Ok(pool) => pool.install(|| check_all(&wanted, &mut outcome)),
        Err(error) => outcome.problems.push(Problem::Threads(error)),
    }
    outcome
}

// A syntax tree cannot leave its thread, and is many times the size of its file. So none is kept:
// a file is parsed once for the index and once more for the rules.
fn check_all(wanted: &[File], outcome: &mut Outcome) {
    let packages = Packages::around(wanted, &mut outcome.problems);
    let index = Index::build(wanted, &packages);
    let results: Vec<_> = wanted
        .par_iter()
        .map(|file| check_one(file, &index))
        .collect();
    for result in results {
        match result {
            Ok(findings) => {
                outcome.files_checked += 1;
                outcome.findings.extend(findings);
            }
            Err(problem) => outcome.problems.push(problem),
        }
    }
}

fn check_one(file: &File, index: &Index) -> Result<Vec<Located>, Problem> {
    source::with_parsed(&file.shown, |source| {
        let found = check::file(&source.syntax, index, index.top_of(file));
        let lines: Vec<_> = source.text.lines().collect();
        allow::apply(source.text, source.tokens, found)
            .into_iter()
            .map(|finding| finding.locate(&file.shown, &lines))
            .collect()
    })
}
