//! Keeps an answer from the finished parts that would do its exercise for it.
//!
//! It stops a learner from skipping the lesson by accident or by an editor's auto-import. It is
//! no sandbox.

use super::paths::{Path, Paths};
use crate::catalogue::{About, TOOLS};
use crate::verdict::Lesson;

pub fn refusal(paths: &Paths, crates: &[&str], about: &About) -> Option<Lesson> {
    if let Some(mention) = &paths.other_file {
        return Some(Lesson::new(
            "the answer is one file",
            format!("it uses `{mention}`"),
            "Only this file is graded. Move that code into it; `mod name { ... }` is fine.",
        ));
    }
    if let Some(withheld) = &about.withheld
        && let Some(item) = withheld.items.iter().find(|item| paths.mentions(item))
    {
        let expected = format!("it does without `{item}`");
        return Some(Lesson::new(
            &expected,
            format!("it uses `{item}`"),
            &withheld.why,
        ));
    }
    let given = &about.given;
    let leads_outside = |path: &&Path| {
        let root = path.segments[0].as_str();
        // One name alone, outside an import, is a variable.
        (path.is_import || path.segments.len() > 1)
            && !paths.is_bound(path)
            && !TOOLS.contains(&root)
            && (crates.contains(&root) || root == "crate" || (root == "super" && !path.in_module))
    };
    let other = paths.all.iter().filter(leads_outside).find_map(|path| {
        let item = path.segments[..path.segments.len().min(2)].join("::");
        (!given.contains(&path.segments[0]) && !given.contains(&item)).then_some(item)
    })?;
    Some(Lesson::new(
        &format!("it uses only {}", about.allowed_imports()),
        format!("it uses `{other}`"),
        "This exercise is to be solved without it. Did your editor add the import?",
    ))
}
