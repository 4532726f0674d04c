//! What every format says about the run as a whole.

use std::collections::{BTreeMap, HashSet};

use super::words::{Calendar, counted, duration, number, window_noun};
use crate::gate::group::{self, Bug};
use crate::model::{Report, Severity, Source, SourceStatus, SourceType, Time, Verdict, Window};

const WINDOWS_SHOWN: usize = 10;

pub fn is_low(bug: &Bug) -> bool {
    bug.first.severity == Severity::Low && bug.first.allowed.is_none()
}

/// `2 loops on 9 objects, plus 1 allowed loop and 3 low-severity findings`, with no full stop. It counts bugs, as the
/// entries do. Only a clean verdict earns "No loops".
pub fn headline(report: &Report) -> String {
    let bugs = group::bugs(&report.findings);
    let part = |noun: &str, is_counted: fn(&&Bug) -> bool| {
        let sizes = Vec::from_iter(bugs.iter().filter(is_counted).map(Bug::objects));
        let objects = sizes.iter().sum();
        let spread = if objects > sizes.len() { format!(" on {}", counted(objects, "object")) } else { String::new() };
        (objects > 0).then(|| counted(sizes.len(), noun) + &spread)
    };
    let loops = part("loop", |bug| !is_low(bug) && bug.first.allowed.is_none());
    let allowed = part("allowed loop", |bug| bug.first.allowed.is_some());
    let only_low = loops.is_none() && allowed.is_none();
    let loops = loops.map(|loops| if report.verdict == Verdict::Clean { loops + " below --fail-on" } else { loops });
    let low = part("low-severity finding", |bug| is_low(bug));
    let counts = match &Vec::from_iter([loops, allowed, low].into_iter().flatten())[..] {
        [first, rest @ ..] if !rest.is_empty() => format!("{first}, plus {}", rest.join(" and ")),
        parts => parts.concat(),
    };
    match report.verdict {
        Verdict::Inconclusive if counts.is_empty() => "Inconclusive".to_owned(),
        Verdict::Inconclusive => format!("Inconclusive, with {counts}"),
        _ if counts.is_empty() => "No loops".to_owned(),
        Verdict::Clean if only_low => format!("No loops, only {counts}"),
        _ => counts,
    }
}

/// How the headline is coloured.
#[derive(Clone, Copy)]
pub enum Tone {
    /// There is no finding at all.
    Clean,
    /// There are findings, and none fails the run.
    Tolerated,
    Loops,
    Inconclusive,
}

pub fn tone(report: &Report) -> Tone {
    match report.verdict {
        Verdict::Clean if report.findings.is_empty() => Tone::Clean,
        Verdict::Clean => Tone::Tolerated,
        Verdict::Loops => Tone::Loops,
        Verdict::Inconclusive => Tone::Inconclusive,
    }
}

/// `Read 41,220 records from 2 logs over 28m. Cluster version 4.18.3.`
pub fn scope(report: &Report) -> String {
    let version = report.cluster.version.as_ref().map(|version| format!(" Cluster version {version}."));
    what_was_read(&report.coverage.sources) + &version.unwrap_or_default()
}

fn what_was_read(sources: &[Source]) -> String {
    let mut types = BTreeMap::new();
    for source in sources.iter().filter(|source| source.records > 0) {
        *types.entry(source.source_type).or_insert(0) += 1;
    }
    let mut kinds: Vec<_> = types.into_iter().map(|(kind, count)| counted(count, source_noun(kind))).collect();
    let Some(last) = kinds.pop() else { return "Read no records.".to_owned() };
    let kinds = if kinds.is_empty() { last } else { format!("{} and {last}", kinds.join(", ")) };
    let records = sources.iter().map(|source| source.records as usize).sum();
    let length = extent(sources).map(|(first, last)| last.seconds_since(first)).filter(|seconds| *seconds >= 1.0);
    let over = length.map(|seconds| format!(" over {}", duration(seconds))).unwrap_or_default();
    format!("Read {} from {kinds}{over}.", counted(records, "record"))
}

/// The first and last time that the input watched. A snapshot's times are its objects' ages, so they do not count.
pub fn extent(sources: &[Source]) -> Option<(Time, Time)> {
    let histories = || sources.iter().filter(|source| source.source_type != SourceType::Snapshot);
    histories()
        .filter_map(|source| source.first_seen)
        .min()
        .zip(histories().filter_map(|source| source.last_seen).max())
}

pub fn calendar(report: &Report) -> Calendar {
    Calendar { year_assumed: report.coverage.sources.iter().any(|source| source.year_assumed) }
}

/// `upgrade, 2024-03-01 10:15:00 to 10:43:00 UTC (28m)`.
pub fn window(window: &Window, calendar: Calendar) -> String {
    let when = window.to.map_or_else(
        || format!("from {} UTC to the end of the input", calendar.moment(window.from)),
        |to| calendar.span(window.from, to),
    );
    format!("{}, {when}", window_noun(window.what))
}

/// The installs, upgrades and outages, and what was excused.
pub fn background(report: &Report) -> Vec<String> {
    let calendar = calendar(report);
    let windows = report.windows.iter().take(WINDOWS_SHOWN).map(|found| format!("An {}.", window(found, calendar)));
    let rest = report.windows.len().checked_sub(WINDOWS_SHOWN).filter(|rest| *rest > 0);
    let rest = rest.map(|rest| format!("And {} more; -o json lists them.", number(rest as u64)));
    let excuses = report.coverage.excused.iter();
    let excuses =
        Vec::from_iter(excuses.map(|(excuse, objects)| format!("{excuse} ({})", counted(*objects as usize, "object"))));
    windows.chain(rest).chain((!excuses.is_empty()).then(|| format!("Excused: {}.", excuses.join(", ")))).collect()
}

/// A titled list of remarks on what could not be judged.
pub struct Caveats<'a> {
    pub title: &'static str,
    pub notes: Vec<&'a str>,
}

/// The blockers, then the other notes. Empty lists are left out.
pub fn caveats(report: &Report) -> Vec<Caveats<'_>> {
    let blockers: Vec<&str> = report.coverage.blockers.iter().map(String::as_str).collect();
    let blocking: HashSet<&str> = blockers.iter().copied().collect();
    let others = report.coverage.notes.iter().map(String::as_str).filter(|note| !blocking.contains(note)).collect();
    let title = if report.verdict == Verdict::Inconclusive { "Why there is no verdict" } else { "There may be more" };
    let lists = [Caveats { title, notes: blockers }, Caveats { title: "Notes", notes: others }];
    lists.into_iter().filter(|list| !list.notes.is_empty()).collect()
}

pub fn source_noun(kind: SourceType) -> &'static str {
    match kind {
        SourceType::Log => "log",
        SourceType::Audit => "audit log",
        SourceType::Watch => "watch stream",
        SourceType::Events => "Event list",
        SourceType::Snapshot => "snapshot",
    }
}

pub fn source_status(status: SourceStatus) -> &'static str {
    match status {
        SourceStatus::Read => "read",
        SourceStatus::TooShort => "too short",
        SourceStatus::Empty => "empty",
        SourceStatus::Unrecognized => "unrecognised",
        SourceStatus::Damaged => "damaged",
        SourceStatus::Interrupted => "interrupted",
    }
}
