//! The default output: one entry a bug, count first.

use anstyle::Style;

use super::layout::{self, BLUE, BOLD, DIM, GREEN, RED, Row, YELLOW, hanging, paint, paragraph};
use super::overview::{self, Tone};
use super::{paths, words};
use crate::gate::group::{self, Bug};
use crate::model::{Finding, Report, Severity};

/// More notes than this in one list would push the loops off the screen.
const NOTES_SHOWN: usize = 20;
const OTHERS_SHOWN: usize = 8;
/// Longer output may lose either end, to scrolling or to `head`, so it has the verdict at both.
const SCREEN_LINES: usize = 24;

pub fn render(report: &Report) -> String {
    let (entries, hint) = entries(report);
    with_verdict(entries + &caveats(report, NOTES_SHOWN), report, hint)
}

/// The table, and a hint at what it leaves out.
pub(super) fn entries(report: &Report) -> (String, &'static str) {
    let hides_low = report.findings.iter().any(|finding| finding.gates(Severity::Medium));
    let bugs = group::bugs(&report.findings);
    let rows: Vec<Row> = bugs.iter().filter(|bug| !(hides_low && overview::is_low(bug))).map(row).collect();
    let hint = match bugs.len() - rows.len() {
        0 => "",
        1 => " (-o wide lists it)",
        _ => " (-o wide lists them)",
    };
    match rows.is_empty() {
        true => (String::new(), hint),
        false => (layout::columns(&["COUNT", "PACE", "SEVERITY", "LOOP"], &[0], &rows) + "\n", hint),
    }
}

fn row(bug: &Bug) -> Row {
    let finding = bug.first;
    let controller = words::controller(finding);
    let context = Vec::from_iter([Some(words::bug_state(bug)), controller].into_iter().flatten());
    let mut prose = vec![finding.behavior.clone()];
    prose.extend(finding.inferences.iter().cloned());
    prose.extend(words::also(bug, OTHERS_SHOWN));
    prose.push(paint(DIM, &context.join("; ")));
    prose.extend(words::cost(bug).map(|cost| paint(DIM, &cost)));
    prose.extend(finding.allowed.iter().map(|reason| format!("allowed: {reason}")));
    Row {
        cells: vec![finding.count.to_string(), words::pace(finding), finding.severity.to_string()],
        style: finding_style(finding),
        title: finding.object.to_string() + &words::and_more(bug.others.len()),
        prose,
    }
}

pub(super) fn finding_style(finding: &Finding) -> Style {
    if finding.allowed.is_some() { DIM } else { layout::severity_style(finding.severity) }
}

/// What could not be judged.
pub(super) fn caveats(report: &Report, notes_shown: usize) -> String {
    overview::caveats(report).iter().map(|caveats| list(caveats.title, &caveats.notes, notes_shown)).collect()
}

pub(super) fn list(title: &str, items: &[impl AsRef<str>], items_shown: usize) -> String {
    if items.is_empty() {
        return String::new();
    }
    let mut out = paint(BOLD, &format!("{title}:")) + "\n";
    out.extend(items.iter().take(items_shown).map(|item| hanging("  - ", item.as_ref())));
    if let rest @ 1.. = items.len().saturating_sub(items_shown) {
        out += &format!("  -{} (-o wide lists them)\n", words::and_more(rest));
    }
    out + "\n"
}

/// `body`, then the summary line.
pub(super) fn with_verdict(body: String, report: &Report, hint: &str) -> String {
    let text = paths::abbreviate(body, &report.coverage.sources) + &summary(report, hint);
    match text.lines().nth(SCREEN_LINES) {
        Some(_) => paragraph(&headline(report, "")) + "\n" + &text,
        None => text,
    }
}

pub(super) fn summary(report: &Report, hint: &str) -> String {
    paragraph(&format!("{} {}", headline(report, hint), overview::scope(report)))
}

fn headline(report: &Report, hint: &str) -> String {
    let style = match overview::tone(report) {
        Tone::Clean => GREEN,
        Tone::Tolerated => BLUE,
        Tone::Loops => RED,
        Tone::Inconclusive => YELLOW,
    };
    paint(style.bold(), &format!("{}{hint}.", overview::headline(report)))
}
