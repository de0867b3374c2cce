//! The `cargo-ltlcheck` binary.

fn main() -> std::process::ExitCode {
    cargo_ltlcheck::run(std::env::args_os())
}
