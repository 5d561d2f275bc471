//! Values of different types behind one pointer type, and the way back.

use std::any::Any;

fn main() {
    // ANCHOR: shown
    let boxed: Box<dyn Any + Send + Sync> = Box::new(7_u32);
    println!("as u32: {:?}", boxed.downcast_ref::<u32>());
    println!("as u64: {:?}", boxed.downcast_ref::<u64>());
    // ANCHOR_END: shown
}
