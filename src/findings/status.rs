//! Whether each source was read and understood, and which of them keep a run from being clean.

use crate::history::End;
use crate::model::{Coverage, NO_SUCH_PATH, Origin, SECOND, Source, SourceStatus, SourceType, Time};
use crate::recognize::Facts;

pub const LEAST_CYCLES: u64 = 2;
const LEAST_RECORDS: u64 = 20;
const LEAST_SPAN: i64 = 30 * SECOND;
const MOST_NAMED: usize = 10;

/// What reading one source brought.
pub struct Reading<'a> {
    pub facts: &'a Facts,
    pub end: &'a End,
    pub origin: &'a Origin,
    /// Its first and last time, within `--since` and `--until`.
    pub extent: Option<(Time, Time)>,
    /// `None` unless its controller works in cycles.
    pub cycles: Option<u64>,
    /// It says something about a Kubernetes object.
    pub has_objects: bool,
    /// Some source heavily repeats a line that could not be judged.
    pub has_gaps: bool,
}

pub struct Standing {
    pub status: SourceStatus,
    /// Why "clean" would be a guess.
    problem: Option<String>,
    is_named: bool,
}

impl Reading<'_> {
    pub fn standing(&self) -> Standing {
        let status = self.status();
        Standing { status, problem: self.problem(status), is_named: self.origin.named }
    }

    fn status(&self) -> SourceStatus {
        let facts = self.facts;
        let is_understood =
            facts.understood > 0 || facts.program.is_some() || (self.has_objects && facts.records >= LEAST_RECORDS);
        match self.end {
            End::Failed(_) => SourceStatus::Damaged,
            _ if facts.damage.is_some() => SourceStatus::Damaged,
            End::Open => SourceStatus::Interrupted,
            End::Blank => SourceStatus::Empty,
            End::Read if !is_understood => SourceStatus::Unrecognized,
            End::Read if self.is_enough() && self.extent.is_none_or(|(first, last)| first <= last) => {
                SourceStatus::Read
            }
            End::Read => SourceStatus::TooShort,
        }
    }

    fn is_enough(&self) -> bool {
        let facts = self.facts;
        let span = self.extent.map_or(0, |(first, last)| last.0 - first.0);
        // `kubectl logs -l` shows ten lines. A few more, over many minutes, are a quiet controller's whole log.
        let is_long = (facts.records >= LEAST_RECORDS && span >= LEAST_SPAN)
            || (facts.records > LEAST_RECORDS / 2 && span >= 10 * LEAST_SPAN);
        match facts.source_type {
            SourceType::Log if self.cycles.is_some() => self.cycles >= Some(LEAST_CYCLES),
            SourceType::Log => is_long && (self.has_objects || (facts.has_klog && !self.has_gaps)),
            SourceType::Audit => is_long,
            // One Event can count the repeats of hours.
            SourceType::Events if span >= 10 * LEAST_SPAN => true,
            SourceType::Watch | SourceType::Events => facts.records >= LEAST_RECORDS / 4,
            SourceType::Snapshot => self.has_objects,
        }
    }

    fn problem(&self, status: SourceStatus) -> Option<String> {
        match (status, self.end, &self.facts.damage) {
            (SourceStatus::Damaged, End::Failed(error), _) if error == NO_SUCH_PATH => Some(error.clone()),
            (SourceStatus::Damaged, End::Failed(error), _) => Some(format!("could not be read in full: {error}")),
            (SourceStatus::Damaged, _, Some((line, cause))) => Some(format!("line {line}: {cause}")),
            (SourceStatus::Interrupted, ..) => Some("was not read to its end".to_owned()),
            _ if !self.origin.named => None,
            (SourceStatus::Empty, ..) => {
                Some("is empty; if a command wrote it, see whether that command failed".to_owned())
            }
            (SourceStatus::Unrecognized, ..) => Some(match &self.facts.first_stray_line {
                Some(line) => format!("is not a log, a watch, Events or an audit log. It begins: {line}"),
                None => "is not a log, a watch, Events or an audit log".to_owned(),
            }),
            _ => None,
        }
    }
}

/// Lists the sources that are worth it, and the blockers among them. Those of one file come together.
pub fn account(sources: Vec<(Source, Standing)>, skipped_files: u64) -> Coverage {
    let mut coverage = Coverage { skipped_files, ..Coverage::default() };
    let is_void = |source: &Source| matches!(source.status, SourceStatus::Empty | SourceStatus::Unrecognized);
    for lanes in sources.chunk_by(|(a, _), (b, _)| a.source == b.source) {
        // A stream's lines outside any envelope, such as a prompt, are no source of their own.
        let has_content = !lanes.iter().all(|(source, _)| is_void(source));
        for (source, standing) in lanes.iter().filter(|(source, _)| !(has_content && is_void(source))) {
            let holds_nothing =
                is_void(source) || (source.source_type == SourceType::Snapshot && source.witnesses.is_empty());
            if standing.problem.is_none() && holds_nothing && !standing.is_named {
                coverage.skipped_files += 1;
                continue;
            }
            coverage.blockers.extend(standing.problem.iter().map(|problem| format!("{}: {problem}", source.source)));
            coverage.sources.push(source.clone());
        }
    }
    coverage.blockers.dedup();
    if coverage.blockers.len() > MOST_NAMED + 1 {
        let more = coverage.blockers.split_off(MOST_NAMED).len();
        coverage.blockers.push(format!("{more} more inputs were not read in full; `-o json` lists them all."));
    }
    coverage
}
