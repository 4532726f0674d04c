//! `-o markdown`: a report to paste into a tracker. The worst findings get the room.

use super::layout::{verbatim, without_colour};
use super::markup::{self, LIMIT, block, code, fit, text};
use super::overview::{self, Caveats};
use super::story::{self, Form, Story};
use super::words::{self, Calendar, clip, counted};
use crate::model::{Finding, Report};
use crate::normalize::message::one_line;

/// The bytes that the table and each list of notes may take. The stories get the rest.
const TABLE_ROOM: usize = LIMIT / 3;
const NOTES_ROOM: usize = LIMIT / 10;
/// The characters kept of one message, so that one long message cannot crowd out other findings.
const QUOTE_LENGTH: usize = 1000;

pub fn render(report: &Report) -> String {
    let scope = text(&clip(&overview::scope(report), QUOTE_LENGTH));
    let mut out = format!("## hotloop: {}\n\n{scope}\n", overview::headline(report));
    if !report.findings.is_empty() {
        out += "\n";
        out += &markup::header(&["Count", "Pace", "Severity", "Object", "Loop"], &[0]);
        out += &fit(report.findings.iter().map(row), TABLE_ROOM, |rest| left_out(&counted(rest, "more finding")));
    }
    out.extend(overview::caveats(report).iter().map(notes));
    let calendar = overview::calendar(report);
    let stories = report.findings.iter().map(|finding| tell(finding, calendar));
    let stories =
        fit(stories, LIMIT - out.len(), |rest| left_out(&format!("the details of {}", counted(rest, "finding"))));
    out + &stories
}

fn left_out(what: &str) -> String {
    format!("\n*Left out to fit {} characters: {what}. `-o wide` has everything.*\n", words::number(LIMIT as u64))
}

fn row(finding: &Finding) -> String {
    let allowed = if finding.allowed.is_some() { ", allowed" } else { "" };
    markup::row(&[
        words::number(finding.count),
        words::pace(finding),
        format!("{}, {}{allowed}", finding.severity, words::state(finding)),
        code(&finding.object.to_string()),
        text(&clip(&finding.behavior, QUOTE_LENGTH)),
    ])
}

fn notes(caveats: &Caveats) -> String {
    let items = caveats.notes.iter().map(|note| format!("- {}\n", text(&clip(note, QUOTE_LENGTH))));
    format!("\n**{}**\n\n{}", caveats.title, fit(items, NOTES_ROOM, |rest| left_out(&counted(rest, "more note"))))
}

fn tell(finding: &Finding, calendar: Calendar) -> String {
    let story = Story::of(finding, calendar);
    let mut out = format!("\n### {}\n\n", code(&finding.object.to_string()));
    for fact in &story.facts {
        let value = match fact.form {
            Form::Prose => text(&clip(&fact.values.concat(), QUOTE_LENGTH)),
            Form::Names => fact.values.iter().map(|name| code(name)).collect::<Vec<_>>().join(", "),
            Form::Quote => code(&clip(&fact.values.concat(), QUOTE_LENGTH)),
            Form::Cycle => text(&clip(&fact.closed_cycle(), QUOTE_LENGTH)),
        };
        out += &format!("- **{}:** {value}\n", fact.label);
    }
    if let Some(difference) = &story.difference {
        let sample = |(sign, sample): (char, String)| quoted(&format!("{sign} "), &without_colour(&sample));
        out += &format!("\n**Difference**\n\n{}", block("diff", &difference.marked().map(sample).concat()));
    }
    if !story.evidence.is_empty() {
        let lines =
            story.evidence.iter().map(|item| format!("{}\n{}", story::location(item), quoted("  ", &item.text)));
        out += &format!("\n**Evidence**\n\n{}", block("text", &lines.collect::<String>()));
    }
    if let Some(fix) = story.fix {
        out += &format!("\n**Usual fix:** {}\n", one_line(fix));
    }
    if let Some(step) = &story.next_step {
        out += &format!("\n**Next:** {}\n\n{}", step.purpose, block("sh", &step.command));
    }
    out
}

fn quoted(lead: &str, message: &str) -> String {
    verbatim(lead, &clip(message, QUOTE_LENGTH))
}
