//! The experiments, and what they are measured with. `docs/benchmarks.md` has the method.

mod answers;
mod case;
mod counts;
#[cfg(target_os = "linux")]
mod entropy;
pub mod experiments;
mod meter;
mod options;
mod profile;
mod program;
mod progress;
mod rounds;
pub mod store;
pub mod subject;
mod suite;
mod times;
mod workers;
#[path = "../peers/workloads.rs"]
#[expect(dead_code, reason = "the experiments use only its parts")]
mod workloads;

pub use case::Case;
#[doc(hidden)]
pub use counts::config;
pub use meter::Meter;
pub use suite::main;
