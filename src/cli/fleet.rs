//! `hotloop fleet`: which loops do most runs have?

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use clap::Args;

use super::console;
use super::options::{ListFormat, LoopFilters, Settings};
use super::status::{FailOn, Status};
use crate::config::Config;
use crate::gate::allow;
use crate::gate::fleet::{Fleet, Ranking};
use crate::gate::stored::{self, Run};
use crate::input::{Entry, is_stdin, walk};
use crate::model::Verdict;
use crate::{report, spread};

/// Each reader holds one report in memory, and more of them would only wait for the disk.
const MOST_READERS: usize = 16;

#[derive(Args)]
pub struct Options {
    /// Reports made by `hotloop -o json`, or folders to search for them
    #[arg(value_name = "REPORT", required = true)]
    paths: Vec<PathBuf>,
    /// The format of the ranking
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: ListFormat,
    /// The lowest severity that exits with status 1
    #[arg(long, value_name = "SEVERITY", default_value = "never")]
    fail_on: FailOn,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    filters: LoopFilters,
}

pub fn run(options: Options) -> Result<Status> {
    let mut ranking = rank(&options, &options.settings.config()?);
    ranking.mask();
    console::print(&match options.output {
        ListFormat::Table => report::fleet::table(&ranking),
        ListFormat::Json => report::json::render(&ranking),
        ListFormat::Markdown => report::fleet::markdown(&ranking),
    })?;
    if options.output != ListFormat::Table {
        console::say_each(&ranking.notes);
    }
    let has_loops = ranking.loops.iter().any(|ranked| ranked.worst.gates(options.fail_on.gate()));
    Ok(options.fail_on.status(if has_loops { Verdict::Loops } else { Verdict::Clean }, !ranking.notes.is_empty()))
}

fn rank(options: &Options, config: &Config) -> Ranking {
    let (candidates, notes) = find_candidates(&options.paths);
    let filter = options.filters.filter();
    let state = Mutex::new((Fleet::new(candidates.len(), config.thresholds), notes));
    let mut numbered = Vec::from_iter((0..).zip(&candidates));
    spread::for_each(&mut numbered, options.settings.threads().min(MOST_READERS), |(number, candidate)| {
        let mut text = Vec::new();
        let mut outcome = read_run(candidate, &mut text);
        if let Ok(Some(run)) = &mut outcome {
            filter.remove_others(&mut run.findings);
            allow::apply(&config.allow, &mut run.findings);
        }
        let (fleet, notes) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        match outcome {
            Ok(Some(run)) => fleet.add(*number, run),
            Ok(None) => {}
            Err(error) => notes.push(format!("{}: {error:#}", candidate.path.display())),
        }
    });

    let (fleet, mut notes) = state.into_inner().unwrap_or_else(PoisonError::into_inner);
    notes.sort();
    let names: Vec<String> = candidates.iter().map(|candidate| candidate.path.display().to_string()).collect();
    let mut ranking = fleet.rank(&names, notes);
    if ranking.runs == 0 {
        ranking.notes.push("Found no report to rank. `hotloop -o json INPUT > report.json` makes one.".to_owned());
    }
    ranking
}

/// Each file once and in order, and a note on each path that could not be searched.
fn find_candidates(paths: &[PathBuf]) -> (Vec<Entry>, Vec<String>) {
    let (mut candidates, mut notes) = (Vec::new(), Vec::new());
    for entry in walk(paths.to_vec()) {
        match &entry.error {
            None if entry.named || is_named_json(&entry.path) == Some(true) => candidates.push(entry),
            Some(error) if entry.named || may_hide_reports(&entry.path, error) => {
                notes.push(format!("{}: {error}", entry.path.display()));
            }
            _ => {}
        }
    }
    candidates.sort_by(|a, b| a.path.cmp(&b.path));
    (candidates, notes)
}

/// False for a link back to its own folder, and for a dangling one whose name is no report's.
fn may_hide_reports(path: &Path, error: &io::Error) -> bool {
    let is_cycle = error.raw_os_error().is_none();
    !(path.is_symlink() && (is_cycle || (!path.exists() && is_named_json(path) == Some(false))))
}

fn is_named_json(path: &Path) -> Option<bool> {
    path.extension().map(|extension| extension.eq_ignore_ascii_case("json"))
}

/// `None` for a JSON file in a folder that is something else.
fn read_run<'a>(candidate: &Entry, text: &'a mut Vec<u8>) -> Result<Option<Run<'a>>> {
    let path = &candidate.path;
    // An empty file is what a failed job leaves behind, so it is reported.
    if !candidate.named && !stored::is_report_file(path)? && fs::metadata(path)?.len() > 0 {
        return Ok(None);
    }
    *text = if is_stdin(path) { stored::read(io::stdin()) } else { stored::read(File::open(path)?) }?;
    ensure!(!text.is_empty(), "the file is empty");
    ensure!(stored::looks_like_report(text), "not a report of `hotloop -o json`");
    Run::parse(text).map(Some)
}
