//! Times one of the reference workloads.

mod workloads;

fn main() -> std::process::ExitCode {
    workloads::serve(workloads::ALL)
}
