//! Moves a guest from one list to another.

use tokio::sync::Mutex;

// ANCHOR: shown
pub type Guests = Mutex<Vec<&'static str>>;

pub async fn seat(waiting: &Guests, seated: &Guests) {
    let guest = waiting.lock().await.pop().unwrap();
    seated.lock().await.push(guest);
}
// ANCHOR_END: shown
