//! Two children of one parent, which nobody looks at until long after all has ended.

use std::time::Duration;

use ctxtree::Context;
use tokio::time::sleep;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let ms = Duration::from_millis;
    let (parent, guard) = Context::background().with_cancel();
    let children = [100, 300].map(|limit| (limit, parent.with_timeout(ms(limit))));
    sleep(ms(200)).await;
    guard.cancel();
    sleep(ms(400)).await;

    println!("parent | 0 | 200 | live | live");
    println!(
        "parent | 200 | 600 | {} | done",
        parent.check().unwrap_err()
    );
    for (limit, (child, _guard)) in children {
        let (end, error) = (limit.min(200), child.check().unwrap_err());
        println!("{limit} ms child | 0 | {end} | live | live");
        println!("{limit} ms child | {end} | 600 | {error} | done");
    }
}
