//! Collects the functions of a file, with their bodies lowered.

use std::sync::Arc;

use syn::visit::{self, Visit};
use syn::{
    Attribute, Block, Expr, FnArg, Lit, Meta, Pat, ReceiverKind, ReturnType, Signature, Visibility,
};

use super::constants::Constants;
use super::lower::Lowering;
use super::{Body, Kind, Spot, Var, has_fragment, remarks};
use crate::names::{Braces, ItemPath, ScopeId, Shape, TypeParameters, is_for_tests, name};

/// A longer function is lowered only if one of its lines holds one of `WORTH_LOWERING`.
const MAX_HELPER_LINES: usize = 30;
const WORTH_LOWERING: [&str; 7] = [
    "async",
    "Future",
    "spawn",
    "Command",
    "with_cancel",
    "with_timeout",
    "with_deadline",
];

pub struct Function {
    pub name: String,
    pub at: Spot,
    /// That of its body, or 0 if it has none.
    pub last_line: usize,
    /// Where it is declared, and where the names in its body are looked up.
    pub home: ScopeId,
    pub scope: ScopeId,
    /// The type of its `impl`.
    pub owner: Option<Shape>,
    /// The trait that declares it, or that its `impl` is of.
    pub of_trait: Option<String>,
    pub is_async: bool,
    pub is_test: bool,
    /// It is `pub`, or belongs to a trait.
    pub is_public: bool,
    /// It takes `&self` or an `Arc<Self>`, so others use the same value meanwhile and afterwards.
    pub shares_self: bool,
    /// With `self`.
    pub parameters: usize,
    /// The parameters that are `&mut`.
    pub exclusive: Vec<Var>,
    pub returns: Shape,
    pub attributes: Vec<String>,
    pub documented: Option<Safety>,
    /// It is a trait's method with no body, whose docs speak of cancel safety.
    pub demands_safety: bool,
    pub(super) accepting_lines: Vec<usize>,
    /// Those of its file.
    pub constants: Arc<Constants>,
    pub body: Body,
}

impl Function {
    pub fn gives_future(&self) -> bool {
        self.is_async || self.returns.mentions(&|it| it.ends_with("Future"))
    }

    pub fn takes_future(&self) -> bool {
        let mut written = self.body.variables[..self.parameters]
            .iter()
            .filter_map(|it| it.written_type.as_ref());
        written.any(|it| it.mentions(&|it| it.ends_with("Future")))
    }

    pub fn has_self(&self) -> bool {
        self.body
            .variables
            .first()
            .is_some_and(|it| it.name == "self")
    }

    /// The names of its type and its trait.
    pub fn owner_names(&self) -> Vec<&str> {
        let ty = self
            .owner
            .as_ref()
            .and_then(Shape::outermost)
            .map(|it| it.0);
        ty.into_iter().chain(self.of_trait.as_deref()).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Safety {
    Safe,
    Unsafe,
}

pub fn functions(text: &str, syntax: &syn::File, braces: Braces) -> Vec<Function> {
    let is_async = |line: &str| WORTH_LOWERING.iter().any(|it| line.contains(it));
    let lines = Vec::from_iter(text.lines());
    let mut collector = Collector {
        found: Vec::new(),
        async_lines: (1..=lines.len())
            .filter(|it| is_async(lines[it - 1]))
            .collect(),
        lines: &lines,
        constants: Arc::new(Constants::of(syntax)),
        scope: braces.top,
        braces,
        parameters: TypeParameters::default(),
        owner: None,
        of_trait: None,
        in_tests: false,
    };
    collector.visit_file(syntax);
    collector.found
}

struct Collector<'a> {
    found: Vec<Function>,
    lines: &'a [&'a str],
    async_lines: Vec<usize>,
    constants: Arc<Constants>,
    braces: Braces<'a>,
    scope: ScopeId,
    parameters: TypeParameters,
    owner: Option<Shape>,
    of_trait: Option<String>,
    in_tests: bool,
}

impl Collector<'_> {
    fn function(
        &mut self,
        attributes: &[Attribute],
        visibility: &Visibility,
        signature: &Signature,
        block: Option<&Block>,
    ) {
        self.parameters.enter(&signature.generics);
        let is_test = self.in_tests || is_for_tests(attributes);
        let inner = block.and_then(|it| self.braces.scope_at(&it.brace_token));
        let name = name(&signature.ident);
        let at = Spot::of(signature.ident.span(), name.len());
        let lowered = block.filter(|it| !is_test && self.matters(signature, at, it));
        let body = self.lower(signature, lowered);
        let last_line = block.map_or(0, |it| it.brace_token.span.close().start().line);
        let docs = docs(attributes);
        self.found.push(Function {
            name,
            at,
            last_line,
            home: self.scope,
            scope: inner.unwrap_or(self.scope),
            owner: self.owner.clone(),
            of_trait: self.of_trait.clone(),
            is_async: signature.asyncness.is_some(),
            is_test,
            is_public: matches!(visibility, Visibility::Public(_)) || self.of_trait.is_some(),
            shares_self: (signature.receiver()).is_some_and(|it| {
                matches!(
                    it.kind,
                    ReceiverKind::Reference(_, _, None) | ReceiverKind::Typed(..)
                )
            }),
            parameters: signature.inputs.len(),
            exclusive: (signature.inputs.iter().zip(0..))
                .filter(|it| is_exclusive(it.0))
                .map(|it| it.1)
                .collect(),
            returns: match &signature.output {
                ReturnType::Type(_, ty) => Shape::of(ty, &self.parameters),
                ReturnType::Default => Shape::Tuple(Vec::new()),
            },
            attributes: (attributes.iter().filter(|it| !it.path().is_ident("doc")))
                .map(|it| ItemPath::of(it.path()).last().into())
                .collect(),
            documented: documented_safety(&docs),
            demands_safety: block.is_none() && docs.contains("cancel") && docs.contains("safe"),
            accepting_lines: remarks::lines_that_accept(
                &body,
                self.lines,
                at.start().line..=lowered.map_or(0, |_| last_line),
            ),
            constants: self.constants.clone(),
            body,
        });
        if let (Some(block), Some(inner)) = (block, inner) {
            let outer = (
                self.scope,
                self.owner.take(),
                self.of_trait.take(),
                self.in_tests,
            );
            (self.scope, self.in_tests) = (inner, is_test);
            self.visit_block(block);
            (self.scope, self.owner, self.of_trait, self.in_tests) = outer;
        }
        self.parameters.leave();
    }

    fn matters(&self, signature: &Signature, name: Spot, block: &Block) -> bool {
        let (first, last) = (
            name.start().line,
            block.brace_token.span.close().start().line,
        );
        let next = self.async_lines.partition_point(|&line| line < first);
        signature.asyncness.is_some()
            || last - first <= MAX_HELPER_LINES
            || self.async_lines.get(next).is_some_and(|&line| line <= last)
    }

    fn lower(&self, signature: &Signature, block: Option<&Block>) -> Body {
        let mut lowering = Lowering::new(&self.parameters);
        let mut patterns = Vec::new();
        for input in &signature.inputs {
            let FnArg::Typed(input) = input else {
                lowering.declare("self".into(), None);
                continue;
            };
            let written = Some(Shape::of(&input.ty, &self.parameters));
            match &*input.pat {
                Pat::Ident(it) => _ = lowering.declare(name(&it.ident), written),
                other => patterns.push((other, lowering.declare("_".into(), written))),
            }
        }
        lowering.node(Kind::Block, |lowering| {
            // `State(db): State<Db>` is read as a `let` at the start of the body.
            for (pattern, parameter) in patterns {
                let mut whole = None;
                let value = |it: &mut Lowering| whole = Some(it.leaf(Kind::Variable(parameter)));
                let bind = lowering.node(Kind::Bind, value);
                lowering.bind(pattern, bind, whole);
            }
            block.map(|it| lowering.block(it));
        });
        lowering.body.nodes.shrink_to_fit();
        lowering.body
    }
}

impl Visit<'_> for Collector<'_> {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        let Some((brace, items)) = &module.content else {
            return;
        };
        let outer = (self.scope, self.in_tests);
        self.scope = self.braces.scope_at(brace).unwrap_or(self.scope);
        self.in_tests |= is_for_tests(&module.attrs);
        items.iter().for_each(|item| self.visit_item(item));
        (self.scope, self.in_tests) = outer;
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        self.parameters.enter(&block.generics);
        let in_tests = self.in_tests;
        self.in_tests |= is_for_tests(&block.attrs);
        self.owner = Some(Shape::of(&block.self_ty, &self.parameters));
        self.of_trait = (block.trait_.as_ref()).map(|it| ItemPath::of(&it.0).last().into());
        visit::visit_item_impl(self, block);
        (self.owner, self.of_trait, self.in_tests) = (None, None, in_tests);
        self.parameters.leave();
    }

    fn visit_item_trait(&mut self, block: &syn::ItemTrait) {
        self.owner = Some(Shape::Bounded(vec![name(&block.ident)]));
        self.of_trait = Some(name(&block.ident));
        visit::visit_item_trait(self, block);
        (self.owner, self.of_trait) = (None, None);
    }

    fn visit_item_fn(&mut self, it: &syn::ItemFn) {
        self.function(&it.attrs, &it.vis, &it.sig, Some(&it.block));
    }

    fn visit_impl_item_fn(&mut self, it: &syn::ImplItemFn) {
        self.function(&it.attrs, &it.vis, &it.sig, Some(&it.block));
    }

    fn visit_trait_item_fn(&mut self, it: &syn::TraitItemFn) {
        self.function(
            &it.attrs,
            &Visibility::Inherited,
            &it.sig,
            it.default.as_ref(),
        );
    }

    fn visit_expr(&mut self, _: &Expr) {}
}

fn is_exclusive(input: &FnArg) -> bool {
    match input {
        FnArg::Receiver(it) => matches!(it.kind, ReceiverKind::Reference(_, _, Some(_))),
        FnArg::Typed(it) => matches!(&*it.ty, syn::Type::Reference(it) if it.mutability.is_some()),
    }
}

/// In lower case.
fn docs(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|it| match &it.meta {
        Meta::NameValue(doc) if let Expr::Lit(it) = &doc.value => match &it.lit {
            Lit::Str(text) => Some(text.value().to_lowercase()),
            _ => None,
        },
        _ => None,
    });
    Vec::from_iter(lines).join("\n")
}

/// The first sentence of a `# Cancel safety` section that speaks of safety decides.
fn documented_safety(docs: &str) -> Option<Safety> {
    let is_heading = |line: &&str| line.trim_start().starts_with('#');
    let opens = |line: &&str| is_heading(line) && line.contains("cancel") && line.contains("safe");
    let section = docs.lines().skip_while(|line| !opens(line)).skip(1);
    let section = Vec::from_iter(section.take_while(|line| !is_heading(line))).join(" ");
    let sentence = section
        .split(['.', ':', ';'])
        .find(|it| it.contains("safe"))?;
    let (before, _) = sentence.split_once("safe")?;
    let mut words = before.split(|it: char| !it.is_alphabetic());
    let denied = words.any(|it| it == "not" || it == "un") || has_fragment(before, "n't");
    Some(if denied { Safety::Unsafe } else { Safety::Safe })
}
