//! Turns arguments into a run, one file a command.

mod args;
mod artifacts;
mod baseline;
mod cluster;
mod compare;
mod console;
mod count;
mod fleet;
mod follow;
mod generate;
mod options;
mod reading;
mod scan;
mod short_names;
mod status;
mod top;
mod typos;
mod why;

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use crate::report;
use args::{Cli, Command};
use status::Status;

pub fn run() -> ExitCode {
    let status = dispatch(args::parse()).unwrap_or_else(|error| {
        console::say(&format!("{error:#}"));
        Status::Inconclusive
    });
    ExitCode::from(status as u8)
}

fn dispatch(cli: Cli) -> Result<Status> {
    match cli.command {
        None => scan::run(cli.scan),
        Some(Command::Cluster(options)) => cluster::run(options),
        Some(Command::Count(options)) => count::run(options),
        Some(Command::Why(options)) => why::run(options),
        Some(Command::Top(options)) => top::run(options),
        Some(Command::Compare(options)) => compare::run(options),
        Some(Command::Baseline(options)) => baseline::run(options),
        Some(Command::Fleet(options)) => fleet::run(options),
        Some(Command::Generate(options)) => generate::run(options, Cli::command()),
        Some(Command::Explain { name }) => {
            console::print(&report::explain::render(name.as_deref())?)?;
            Ok(Status::Clean)
        }
    }
}
