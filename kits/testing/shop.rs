//! The implementations for `testing/every_wait`.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::runtime::Handle;
use tokio::task::yield_now;
use tokio::time::sleep;

use crate::{chosen, is};

const ITEMS: u32 = 3;

/// A clone is another handle to the same shop.
#[derive(Clone, Debug)]
pub struct Shop(Arc<Mutex<Counts>>);

#[derive(Debug)]
struct Counts {
    stock: u32,
    sold: u32,
    in_progress: u32,
}

impl Shop {
    pub fn with_ten_items() -> Shop {
        Shop(Arc::new(Mutex::new(Counts {
            stock: 10,
            sold: 0,
            in_progress: 0,
        })))
    }

    pub fn stock(&self) -> u32 {
        self.counts().stock
    }

    pub fn sold(&self) -> u32 {
        self.counts().sold
    }

    pub fn in_progress(&self) -> u32 {
        self.counts().in_progress
    }

    /// # Panics
    ///
    /// If fewer than three items are in stock.
    pub fn sell_three(&self) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            assert!(self.stock() >= ITEMS, "sold out: use a new shop");
            let waits = match chosen() {
                "a_single_wait" => 1,
                "fifty_waits"
                | "a_loss_after_many_waits"
                | "a_count_left_after_many_waits"
                | "a_long_sale_that_keeps_the_stock" => 50,
                _ => 5,
            };
            let mut sale = Sale::begin(self);
            for wait in 1..=waits {
                sale.wait = Some(wait);
                if wait % 3 == 0 {
                    sleep(Duration::from_secs(1)).await;
                } else {
                    yield_now().await;
                }
            }
            sale.wait = None;
        })
    }

    /// Makes the change in a task, which runs when the test next waits.
    fn later(&self, change: fn(&mut Counts)) {
        let shop = self.clone();
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(async move { change(&mut shop.counts()) });
        }
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap()
    }
}

/// Settles the counts when the sale finishes or is dropped.
struct Sale<'a> {
    shop: &'a Shop,
    /// The wait that it has reached, from 1. `None` once it has finished.
    wait: Option<u32>,
    /// How many items it took from the stock before its first wait.
    reserved: u32,
}

impl Sale<'_> {
    fn begin(shop: &Shop) -> Sale<'_> {
        let reserved = if is("waiting_first") { 0 } else { ITEMS };
        let mut counts = shop.counts();
        counts.in_progress += u32::from(!is("waiting_first"));
        counts.stock -= reserved;
        Sale {
            shop,
            wait: None,
            reserved,
        }
    }
}

impl Drop for Sale<'_> {
    fn drop(&mut self) {
        let (taken, sold) = match (chosen(), self.wait) {
            ("a_sale_that_sells_nothing", None) => (0, 0),
            ("a_sale_that_keeps_the_stock" | "a_long_sale_that_keeps_the_stock", None) => {
                (0, ITEMS)
            }
            ("a_sale_that_is_not_recorded", None) => (ITEMS, 0),
            (_, None)
            | ("a_dropped_sale_that_counts" | "a_late_record_after_a_drop", _)
            | ("fifty_waits", Some(20..))
            | ("a_count_left_after_the_commit" | "a_late_clean_up_after_the_commit", Some(4..)) => {
                (ITEMS, ITEMS)
            }
            ("a_sale_recorded_twice", Some(4)) => (ITEMS, ITEMS * 2),
            ("a_loss_at_the_first_wait", Some(1))
            | ("a_loss_at_a_short_wait", Some(2))
            | ("a_loss_at_a_sleep", Some(3))
            | ("a_loss_at_the_last_wait", Some(5))
            | ("a_loss_after_many_waits", Some(50)) => (ITEMS, 0),
            ("items_both_sold_and_in_stock", Some(4)) => (0, ITEMS),
            ("items_put_back_twice", Some(4)) => {
                self.shop.counts().stock += ITEMS;
                (0, 0)
            }
            ("half_a_sale", Some(4)) => (1, 1),
            _ => (0, 0),
        };
        let mut counts = self.shop.counts();
        counts.stock = counts.stock + self.reserved - taken;
        counts.sold += sold;
        match (chosen(), self.wait) {
            ("a_late_roll_back", Some(_)) => {
                counts.stock -= ITEMS;
                self.shop.later(|counts| counts.stock += ITEMS);
            }
            ("a_late_record_after_a_drop", Some(_)) | ("a_late_record_after_success", None) => {
                counts.sold -= ITEMS;
                self.shop.later(|counts| counts.sold += ITEMS);
            }
            _ => {}
        }
        match (chosen(), self.wait) {
            ("waiting_first", _)
            | ("a_count_left_by_success", None)
            | ("a_count_left_at_a_middle_wait", Some(2))
            | ("a_count_left_at_a_sleep", Some(3))
            | ("a_count_left_at_the_first_wait", Some(1))
            | ("a_count_left_at_the_last_wait", Some(5))
            | ("a_count_left_after_many_waits", Some(50))
            | ("a_count_left_after_the_commit", Some(4..)) => {}
            ("a_late_clean_up", Some(_))
            | ("a_late_clean_up_after_the_commit", Some(4..))
            | ("a_late_clean_up_after_success", None) => {
                self.shop.later(|counts| counts.in_progress -= 1);
            }
            _ => counts.in_progress -= 1,
        }
    }
}
