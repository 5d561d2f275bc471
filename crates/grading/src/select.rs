//! Matches what a person typed against `chapter/name` ids.

use anyhow::{Result, bail};

pub trait Named {
    const KIND: &str;

    fn id(&self) -> &str;
}

pub fn chapter_and_name(id: &str) -> (&str, &str) {
    id.split_once('/').unwrap_or(("", id))
}

/// Those that any of the words match, in their own order. No words match all.
pub fn any_of<'a, T: Named>(all: &'a [T], words: &[String]) -> Result<Vec<&'a T>> {
    let mut ids = Vec::new();
    for word in words {
        ids.extend(matching(all, word)?.into_iter().map(T::id));
    }
    let wanted = |item: &&T| words.is_empty() || ids.contains(&item.id());
    Ok(all.iter().filter(wanted).collect())
}

pub fn one<'a, T: Named>(all: &'a [T], word: &str) -> Result<&'a T> {
    match matching(all, word)?[..] {
        [only] => Ok(only),
        ref several => {
            let ids: Vec<_> = several.iter().map(|item| item.id()).collect();
            bail!("`{word}` could be any of: {}", ids.join(", "))
        }
    }
}

/// A whole id, chapter or name matches only itself; anything else matches as part of an id.
fn matching<'a, T: Named>(all: &'a [T], typed: &str) -> Result<Vec<&'a T>> {
    let word = as_id(typed);
    let spellings = |item: &'a T| {
        let (chapter, name) = chapter_and_name(item.id());
        [item.id(), chapter, name]
    };
    let mut found: Vec<_> = all
        .iter()
        .filter(|item| spellings(item).contains(&&*word))
        .collect();
    if found.is_empty() {
        found.extend(all.iter().filter(|item| item.id().contains(&word)));
    }
    if !found.is_empty() {
        return Ok(found);
    }
    let likeness = |text| strsim::jaro_winkler(&word, text);
    let nearest = all
        .iter()
        .flat_map(|item| {
            let [id, chapter, name] = spellings(item);
            [(id, id), (chapter, chapter), (name, id)]
        })
        .max_by(|a, b| likeness(a.0).total_cmp(&likeness(b.0)));
    let suggestion = nearest.map_or_else(String::new, |(_, id)| format!(" Did you mean `{id}`?"));
    bail!("no {} matches `{typed}`.{suggestion}", T::KIND)
}

/// Accepts a file's path, either slash, any letter case, and hyphens for underscores.
fn as_id(typed: &str) -> String {
    let path = typed.to_lowercase().replace('\\', "/").replace('-', "_");
    let parts: Vec<_> = path
        .split('/')
        .filter(|part| !["", ".", "exercises"].contains(part))
        .collect();
    let id = parts[parts.len().saturating_sub(2)..].join("/");
    id.rsplit_once('.')
        .map_or(&*id, |(stem, _)| stem)
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Named for &str {
        const KIND: &'static str = "exercise";

        fn id(&self) -> &str {
            self
        }
    }

    const IDS: &[&str] = &[
        "tree/guard",
        "tree/deep_tree",
        "values/lost_guard",
        "values/subtree",
    ];

    fn ids(word: &str) -> Vec<&str> {
        let found = any_of(IDS, &[word.to_owned()]).unwrap();
        found.into_iter().copied().collect()
    }

    #[test]
    fn a_whole_name_beats_a_part() {
        assert_eq!(ids("guard"), ["tree/guard"]);
        assert_eq!(ids("tree"), ["tree/guard", "tree/deep_tree"]);
        assert_eq!(ids("guar"), ["tree/guard", "values/lost_guard"]);
    }

    #[test]
    fn an_id_is_found_however_it_is_typed() {
        for word in [
            "Tree/Deep-Tree",
            r"exercises\tree\deep_tree.rs",
            "/home/a b/course/exercises/tree/deep_tree.rs",
            "deep_tree.rs",
        ] {
            assert_eq!(ids(word), ["tree/deep_tree"], "{word}");
        }
        assert_eq!(ids("./exercises/values/").len(), 2);
    }

    #[test]
    fn a_miss_suggests_the_nearest() {
        let error = |word| one(IDS, word).unwrap_err().to_string();
        assert!(error("gaurd").ends_with("Did you mean `tree/guard`?"));
        assert!(error("vlaues").ends_with("Did you mean `values`?"));
        assert!(error("tree").contains("tree/guard, tree/deep_tree"));
    }
}
