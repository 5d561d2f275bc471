//! Parses a size of one to four digits and a unit, and refuses everything else.

// ANCHOR: shown
fn bytes(text: &str) -> Option<u64> {
    for (letter, unit) in [('K', 1_000), ('M', 1_000_000)] {
        if let Some(digits) = text.strip_suffix(letter) {
            if digits.len() > 4 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
                return None;
            }
            let number: u64 = digits.parse().ok()?; // Fails if there are no digits.
            return Some(number * unit);
        }
    }
    None
}

fn main() {
    for text in ["64K", "+2K", "00005M", "K", "5µ"] {
        println!("{text}: {:?}", bytes(text));
    }
}
// ANCHOR_END: shown
