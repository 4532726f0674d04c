//! `--follow`: a frame for a terminal, and a line for each change on a pipe.

use indexmap::IndexMap;
use serde::Serialize;

use super::layout::{DIM, paint, without_colour};
use super::{json, table, words};
use crate::gate::changes::Change;
use crate::gate::group::{self, Bug};
use crate::model::{Finding, Report, Severity, Time};
use crate::normalize::message::one_line;

/// The table so far, cut to leave a terminal of this size room for the verdict and a line for the cursor.
pub fn frame(mut report: Report, gate: Severity, columns: usize, rows: usize) -> String {
    // A stream that is still open is no reason for doubt here; the last line says that it is open.
    report.coverage.blockers.clear();
    report.coverage.notes.clear();
    report.judge(gate);
    let mut status = "Still reading. Ctrl-C stops.";
    let cut_status = "Still reading. Ctrl-C stops and shows the rest.";
    let (entries, hint) = table::entries(&report);
    let summary = table::summary(&report, hint);
    let mut room = rows.saturating_sub(height(&summary, columns) + height(cut_status, columns) + 1);
    let mut out = String::new();
    for line in entries.split_inclusive('\n') {
        let Some(rest) = room.checked_sub(height(line, columns)) else {
            status = cut_status;
            break;
        };
        room = rest;
        out += line;
    }
    out + &summary + &paint(DIM, status) + "\n"
}

/// The rows that `text` takes on a terminal that wraps it.
pub fn height(text: &str, columns: usize) -> usize {
    without_colour(text).lines().map(|line| line.chars().count().div_ceil(columns.max(1)).max(1)).sum()
}

/// A line for each bug and change, however many objects it has.
pub fn lines(at: Time, changes: &[(Change, &Finding)]) -> String {
    let mut by_change: IndexMap<Change, Vec<&Finding>> = IndexMap::new();
    changes.iter().for_each(|(change, finding)| by_change.entry(*change).or_default().push(finding));
    // A loop that a backlog holds whole starts before it ends.
    by_change.sort_keys();
    let bugs = by_change
        .into_iter()
        .flat_map(|(change, findings)| group::bugs(findings).into_iter().map(move |bug| (change, bug)));
    bugs.map(|(change, bug)| line(at, change, &bug)).collect()
}

fn line(at: Time, change: Change, bug: &Bug) -> String {
    let finding = bug.first;
    let change = match change {
        Change::Started => "started",
        Change::Changed => "changed",
        Change::Ended => "ended",
    };
    let pace = words::period(finding).map(|period| format!(", {period}")).unwrap_or_default();
    let allowed = finding.allowed.as_ref().map(|reason| format!(", allowed: {reason}")).unwrap_or_default();
    let (summary, repeats) = (one_line(&finding.summary), words::repeats(finding));
    let others = match bug.others.len() {
        0 => String::new(),
        others => format!(", likewise {}", words::counted(others, "more object")),
    };
    format!("{at} {change:<7} {:<6} {summary} ({repeats}{pace}{others}{allowed})\n", finding.severity)
}

pub fn json_lines(at: Time, changes: &[(Change, &Finding)]) -> String {
    #[derive(Serialize)]
    struct Line<'a> {
        event: Change,
        at: Time,
        #[serde(flatten)]
        finding: &'a Finding,
    }
    changes.iter().map(|&(event, finding)| json::line(&Line { event, at, finding })).collect()
}

/// The last JSON line of a stream.
pub fn json_report(report: &Report) -> String {
    #[derive(Serialize)]
    struct Line<'a> {
        event: &'static str,
        #[serde(flatten)]
        report: &'a Report,
    }
    json::line(&Line { event: "report", report })
}
