//! One run: find the files, learn what their names mean and their functions do, then check each.

use std::collections::HashMap;
use std::path::PathBuf;

use proc_macro2::TokenStream;
use rayon::prelude::*;

use crate::files::{self, Exclusions, File};
use crate::finding::Located;
use crate::names::Index;
use crate::package::Packages;
use crate::problem::Problem;
use crate::program::Program;
use crate::{allow, check, flow, nesting, rules, source};

#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Located>,
    pub problems: Vec<Problem>,
    pub files_checked: usize,
}

pub fn run(paths: &[PathBuf], exclude: &[String], is_audit: bool) -> Outcome {
    let mut outcome = Outcome::default();
    let threads = rayon::ThreadPoolBuilder::new().stack_size(nesting::STACK_BYTES);
    match (Exclusions::new(exclude), threads.build()) {
        (Ok(excluded), Ok(pool)) => {
            pool.install(|| check_all(paths, &excluded, is_audit, &mut outcome))
        }
        (Err(error), _) => outcome.problems.push(error.into()),
        (_, Err(error)) => outcome.problems.push(Problem::Threads(error)),
    }
    outcome
}

// A syntax tree cannot leave its thread, and is many times the size of its file. So none is kept:
// a file is parsed once for the index and the functions, and again if the rules on types may apply.
fn check_all(paths: &[PathBuf], excluded: &Exclusions, is_audit: bool, outcome: &mut Outcome) {
    let mut wanted = files::wanted(paths, excluded, &mut outcome.problems);
    let packages = Packages::around(&wanted, &mut outcome.problems);
    let (index, functions) = Index::build(&wanted, &packages, flow::functions);
    index.add_modules(&mut wanted, excluded, &mut outcome.problems);
    let program = Program::build(&index, functions.into_iter().flatten().collect());

    let shown = HashMap::from_iter(wanted.iter().map(|it| (&*it.canonical, &*it.shown)));
    let leads = index.leads();
    let check_one = |file: &File| {
        let top = index.top_of(file);
        let mut found = rules::follow_calls(&program, top);
        let text = source::read(&file.shown)?;
        let found =
            if !index.has_parsed(top) || text.contains(allow::MARKER) || leads.occur_in(&text) {
                source::with_parsed(&file.shown, |source| {
                    found.extend(check::file(&source.syntax, &index, top));
                    allow::apply(source.text, source.tokens, found)
                })?
            } else {
                allow::apply(&text, TokenStream::new(), found)
            };
        let lines: Vec<_> = text.lines().collect();
        let on = found
            .into_iter()
            .filter(|it| index.settings(top).reports(it, is_audit));
        Ok(Vec::from_iter(
            on.map(|it| it.locate(&file.shown, &lines, &shown)),
        ))
    };
    let results: Vec<_> = wanted.par_iter().map(check_one).collect();
    for result in results {
        match result {
            Ok(findings) => {
                outcome.files_checked += 1;
                outcome.findings.extend(findings);
            }
            Err(problem) => outcome.problems.push(problem),
        }
    }
    // The process is about to end, and one thread would free these node by node.
    std::mem::forget(program);
    std::mem::forget(index);
}
