use std::process::ExitCode;

/// Batches and documents are freed on another thread than made them, which the system allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    hotloop::cli::run()
}
