//! Tries the orders of a sale and a visit, for three moments at which the sign could go up.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

use grader::race::{Mutex, every_order};

// ANCHOR: shown
#[derive(Default)]
struct House {
    sign: AtomicBool,
    buyer: Mutex<Option<&'static str>>,
}

fn before(house: &House) {
    house.sign.store(true, SeqCst);
    *house.buyer.lock().unwrap() = Some("ada");
}

fn during(house: &House) {
    let mut buyer = house.buyer.lock().unwrap();
    house.sign.store(true, SeqCst);
    *buyer = Some("ada");
}

fn after(house: &House) {
    *house.buyer.lock().unwrap() = Some("ada");
    house.sign.store(true, SeqCst);
}
// ANCHOR_END: shown

// ANCHOR: price
#[derive(Default)]
struct Shop {
    sign: OnceLock<u32>,
    buyer: Mutex<Option<&'static str>>,
}

impl Shop {
    fn sell(&self, name: &'static str, price: u32) {
        let mut buyer = self.buyer.lock().unwrap();
        if buyer.is_some() {
            return; // already sold: change neither field
        }
        *buyer = Some(name);
        self.sign.set(price).unwrap(); // the lock is still held
    }

    /// Takes no lock.
    fn sold_for(&self) -> Option<u32> {
        self.sign.get().copied()
    }
}
// ANCHOR_END: price

/// Reads the two fields in both orders.
fn is_misled(house: &House) -> bool {
    let sign = || house.sign.load(SeqCst);
    let buyer = || house.buyer.lock().unwrap().is_some();
    (sign() && !buyer()) || (buyer() && !sign())
}

fn can_mislead(sell: fn(&House)) -> bool {
    let misled = Cell::new(false);
    let searched = every_order(|race| {
        let house = Arc::new(House::default());
        let visited = house.clone();
        let ((), this_time) = race.run(
            ("seller", move || sell(&house)),
            ("visitor", move || is_misled(&visited)),
        )?;
        misled.set(misled.get() || this_time);
        Ok(())
    });
    searched.unwrap();
    misled.get()
}

fn main() {
    let ways: [(_, fn(&House)); 3] = [("before", before), ("during", during), ("after", after)];
    let safe = ways.iter().filter(|(_, sell)| !can_mislead(*sell));
    let names = Vec::from_iter(safe.map(|(name, _)| *name));
    println!("safe: [{}]", names.join(", "));

    let shop = Shop::default();
    shop.sell("ada", 100);
    shop.sell("bob", 200);
    assert_eq!(shop.sold_for(), Some(100));
}
