//! `render` draws the pages of a report. One call to `draw` computes for about 10 ms. The loop runs
//! under its context and checks it for every page. But long reports run past their deadlines, and
//! the server answers nobody else during that time. The server's runtime has a single thread.
//!
//! Repair it, so that:
//! - it draws pages `0..pages` one at a time and returns them in order, without sleeping;
//! - once `ctx` is cancelled or its deadline passes, at most 5 more pages are drawn, on any thread,
//!   and it returns the context's error. If those last pages complete the report before the
//!   deadline's timer has fired, `render` may return the report instead;
//! - it draws nothing if `ctx` is already done;
//! - another task that becomes ready gets to run before more than 5 further pages are drawn.
//!
//! `draw` does not panic, and a list of all the pages fits in memory.

use textbook::{Context, Error};

pub async fn render(
    ctx: &Context,
    pages: u32,
    draw: impl Fn(u32) -> String + Send + Sync + 'static,
) -> Result<Vec<String>, Error> {
    let drawing = async {
        let mut report = Vec::new();
        for page in 0..pages {
            ctx.check()?;
            report.push(draw(page));
        }
        Ok(report)
    };
    // `?` removes the `Result` of `run`. The `Result` of `drawing` is returned.
    ctx.run(drawing).await?
}
