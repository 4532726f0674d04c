//! `hotloop baseline`: an allow-list for today's findings.

use std::fs;

use anyhow::{Result, ensure};
use clap::Args;

use super::options::{Inputs, Judging};
use super::status::Status;
use super::{console, reading};
use crate::config::Config;
use crate::gate::{allow, baseline};

const STDOUT: &str = "/dev/stdout";

#[derive(Args)]
#[command(after_help = "Example:\n  hotloop baseline artifacts/ --config hotloop.toml >> hotloop.toml")]
pub struct Options {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    judging: Judging,
}

pub fn run(options: Options) -> Result<Status> {
    let config = options.judging.settings.config()?;
    let request = options.judging.request(options.inputs.or_stdin()?, &config)?;
    let mut report = reading::final_report(reading::to_end(request));

    let destination = config_behind_stdout();
    let mut notes = allow::apply(&config.allow, &mut report.findings);
    if let Some((_, earlier)) = &destination {
        let rest = report.findings.iter_mut().filter(|finding| finding.allowed.is_none());
        notes.extend(allow::apply(&earlier.allow, rest));
    }
    let entries = baseline::entries(&report.findings)?;
    ensure!(
        destination.is_none_or(|(bytes, _)| Config::parse(&[&bytes, entries.as_bytes()].concat()).is_ok()),
        "appending would break that file: save it as UTF-8, and write its entries as [[allow]] tables"
    );
    console::print(&entries)?;

    notes.sort();
    notes.dedup();
    console::say_each(&notes);
    console::say_each(&report.coverage.blockers);
    if entries.is_empty() && report.coverage.blockers.is_empty() {
        console::say("nothing to add");
    }
    Ok(Status::complete_if(report.coverage.blockers.is_empty()))
}

/// The config file that `>>` is appending to, so that its entries are not repeated and it stays valid.
fn config_behind_stdout() -> Option<(Vec<u8>, Config)> {
    fs::metadata(STDOUT).ok().filter(fs::Metadata::is_file)?;
    let bytes = fs::read(STDOUT).ok()?;
    let config = Config::parse(&bytes).ok()?;
    Some((bytes, config))
}
