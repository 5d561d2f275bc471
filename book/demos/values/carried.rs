//! Carries a task-local into a spawned task, and onto a blocking thread.

tokio::task_local! {
    static TENANT: &'static str;
}

// ANCHOR: shown
async fn bill() {
    println!("billed to {}", TENANT.try_get().unwrap_or("nobody"));
}

async fn bill_in_a_task() {
    let tenant = TENANT.try_get(); // Step 1, in the caller's task.
    let task = tokio::spawn(async move {
        // Step 2, in the new task.
        match tenant {
            Ok(tenant) => TENANT.scope(tenant, bill()).await,
            Err(_) => bill().await,
        }
    });
    task.await.unwrap();
}
// ANCHOR_END: shown

// ANCHOR: blocking
fn bill_blocking() {
    println!("billed to {}", TENANT.try_get().unwrap_or("nobody"));
}

async fn bill_on_a_thread() {
    let tenant = TENANT.try_get(); // Step 1, in the caller's task.
    let thread = tokio::task::spawn_blocking(move || {
        // Step 2, on the other thread.
        match tenant {
            Ok(tenant) => TENANT.sync_scope(tenant, bill_blocking),
            Err(_) => bill_blocking(),
        }
    });
    thread.await.unwrap();
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    TENANT.scope("acme", bill_in_a_task()).await;
    TENANT.scope("zenith", bill_on_a_thread()).await;
    bill_in_a_task().await; // Outside any scope.
}
// ANCHOR_END: blocking
