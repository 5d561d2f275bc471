//! Weighs live timeouts. It is a program of its own because counting replaces the allocator.

#[expect(dead_code, reason = "only its parts are used")]
mod workloads;

use std::pin::Pin;
use std::task::{self, Waker};

use tokio::time::{Instant, timeout_at};
use workloads::{Cost, Entry, HOUR, Tree};

type Guarded = (ctxtree::Context, ctxtree::CancelGuard);
type Token = tokio_util::sync::CancellationToken;

#[rustfmt::skip]
const ALL: &[Entry] = &[
    ("live_timeout", "ctxtree", |n| with_handles::<Guarded>(ctxtree(n))),
    ("live_timeout", "tokio-util", |n| with_handles::<(Token, Instant)>(token(n))),
    ("live_timeout_heap", "ctxtree", ctxtree),
    ("live_timeout_heap", "tokio-util", token),
    ("awaited_timeout", "ctxtree", awaited_ctxtree),
    ("awaited_timeout", "tokio-util", awaited_token),
];

/// What stays on the heap for `n` things that are alive at once, apart from the things.
fn heap_for<T>(n: usize, mut make: impl FnMut() -> T) -> Cost {
    let mut alive = Vec::with_capacity(n);
    let counted = allocation_counter::measure(|| alive.extend((0..n).map(|_| make())));
    Cost {
        total: counted.bytes_current as f64,
        operations: n,
    }
}

fn with_handles<T>(mut cost: Cost) -> Cost {
    cost.total += (cost.operations * size_of::<T>()) as f64;
    cost
}

fn ctxtree(n: usize) -> Cost {
    let (parent, _guard) = ctxtree::Context::root();
    heap_for(n, || parent.with_timeout(HOUR))
}

fn token(n: usize) -> Cost {
    let parent = Token::new();
    heap_for(n, || (parent.child_token(), Instant::now() + HOUR))
}

/// The same for futures that have been polled once, with the futures.
fn waiting<F: Future>(n: usize, make: impl Fn() -> F) -> Cost {
    let runtime = workloads::one_thread();
    let _entered = runtime.enter();
    heap_for(n, || {
        let mut future = Box::pin(make());
        let polled = Pin::new(&mut future).poll(&mut task::Context::from_waker(Waker::noop()));
        assert!(polled.is_pending());
        future
    })
}

fn awaited_ctxtree(n: usize) -> Cost {
    let (parent, _guard) = ctxtree::Context::root();
    waiting(n, || async {
        let (child, _guard) = parent.with_timeout(HOUR);
        child.done().await
    })
}

fn awaited_token(n: usize) -> Cost {
    let parent = Token::new();
    waiting(n, || async {
        let child = parent.child_token();
        timeout_at(Instant::now() + HOUR, child.cancelled()).await
    })
}

fn main() -> std::process::ExitCode {
    workloads::serve(ALL)
}
