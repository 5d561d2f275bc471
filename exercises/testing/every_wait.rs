//! `shop.sell_three()` sells three items. It waits between 1 and 50 times. Some of its waits take
//! time, and some take none.
//!
//! Write tests for its contract, with a new `Shop::with_ten_items()` for each sale:
//! - as soon as it has finished, `stock()` is 7 and `sold()` is 3;
//! - as soon as it is dropped, at any wait, the sale has happened either completely or not at all:
//!   the two counts are already 7 and 3, or 10 and 0;
//! - as soon as it has finished or has been dropped, `in_progress()` is 0.
//!
//! The contract does not say which of the two results a drop gives, how long a sale takes, or
//! what the counts are while it runs.
//!
//! Your tests must pass on every right implementation. On each faulty one, a test must fail and
//! none may hang. `canceltest` is withheld: here you do the dropping yourself.

use under_test::Shop;

#[tokio::test(start_paused = true)]
async fn it_sells_three_items() {
    let shop = Shop::with_ten_items();
    shop.sell_three().await;
    assert_eq!(shop.sold(), 3);
}
