//! Times one of the shapes.

mod shapes;
#[expect(dead_code, reason = "the shapes use only its parts")]
mod workloads;

fn main() -> std::process::ExitCode {
    workloads::serve(shapes::ALL)
}
