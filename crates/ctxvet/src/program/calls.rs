//! Which functions a call may run.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::{Code, Program, Site};
use crate::flow::{Function, Id, Kind, is_among};
use crate::names::{Index, ItemPath, Nominal, ScopeId, Shape};

/// A call through a trait is followed into this many implementations at most.
const MAX_IMPLEMENTATIONS: usize = 16;
/// A method of a receiver whose type is unknown is found by name, if so few have that name, or
/// if all that have it are of one trait.
const MAX_NAMESAKES: usize = 3;
/// So many of the calls of a function are kept.
const MAX_CALL_SITES: usize = 16;
/// A longer function does more than pass a call on.
const MAX_FORWARDER_NODES: usize = 60;
/// So many crates have methods of these names that the name alone says nothing.
const COMMON: &str = "recv next send read write lock get set tick wait run call flush close \
    shutdown accept connect start stop join insert remove execute acquire reserve status output \
    text json bytes message changed notified cancelled closed ready load store new into clone \
    read_exact read_line read_buf read_until read_to_end read_to_string write_all next_line \
    try_next send_to recv_from query put delete list update kill spawn map take push pop len";

/// Every function, by the ways in which a call can name it.
#[derive(Default)]
pub struct Directory {
    pub owners: Vec<Nominal>,
    pub is_test: Vec<bool>,
    pub is_test_support: Vec<bool>,
    free: HashMap<(ScopeId, String), Vec<usize>>,
    of_type: HashMap<(Nominal, String), Vec<usize>>,
    of_trait: HashMap<(String, String), Vec<usize>>,
    async_methods: HashMap<String, Vec<usize>>,
}

/// What the names in one function stand for.
#[derive(Default)]
pub struct Resolved {
    pub callees: BTreeMap<Id, Vec<usize>>,
    pub variable_types: Vec<Nominal>,
}

impl Directory {
    pub fn of(index: &Index, functions: &[Function]) -> Directory {
        let describe = |function: &Function| {
            let nominal = |shape| index.nominal(function.home, shape, &Nominal::Unknown);
            let owner = function.owner.as_ref().map(nominal).unwrap_or_default();
            (
                owner,
                function.is_test || index.is_test_file(function.home.file_top()),
            )
        };
        let mut all = Directory::default();
        (all.owners, all.is_test) = functions.par_iter().map(describe).unzip();
        let is_support = |it: &Function| index.is_test_support(it.home.file_top());
        all.is_test_support = functions.par_iter().map(is_support).collect();
        for (number, function) in functions.iter().enumerate() {
            let name = || function.name.clone();
            match &all.owners[number] {
                _ if all.is_test[number] => continue,
                _ if function.owner.is_none() => {
                    all.free
                        .entry((function.home, name()))
                        .or_default()
                        .push(number);
                    continue;
                }
                owner @ (Nominal::Record(_) | Nominal::Foreign(_)) => {
                    all.of_type
                        .entry((owner.clone(), name()))
                        .or_default()
                        .push(number);
                }
                _ => {}
            }
            // A mock is not what a call through its trait runs.
            if all.is_test_support[number] {
                continue;
            }
            if let Some(of_trait) = &function.of_trait {
                all.of_trait
                    .entry((of_trait.clone(), name()))
                    .or_default()
                    .push(number);
            }
            if function.gives_future() && function.has_self() {
                all.async_methods.entry(name()).or_default().push(number);
            }
        }
        all
    }
}

impl Program<'_> {
    pub(super) fn find_call_sites(&self) -> Vec<Vec<Site>> {
        let mut sites = vec![Vec::new(); self.functions.len()];
        let callers = (0..sites.len()).map(|it| self.code(it));
        for caller in callers.filter(|it| !it.is_test_support()) {
            for (&call, callees) in &caller.resolved.callees {
                for &callee in callees {
                    if sites[callee].len() < MAX_CALL_SITES {
                        sites[callee].push(caller.site(call));
                    }
                }
            }
        }
        sites
    }

    pub(super) fn resolve(&self, number: usize) -> Resolved {
        let function = &self.functions[number];
        let variable_types = vec![Nominal::Unknown; function.body.variables.len()];
        let mut resolved = Resolved {
            variable_types,
            ..Resolved::default()
        };
        if self.directory.is_test[number] {
            return resolved;
        }
        for var in 0..function.parameters {
            let code = Code {
                program: self,
                number,
                function,
                resolved: &resolved,
            };
            resolved.variable_types[var] = code.infer(var);
        }
        for id in function.body.ids() {
            let code = Code {
                program: self,
                number,
                function,
                resolved: &resolved,
            };
            if *code.kind(id) == Kind::Bind {
                for (var, ty) in Vec::from_iter(code.bound_at(id).map(|it| (it, code.infer(it)))) {
                    resolved.variable_types[var] = ty;
                }
            } else if let callees = code.look_up(id)
                && !callees.is_empty()
            {
                resolved.callees.insert(id, callees);
            }
        }
        resolved
    }
}

impl<'a> Code<'a> {
    /// The functions that the call at `id` may run, if their source is at hand.
    pub fn callees(self, id: Id) -> impl Iterator<Item = Code<'a>> {
        let numbers = self.resolved.callees.get(&id).into_iter().flatten();
        numbers.map(|&it| self.program.code(it))
    }

    /// Whether a fault of some callee is one of this call. Nothing tells which implementation of a
    /// trait runs here, so most must have it, unless the trait demands cancel safety of each.
    pub(super) fn surely_runs(self, call: Id, is_faulty: impl Fn(Code) -> bool) -> bool {
        let bodies = || self.callees(call).filter(|it| it.nodes.len() > 1);
        let shares_fault = |one: &Code| {
            (self.callees(call)).any(|it| is_faulty(it) && it.own_type() == one.own_type())
        };
        self.callees(call).any(|it| it.function.demands_safety)
            || 2 * bodies().filter(shares_fault).count() > bodies().count()
    }

    /// The length of a chain of calls, less the functions on the way that only pass the call on.
    pub fn depth_of(self, chain: &[Site]) -> usize {
        let only_forwards = |site: &&Site| {
            let code = self.code_at(**site);
            let is_handed_on = |it| code.is_result(it) && code.is_resolved(it - 1);
            code.nodes.len() <= MAX_FORWARDER_NODES
                && code.is_resolved(site.node)
                && code.ids().filter(|&it| code.suspends(it)).all(is_handed_on)
        };
        chain.len() - chain.iter().skip(1).filter(only_forwards).count()
    }

    /// Where this function is called, outside tests.
    pub fn call_sites(self) -> impl Iterator<Item = Site> {
        self.program.call_sites[self.number].iter().copied()
    }

    /// Whether this is a trait's own declaration of a method.
    pub(super) fn is_in_trait(self) -> bool {
        matches!(self.function.owner, Some(Shape::Bounded(_)))
    }

    pub fn is_resolved(self, id: Id) -> bool {
        self.resolved.callees.contains_key(&id)
    }

    /// The `Drop` of what a call or a struct expression makes.
    pub fn destructor_made_at(self, id: Id) -> Option<Code<'a>> {
        let ty = match self.kind(id) {
            Kind::Call(path) if path.last().starts_with(char::is_uppercase) => {
                self.nominal(&Shape::Named(path.clone(), Vec::new()))
            }
            Kind::Call(_) | Kind::Struct(_) => self.type_of(id),
            Kind::Method(_) if self.is_resolved(id) => self.type_of(id),
            _ => return None,
        };
        self.destructor_of(ty)
    }

    pub fn destructor_of(self, ty: Nominal) -> Option<Code<'a>> {
        let found = self.program.directory.of_type.get(&(ty, "drop".into()))?;
        Some(self.program.code(found[0]))
    }

    /// Whether this is a constructor of a type that implements `Future`.
    pub(super) fn makes_future(self) -> bool {
        let polls = || {
            self.program
                .directory
                .of_type
                .get(&(self.own_type(), "poll".into()))
        };
        !self.function.has_self()
            && self.function.returns.mentions(&|it| it == "Self")
            && polls().is_some()
    }

    fn look_up(self, id: Id) -> Vec<usize> {
        let Program {
            index,
            directory,
            functions,
            ..
        } = self.program;
        let mut found = match self.kind(id) {
            Kind::Method(name) => {
                let (receiver, own) = (self.type_of(self.children(id)[0]), self.own_type());
                // What a wrapper wraps is of another type than the wrapper.
                let is_wrapper = |it: usize| match receiver {
                    Nominal::Bounded(_) => {
                        matches!(own, Nominal::Record(_)) && directory.owners[it] == own
                    }
                    Nominal::Unknown => it == self.number,
                    _ => false,
                };
                let mut methods = self.methods(receiver.clone(), name);
                methods.retain(|&it| !is_wrapper(it));
                methods
            }
            Kind::Call(path) if path.last().starts_with(char::is_uppercase) => Vec::new(),
            Kind::Call(path) => match index.function(self.function.scope, path) {
                Some((scope, name)) => few(directory.free.get(&(scope, name.into()))),
                None => match self.owner_in(path) {
                    Nominal::Unknown => {
                        let of_trait = path.segments.iter().rev().nth(1);
                        self.for_receiver(id, self.in_trait(of_trait, path.last()))
                    }
                    owner => self.for_receiver(id, self.methods(owner, path.last())),
                },
            },
            _ => Vec::new(),
        };
        found.retain(|&it| functions[it].parameters == self.children(id).len());
        found
    }

    /// `Trait::method(value)` runs the implementation for the type of `value`, if that is known.
    fn for_receiver(self, call: Id, mut methods: Vec<usize>) -> Vec<usize> {
        if let ([_, _, ..], Some(&receiver)) = (&methods[..], self.children(call).first()) {
            let ty = self.type_of(receiver);
            let fits = |&it: &usize| {
                self.program.functions[it].has_self() && self.program.directory.owners[it] == ty
            };
            if matches!(ty, Nominal::Record(_)) && methods.iter().any(fits) {
                methods.retain(fits);
            }
        }
        methods
    }

    /// `Socket` in `Socket::connect`.
    pub(super) fn owner_in(self, path: &ItemPath) -> Nominal {
        match &path.segments[..] {
            [.., owner, _] if owner.starts_with(char::is_uppercase) => {
                let mut owner = path.clone();
                owner.segments.pop();
                self.nominal(&Shape::Named(owner, Vec::new()))
            }
            _ => Nominal::Unknown,
        }
    }

    fn in_trait(self, of_trait: Option<&String>, name: &str) -> Vec<usize> {
        let of = |it: &String| {
            self.program
                .directory
                .of_trait
                .get(&(it.clone(), name.into()))
        };
        few(of_trait.and_then(of))
    }

    fn methods(self, receiver: Nominal, name: &str) -> Vec<usize> {
        let Program {
            directory,
            functions,
            ..
        } = self.program;
        let own = match &receiver {
            Nominal::Bounded(traits) => traits
                .iter()
                .flat_map(|it| self.in_trait(Some(it), name))
                .collect(),
            Nominal::Unknown => Vec::new(),
            _ => few(directory.of_type.get(&(receiver.clone(), name.into()))),
        };
        let Some(namesakes) = directory.async_methods.get(name).filter(|_| own.is_empty()) else {
            return own;
        };
        let of_trait = |it: &usize| &functions[*it].of_trait;
        let first = of_trait(&namesakes[0]);
        let is_of_one_trait = || {
            first.is_some()
                && namesakes.len() <= MAX_IMPLEMENTATIONS
                && namesakes.iter().all(|it| of_trait(it) == first)
        };
        if (namesakes.len() > MAX_NAMESAKES && !is_of_one_trait()) || is_among(name, COMMON) {
            return own;
        }
        // A known type gets further methods only from a trait's default or a blanket `impl`.
        let may_apply = |&it: &usize| {
            let is_general = !matches!(directory.owners[it], Nominal::Record(_));
            (is_general || receiver == Nominal::Unknown) && self.can_see(&functions[it])
        };
        namesakes.iter().copied().filter(may_apply).collect()
    }

    fn can_see(self, other: &Function) -> bool {
        let package = |it: &Function| self.program.index.package_of(it.home);
        match (package(self.function), package(other)) {
            (Some((_, own)), Some((folder, _))) => own
                .dependencies
                .values()
                .any(|it| it.folder.as_ref() == Some(folder)),
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

fn few(functions: Option<&Vec<usize>>) -> Vec<usize> {
    functions
        .into_iter()
        .flatten()
        .take(MAX_IMPLEMENTATIONS)
        .copied()
        .collect()
}
