//! Follows the `Err` of an expired timeout, or its like, to the code that handles it.

use super::{Body, Id, Kind, is_among};

/// Methods that leave a failure a failure.
const KEEP_FAILURE: &str = "map map_err context with_context wrap_err wrap_err_with and_then \
    inspect inspect_err flatten as_ref into_diagnostic change_context attach_printable into";

/// What runs after a future was dropped.
#[derive(Clone, Default)]
pub struct Aftermath {
    pub starts: Vec<Id>,
    /// The frame returns the failure at once.
    pub fails: bool,
}

impl Aftermath {
    pub fn at(starts: Vec<Id>) -> Aftermath {
        let fails = false;
        Aftermath { starts, fails }
    }
}

impl Body {
    /// What runs when the value of `id` is the variant `failure`, such as `Err` or `None`.
    pub fn when_it_is(&self, mut id: Id, mut failure: &str) -> Aftermath {
        let returned = Aftermath {
            starts: Vec::new(),
            fails: true,
        };
        loop {
            let (receiver, value) = match self.receiver_of(id) {
                Some(found) if !self.is_result(id) => found,
                _ if failure == "Err" => return returned,
                _ => break,
            };
            let is_first = self.children(receiver).first() == Some(&value);
            failure = match (self.kind(receiver), self.callee(receiver), failure) {
                (Kind::Try, _, "Ok" | "Some") => break,
                (Kind::Try, ..) => return returned,
                (Kind::Choice, ..) => return Aftermath::at(self.arms_for(receiver, failure, None)),
                (Kind::Bind, ..) if let Some(mention) = self.first_test_of(receiver) => {
                    id = mention;
                    continue;
                }
                (Kind::Select, ..) if let Some(arm) = self.arm_of(value) => {
                    let is_whole = matches!(self.kind(arm), Kind::Arm(it) if it == "_");
                    id = match self.first_test_of(self.entry(arm)).filter(|_| is_whole) {
                        Some(mention) => mention,
                        None => return Aftermath::at(vec![self.entry(arm)]),
                    };
                    continue;
                }
                (Kind::Borrow, ..) => failure,
                (Kind::Not, _, "true") => "false",
                (Kind::Not, _, "false") => "true",
                (Kind::Method(_), method, _) if is_first => match method {
                    "unwrap" | "expect" => return Aftermath::default(),
                    "is_err" | "is_none" => "true",
                    "is_ok" | "is_some" | "is_ok_and" | "is_some_and" => "false",
                    "ok" => "None",
                    "ok_or" | "ok_or_else" => "Err",
                    "unwrap_or" | "unwrap_or_else" if self.makes_error(receiver) => "Err",
                    _ if is_among(method, KEEP_FAILURE) => failure,
                    _ => break,
                },
                _ => break,
            };
            id = receiver;
        }
        Aftermath::at(self.after(id))
    }

    /// What runs when the value of `id` is these variants, each inside the one before.
    pub fn when_it_gives(&self, id: Id, variants: &[String]) -> Aftermath {
        let receiver = self.receiver_of(id).map(|it| (it.0, self.kind(it.0)));
        match (variants, receiver) {
            ([outer, inner @ ..], Some((tried, Kind::Try))) if is_among(outer, "Ok Some") => {
                self.when_it_gives(tried, inner)
            }
            ([outer, inner @ ..], Some((choice, Kind::Choice))) => {
                Aftermath::at(self.arms_for(choice, outer, inner.first()))
            }
            ([outer, ..], _) if !is_among(outer, "Ok Some") => self.when_it_is(id, outer),
            _ => Aftermath::at(self.after(id)),
        }
    }

    /// `Ok` and `Closed` in `Ok(Status::Closed)`.
    pub fn variants_of(&self, value: Id) -> Vec<String> {
        let name = |&id: &Id| match self.kind(id) {
            Kind::Path(path) | Kind::Call(path) | Kind::Struct(path) => {
                let name = path.last();
                let is_variant =
                    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
                is_variant.then(|| name.to_owned())
            }
            Kind::Literal(it) if is_among(it, "true false") => Some(it.clone()),
            _ => None,
        };
        std::iter::successors(Some(value), |&it| self.children(it).first().copied())
            .take(2)
            .map_while(|it| name(&it))
            .collect()
    }

    /// Whether an outcome is returned or logged as a fault, and is not taken in silence.
    pub fn is_complaint(&self, aftermath: &Aftermath) -> bool {
        let complains = |id: Id| is_among(self.callee(id), "Err error warn");
        aftermath.fails
            || self
                .handlers(aftermath)
                .any(|it| self.nearby(it).any(complains))
            || self.handler_says(aftermath, "timeout timed")
    }

    /// Whether the arm that handles an outcome has one of these fragments in a name or a message.
    pub fn handler_says(&self, aftermath: &Aftermath, fragments: &str) -> bool {
        self.handlers(aftermath)
            .any(|it| self.speaks_of(it, fragments))
    }

    fn handlers(&self, aftermath: &Aftermath) -> impl Iterator<Item = Id> {
        aftermath.starts.iter().filter_map(|&start| {
            let around = std::iter::once(start).chain(self.ancestors(start));
            (around.take_while(|&it| self.entry(it) == start))
                .find(|&it| matches!(self.kind(it), Kind::Arm(_)))
        })
    }

    /// The handler of a future in a `select!`, or in `match select(left, right).await`.
    pub fn arm_of(&self, future: Id) -> Option<Id> {
        let select = self.parent(future)?;
        let position = self.children(select).binary_search(&future).ok()?;
        let around = self.parent(select)?;
        match (self.kind(select), self.kind(around)) {
            (Kind::Select, _) => self.children(around).get(position + 1).copied(),
            (Kind::Call(path), Kind::Await) if path.last() == "select" => {
                let side = Kind::Arm((*["Left", "Right"].get(position)?).into());
                let arms = self.children(self.parent(around)?).iter();
                arms.copied().find(|&it| *self.kind(it) == side)
            }
            _ => None,
        }
    }

    fn makes_error(&self, call: Id) -> bool {
        let fallback = self.children(call)[1..].iter();
        (fallback.flat_map(|&it| self.subtree(it))).any(|it| self.callee(it) == "Err")
    }

    fn arms_for(&self, choice: Id, variant: &str, payload: Option<&String>) -> Vec<Id> {
        let fits = |entry: &Id| {
            (payload.zip(self.payloads.get(entry)))
                .is_none_or(|(it, wanted)| is_among(it, wanted) || is_among("_", wanted))
        };
        let matching = |wanted: &str| -> Vec<Id> {
            let arms = self.children(choice)[1..].iter();
            arms.filter(|&&arm| matches!(self.kind(arm), Kind::Arm(it) if is_among(wanted, it)))
                .map(|&arm| self.entry(arm))
                .filter(fits)
                .collect()
        };
        let named = matching(variant);
        if named.is_empty() {
            matching("_")
        } else {
            named
        }
    }

    fn first_test_of(&self, bind: Id) -> Option<Id> {
        self.variables[self.bound_at(bind).next()?]
            .mentions
            .first()
            .copied()
    }

    /// The variables that a `Bind` declares.
    pub fn bound_at(&self, bind: Id) -> std::ops::Range<usize> {
        let before = |limit| {
            self.variables
                .partition_point(|it| it.declared < Some(limit))
        };
        before(bind)..before(bind + 1)
    }
}
