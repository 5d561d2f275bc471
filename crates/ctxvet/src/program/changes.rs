//! The calls and assignments that raise or lower a count, a flag or an entry.

use super::Code;
use super::places::Place;
use crate::flow::{Change, Id, Kind, is_among};

#[derive(Clone, Copy, PartialEq)]
pub enum Counted {
    Number,
    Flag,
    Entry,
}

#[derive(Clone, PartialEq)]
pub struct Adjustment {
    pub counted: Counted,
    pub raises: bool,
    /// `None` for a static, or a metric that is looked up by name.
    pub place: Option<Place>,
    /// The name of such a one.
    pub global: String,
}

impl Adjustment {
    pub fn undoes(&self, other: &Adjustment) -> bool {
        let raises = !self.raises;
        Adjustment {
            raises,
            ..self.clone()
        } == *other
    }
}

impl Code<'_> {
    /// What a node adjusts, by itself or through the helper that it calls.
    pub fn adjustments(self, id: Id) -> Vec<Adjustment> {
        let seen_here = |inner: &Adjustment| {
            let place = match &inner.place {
                Some(it) => Some(
                    self.place(*self.children(id).get(it.root)?)?
                        .joined(&it.fields),
                ),
                None => None,
            };
            let is_own = |it: &Place| it.root >= self.function.parameters && !self.is_shared(it);
            (!place.as_ref().is_some_and(is_own)).then(|| Adjustment {
                place,
                ..inner.clone()
            })
        };
        match (self.named_adjustment(id), self.callees(id).next()) {
            (Some(named), _) => vec![named],
            (_, Some(helper)) => helper
                .summary()
                .adjustments
                .iter()
                .filter_map(seen_here)
                .collect(),
            (_, None) => Vec::from_iter(self.adjustment(id)),
        }
    }

    /// A call such as `inc_waiters`, whose name says it all.
    fn named_adjustment(self, call: Id) -> Option<Adjustment> {
        let (first, last) = (
            self.callee(call).split_once('_')?,
            self.callee(call).rsplit_once('_')?,
        );
        let is_verb = |it: &(&str, &str)| {
            is_among(
                it.0,
                "inc incr increment increase dec decr decrement decrease",
            )
        };
        let (verb, what) = [first, (last.1, last.0)]
            .into_iter()
            .find(is_verb)
            .filter(|it| !is_among(it.1, "by gauge"))?;
        Some(Adjustment {
            counted: Counted::Number,
            raises: verb.starts_with("in"),
            place: None,
            global: what.into(),
        })
    }

    fn adjustment(self, id: Id) -> Option<Adjustment> {
        let flag = |value: Id| match self.kind(value) {
            Kind::Literal(it) if is_among(it, "true false") => Some((Counted::Flag, it == "true")),
            // A state such as `Paging`, from which the work returns to `Idle`.
            Kind::Path(path) if path.segments.len() > 1 => match path.last() {
                "Idle" => Some((Counted::Flag, false)),
                it if it.ends_with("ing") || it == "Busy" => Some((Counted::Flag, true)),
                _ => None,
            },
            _ => None,
        };
        let step = |within: Id| {
            let mut names = self.nearby(within).map(|it| self.callee(it));
            let name = names
                .find(|it| is_among(it, "saturating_add saturating_sub checked_add checked_sub"))?;
            Some((Counted::Number, name.ends_with("add")))
        };
        let (target, (counted, raises)) = match (self.kind(id), self.children(id)) {
            (Kind::Assign(_), &[_, target]) if matches!(*self.kind(target), Kind::Variable(it) if self.is_owned(it)) =>
            {
                return None;
            }
            (Kind::Assign(Change::Set), &[value, target]) => {
                (target, flag(value).or_else(|| step(value))?)
            }
            (Kind::Assign(change), &[_, target]) => {
                (target, (Counted::Number, *change == Change::Add))
            }
            (Kind::Method(name), &[target, ref arguments @ ..]) => match (name.as_str(), arguments)
            {
                ("add" | "fetch_add", &[by, ..]) if *self.kind(by) == Kind::Negative => {
                    (target, (Counted::Number, false))
                }
                ("fetch_update", &[.., update]) => (target, step(update)?),
                ("fetch_add" | "inc" | "increment" | "inc_by" | "add" | "add_assign", _) => {
                    (target, (Counted::Number, true))
                }
                ("fetch_sub" | "dec" | "decrement" | "dec_by" | "sub" | "sub_assign", _) => {
                    (target, (Counted::Number, false))
                }
                ("store" | "swap" | "set" | "set_if_not_eq" | "replace", &[value, ..])
                | ("compare_exchange" | "compare_exchange_weak", &[_, value, ..]) => {
                    (target, flag(value)?)
                }
                ("push" | "push_back", [_]) => (target, (Counted::Entry, true)),
                ("retain", [_]) => (target, (Counted::Entry, false)),
                ("insert" | "entry" | "insert_async" | "insert_sync", [_, ..]) => {
                    (target, (Counted::Entry, true))
                }
                (
                    "remove" | "remove_entry" | "remove_async" | "remove_sync" | "swap_remove"
                    | "shift_remove",
                    [_],
                ) => (target, (Counted::Entry, false)),
                _ => return None,
            },
            (Kind::Macro(name), _) if name.ends_with("crement_gauge") => {
                (id, (Counted::Number, name.starts_with("in")))
            }
            _ => return None,
        };
        let table = self
            .table_of(target, 6)
            .filter(|_| counted == Counted::Number);
        let target = table.unwrap_or(target);
        let (place, global) = match self.place(target) {
            Some(place) if place.root < self.function.parameters || self.is_shared(&place) => {
                (Some(place), String::new())
            }
            Some(Place { root, .. }) => (None, self.global(self.variables[root].source?)?),
            None => (None, self.global(target)?),
        };
        Some(Adjustment {
            counted,
            raises,
            place,
            global,
        })
    }

    /// The map that holds a count for each key.
    fn table_of(self, count: Id, depth: usize) -> Option<Id> {
        let inner = match (self.kind(count), self.children(count)) {
            (Kind::Method(name), &[table, _]) if is_among(name, "entry get_mut") => {
                return Some(table);
            }
            (Kind::Method(name), &[entry, ..]) if is_among(name, "or_insert or_default unwrap") => {
                entry
            }
            (Kind::Variable(var), _) => self.variables[*var].source?,
            _ => return None,
        };
        self.table_of(inner, depth.checked_sub(1)?)
    }

    /// Whether this is a field of something that the function was handed, and did not make.
    fn is_shared(self, place: &Place) -> bool {
        let is_made = |it: Id| {
            matches!(self.kind(it), Kind::Struct(_)) || is_among(self.callee(it), "new default")
        };
        !place.fields.is_empty()
            && self.variables[place.root]
                .source
                .is_some_and(|it| !is_made(it))
    }

    pub fn counter_name(self, adjustment: &Adjustment) -> String {
        adjustment
            .place
            .as_ref()
            .map_or_else(|| adjustment.global.clone(), |it| self.name_of(it))
    }

    fn global(self, id: Id) -> Option<String> {
        match (self.kind(id), self.children(id)) {
            (Kind::Path(path), _) => Some(path.last().into()),
            (Kind::Macro(name), _) if name.contains("gauge") => {
                let is_key = |&it: &Id| {
                    matches!(self.kind(it), Kind::Literal(_))
                        || self
                            .words(it)
                            .iter()
                            .any(|it| it.starts_with(char::is_uppercase))
                };
                self.words(self.nearby(id).find(is_key)?).last().cloned()
            }
            (Kind::Field(name), &[base]) => Some(format!("{}.{name}", self.global(base)?)),
            (Kind::Method(_) | Kind::Await | Kind::Try | Kind::Borrow, &[inner, ..]) => {
                self.global(inner)
            }
            (Kind::Call(path), []) if !is_among(path.last(), "new default") => {
                Some(format!("{}()", path.last()))
            }
            _ => None,
        }
    }

    /// What a helper leaves adjusted when it returns.
    pub(super) fn net_adjustments(self) -> Vec<Adjustment> {
        let mut all = Vec::new();
        // It hands its caller a guard.
        if self
            .destructor_of(self.nominal(&self.function.returns))
            .is_some()
        {
            return all;
        }
        for adjustment in self
            .in_frame(self.root())
            .into_iter()
            .flat_map(|it| self.adjustments(it))
        {
            if !all.contains(&adjustment) && all.len() < 8 {
                all.push(adjustment);
            }
        }
        let is_net = |it: &&Adjustment| !all.iter().any(|other| other.undoes(it));
        let outlives = |it: &&Adjustment| {
            it.place
                .as_ref()
                .is_none_or(|it| it.root < self.function.parameters)
        };
        all.iter()
            .filter(is_net)
            .filter(outlives)
            .cloned()
            .collect()
    }
}
