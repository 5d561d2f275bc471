//! A value that a child can clear, and a default that is computed by the reader.

use textbook::Context;

#[derive(Clone, Copy)]
enum Region {
    Europe,
}

// ANCHOR: shown
struct Home(Option<Region>);

fn with_home(ctx: &Context, region: Region) -> Context {
    ctx.with_value(Home(Some(region)))
}

fn without_home(ctx: &Context) -> Context {
    ctx.with_value(Home(None))
}

fn home(ctx: &Context) -> Option<Region> {
    ctx.value::<Home>()?.0
}
// ANCHOR_END: shown

// ANCHOR: default
struct Currency(&'static str);

fn with_currency(ctx: &Context, code: &'static str) -> Context {
    ctx.with_value(Currency(code))
}

fn currency(ctx: &Context) -> &'static str {
    match (ctx.value::<Currency>(), home(ctx)) {
        (Some(chosen), _) => chosen.0,
        (None, Some(Region::Europe)) => "EUR",
        (None, _) => "USD",
    }
}

fn main() {
    let customer = with_home(&Context::background(), Region::Europe);
    println!("customer: {}", currency(&customer));

    let visitor = without_home(&customer);
    println!("visitor: {}", currency(&visitor));

    let chose_yen = with_currency(&customer, "JPY");
    println!("chose yen: {}", currency(&chose_yen));
}
// ANCHOR_END: default
