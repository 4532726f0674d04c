//! `-o wide`: every finding's story.

use super::layout::{BOLD, DIM, hanging, paint, verbatim};
use super::story::{self, Form, Story};
use super::words::Calendar;
use super::{overview, paths, table};
use crate::model::{Finding, Report};

/// The column in which values start.
const MARGIN: &str = "              ";

pub fn render(report: &Report) -> String {
    let calendar = overview::calendar(report);
    let stories: String = report.findings.iter().map(|finding| tell(finding, calendar) + "\n").collect();
    paths::abbreviate(stories + &table::footer(report, "", usize::MAX), &report.coverage.sources)
}

pub(super) fn tell(finding: &Finding, calendar: Calendar) -> String {
    let story = Story::of(finding, calendar);
    let mut out = paint(table::finding_style(finding).bold(), &finding.object.to_string()) + "\n";
    out += &hanging("  ", &paint(BOLD, &finding.behavior));
    for fact in &story.facts {
        let lines = match fact.form {
            Form::Prose => hanging(MARGIN, &fact.values.concat()),
            Form::Names => verbatim(MARGIN, &fact.values.join("\n")),
            Form::Quote => wrap_each_line(MARGIN, &fact.values.concat()),
            Form::Cycle => hanging(MARGIN, &fact.closed_cycle()),
        };
        out += &labelled(fact.label, [lines]);
    }
    let samples = story.difference.iter().flat_map(|difference| difference.marked());
    out += &labelled("Difference", samples.map(|(sign, text)| wrap_each_line(&format!("{MARGIN}{sign} "), &text)));
    // Log lines are left as they are, so that they can be searched for.
    let evidence = story.evidence.iter().map(|evidence| {
        verbatim(MARGIN, &story::location(evidence)) + &verbatim(&format!("{MARGIN}| "), &evidence.text)
    });
    out += &labelled("Evidence", evidence);
    out += &labelled("Usual fix", story.fix.map(|fix| hanging(MARGIN, fix)));
    let next = story.next_step.map(|step| hanging(MARGIN, step.purpose) + &verbatim(MARGIN, &step.command));
    out + &labelled("Next", next)
}

/// Writes the label into the margin of the first line.
fn labelled(label: &str, values: impl IntoIterator<Item = String>) -> String {
    let lines: String = values.into_iter().collect();
    match lines.get("  ".len() + label.len()..) {
        Some(rest) => format!("  {}{rest}", paint(DIM, label)),
        None => lines,
    }
}

fn wrap_each_line(lead: &str, text: &str) -> String {
    text.lines().map(|line| hanging(lead, line)).collect()
}
