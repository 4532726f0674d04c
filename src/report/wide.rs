//! `-o wide`: every bug's story.

use anstyle::Style;

use super::layout::{BOLD, DIM, GREEN, RED, hanging, paint, verbatim};
use super::story::{self, Form, Setting, Story};
use super::words;
use super::{overview, table};
use crate::gate::group::{self, Bug};
use crate::model::Report;

/// The column in which values start.
const MARGIN: &str = "              ";

pub fn render(report: &Report) -> String {
    let setting = Setting::of(report);
    let stories: String = group::bugs(&report.findings).iter().map(|bug| tell(bug, setting) + "\n").collect();
    let background = table::list("Taken into account", &overview::background(report), usize::MAX);
    table::with_verdict(stories + &background + &table::caveats(report, usize::MAX), report, "")
}

pub(super) fn tell(bug: &Bug, setting: Setting) -> String {
    let (finding, story) = (bug.first, Story::of(bug, setting));
    let title = finding.object.to_string() + &words::and_more(bug.others.len());
    let mut out = paint(table::finding_style(finding).bold(), &title) + "\n";
    out += &hanging("  ", &paint(BOLD, &finding.behavior));
    for fact in story.facts.iter().chain(&story::others(bug)) {
        let lines = match fact.form {
            Form::Prose => fact.values.iter().map(|paragraph| hanging(MARGIN, paragraph)).collect(),
            Form::Names => verbatim(MARGIN, &fact.values.join("\n")),
            Form::Quote => wrap_each_line(MARGIN, &fact.values.concat()),
            Form::Cycle => hanging(MARGIN, &fact.closed_cycle()),
        };
        out += &labelled(fact.label, [lines]);
    }
    let samples = story.difference.iter().flat_map(|difference| difference.marked());
    out += &labelled("Difference", samples.map(|(sign, text)| wrap_each_line(&format!("{MARGIN}{sign} "), &text)));
    out += &labelled("Changes", story.changes.iter().map(|line| verbatim(MARGIN, &paint(change_style(line), line))));
    // Log lines are left as they are, so that they can be searched for.
    let evidence = story.evidence.iter().map(|evidence| {
        verbatim(MARGIN, &story::location(evidence)) + &verbatim(&format!("{MARGIN}| "), &evidence.text)
    });
    out += &labelled("Evidence", evidence);
    out += &labelled("Usual fix", story.fix.map(|fix| hanging(MARGIN, fix)));
    let next = story.next_steps.iter().map(|step| hanging(MARGIN, step.purpose) + &verbatim(MARGIN, &step.command));
    out + &labelled("Next", next)
}

fn change_style(line: &str) -> Style {
    match line.as_bytes().first() {
        Some(b'-') => RED,
        Some(b'+') => GREEN,
        _ => Style::new(),
    }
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
