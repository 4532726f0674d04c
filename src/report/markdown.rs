//! `-o markdown`: a bug report to paste into a tracker. The worst bug gives the title and comes first.

use std::borrow::Cow;
use std::path::PathBuf;

use super::layout::{verbatim, without_colour};
use super::markup::{self, LIMIT, block, code, fit, text};
use super::overview;
use super::paths::LocalFolders;
use super::story::{self, Fact, Form, Setting, Story};
use super::words::{self, clip, counted};
use crate::gate::group::{self, Bug};
use crate::model::{Report, Verdict};
use crate::normalize::message::one_line;

/// The bytes that the table and each list of notes may take. The stories get the rest.
const TABLE_ROOM: usize = LIMIT / 4;
const NOTES_ROOM: usize = LIMIT / 15;
/// The characters kept of one message, so that one long message cannot crowd out other findings.
const QUOTE_LENGTH: usize = 1000;
/// With the object's name, this usually fits the 255 characters of a Jira summary.
const TITLE_LENGTH: usize = 110;

struct Writer {
    setting: Setting,
    local: LocalFolders,
}

/// `given` are the paths on the command line, which are left out.
pub fn render(report: &Report, given: &[PathBuf]) -> String {
    let writer = Writer { setting: Setting::of(report), local: LocalFolders::of(given, &report.coverage.sources) };
    let (headline, scope) = (overview::headline(report), text(&clip(&overview::scope(report), QUOTE_LENGTH)));
    let mut notes: String = overview::caveats(report).iter().map(|list| writer.list(list.title, &list.notes)).collect();
    notes += &writer.list("Taken into account", &overview::background(report));

    let bugs = group::bugs(&report.findings);
    let (mut out, rest, mut ending) = match bugs.split_first().filter(|_| report.verdict == Verdict::Loops) {
        Some((worst, rest)) => {
            let signature = format!("\n---\n\n**hotloop {}: {headline}.** {scope}\n", report.tool_version);
            (title("##", worst), rest, signature + &notes)
        }
        None => (format!("## hotloop: {headline}\n\n{scope}\n{notes}"), &bugs[..], String::new()),
    };
    let has_lead = rest.len() < bugs.len();
    let table = match rest {
        [] => String::new(),
        _ => {
            let heading = if has_lead { "\n## Also found\n\n" } else { "\n" };
            let rows = fit(rest.iter().map(row), TABLE_ROOM, |rest| left_out(&counted(rest, "more loop")));
            heading.to_owned() + &markup::header(&["Count", "Pace", "Severity", "Object", "Loop"], &[0]) + &rows
        }
    };
    let no_details = |rest| left_out(&format!("the details of {}", counted(rest, "loop")));
    let room = |out: &str, later: usize| LIMIT.saturating_sub(out.len() + later);
    if has_lead {
        let later = table.len() + ending.len() + no_details(rest.len()).len();
        out += &fit(writer.sections(&bugs[0]).into_iter(), room(&out, later), |_| left_out("the rest of this story"));
    }
    out += &table;
    let stories = rest.iter().map(|bug| format!("\n{}{}", title("###", bug), writer.sections(bug).concat()));
    ending.insert_str(0, &fit(stories, room(&out, ending.len()), no_details));
    out + &ending
}

fn left_out(what: &str) -> String {
    format!("\n*Left out to fit {} characters: {what}. `-o wide` has everything.*\n", words::number(LIMIT as u64))
}

fn title(level: &str, bug: &Bug) -> String {
    let others = words::and_more(bug.others.len());
    let others = if others.is_empty() { others } else { format!(" ({})", others.trim_start()) };
    format!("{level} {}{others} {}\n", object(bug), text(&brief(&bug.first.behavior)))
}

/// The whole of it, or else the clauses that fit and leave no quote open.
fn brief(behavior: &str) -> Cow<'_, str> {
    let clipped = clip(behavior, TITLE_LENGTH);
    let clauses = clipped.rmatch_indices([',', ':']).filter(|(at, _)| clipped[at + 1..].starts_with(' '));
    let end = clauses.map(|(at, _)| at).find(|at| clipped[..*at].matches('"').count().is_multiple_of(2));
    match end {
        Some(end) if clipped != behavior => format!("{} …", &behavior[..end]).into(),
        _ => clipped,
    }
}

fn object(bug: &Bug) -> String {
    code(&clip(&bug.first.object.to_string(), QUOTE_LENGTH))
}

fn row(bug: &Bug) -> String {
    let finding = bug.first;
    let allowed = if finding.allowed.is_some() { ", allowed" } else { "" };
    markup::row(&[
        words::number(finding.count),
        words::pace(finding),
        format!("{}, {}{allowed}", finding.severity, words::bug_state(bug)),
        object(bug) + &words::and_more(bug.others.len()),
        text(&brief(&finding.behavior)),
    ])
}

impl Writer {
    fn list(&self, title: &str, items: &[impl AsRef<str>]) -> String {
        if items.is_empty() {
            return String::new();
        }
        let item = |item: &str| format!("- {}\n", text(&clip(&self.local.remove_from(item), QUOTE_LENGTH)));
        let items = items.iter().map(|found| item(found.as_ref()));
        format!("\n**{title}**\n\n{}", fit(items, NOTES_ROOM, |rest| left_out(&counted(rest, "more note"))))
    }

    /// The parts of a story, each of which is whole Markdown.
    fn sections(&self, bug: &Bug) -> Vec<String> {
        let (behavior, story) = (&bug.first.behavior, Story::of(bug, self.setting));
        let mut parts = vec!["\n".to_owned()];
        if brief(behavior) != *behavior {
            parts.push(format!("It {}\n\n", text(&clip(behavior, QUOTE_LENGTH))));
        }
        parts.extend(story.facts.iter().map(|fact| self.fact(fact)));
        let mut add = |title: &str, language: &str, lines: String| {
            parts.extend((!lines.is_empty()).then(|| format!("\n**{title}**\n\n{}", block(language, &lines))));
        };
        let samples = story.difference.iter().flat_map(|difference| difference.marked());
        add(
            "Difference",
            "diff",
            samples.map(|(sign, sample)| quoted(&format!("{sign} "), &without_colour(&sample))).collect(),
        );
        add("Changes", "diff", story.changes.iter().map(|line| quoted("", line)).collect());
        let location = |item| self.local.remove_from(&story::location(item));
        add(
            "Evidence",
            "text",
            story.evidence.iter().map(|item| format!("{}\n{}", location(item), quoted("  ", &item.text))).collect(),
        );
        let others = story::others(bug).map(|others| others.values).unwrap_or_default();
        add("The same happens to", "text", others.iter().map(|other| quoted("", other)).collect());
        parts.extend(story.fix.map(|fix| format!("\n**Usual fix:** {}\n", one_line(fix))));
        parts.extend(
            story
                .next_steps
                .iter()
                .map(|step| format!("\n**Next:** {}\n\n{}", step.purpose, block("sh", &step.command))),
        );
        parts
    }

    fn fact(&self, fact: &Fact) -> String {
        let value = match fact.form {
            Form::Prose => text(&clip(&self.local.remove_from(&fact.values.join(" ")), QUOTE_LENGTH)),
            Form::Names => fact.values.iter().map(|name| code(name)).collect::<Vec<_>>().join(", "),
            Form::Quote => code(&clip(&fact.values.concat(), QUOTE_LENGTH)),
            Form::Cycle => text(&clip(&fact.closed_cycle(), QUOTE_LENGTH)),
        };
        format!("- **{}:** {value}\n", fact.label)
    }
}

fn quoted(lead: &str, message: &str) -> String {
    verbatim(lead, &clip(message, QUOTE_LENGTH))
}
