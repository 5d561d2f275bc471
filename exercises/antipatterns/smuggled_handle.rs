//! This bank has a main database, the *primary*, and a read-only copy of it, the *replica*. It
//! passes a database down in the context, which keeps the signatures short. Since the replica was
//! added, `statement` fails. `add_interest` has never worked. And after a switch to a new database,
//! the old one stays connected for as long as any old request's context exists.
//!
//! Repair it, so that:
//! - `statement` reads the balance from the replica, and counts the view on the primary;
//! - `deposit` and `add_interest` read and write only the primary;
//! - each database call gets the caller's cancellation and values, and its error is returned;
//! - no context ever holds a database, or any kind of handle to one.
//!
//! The checks build a `Bank` and call its three methods. Change the functions below it as you like.

use std::sync::Arc;

use ctxtree::Context;

pub type Failure = Box<dyn std::error::Error>;

pub trait Database: Send + Sync {
    fn get(&self, ctx: &Context, key: &str) -> Result<u64, Failure>;
    fn set(&self, ctx: &Context, key: &str, value: u64) -> Result<(), Failure>;
}

pub struct Bank {
    pub primary: Arc<dyn Database>,
    /// Read-only, and a little behind the primary.
    pub replica: Arc<dyn Database>,
}

impl Bank {
    pub fn deposit(&self, ctx: &Context, account: &str, amount: u64) -> Result<(), Failure> {
        let ctx = ctx.with_value(self.primary.clone());
        add(&ctx, account, amount)
    }

    pub fn statement(&self, ctx: &Context, account: &str) -> Result<u64, Failure> {
        let ctx = ctx.with_value(self.replica.clone());
        let balance = read(&ctx, account)?;
        add(&ctx, "views", 1)?;
        Ok(balance)
    }

    pub fn add_interest(&self, ctx: &Context, account: &str) -> Result<(), Failure> {
        let interest = read(ctx, account)? / 100;
        add(ctx, account, interest)
    }
}

fn database(ctx: &Context) -> Result<&Arc<dyn Database>, Failure> {
    Ok(ctx.value().ok_or("no database in the context")?)
}

fn read(ctx: &Context, key: &str) -> Result<u64, Failure> {
    database(ctx)?.get(ctx, key)
}

fn add(ctx: &Context, key: &str, amount: u64) -> Result<(), Failure> {
    let total = read(ctx, key)? + amount;
    database(ctx)?.set(ctx, key, total)
}
