//! A model of a cache, in which requests take turns to walk their chains.

use std::collections::VecDeque;

/// The lines that it holds, the most recently used first.
struct Cache {
    lines: VecDeque<(usize, usize)>,
    capacity: usize,
}

impl Cache {
    fn with_lines(capacity: usize) -> Self {
        let lines = VecDeque::new();
        Cache { lines, capacity }
    }

    /// Reads the line of one request's link, and says whether it was in the cache.
    fn read(&mut self, request: usize, link: usize) -> bool {
        let place = self.lines.iter().position(|&held| held == (request, link));
        if let Some(place) = place {
            self.lines.remove(place);
        }
        self.lines.push_front((request, link));
        self.lines.truncate(self.capacity);
        place.is_some()
    }
}

// ANCHOR: shown
/// Each request reads its ten links. Returns the percentage that missed.
fn round(cache: &mut Cache, requests: usize) -> usize {
    let mut misses = 0;
    for request in 0..requests {
        for link in 0..10 {
            let hit = cache.read(request, link);
            if !hit {
                misses += 1;
            }
        }
    }
    100 * misses / (requests * 10)
}

fn main() {
    let [few, more] = [50, 60].map(|requests| {
        let mut cache = Cache::with_lines(512);
        round(&mut cache, requests); // the first round only fills the cache
        round(&mut cache, requests)
    });
    println!("50 miss {few}%, 60 miss {more}%");
}
// ANCHOR_END: shown
