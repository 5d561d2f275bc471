//! The rules' names, and where the book explains each.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    LostGuard,
    FreshRoot,
    TodoContext,
    UnusedContext,
    UncheckedLoop,
    ContextInStruct,
    ContextNotFirst,
    OptionalContext,
    PrimitiveValue,
    MutableValue,
    BadAllow,
}

pub struct About {
    pub name: &'static str,
    pub reports: &'static str,
    /// Under `book/`, without the extension.
    pub page: &'static str,
}

impl Rule {
    /// All but `BadAllow`, which no comment can allow.
    pub const ALLOWABLE: [Rule; 10] = [
        Rule::LostGuard,
        Rule::FreshRoot,
        Rule::TodoContext,
        Rule::UnusedContext,
        Rule::UncheckedLoop,
        Rule::ContextInStruct,
        Rule::ContextNotFirst,
        Rule::OptionalContext,
        Rule::PrimitiveValue,
        Rule::MutableValue,
    ];

    pub fn name(self) -> &'static str {
        self.about().name
    }

    pub fn about(self) -> About {
        let (name, reports, page) = match self {
            Rule::LostGuard => (
                "lost-guard",
                "a guard bound to `_`, dropped as a temporary, or forgotten",
                "antipatterns/guards",
            ),
            Rule::FreshRoot => (
                "fresh-root",
                "`background()` in a function that was given a context",
                "antipatterns/roots",
            ),
            Rule::TodoContext => (
                "todo-context",
                "`Context::todo()` outside tests",
                "antipatterns/optional",
            ),
            Rule::UnusedContext => (
                "unused-context",
                "a context parameter that is never used or passed on",
                "antipatterns/optional",
            ),
            Rule::UncheckedLoop => (
                "unchecked-loop",
                "an unbounded loop that never consults its context",
                "antipatterns/loops",
            ),
            Rule::ContextInStruct => (
                "context-in-struct",
                "a context stored in a field",
                "antipatterns/stored",
            ),
            Rule::ContextNotFirst => (
                "context-not-first",
                "a context parameter that is not first, after `self`",
                "antipatterns/linter",
            ),
            Rule::OptionalContext => (
                "optional-context",
                "`Option<Context>` as a parameter or a field",
                "antipatterns/optional",
            ),
            Rule::PrimitiveValue => (
                "primitive-value",
                "a bare string or number as a context value",
                "values/keys",
            ),
            Rule::MutableValue => (
                "mutable-value",
                "a lock or a cell as a context value",
                "antipatterns/luggage",
            ),
            Rule::BadAllow => (
                "bad-allow",
                "an allow comment that is malformed or allows nothing",
                "antipatterns/linter",
            ),
        };
        About {
            name,
            reports,
            page,
        }
    }
}
