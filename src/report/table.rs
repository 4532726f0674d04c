//! The default output: one entry a loop, count first.

use anstyle::Style;

use super::layout::{self, BOLD, DIM, GREEN, RED, Row, YELLOW, hanging, paint, paragraph};
use super::{overview, paths, words};
use crate::model::{Finding, Report, Severity, Verdict};

/// More notes than this in one list would push the loops off the screen.
const NOTES_SHOWN: usize = 20;

pub fn render(report: &Report) -> String {
    let hides_minor = report.findings.iter().any(|finding| finding.gates(Severity::Medium));
    let listed = report.findings.iter().filter(|finding| !(hides_minor && overview::is_minor(finding)));
    let rows: Vec<Row> = listed.map(row).collect();
    let hint = match report.findings.len() - rows.len() {
        0 => "",
        1 => " (-o wide lists it)",
        _ => " (-o wide lists them)",
    };
    let table = match rows.is_empty() {
        true => String::new(),
        false => layout::columns(&["COUNT", "PACE", "SEVERITY", "LOOP"], &[0], &rows) + "\n",
    };
    paths::abbreviate(table + &footer(report, hint, NOTES_SHOWN), &report.coverage.sources)
}

fn row(finding: &Finding) -> Row {
    let controller = finding.controller.iter().map(|controller| format!("controller {controller}"));
    let context: Vec<_> = [words::state(finding).to_owned()].into_iter().chain(controller).collect();
    let mut prose = vec![finding.behavior.clone(), paint(DIM, &context.join("; "))];
    prose.extend(finding.allowed.iter().map(|reason| format!("allowed: {reason}")));
    Row {
        cells: vec![finding.count.to_string(), words::pace(finding), finding.severity.to_string()],
        style: finding_style(finding),
        title: finding.object.to_string(),
        prose,
    }
}

pub(super) fn finding_style(finding: &Finding) -> Style {
    if finding.allowed.is_some() { DIM } else { layout::severity_style(finding.severity) }
}

/// The summary line, then what could not be judged.
pub(super) fn footer(report: &Report, hint: &str, notes_shown: usize) -> String {
    let style = match report.verdict {
        Verdict::Clean => GREEN,
        Verdict::Loops => RED,
        Verdict::Inconclusive => YELLOW,
    };
    let headline = paint(style.bold(), &format!("{}{hint}.", overview::headline(report)));
    let mut out = paragraph(&format!("{headline} {}", overview::scope(report)));
    for caveats in overview::caveats(report) {
        out += &format!("\n{}\n", paint(BOLD, &format!("{}:", caveats.title)));
        out.extend(caveats.notes.iter().take(notes_shown).map(|note| hanging("  - ", note)));
        if let rest @ 1.. = caveats.notes.len().saturating_sub(notes_shown) {
            out += &format!("  - and {} more (-o wide lists them)\n", words::number(rest as u64));
        }
    }
    out
}
