//! Lowers the expressions that steer control. All become `Choice`, `Loop` and jumps.

use syn::{Expr, Label, Lifetime, Lit, Pat};

use super::lower::Lowering;
use super::{Id, Kind, Spot};
use crate::macros::Branch;
use crate::names::{ItemPath, name};

impl Lowering<'_> {
    pub fn control(&mut self, expression: &Expr) -> Option<Id> {
        Some(match expression {
            Expr::Block(it) => self.target(&it.label, Kind::Block, |l| _ = l.block(&it.block)),
            Expr::Unsafe(it) => self.block(&it.block),
            Expr::Async(it) => self.deferred(Kind::Async, |l| _ = l.block(&it.block)),
            Expr::Closure(it) => self.deferred(Kind::Closure, |l| {
                for input in &it.inputs {
                    let bind = l.leaf(Kind::Bind);
                    l.bind(input, bind, None);
                }
                l.expression(&it.body);
            }),
            Expr::Let(it) => self.binding(&it.pat, Some(&it.expr)),
            Expr::If(it) => self.test(&it.cond, &it.then_branch, |l| {
                it.else_branch.iter().for_each(|e| _ = l.expression(&e.1));
            }),
            Expr::Match(it) => self.node(Kind::Choice, |l| {
                let value = l.expression(&it.expr);
                for arm in &it.arms {
                    l.scoped(|l| l.arm(&arm.pat, value, |l| _ = l.expression(&arm.body)));
                }
            }),
            Expr::Loop(it) => {
                let id = self.target(&it.label, Kind::Loop, |l| _ = l.block(&it.body));
                self.body.nodes[id].at = Spot::of(it.loop_token.span, 4);
                id
            }
            Expr::While(it) => self.target(&it.label, Kind::Loop, |l| {
                l.test(&it.cond, &it.body, Self::leave_loop);
            }),
            Expr::ForLoop(it) => self.node(Kind::Other, |l| {
                let items = l.expression(&it.expr);
                l.target(&it.label, Kind::Loop, |l| {
                    l.node(Kind::Choice, |l| {
                        l.leaf(Kind::Other);
                        l.scoped(|l| l.arm(&it.pat, items, |l| _ = l.block(&it.body)));
                        l.node(Kind::Arm("_".into()), Self::leave_loop);
                    });
                });
            }),
            Expr::Break(it) => {
                let kind = self.target_of(&it.label).map_or(Kind::Halt, Kind::Break);
                self.node(kind, |l| it.expr.iter().for_each(|e| _ = l.expression(e)))
            }
            Expr::Continue(it) => {
                self.leaf(self.target_of(&it.label).map_or(Kind::Halt, Kind::Continue))
            }
            _ => return None,
        })
    }

    pub fn local(&mut self, local: &syn::Local) {
        match &local.init {
            Some(init) if let Some((_, otherwise)) = &init.diverge => {
                self.node(Kind::Choice, |l| {
                    let value = l.expression(&init.expr);
                    // The pattern's variables are not yet in scope in the `else`.
                    l.node(Kind::Arm("_".into()), |l| _ = l.expression(otherwise));
                    l.arm(&local.pat, value, |_| {});
                })
            }
            init => self.binding(&local.pat, init.as_ref().map(|it| &*it.expr)),
        };
    }

    pub fn select(&mut self, at: Spot, branches: &[Branch]) -> Id {
        self.node(Kind::Choice, |l| {
            let mut futures = Vec::new();
            for condition in branches.iter().filter_map(|it| it.condition.as_ref()) {
                // Before the choice, so that it is neither a future nor an arm.
                l.expression(condition);
                l.orphans.pop();
            }
            l.node_at(at, Kind::Select, |l| {
                futures.extend(branches.iter().map(|branch| match &branch.future {
                    Some(future) => l.expression(future),
                    None => l.leaf(Kind::Other),
                }));
            });
            for (branch, future) in branches.iter().zip(futures) {
                l.body
                    .conditional
                    .extend(branch.condition.as_ref().map(|_| future));
                let handler = |l: &mut Self| _ = l.expression(&branch.handler);
                match &branch.pattern {
                    Some(pattern) => l.scoped(|l| l.arm(pattern, future, handler)),
                    None => _ = l.node(Kind::Arm("else".into()), handler),
                }
            }
        })
    }

    pub fn deferred(&mut self, kind: Kind, body: impl FnOnce(&mut Self)) -> Id {
        let outer = std::mem::take(&mut self.targets);
        let id = self.node(kind, |l| {
            l.leaf(Kind::Skip);
            l.scoped(body);
        });
        self.targets = outer;
        id
    }

    fn binding(&mut self, pattern: &Pat, value: Option<&Expr>) -> Id {
        let mut source = None;
        let bind = self.node(Kind::Bind, |l| source = value.map(|it| l.expression(it)));
        self.bind(pattern, bind, source);
        bind
    }

    fn test(&mut self, test: &Expr, then: &syn::Block, otherwise: impl FnOnce(&mut Self)) -> Id {
        self.node(Kind::Choice, |l| {
            l.scoped(|l| match test {
                Expr::Let(it) => {
                    let value = l.expression(&it.expr);
                    l.arm(&it.pat, value, |l| _ = l.block(then));
                }
                _ => {
                    l.expression(test);
                    l.node(Kind::Arm("true".into()), |l| _ = l.block(then));
                }
            });
            l.node(Kind::Arm("_".into()), otherwise);
        })
    }

    fn arm(&mut self, pattern: &Pat, value: Id, body: impl FnOnce(&mut Self)) {
        self.node(Kind::Arm(outermost(pattern)), |l| {
            let bind = l.leaf(Kind::Bind);
            l.bind(pattern, bind, Some(value));
            if let Pat::TupleStruct(it) = pattern
                && let Some(payload) = it.elems.first().map(outermost).filter(|it| it != "_")
            {
                l.body.payloads.insert(bind, payload);
            }
            if let Pat::Guard(it) = pattern {
                l.expression(&it.guard);
            }
            body(l);
        });
    }

    fn target(&mut self, label: &Option<Label>, kind: Kind, body: impl FnOnce(&mut Self)) -> Id {
        let number = self.body.targets.len();
        self.body.targets.push(0);
        let label = label.as_ref().map(|it| name(&it.name.ident));
        self.targets.push((label, number, kind == Kind::Loop));
        let id = self.node(kind, body);
        self.targets.pop();
        self.body.targets[number] = id;
        id
    }

    fn target_of(&self, label: &Option<Lifetime>) -> Option<usize> {
        let wanted = label.as_ref().map(|it| name(&it.ident));
        let mut open = self.targets.iter().rev();
        let found = open.find(|(label, _, is_loop)| match wanted {
            Some(_) => *label == wanted,
            None => *is_loop,
        });
        found.map(|it| it.1)
    }

    fn leave_loop(&mut self) {
        self.leaf(self.target_of(&None).map_or(Kind::Halt, Kind::Break));
    }
}

/// The alternatives of an or-pattern have spaces between them.
fn outermost(pattern: &Pat) -> String {
    match pattern {
        Pat::TupleStruct(it) => ItemPath::of(&it.path).last().into(),
        Pat::Struct(it) => ItemPath::of(&it.path).last().into(),
        Pat::Path(it) => ItemPath::of(&it.path).last().into(),
        Pat::Ident(it) if it.ident == "None" => "None".into(),
        Pat::Lit(it) if let Lit::Bool(it) = &it.lit => it.value.to_string(),
        Pat::Or(it) => Vec::from_iter(it.cases.iter().map(outermost)).join(" "),
        Pat::Guard(it) => outermost(&it.pat),
        Pat::Paren(it) => outermost(&it.pat),
        _ => "_".into(),
    }
}
