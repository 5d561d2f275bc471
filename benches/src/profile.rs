//! Reads a Callgrind profile, written with its names and positions uncompressed.

use std::path::Path;

use anyhow::{Context, Result, ensure};

/// The instructions in `program` itself. Those in the C library depend on its version, and on the
/// routines that it picks for the processor.
pub fn instructions_in(profile: &str, program: &Path) -> Result<u64> {
    let (mut inside, mut total) = (false, 0);
    let mut lines = profile.lines();
    while let Some(line) = lines.next() {
        if let Some(object) = line.strip_prefix("ob=") {
            inside = Path::new(object).file_name() == program.file_name();
        } else if line.starts_with("calls=") {
            // The whole cost of the call, which is listed again under the function called.
            lines.next();
        } else if inside && line.starts_with(|c: char| c.is_ascii_digit()) {
            let count = line.split(' ').nth(1).unwrap_or("0").parse::<u64>();
            total += count.with_context(|| format!("in the profile's line `{line}`"))?;
        }
    }
    ensure!(
        total > 0,
        "the profile has nothing in {}",
        program.display()
    );
    Ok(total)
}
