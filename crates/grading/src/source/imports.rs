//! Keeps an answer to the finished parts that its exercise gives it.
//!
//! It stops a learner from skipping the lesson by accident or by an editor's auto-import. It is
//! no sandbox.

use super::paths::{Path, Paths};
use crate::verdict::Lesson;

pub fn refusal(paths: &Paths, crates: &[&str], given: &[String]) -> Option<Lesson> {
    if let Some(mention) = &paths.other_file {
        return Some(Lesson::new(
            "the answer is one file",
            format!("it uses `{mention}`"),
            "Only this file is graded. Move that code into it; `mod name { ... }` is fine.",
        ));
    }
    let leads_outside = |path: &&Path| {
        let root = path.segments[0].as_str();
        // One name alone, outside an import, is a variable.
        (path.is_import || path.segments.len() > 1)
            && !paths.is_bound(path)
            && (crates.contains(&root) || root == "crate" || (root == "super" && !path.in_module))
    };
    let withheld = paths.all.iter().filter(leads_outside).find_map(|path| {
        let item = path.segments[..path.segments.len().min(2)].join("::");
        (!given.contains(&path.segments[0]) && !given.contains(&item)).then_some(item)
    })?;
    let allowed: String = given.iter().map(|part| format!(", `{part}`")).collect();
    Some(Lesson::new(
        &format!("it uses only `std`{allowed}"),
        format!("it uses `{withheld}`"),
        "The rest is what this exercise has you write. Did your editor add an import?",
    ))
}
