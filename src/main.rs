use std::process::ExitCode;

/// Parsing YAML and JSON documents is mostly allocation, and their values are freed on other threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    hotloop::cli::run()
}
