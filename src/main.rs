use std::process::ExitCode;

fn main() -> ExitCode {
    hotloop::cli::run()
}
