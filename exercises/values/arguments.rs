//! `pay` takes its inputs from the context. Couriers get the whole price of the order as their tip,
//! and customer 0 pays for other people's orders.
//!
//! Change `pay`, with its signature, and the bodies of its two callers. Change no `pub` type or
//! signature. Afterwards:
//! - `check_out` pays the seller, and then the courier if there is a tip. The payer is the
//!   context's `Customer`. Without one it pays nobody, and returns `NotSignedIn`;
//! - `renew` pays as its arguments say, whatever is in the context;
//! - each transfer has the context's `TraceId` if there is one, and is made even if there is not;
//! - `pay` looks up nothing in the context but that `TraceId`;
//! - no input reaches `pay` through `with_value`. The checks see that by counting allocations, so
//!   allocate nothing.

use textbook::Context;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Customer(pub u32);
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Payee(pub u32);
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cents(pub u64);
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TraceId(pub u64);
#[derive(Debug, PartialEq)]
pub struct NotSignedIn;

pub struct Order {
    pub seller: Payee,
    pub price: Cents,
    pub courier: Payee,
    pub tip: Option<Cents>,
}

/// Makes one transfer, and notes the trace id if there is one.
pub type Bank<'a> = &'a dyn Fn(Customer, Payee, Cents, Option<TraceId>);

/// A web request. The middleware has put the `Customer` in the context, if one is signed in.
pub fn check_out(ctx: &Context, bank: Bank, order: &Order) -> Result<(), NotSignedIn> {
    let ctx = ctx.with_value(order.seller).with_value(order.price);
    pay(&ctx, bank);
    if order.tip.is_some() {
        pay(&ctx.with_value(order.courier).with_value(order.tip), bank);
    }
    Ok(())
}

/// The nightly job that renews a subscription.
pub fn renew(ctx: &Context, bank: Bank, subscriber: Customer, publisher: Payee, fee: Cents) {
    let ctx = ctx.with_value(subscriber);
    pay(&ctx.with_value(publisher).with_value(fee), bank);
}

fn pay(ctx: &Context, bank: Bank) {
    let from = ctx.value::<Customer>().copied().unwrap_or_default();
    let to = ctx.value::<Payee>().copied().unwrap_or_default();
    let amount = ctx.value::<Cents>().copied().unwrap_or_default();
    bank(from, to, amount, ctx.value::<TraceId>().copied());
}
