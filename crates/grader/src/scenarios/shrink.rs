//! Makes a failing scenario smaller, by leaving out and lowering the choices that it was drawn from.

/// Counted in attempts and not in time, so that the lesson is the same on every machine.
const MOST_ATTEMPTS: usize = 400;

/// Gives the choices that a run really used, if it failed.
type Attempt<'a> = &'a mut dyn FnMut(&[u64]) -> Option<Vec<u64>>;

struct Search<'a> {
    best: Vec<u64>,
    attempts: usize,
    attempt: Attempt<'a>,
}

pub fn smallest(choices: Vec<u64>, attempt: Attempt) -> Vec<u64> {
    let mut search = Search {
        best: choices,
        attempts: 0,
        attempt,
    };
    loop {
        let before = search.best.clone();
        search.lower_each(true);
        search.lower_each(false);
        search.leave_out();
        if search.best == before {
            return search.best;
        }
    }
}

impl Search<'_> {
    fn improves(&mut self, choices: &[u64]) -> bool {
        if self.attempts == MOST_ATTEMPTS {
            return false;
        }
        self.attempts += 1;
        let is_smaller = |used: &Vec<u64>| (used.len(), used) < (self.best.len(), &self.best);
        let smaller = (self.attempt)(choices).filter(is_smaller);
        smaller.map(|smaller| self.best = smaller).is_some()
    }

    fn improves_with(&mut self, at: usize, choice: u64) -> bool {
        let mut choices = self.best.clone();
        choices[at] = choice;
        self.improves(&choices)
    }

    /// To 0, or else by bisection.
    fn lower_each(&mut self, only_to_zero: bool) {
        let mut at = 0;
        while at < self.best.len() {
            let mut passing = 0;
            if self.best[at] > 0 && !self.improves_with(at, 0) && !only_to_zero {
                while let Some(&failing) = self.best.get(at)
                    && failing > passing + 1
                {
                    // Small values come first, since they are the likeliest.
                    let between = passing.midpoint(failing).min(passing.saturating_mul(4) + 1);
                    if !self.improves_with(at, between) {
                        passing = between;
                    }
                }
            }
            at += 1;
        }
    }

    /// Drops an item of a list, which takes lowering the choice that gave the list's length too.
    fn leave_out(&mut self) {
        let mut count_at = 0;
        while count_at < self.best.len() {
            let dropped = (1..=6).any(|length| {
                let item = count_at + 1..count_at + 1 + length;
                if self.best[count_at] == 0 || item.end > self.best.len() {
                    return false;
                }
                let mut choices = self.best.clone();
                choices[count_at] -= 1;
                choices.drain(item);
                self.improves(&choices)
            });
            count_at += usize::from(!dropped);
        }
    }
}
