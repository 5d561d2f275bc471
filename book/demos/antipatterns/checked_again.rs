//! Checks after each blocking call, until the first step that cannot be undone.

use ctxtree::{CancelGuard, Context, Error};

/// Prints each call, and cancels the request during one of them.
struct Store {
    leaves_during: &'static str,
    request: CancelGuard,
}

impl Store {
    fn call(&self, name: &str) {
        println!("  {name}");
        if name == self.leaves_during {
            self.request.cancel();
        }
    }

    fn write_draft(&self) {
        self.call("write_draft");
    }

    fn replace_old(&self) {
        self.call("replace_old");
    }

    fn record_size(&self) {
        self.call("record_size");
    }

    fn delete_draft(&self) {
        self.call("delete_draft");
    }
}

// ANCHOR: shown
fn publish(ctx: &Context, store: &Store) -> Result<(), Error> {
    ctx.check()?;
    store.write_draft();
    if let Err(error) = ctx.check() {
        store.delete_draft(); // Undoes `write_draft`.
        return Err(error);
    }
    store.replace_old(); // Cannot be undone, so no check follows.
    store.record_size();
    Ok(())
}
// ANCHOR_END: shown

fn main() {
    for leaves_during in ["write_draft", "replace_old"] {
        println!("the client leaves during {leaves_during}:");
        let (ctx, request) = Context::background().with_cancel();
        let store = Store {
            leaves_during,
            request,
        };
        let result = publish(&ctx, &store);
        println!("  returns {result:?}");
    }
}
