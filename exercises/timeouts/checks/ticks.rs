//! Times that fall between two ticks of tokio's timer, which ticks once a millisecond.

use std::time::Duration;

use grader::scenarios::Draw;

/// What to add to a time in whole milliseconds. Mostly that is nothing.
pub fn fraction(draw: &mut Draw) -> Duration {
    Duration::from_micros(draw.pick(&[0, 0, 0, 0, 500, 1, 999]))
}

/// When a timer that is set for `time` fires.
pub fn rounded_up(time: Duration) -> Duration {
    let to_the_tick = (1_000_000_000 - time.subsec_nanos()) % 1_000_000;
    time.saturating_add(Duration::from_nanos(to_the_tick.into()))
}
