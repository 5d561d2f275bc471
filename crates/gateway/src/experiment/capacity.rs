//! How many queries a second the pool gets through when it is never idle.

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use ctxtree::Context;
use futures_util::future::try_join_all;

use super::{Point, SET_UP_LIMIT};
use crate::service::{Metrics, Pool, select_price};

const MEASURE_FOR_MS: f64 = 1500.0;

pub async fn measure(ctx: &Context, url: &str, point: &Point) -> Result<f64> {
    let size = point.limits.pool;
    let pool = Pool::new(url, &point.limits.config(), &Metrics::new())?;
    let (filling, _guard) = ctx.with_timeout(SET_UP_LIMIT);
    let filled = pool.fill(&filling).await;
    filled.with_context(|| format!("cannot open {size} connections (see --pool)"))?;

    // Spread evenly over their range, so that the mean is the range's and owes nothing to chance.
    let each = (MEASURE_FOR_MS / point.mean_query_ms()).ceil() as usize;
    let (min, max): (Duration, Duration) = (point.query_min_ms.into(), point.query_max_ms.into());
    let share = |query: usize| (query as f64 + 0.5) / (size * each) as f64;
    let spread = (0..size * each).map(|query| min + (max - min).mul_f64(share(query)));
    let mut lengths = Vec::from_iter(spread);
    fastrand::Rng::with_seed(point.seed).shuffle(&mut lengths);

    let workers = lengths.chunks(each).map(|some| time(ctx, &pool, some));
    let busy: Duration = try_join_all(workers).await?.into_iter().sum();
    let mean = busy.as_secs_f64() / lengths.len() as f64;
    Ok(size as f64 / mean)
}

async fn time(ctx: &Context, pool: &Pool, lengths: &[Duration]) -> Result<Duration> {
    let (ctx, _guard) = ctx.with_timeout(SET_UP_LIMIT + lengths.iter().sum());
    let began = Instant::now();
    for &length in lengths {
        let loan = pool.borrow(&ctx).await?;
        ctx.run(select_price(&loan, 0, length)).await??;
        loan.give_back();
    }
    Ok(began.elapsed())
}
