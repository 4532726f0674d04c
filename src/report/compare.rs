//! `hotloop compare`, as a table and as Markdown.

use anstyle::Style;

use super::layout::{GREEN, Row, YELLOW};
use super::markup::{code, text};
use super::words::{self, counted};
use super::{listing, table};
use crate::gate::compare::{Comparison, Missing};
use crate::model::{Finding, Verdict};

struct Entry<'a> {
    status: &'static str,
    style: Style,
    /// The newest sight of the loop.
    finding: &'a Finding,
    before: String,
    after: String,
    remark: Option<String>,
}

pub fn table(comparison: &Comparison) -> String {
    let row = |entry: Entry| Row {
        cells: vec![entry.status.to_owned(), entry.before, entry.after],
        style: entry.style,
        title: entry.finding.object.to_string(),
        prose: [entry.finding.behavior.clone()].into_iter().chain(entry.remark).collect(),
    };
    let rows: Vec<Row> = entries(comparison).into_iter().map(row).collect();
    listing::table(&["STATUS", "BEFORE", "AFTER", "LOOP"], &rows, &headline(comparison), &comparison.notes)
}

pub fn markdown(comparison: &Comparison) -> String {
    let row = |entry: Entry| {
        let prose = [Some(entry.finding.behavior.clone()), entry.remark].into_iter().flatten().collect::<Vec<_>>();
        let object = code(&entry.finding.object.to_string());
        vec![entry.status.to_owned(), entry.before, entry.after, object, text(&prose.join("; "))]
    };
    let rows: Vec<_> = entries(comparison).into_iter().map(row).collect();
    let headline = format!("hotloop compare: {}", headline(comparison));
    listing::markdown(&["Status", "Before", "After", "Object", "Loop"], &rows, &headline, &comparison.notes)
}

fn entries(comparison: &Comparison) -> Vec<Entry<'_>> {
    let present = |status, before, finding| Entry {
        status,
        style: table::finding_style(finding),
        finding,
        before,
        after: pace(finding),
        remark: Some(format!("{}, {}", finding.severity, words::state(finding)))
            .map(|state| finding.allowed.iter().fold(state, |state, reason| format!("{state}, allowed: {reason}"))),
    };
    let absent = |status, style, finding, after: &str, remark| Entry {
        status,
        style,
        finding,
        before: pace(finding),
        after: after.to_owned(),
        remark,
    };
    let new = comparison.new.iter().map(|finding| present("new", "-".to_owned(), finding));
    let remaining = comparison.remaining.iter().map(|both| present("remaining", pace(&both.before), &both.after));
    let unproven = comparison.not_enough_evidence.iter();
    let unproven = unproven.map(|lost| absent("unknown", YELLOW, &lost.before, "?", Some(lack(lost.missing))));
    let fixed = comparison.fixed.iter().map(|finding| absent("fixed", GREEN, finding, "-", None));
    new.chain(remaining).chain(unproven).chain(fixed).collect()
}

/// With no clock, the count is all there is to compare.
fn pace(finding: &Finding) -> String {
    if finding.cycles.is_some() || words::period(finding).is_some() {
        words::pace(finding)
    } else {
        words::number(finding.count) + " times"
    }
}

fn lack(missing: Missing) -> String {
    let too_short = |needed: String| format!("AFTER must watch this controller for at least {needed}");
    let reason = match missing {
        Missing::Source => "AFTER has no source of the sort that showed this loop".to_owned(),
        Missing::CompleteSource => "the source that would show it in AFTER was not read to its end".to_owned(),
        Missing::LaterSource => "AFTER ends before the loop does, so it may be the start of the same log".to_owned(),
        Missing::UnfilteredReport => "AFTER was made with a filter that hides a loop on this object".to_owned(),
        Missing::Cycles(cycles) => too_short(counted(cycles as usize, "sync cycle")),
        Missing::Seconds(seconds) => too_short(words::duration(seconds)),
        Missing::Records(records) => too_short(counted(records as usize, "record")),
    };
    format!("not enough evidence: {reason}")
}

fn headline(comparison: &Comparison) -> String {
    let counts = [
        (comparison.fixed.len(), "fixed"),
        (comparison.new.len(), "new"),
        (comparison.remaining.len(), "remaining"),
        (comparison.not_enough_evidence.len(), "with not enough evidence"),
    ];
    let present = counts.into_iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> = present.map(|(count, status)| format!("{count} {status}")).collect();
    match (comparison.verdict, parts.join(", ")) {
        (Verdict::Inconclusive, counts) if counts.is_empty() => "Inconclusive: not enough evidence".to_owned(),
        (Verdict::Inconclusive, counts) => format!("Inconclusive: {counts}"),
        (_, counts) if counts.is_empty() => "No loops on either side".to_owned(),
        (_, counts) => counts,
    }
}
