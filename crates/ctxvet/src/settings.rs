//! `[package.metadata.ctxvet]` and `[workspace.metadata.ctxvet]`.

use serde::Deserialize;

use crate::finding::Finding;
use crate::flow::Safety;
use crate::rule::Rule;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Table {
    disable: Vec<RuleName>,
    enable: Vec<RuleName>,
    cancel_safe: Vec<FunctionName>,
    cancel_unsafe: Vec<FunctionName>,
}

/// The package's table, then the workspace's. The first that has an opinion decides.
#[derive(Default)]
pub struct Settings(pub Vec<Table>);

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
struct RuleName(&'static Rule);

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
struct FunctionName {
    owner: Option<String>,
    name: String,
}

impl Settings {
    pub const NONE: &Settings = &Settings(Vec::new());

    pub fn reports(&self, finding: &Finding, is_audit: bool) -> bool {
        let rule = finding.rule;
        let lists = self
            .0
            .iter()
            .flat_map(|it| [(&it.disable, false), (&it.enable, true)]);
        let mut naming = lists.filter(|(list, _)| list.iter().any(|it| it.0 == rule));
        let is_on = (naming.next()).map_or(rule.is_default || is_audit, |(_, is_on)| is_on);
        is_on && (finding.assumption.is_none() || is_audit)
    }

    /// `owners` are the names that may stand before the function's: its type, trait or module.
    pub fn safety(&self, owners: &[&str], name: &str) -> Option<Safety> {
        let is_it = |it: &FunctionName| {
            it.name == name && it.owner.as_deref().is_none_or(|it| owners.contains(&it))
        };
        let mut lists = (self.0.iter()).flat_map(|it| {
            [
                (&it.cancel_unsafe, Safety::Unsafe),
                (&it.cancel_safe, Safety::Safe),
            ]
        });
        Some(lists.find(|(list, _)| list.iter().any(is_it))?.1)
    }
}

impl TryFrom<String> for RuleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let unknown = || {
            format!(
                "there is no rule `{name}`; name one of: {}",
                Rule::optional_names()
            )
        };
        Rule::optional(&name).map(RuleName).ok_or_else(unknown)
    }
}

impl TryFrom<String> for FunctionName {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        let is_name =
            |it: &str| !it.is_empty() && it.chars().all(|it| it == '_' || it.is_alphanumeric());
        match Vec::from_iter(path.split("::"))[..] {
            [name] if is_name(name) => Ok(FunctionName {
                owner: None,
                name: name.into(),
            }),
            [owner, name] if is_name(owner) && is_name(name) => Ok(FunctionName {
                owner: Some(owner.into()),
                name: name.into(),
            }),
            _ => Err(format!(
                "`{path}` is not written as `function`, `module::function` or `Type::method`"
            )),
        }
    }
}
