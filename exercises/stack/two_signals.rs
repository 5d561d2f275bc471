//! A service calls `watch` first thing in `main`. It shuts down well on a laptop. In production it
//! dies in the middle of its requests at every deployment.
//!
//! Repair `watch`. A shutdown request is a SIGTERM or a SIGINT (Ctrl-C).
//! - `watch` returns without waiting. From that moment, no shutdown request ends the process or is
//!   missed.
//! - The first request cancels `drain`, and the second cancels `hurry`, each at once. They may be
//!   of the same kind or of different kinds. Two of the same kind that arrive together may count
//!   as one.
//! - `watch` cancels neither token for any other reason.
//!
//! The rest of the program never cancels these tokens.

use std::io;

use tokio_util::sync::CancellationToken;

pub fn watch(drain: CancellationToken, hurry: CancellationToken) -> io::Result<()> {
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            drain.cancel();
            hurry.cancel();
        }
    });
    Ok(())
}
