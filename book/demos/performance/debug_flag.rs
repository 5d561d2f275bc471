//! Counts the links that a logger visits to find its debug flag.

use std::any::Any;
use std::cell::Cell;

/// A stand-in for a context, whose lookups count the links that they visit.
struct Context {
    links: Vec<Box<dyn Any>>,
    visited: Cell<usize>,
}

impl Context {
    fn value<T: 'static>(&self) -> Option<&T> {
        self.links.iter().rev().find_map(|link| {
            self.visited.set(self.visited.get() + 1);
            link.downcast_ref()
        })
    }
}

struct Other;

/// Ten values. The flag, if there is one, is the oldest.
fn ten_values(flag: Option<Verbose>) -> Context {
    let mut links = Vec::<Box<dyn Any>>::new();
    links.extend(flag.map(|flag| Box::new(flag) as _));
    links.resize_with(10, || Box::new(Other));
    let visited = Cell::new(0);
    Context { links, visited }
}

// ANCHOR: shown
struct Verbose;

fn import(ctx: &Context, rows: usize) -> Vec<String> {
    let mut log = Vec::new();
    let mut verbose = None;
    for row in 0..rows {
        if verbose.is_none() {
            verbose = ctx.value::<Verbose>();
        }
        if verbose.is_some() {
            log.push(format!("imported row {row}"));
        }
    }
    log
}
// ANCHOR_END: shown

// ANCHOR: repaired
fn import_repaired(ctx: &Context, rows: usize) -> Vec<String> {
    let mut log = Vec::new();
    let verbose = ctx.value::<Verbose>().is_some();
    for row in 0..rows {
        if verbose {
            log.push(format!("imported row {row}"));
        }
    }
    log
}
// ANCHOR_END: repaired

fn visits(import: fn(&Context, usize) -> Vec<String>) -> [usize; 2] {
    [Some(Verbose), None].map(|flag| {
        let ctx = ten_values(flag);
        import(&ctx, 1000);
        ctx.visited.get()
    })
}

fn main() {
    let [on, off] = visits(import);
    println!("flag set {on}, flag absent {off}");
    assert_eq!(visits(import_repaired), [10, 10]);
}
