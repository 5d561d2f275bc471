//! Five clients that leave while their password hashes are running.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, RwLock};

use tokio::runtime::Builder;
use tokio::sync::{Notify, Semaphore};

static RUNNING: AtomicU32 = AtomicU32::new(0);
static BEGUN: Notify = Notify::const_new();
/// Stands for the time that a hash takes: `count_hashes` holds it until it has counted.
static SLOW: RwLock<()> = RwLock::new(());

pub fn hash_password() {
    RUNNING.fetch_add(1, SeqCst);
    BEGUN.notify_one();
    drop(SLOW.read());
    RUNNING.fetch_sub(1, SeqCst);
}

/// Each client leaves when its hash has begun, or at once if it has to wait for a permit.
pub fn count_hashes(log_in: impl AsyncFn(Arc<Semaphore>)) {
    let runtime = Builder::new_current_thread().build().unwrap();
    let limit = Arc::new(Semaphore::new(2));
    let _slow = SLOW.write().unwrap();
    runtime.block_on(async {
        for _ in 0..5 {
            let gets_a_permit = limit.available_permits() > 0;
            let leaves = async {
                if gets_a_permit {
                    BEGUN.notified().await;
                }
            };
            tokio::select! {
                biased;
                () = log_in(limit.clone()) => {}
                () = leaves => {}
            }
        }
    });
    println!("{} running", RUNNING.load(SeqCst));
}
