//! `hotloop [PATH]...`: find the loops.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::artifacts::ArtifactDir;
use super::follow::{self, Display};
use super::options::{Format, Globs, Inputs, Judging, parse_globs};
use super::status::{FailOn, Status};
use super::{console, reading};
use crate::analysis::{Analysis, Request, mask};
use crate::gate::{allow, require};
use crate::model::Report;
use crate::report::{self, junit};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    reporting: Reporting,
}

/// What the commands that give a verdict share.
#[derive(Args)]
pub struct Reporting {
    /// The report's format; `wide` adds evidence and advice
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,
    /// Show loops as they happen in a live stream
    #[arg(short, long)]
    pub follow: bool,
    /// The lowest severity that exits with status 1
    #[arg(long, value_name = "SEVERITY", default_value = "medium")]
    fail_on: FailOn,
    /// Exit with status 2 unless a log of this controller, or a file of this path, was read and is long enough to judge
    #[arg(long, value_name = "GLOB", value_parser = parse_globs)]
    require: Vec<Globs>,
    /// Also write junit_hotloop.xml, hotloop-summary.html and hotloop.json into this folder
    #[arg(long, value_name = "DIR")]
    artifact_dir: Option<PathBuf>,
    /// The name of the JUnit test suite
    #[arg(long, value_name = "NAME", default_value = "hotloop")]
    junit_suite: String,
    /// How JUnit shows an allowed loop; only Prow reads a flake as a pass
    #[arg(long, value_name = "FORM", default_value = "flake")]
    junit_allowed: junit::Allowed,
    #[command(flatten)]
    judging: Judging,
}

/// Reads a request, and shows its loops as they happen.
pub type Follower<'a> = &'a mut dyn FnMut(Request) -> Result<&'static Analysis>;

pub fn run(options: Options) -> Result<Status> {
    judge(
        options.reporting,
        || options.inputs.or_stdin(),
        |request, follower| {
            let analysis = match follower {
                Some(follow) => follow(request)?,
                None => reading::to_end(request),
            };
            Ok(reading::final_report(analysis))
        },
    )
}

/// All that comes before and after `read`: the config, the gate, the output and the exit status.
pub fn judge(
    options: Reporting,
    paths: impl FnOnce() -> Result<Vec<PathBuf>>,
    read: impl FnOnce(Request, Option<Follower<'_>>) -> Result<Report>,
) -> Result<Status> {
    let Reporting { output, fail_on, follow, .. } = options;
    let artifact_dir = options.artifact_dir.map(ArtifactDir::prepare).transpose()?;
    let config = options.judging.settings.config()?;
    let paths = paths()?;
    let request = Request { follow, ..options.judging.request(paths.clone(), &config)? };
    let gate = fail_on.gate();

    let mut display = if follow { Display::for_format(output) } else { None };
    let mut report = match &mut display {
        Some(display) => read(request, Some(&mut |request| follow::watch(request, display, &config.allow, gate)))?,
        None => read(request, None)?,
    };
    let mut unmet = require::unmet(&options.require.concat(), &report.coverage.sources);
    unmet.iter_mut().for_each(mask::sentence);
    unmet.iter().for_each(|reason| report.coverage.block(reason.clone()));
    report.coverage.notes.extend(reading::idle_rule_notes(&config));
    let mut report = allow::judged(report, &config.allow, gate);
    // An entry for something that was filtered out, or not read, is not known to be stale.
    if !options.judging.filters.is_set() && !options.judging.window.is_set() && report.coverage.blockers.is_empty() {
        report.coverage.notes.extend(allow::stale_note(&config.allow, &report.findings));
    }

    let junit = junit::Options { suite: &options.junit_suite, gate, allowed: options.junit_allowed };
    let render = |format| render(&report, format, &paths, junit);
    let saved = artifact_dir.map(|dir| dir.write(render)).transpose();
    if let Some(display) = &mut display {
        display.finish(&report)?;
    }
    console::print(&if follow && output == Format::Json {
        report::live::json_report(&report)
    } else {
        render(output)
    })?;
    saved?;

    let status = match unmet.is_empty() {
        true => fail_on.status(report.verdict, report.coverage.lacks_input()),
        false => Status::Inconclusive,
    };
    if status == Status::Inconclusive && !matches!(output, Format::Table | Format::Wide) {
        console::say_each(&report.coverage.blockers);
    }
    Ok(status)
}

fn render(report: &Report, format: Format, paths: &[PathBuf], junit: junit::Options<'_>) -> String {
    match format {
        Format::Table => report::table::render(report),
        Format::Wide => report::wide::render(report),
        Format::Json => report::json::render(report),
        Format::Markdown => report::markdown::render(report, paths),
        Format::Junit => junit::render(report, junit),
        Format::Html => report::html::render(report),
    }
}
