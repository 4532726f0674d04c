//! `hotloop why NAME`: the evidence about an object, and why it was or was not flagged.

use anyhow::{Result, bail};
use clap::Args;
use globset::GlobMatcher;
use serde::Serialize;

use super::options::{Inputs, ObjectFilters, PlainFormat, Settings, Window, parse_glob};
use super::status::Status;
use super::{console, reading};
use crate::analysis::Request;
use crate::model::{Explanation, SCHEMA};
use crate::report;

#[derive(Args)]
pub struct Options {
    /// The object's name or namespace/name; a glob
    #[arg(value_name = "NAME", value_parser = parse_glob)]
    object: GlobMatcher,
    #[command(flatten)]
    inputs: Inputs,
    /// The format of the answer
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: PlainFormat,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    filters: ObjectFilters,
    #[command(flatten)]
    window: Window,
}

#[derive(Serialize)]
struct Answer<'a> {
    schema: u32,
    objects: &'a [Explanation],
}

pub fn run(options: Options) -> Result<Status> {
    let filter = options.window.narrow(options.filters.filter())?;
    let request = options.settings.request(options.inputs.or_stdin()?, filter, &options.settings.config()?);
    let (objects, mut coverage) = reading::to_end(Request { explains: true, ..request }).why(&options.object);
    reading::mark_interruption(&mut coverage);
    console::print(&match options.output {
        PlainFormat::Table => report::why::render(&objects, &coverage.sources),
        PlainFormat::Json => report::json::render(&Answer { schema: SCHEMA, objects: &objects }),
    })?;
    console::say_each(&coverage.blockers);
    if objects.is_empty() {
        bail!(
            "the input says nothing about an object named {}; `hotloop count` lists what it names",
            options.object.glob()
        );
    }
    Ok(Status::complete_if(coverage.blockers.is_empty()))
}
