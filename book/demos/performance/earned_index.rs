//! Finds the lookup at which a list builds its index: the only one that allocates.

use ctxtree::Context;
use grader::heap::{Counting, measure};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Oldest;
struct Newer;

const LOOKUPS: usize = 1000;

fn main() {
    for depth in [10, 50] {
        let oldest = Context::background().with_value(Oldest);
        let ctx = (1..depth).fold(oldest, |ctx, _| ctx.with_value(Newer));
        let allocates = |_: &usize| measure(|| ctx.value::<Oldest>()).1.allocations > 0;
        let lane = format!("depth {depth}");
        match (1..=LOOKUPS).find(allocates) {
            None => println!("{lane} | lookups 1 to {LOOKUPS} | walk |"),
            Some(builder) => {
                println!("{lane} | lookups 1 to {} | walk |", builder - 1);
                println!("{lane} | lookup {builder} | builds the index | bad");
                println!("{lane} | later lookups | one hash | live");
            }
        }
    }
}
