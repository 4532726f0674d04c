//! `hotloop why` for people: each object, its decision, and a line for each piece of evidence.

use std::fmt::Write;

use super::paths;
use super::words::{clip, duration};
use crate::model::{Decision, Explanation, Observation, Source};

const MOST_LINES: usize = 12;
const MESSAGE_LENGTH: usize = 120;

pub fn render(objects: &[Explanation], sources: &[Source]) -> String {
    let mut text = paths::abbreviate(objects.iter().map(|object| section(object) + "\n").collect(), sources);
    // The blank line after the last paragraph.
    text.pop();
    text
}

fn section(explanation: &Explanation) -> String {
    let decision = match explanation.decision {
        Decision::Flagged => "flagged",
        Decision::Below => "below",
        Decision::Excused => "excused",
    };
    let mut text = format!("{}\n  {decision}: {}\n", explanation.object, explanation.reason);
    let shown = &explanation.evidence[..explanation.evidence.len().min(MOST_LINES)];
    let sources: indexmap::IndexSet<&str> = shown.iter().map(|seen| seen.source.as_str()).collect();
    for source in sources {
        let _ = writeln!(text, "  in {source}");
        text.extend(shown.iter().filter(|seen| seen.source == source).map(line));
    }
    if let more @ 1.. = explanation.evidence.len() - shown.len() {
        let _ = writeln!(text, "  and {more} rarer lines, which `-o json` lists");
    }
    text
}

fn line(seen: &Observation) -> String {
    let pace = seen.period_seconds.map_or(String::new(), |period| format!("every {}", duration(period)));
    let message = clip(&seen.message, MESSAGE_LENGTH);
    let writer = seen.writer.as_ref().map_or(String::new(), |writer| format!(" by {writer}"));
    format!("  {:>7}  {pace:<13} {:<6}  {message}{writer}\n", seen.count, seen.action)
}
