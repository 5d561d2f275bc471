//! What the experiments are measured with. `docs/benchmarks.md` has the method.

pub mod counts;
mod experiment;
mod options;
mod program;
mod session;
mod times;
pub mod values;

pub use experiment::{Case, Experiment};
pub use session::Session;
