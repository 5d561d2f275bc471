//! The functions of an application that `main` never reaches.
//!
//! This goes by the names in the text, since a call that is not resolved, or is in a macro, counts too.

use std::collections::{HashMap, HashSet};

use super::{Code, Program};
use crate::flow::{Function, is_among};
use crate::names::Nominal;
use crate::source;

/// Any other attribute may register its function somewhere.
const INERT: &str = "allow expect cfg cold deprecated inline instrument must_use track_caller";

/// What each function mentions, by its number, and under `None` what is mentioned outside them.
type Mentions = HashMap<Option<usize>, HashSet<String>>;

impl Code<'_> {
    pub fn is_unused(self) -> bool {
        let program = self.program;
        program.index.is_in_application(self.function.home)
            && !program.is_used.get_or_init(|| program.find_used())[self.number]
    }

    /// The names that must all be mentioned for it to run: its own, and its type's.
    fn needed_names(&self) -> Vec<&str> {
        let (function, index) = (self.function, self.program.index);
        if function.name == "main"
            || self.is_handler()
            || !index.is_in_application(function.home)
            || function.attributes.iter().any(|it| !is_among(it, INERT))
        {
            return Vec::new();
        }
        let is_record = matches!(self.own_type(), Nominal::Record(_));
        let owner = (function.owner_names().into_iter().next()).filter(|_| is_record);
        // A trait's method may be called by another crate, or by an operator.
        let own = function.of_trait.is_none().then_some(&*function.name);
        own.into_iter().chain(owner).collect()
    }
}

impl Program<'_> {
    fn find_used(&self) -> Vec<bool> {
        let mentions = self.mentions();
        let codes = Vec::from_iter((0..self.functions.len()).map(|it| self.code(it)));
        let mut missing = vec![usize::MAX; codes.len()];
        let mut waiting = HashMap::<_, Vec<_>>::new();
        let mut pending = vec![None];
        for code in codes.iter().filter(|it| !it.is_test()) {
            let needed = code.needed_names();
            missing[code.number] = needed.len();
            pending.extend(needed.is_empty().then_some(Some(code.number)));
            for name in needed {
                waiting.entry(name).or_default().push(code.number);
            }
        }
        while let Some(user) = pending.pop() {
            let names = mentions.get(&user).into_iter().flatten();
            for number in names.filter_map(|it| waiting.remove(&**it)).flatten() {
                missing[number] -= 1;
                pending.extend((missing[number] == 0).then_some(Some(number)));
            }
        }
        missing.into_iter().map(|it| it == 0).collect()
    }

    fn mentions(&self) -> Mentions {
        let mut mentions = Mentions::new();
        for top in self.index.tops().filter(|&it| !self.index.is_test_file(it)) {
            // If the file is one of those to check, its problem is reported then.
            let text = source::read(self.index.path_of(top)).unwrap_or_default();
            let mut holders = vec![None; text.lines().count() + 1];
            for code in self.functions_in(top) {
                let lines = code.function.at.start().line..=code.function.last_line;
                (holders.get_mut(lines).unwrap_or_default()).fill(Some(code.number));
            }
            let mut is_import = false;
            for (line, &holder) in text.lines().map(str::trim).zip(&holders[1..]) {
                let mut first_words = line.split(' ').skip_while(|it| it.starts_with("pub"));
                let keyword = first_words.next().unwrap_or_default();
                is_import |= keyword == "use";
                let only_declares = (is_import && !line.contains(" as "))
                    || (holder.is_none() && keyword.split('<').next() == Some("impl"));
                is_import &= !line.contains(';');
                if !only_declares && !line.starts_with("//") {
                    let known = mentions.entry(holder).or_default();
                    for name in names_in(line, holder.map(|it| &self.functions[it])) {
                        if !known.contains(name) {
                            known.insert(name.into());
                        }
                    }
                }
            }
        }
        mentions
    }
}

/// The words of a line that may stand for a function or a type.
fn names_in<'a>(line: &'a str, holder: Option<&'a Function>) -> impl Iterator<Item = &'a str> {
    let is_gap = |it: char| !it.is_alphanumeric() && it != '_';
    let (mut end, mut is_quoted, mut previous) = (0, false, "");
    line.split_inclusive(is_gap).filter_map(move |piece| {
        let word = piece.trim_end_matches(is_gap);
        let (before, after) = (&line[..end], &line[end + word.len()..]);
        let is_declared = is_among(std::mem::replace(&mut previous, word), "fn mod struct enum");
        // An attribute may name a function in a string.
        let is_text = is_quoted && !line.starts_with('#');
        is_quoted ^= piece.ends_with('"') && !before.ends_with(['\\', '\'']);
        end += piece.len();
        let is_local = |it: &Function| it.body.variables.iter().take(64).any(|it| it.name == word);
        // As in the later lines of a long string.
        let is_prose = after
            .strip_prefix(' ')
            .is_some_and(|it| it.starts_with(char::is_alphabetic) && !it.starts_with("as "));
        let is_mention = match () {
            _ if word.is_empty() || is_declared => false,
            _ if after.starts_with('(') || after.starts_with("::<") => true,
            _ if word.starts_with(char::is_uppercase) => true,
            _ if is_text || is_prose || after.starts_with([':', '.']) || before.ends_with('.') => {
                false
            }
            _ => before.ends_with("::") || !holder.is_some_and(is_local),
        };
        is_mention.then_some(word)
    })
}
