//! A future is made in one scope, and awaited in another.

tokio::task_local! {
    static TENANT: &'static str;
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    // ANCHOR: shown
    async fn bill() {
        println!("billed to {}", TENANT.try_get().unwrap_or("nobody"));
    }

    // `sync_scope` calls `bill()`. `job` is the future that the call returns.
    let job = TENANT.sync_scope("acme", bill);
    TENANT.scope("zenith", job).await;
    // ANCHOR_END: shown
}
