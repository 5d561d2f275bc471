//! `Context::bound`, on streams and on bodies.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use ctxtree::{Context, Error};
use futures_util::{StreamExt, stream};
use http_body::Body;
use http_body_util::{BodyExt, Channel, Empty, Full};
use tokio::time::sleep;

use crate::peers::{ms, timed};

#[tokio::test(start_paused = true)]
async fn a_stream_fails_once_at_the_deadline_and_its_source_is_dropped() {
    let (ctx, guard) = Context::background().with_timeout(ms(250));
    let held = Arc::new(());
    let weak = Arc::downgrade(&held);
    let rows = stream::iter(1..=10).then(move |row| {
        let _ = &held;
        async move { (sleep(ms(100)).await, Ok(row)).1 }
    });
    let mut rows = std::pin::pin!(ctx.bound(rows).with_guard(guard));
    let (got, took) = timed(rows.by_ref().collect::<Vec<_>>()).await;
    assert_eq!(got, [Ok(1), Ok(2), Err(Error::DeadlineExceeded)]);
    assert_eq!((took, weak.strong_count()), (ms(250), 0));
    assert_eq!(format!("{rows:?}"), "Bounded { .. }");
}

#[tokio::test]
async fn a_stream_that_ends_in_time_keeps_its_items_and_errors_and_releases_the_guard() {
    let (ctx, guard) = Context::background().with_cancel();
    let items = [Err(io::Error::other("bad row")), Ok(2)];
    let mut rows = ctx.bound(stream::iter(items)).with_guard(guard);
    let first = rows.next().await.unwrap();
    assert_eq!(first.unwrap_err().to_string(), "bad row");
    assert_eq!(rows.next().await.unwrap().unwrap(), 2);
    assert!(!ctx.is_done());
    assert!(rows.next().await.is_none() && ctx.is_done());
    assert!(rows.next().await.is_none());
}

#[tokio::test]
async fn a_source_is_not_polled_under_a_done_context_and_not_believed_if_it_ends_under_one() {
    let (ctx, guard) = Context::background().with_cancel();
    let stops_on_cancel = stream::poll_fn(|_| {
        guard.cancel();
        std::task::Poll::Ready(None::<Result<u8, Error>>)
    });
    let untouched = stream::poll_fn(|_| unreachable!());
    for source in [stops_on_cancel.boxed(), untouched.boxed()] {
        let got: Vec<_> = ctx.bound(source).collect().await;
        assert_eq!(got, [Err(Error::Canceled)]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_keeps_its_size_and_fails_with_the_contexts_error() {
    let (ctx, _guard) = Context::background().with_timeout(ms(250));
    let mut whole = ctx.bound(Full::new(Bytes::from("whole")));
    let shape = |body: &ctxtree::Bounded<_>| (body.size_hint().exact(), body.is_end_stream());
    assert_eq!(shape(&whole), (Some(5), false));
    assert!(whole.frame().await.is_some() && whole.is_end_stream());
    assert!(whole.frame().await.is_none());
    assert_eq!(shape(&whole), (Some(0), true));

    let (_sender, stalled) = Channel::<Bytes>::new(1);
    let error = ctx.bound(stalled).collect().await.unwrap_err();
    assert_eq!(Error::find(&*error), Some(Error::DeadlineExceeded));
    assert!(!ctx.bound(Empty::<Bytes>::new()).is_end_stream());
}
