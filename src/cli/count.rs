//! `hotloop count`: every normalised event, and no verdict.

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::options::{Inputs, ObjectFilters, Settings, Window};
use super::status::Status;
use super::{console, reading};
use crate::analysis::Request;
use crate::model::{Coverage, SCHEMA, TallyRow};
use crate::report;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// The format of the counts
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    filters: ObjectFilters,
    #[command(flatten)]
    window: Window,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Json,
}

#[derive(Serialize)]
struct Tally<'a> {
    schema: u32,
    rows: &'a [TallyRow],
    coverage: &'a Coverage,
}

pub fn run(options: Options) -> Result<Status> {
    let filter = options.window.narrow(options.filters.filter())?;
    let request = options.settings.request(options.inputs.or_stdin()?, filter, &options.settings.config()?);
    let (rows, mut coverage) = reading::to_end(Request { tally: true, ..request }).tally();
    reading::mark_interruption(&mut coverage);
    console::print(&match options.output {
        Format::Table => report::tally::render(&rows),
        Format::Json => report::json::render(&Tally { schema: SCHEMA, rows: &rows, coverage: &coverage }),
    })?;

    let is_complete =
        !rows.is_empty() && !coverage.sources.is_empty() && !coverage.lacks_input() && !reading::is_interrupted();
    if !is_complete {
        console::say_each(&coverage.blockers);
    }
    // Exiting frees them faster.
    std::mem::forget(rows);
    Ok(Status::complete_if(is_complete))
}
