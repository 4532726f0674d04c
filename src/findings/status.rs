//! Whether each source was read and understood, and which of them keep a run from being clean.

use crate::history::End;
use crate::model::{Coverage, NO_SUCH_PATH, Origin, SECOND, Source, SourceStatus, SourceType, Time};
use crate::recognize::{Facts, WatchSign};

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
}

pub struct Standing {
    pub status: SourceStatus,
    /// Why "clean" would be a guess.
    problem: Option<String>,
    is_named: bool,
    /// It blocks whatever else its file holds.
    has_unread: bool,
    /// It shows each object once.
    is_listing: bool,
}

impl Reading<'_> {
    pub fn standing(&self) -> Standing {
        let (facts, damage, unread) = (self.facts, self.damage(), self.unread());
        let has_unread = unread.is_some();
        let status = self.status(damage.is_some(), has_unread);
        let is_named = self.origin.named && *self.end != End::Absent;
        let is_listing = facts.source_type == SourceType::Snapshot
            || (facts.source_type == SourceType::Watch && facts.watch_sign == WatchSign::None);
        let problem = damage.or(unread).or_else(|| self.problem(status, is_named));
        Standing { status, problem, is_named, has_unread, is_listing }
    }

    fn damage(&self) -> Option<String> {
        let facts = self.facts;
        let is_from_api = facts.source_type != SourceType::Log;
        match (self.end, &facts.damage, &facts.broke_off) {
            (End::Failed(error), ..) if error == NO_SUCH_PATH => Some(error.clone()),
            (End::Failed(error), ..) => Some(format!("could not be read in full: {error}")),
            (End::Doubtful(error), ..)
                if self.has_objects || matches!(facts.source_type, SourceType::Watch | SourceType::Audit) =>
            {
                Some(format!("could not be read in full: {error}"))
            }
            (_, Some((line, cause)), _) => Some(format!("line {line}: {cause}")),
            (_, _, Some((line, error))) if is_from_api || error.starts_with("410 ") => {
                Some(format!("line {line}: the watch ends with an error, and misses all later changes: {error}"))
            }
            _ => None,
        }
    }

    fn unread(&self) -> Option<String> {
        let (line, records) = self.facts.unread?;
        (records >= Facts::MANY_UNREAD || (records > 2 && records * 2 > self.facts.records)).then(|| {
            format!("line {line}: holds records of a controller or an API server in a form that was not understood; give the plain log, or one kind of input in each file")
        })
    }

    fn status(&self, is_damaged: bool, has_unread: bool) -> SourceStatus {
        let facts = self.facts;
        let is_understood =
            facts.understood > 0 || facts.program.is_some() || (self.has_objects && facts.records >= LEAST_RECORDS);
        match self.end {
            _ if is_damaged => SourceStatus::Damaged,
            End::Open => SourceStatus::Interrupted,
            End::Blank | End::Absent => SourceStatus::Empty,
            _ if has_unread && self.has_objects => SourceStatus::Damaged,
            _ if has_unread || !is_understood => SourceStatus::Unrecognized,
            _ if self.is_enough() && self.extent.is_none_or(|(first, last)| first <= last) => SourceStatus::Read,
            _ => SourceStatus::TooShort,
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
            SourceType::Log => is_long && (self.has_objects || facts.has_klog),
            SourceType::Audit => is_long,
            // One Event can count the repeats of hours.
            SourceType::Events if span >= 10 * LEAST_SPAN => true,
            SourceType::Watch if facts.watch_sign != WatchSign::Revisions => facts.watch_sign == WatchSign::Unchanged,
            SourceType::Watch | SourceType::Events => facts.records >= LEAST_RECORDS / 4,
            SourceType::Snapshot => self.has_objects,
        }
    }

    fn problem(&self, status: SourceStatus, is_named: bool) -> Option<String> {
        match status {
            SourceStatus::Interrupted => Some("was not read to its end".to_owned()),
            _ if !is_named => None,
            SourceStatus::Empty => Some("is empty; if a command wrote it, see whether that command failed".to_owned()),
            SourceStatus::Unrecognized => Some(match &self.facts.first_stray_line {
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
        let is_source =
            |(source, standing): &&(Source, Standing)| standing.has_unread || !(has_content && is_void(source));
        for (source, standing) in lanes.iter().filter(is_source) {
            let is_snapshot = source.source_type == SourceType::Snapshot;
            let holds_nothing =
                is_void(source) || (standing.is_listing && (!is_snapshot || source.witnesses.is_empty()));
            if standing.problem.is_none() && holds_nothing && !standing.is_named {
                coverage.skipped_files += 1;
                continue;
            }
            coverage.blockers.extend(standing.problem.iter().map(|problem| format!("{}: {problem}", source.source)));
            coverage.sources.push(source.clone());
        }
    }
    if let [
        (source, Standing { is_listing: true, is_named: true, problem: None, status: SourceStatus::TooShort, .. }),
    ] = &sources[..]
    {
        coverage.blockers.push(format!(
            "{}: shows each object once, so it is a listing, or a watch in which nothing changed. `kubectl get -w --output-watch-events` tells them apart.",
            source.source
        ));
    }
    coverage.blockers.dedup();
    if coverage.blockers.len() > MOST_NAMED + 1 {
        let more = coverage.blockers.split_off(MOST_NAMED).len();
        coverage.blockers.push(format!("{more} more inputs were not read in full; `-o json` lists them all."));
    }
    coverage
}
