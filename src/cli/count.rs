//! `hotloop count`: what was done to each object and how often, with no verdict.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use serde::Serialize;

use super::options::{Inputs, ObjectFilters, PlainFormat, Settings, Window, from_one_to};
use super::status::Status;
use super::{console, reading};
use crate::analysis::{NO_SUCH_CONTROLLER, Request};
use crate::gate::tally::{self, ACTIONS, Counted, Selection};
use crate::model::{Coverage, SCHEMA, TallyRow};
use crate::report;
use crate::report::words::counted;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// The format of the counts
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: PlainFormat,
    /// List every row of these actions, and no others
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(ACTIONS.map(|(name, _)| name)))]
    action: Vec<String>,
    /// Add up each action by kind, namespace or controller
    #[arg(long, value_name = "KEY")]
    by: Option<Key>,
    /// List the first N rows [default: the 20 commonest of each action]
    #[arg(long, value_name = "N", value_parser = from_one_to(u32::MAX.into()))]
    top: Option<usize>,
    /// List every row, those of the action `other` too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    filters: ObjectFilters,
    #[command(flatten)]
    window: Window,
}

#[derive(Clone, Copy, ValueEnum)]
enum Key {
    Kind,
    Namespace,
    Controller,
}

impl Key {
    fn of(self, row: &TallyRow) -> Option<&str> {
        match self {
            Key::Kind => row.object.as_ref()?.kind.as_deref(),
            Key::Namespace => row.object.as_ref()?.namespace.as_deref(),
            Key::Controller => row.controller.as_deref(),
        }
    }
}

#[derive(Serialize)]
struct Tally<'a, Row> {
    schema: u32,
    rows: &'a [Row],
    left_out: usize,
    coverage: &'a Coverage,
}

pub fn run(options: Options) -> Result<Status> {
    let filter = options.window.narrow(options.filters.filter())?;
    let config = options.settings.config()?;
    let request = options.settings.request(options.inputs.or_stdin()?, filter.clone(), &config);
    let (mut rows, mut coverage) = reading::to_end(Request { tally: true, ..request }).tally();
    reading::mark_interruption(&mut coverage);
    if filter.remove_other_rows(&mut rows) > 0 && rows.is_empty() {
        coverage.block(NO_SUCH_CONTROLLER.to_owned());
    }
    let is_complete =
        !rows.is_empty() && !coverage.sources.is_empty() && !coverage.lacks_input() && !reading::is_interrupted();
    let idle_rules = reading::idle_rule_notes(&config);
    coverage.notes.extend_from_slice(&idle_rules);

    let selection = Selection { actions: options.action, top: options.top, all: options.all };
    let listing = Listing { selection, format: options.output, coverage: &coverage };
    match options.by {
        Some(key) => listing.print(tally::sums(&rows, |row| key.of(row)), report::tally::render_sums)?,
        None => listing.print(tally::merged(rows), report::tally::render)?,
    }
    console::say_each(&idle_rules);
    if !is_complete {
        console::say_each(&coverage.blockers);
    }
    Ok(Status::complete_if(is_complete))
}

struct Listing<'a> {
    selection: Selection,
    format: PlainFormat,
    coverage: &'a Coverage,
}

impl Listing<'_> {
    fn print<Row: Counted + Serialize>(&self, mut rows: Vec<Row>, as_text: fn(&[Row]) -> String) -> Result<()> {
        let (left_out, coverage) = (self.selection.apply(&mut rows), self.coverage);
        let is_read = console::print(&match self.format {
            PlainFormat::Table => as_text(&rows),
            PlainFormat::Json => report::json::render(&Tally { schema: SCHEMA, rows: &rows, left_out, coverage }),
        })?;
        if is_read && left_out > 0 && self.selection.top.is_none() {
            console::say(&format!("{} left out; --all lists every row", counted(left_out, "row")));
        }
        // Exiting frees them faster.
        std::mem::forget(rows);
        Ok(())
    }
}
