//! What every rule says about itself.

use std::cmp::Ordering;

use crate::rules;

pub struct Rule {
    pub name: &'static str,
    pub reports: &'static str,
    /// Under `book/`, without the extension.
    pub page: &'static str,
    /// Whether its findings that assume nothing are reported without `--audit`. Not if under four
    /// fifths of them were real, in code that it was not tuned on.
    pub is_default: bool,
    pub explanation: &'static str,
    /// Code that the rule reports, and the same code repaired.
    pub bug: &'static str,
    pub repair: &'static str,
}

impl Rule {
    pub fn named(name: &str) -> Option<&'static Rule> {
        rules::ALL.iter().copied().find(|it| it.name == name)
    }

    /// Any but `bad-allow`, which can be neither allowed nor turned off.
    pub fn optional(name: &str) -> Option<&'static Rule> {
        Rule::named(name).filter(|it| it.is_optional())
    }

    pub fn optional_names() -> String {
        let optional = rules::ALL.iter().filter(|it| it.is_optional());
        Vec::from_iter(optional.map(|it| it.name)).join(", ")
    }

    fn is_optional(&self) -> bool {
        *self != rules::bad_allow::RULE
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Rule) -> bool {
        self.name == other.name
    }
}

impl Eq for Rule {}

impl PartialOrd for Rule {
    fn partial_cmp(&self, other: &Rule) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Rule {
    fn cmp(&self, other: &Rule) -> Ordering {
        self.name.cmp(other.name)
    }
}
