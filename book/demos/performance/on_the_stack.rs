//! A chain whose links are local variables, and a link on the heap that a task can keep.

use std::sync::Arc;

use grader::heap::{Counting, measure};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// ANCHOR: shown
struct Link<'a> {
    older: Option<&'a Link<'a>>,
    value: &'static str,
}

fn two_links() {
    let (oldest, usage) = measure(|| {
        let id = Link {
            older: None,
            value: "request 17",
        };
        let user = Link {
            older: Some(&id),
            value: "ada",
        };
        user.older.unwrap().value
    });
    println!("found {oldest}, with {} allocations", usage.allocations);
}
// ANCHOR_END: shown

// ANCHOR: repaired
struct HeapLink {
    older: Option<Arc<HeapLink>>,
    value: &'static str,
}

async fn handle() {
    let link = Arc::new(HeapLink {
        older: None,
        value: "ada",
    });
    tokio::spawn(query(Arc::clone(&link))).await.unwrap();
}
// ANCHOR_END: repaired

async fn query(link: Arc<HeapLink>) {
    assert_eq!(link.value, "ada");
    assert!(link.older.is_none());
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    two_links();
    handle().await;
}
