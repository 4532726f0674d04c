//! What the ranking was taken from, and why it may be wrong or missing.

use foldhash::HashSet;

use super::Measure;
use crate::analysis::mask;
use crate::model::{Coverage, Source, SourceStatus, SourceType, Time};

pub fn source(name: &str, source_type: SourceType, records: u64, extent: Option<(Time, Time)>) -> Source {
    Source {
        source: name.to_owned(),
        source_type,
        controller: None,
        status: SourceStatus::Read,
        records,
        first_seen: extent.map(|(first, _)| first),
        last_seen: extent.map(|(_, last)| last),
        gathered_at: None,
        cycles: None,
        year_assumed: false,
        witnesses: Vec::new(),
    }
}

/// Keeps from a report's coverage the input that could not be read, as that may have held more writes.
pub fn describe(of_report: Coverage, measure: Measure, can_tell: bool) -> Coverage {
    let has_scrapes = !measure.sources.is_empty();
    let mut coverage = Coverage { sources: measure.sources, notes: measure.notes, ..Coverage::default() };
    mask::mask_coverage(&mut coverage);
    let counted: HashSet<String> = coverage.sources.iter().map(|source| source.source.clone()).collect();
    let is_unread = |source: &Source| match source.status {
        SourceStatus::Read | SourceStatus::TooShort => false,
        status => status.is_partial() || !counted.contains(&source.source),
    };
    let unread: Vec<Source> = of_report.sources.into_iter().filter(is_unread).collect();
    let names: HashSet<&str> = unread.iter().map(|source| source.source.as_str()).collect();
    coverage.sources.retain(|source| !names.contains(source.source.as_str()));

    let is_about_unread =
        |blocker: &String| blocker.match_indices(": ").any(|(end, _)| names.contains(&blocker[..end]));
    of_report.blockers.into_iter().filter(is_about_unread).for_each(|blocker| coverage.block(blocker));
    if coverage.blockers.len() < names.len() {
        coverage.block(format!("In all, {} inputs were not read in full; `-o json` lists them.", names.len()));
    }
    if !can_tell {
        coverage.block(if has_scrapes { NO_COUNTER } else { NO_SOURCE }.to_owned());
    }
    coverage.sources.extend(unread);
    coverage.skipped_files = of_report.skipped_files;
    coverage
}

const NO_SOURCE: &str = "No input holds an audit log, APIRequestCounts or a metrics scrape, which are what tell who \
    writes how much. `hotloop count` counts what a log says was done.";
const NO_COUNTER: &str = "The input counts no writes or passes: it has none in APIRequestCounts, \
    apiserver_request_total, controller_runtime_reconcile_total or workqueue_adds_total.";
