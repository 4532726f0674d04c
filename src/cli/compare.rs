//! `hotloop compare`: did the fix work?

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::options::{Judging, ListFormat};
use super::status::{FailOn, Status};
use super::{console, reading};
use crate::analysis::mask;
use crate::config::Config;
use crate::gate::allow::judged;
use crate::gate::compare::compare;
use crate::gate::stored;
use crate::input::is_stdin;
use crate::model::Report;
use crate::report;

#[derive(Args)]
#[command(after_help = "Exit status:
  0  AFTER has no loop, and would have shown those of BEFORE
  1  a new or remaining loop reached --fail-on
  2  not enough evidence, or bad usage")]
pub struct Options {
    /// An input or a JSON report from before the change
    before: PathBuf,
    /// An input or a JSON report from after it
    after: PathBuf,
    /// The format of the comparison
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: ListFormat,
    /// The lowest severity that exits with status 1
    #[arg(long, value_name = "SEVERITY", default_value = "medium")]
    fail_on: FailOn,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(options: Options) -> Result<Status> {
    ensure!(!(is_stdin(&options.before) && is_stdin(&options.after)), "only one side can be standard input");
    let (config, gate) = (options.judging.settings.config()?, options.fail_on.gate());
    let side = |path| read_side(path, &options, &config).map(|report| judged(report, &config.allow, gate));
    let (before, after) = (side(&options.before)?, side(&options.after)?);

    let comparison = compare(&before, &after, gate, &config.thresholds);
    console::print(&match options.output {
        ListFormat::Table => report::compare::table(&comparison),
        ListFormat::Json => report::json::render(&comparison),
        ListFormat::Markdown => report::compare::markdown(&comparison),
    })?;
    let status =
        options.fail_on.status(comparison.verdict, before.coverage.lacks_input() || after.coverage.lacks_input());
    if status == Status::Inconclusive && options.output != ListFormat::Table {
        console::say("not enough evidence for a verdict; the comparison says what is missing");
    }
    Ok(status)
}

fn read_side(path: &Path, options: &Options, config: &Config) -> Result<Report> {
    let Some(mut report) = read_stored(path).with_context(|| path.display().to_string())? else {
        let request = options.judging.request(vec![path.to_owned()], config)?;
        return Ok(reading::final_report(reading::to_end(request)));
    };
    ensure!(
        !options.judging.window.is_set(),
        "--since and --until need the input itself, and {} is a report",
        path.display()
    );
    report.coverage.hide(options.judging.filters.filter().remove_others(&mut report.findings));
    let values = options.judging.values();
    report.findings.iter_mut().for_each(|finding| mask::mask_stored(finding, values));
    mask::mask(&mut report, values);
    Ok(report)
}

/// `None` for anything but a JSON report. A pipe is never taken for one, since looking would consume it.
fn read_stored(path: &Path) -> Result<Option<Report>> {
    if is_stdin(path) || !path.is_file() || !stored::is_report_file(path)? {
        return Ok(None);
    }
    stored::parse_report(&stored::read(File::open(path)?)?).map(Some)
}
