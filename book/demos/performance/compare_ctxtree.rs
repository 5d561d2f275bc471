//! Light work under a context: one value, one lookup, and a check for each slice.

use ctxtree::{Context, Error};

// ANCHOR: shown
#[derive(Clone, Copy, Default)]
struct Request {
    id: u64,
    tenant: u64,
}

fn total(ctx: &Context, samples: &[u64]) -> Result<String, Error> {
    let Request { id, tenant } = ctx.value::<Request>().copied().unwrap_or_default();
    let (mut sum, mut checks) = (0, 0);
    for slice in samples.chunks(4096) {
        ctx.check()?;
        checks += 1;
        sum += slice.iter().sum::<u64>();
    }
    Ok(format!("{tenant}/{id}: sum {sum}, {checks} checks"))
}
// ANCHOR_END: shown

fn main() {
    let ctx = Context::background().with_value(Request { id: 7, tenant: 12 });
    let (ctx, guard) = ctx.with_cancel();
    let samples = vec![1; 100_000];
    for _ in 0..2 {
        match total(&ctx, &samples) {
            Ok(report) => println!("{report}"),
            Err(error) => println!("{error}"),
        }
        guard.cancel();
    }
}
