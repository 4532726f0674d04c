//! `hotloop top`: who writes most, with no verdict.

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;

use super::options::{Inputs, PlainFormat, Settings, from_one_to};
use super::status::Status;
use super::{console, reading};
use crate::analysis::{Filter, Request};
use crate::report;
use crate::report::words::counted;
use crate::top::{self, Selection};

const TABLE_ROWS: usize = 20;

#[derive(Args)]
#[command(mut_arg("paths", |paths| paths.help(
    "Audit logs, APIRequestCounts, metrics scrapes, folders or archives; none or `-` is standard input"
)))]
pub struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// The format of the ranking
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: PlainFormat,
    /// List the first N rows [default: 20 in a table, and all in JSON]
    #[arg(long, value_name = "N", value_parser = from_one_to(u32::MAX.into()))]
    top: Option<usize>,
    /// List every row, those of leases, reviews and polling too
    #[arg(long)]
    all: bool,
    /// The time from one scrape to the next, such as 60s, where they do not state theirs
    #[arg(long, value_name = "LENGTH", value_parser = parse_interval)]
    interval: Option<Duration>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(options: Options) -> Result<Status> {
    let config = options.settings.config()?;
    let request = options.settings.request(options.inputs.or_stdin()?, Filter::default(), &config);
    let analysis = reading::to_end(Request { traffic: true, ..request });
    let is_short = options.output == PlainFormat::Table && !options.all;
    let most_rows = options.top.unwrap_or(if is_short { TABLE_ROWS } else { usize::MAX });
    let selection = Selection { most_rows, keeps_routine: options.all, interval: options.interval };
    let mut ranking = top::rank(analysis.take_traffic(), analysis.report(), &selection);
    reading::mark_interruption(&mut ranking.coverage);

    if options.output == PlainFormat::Json {
        console::print(&report::json::render(&ranking))?;
        console::say_each(&ranking.coverage.blockers);
    } else {
        console::print(&report::top::render(&ranking.rows))?;
        console::say_each(&ranking.coverage.notes);
        if ranking.left_out > 0 && options.top.is_none() {
            console::say(&format!("{} left out; --top N lists more", counted(ranking.left_out, "row")));
        }
    }
    Ok(Status::complete_if(ranking.coverage.blockers.is_empty()))
}

fn parse_interval(text: &str) -> Result<Duration> {
    let interval = humantime::parse_duration(text)?;
    ensure!(interval.as_secs() > 0, "expected a second or more");
    Ok(interval)
}
