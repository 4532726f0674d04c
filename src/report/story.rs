//! Everything that is known about one bug, in the order in which each format tells it.

use super::difference::Difference;
use super::next_step::{self, NextStep};
use super::words::{self, Calendar};
use super::{explain, overview};
use crate::gate::group::Bug;
use crate::model::{Evidence, Finding, Report, SourceType};

/// The items of one list that are spelled out. `-o json` has them all.
const ITEMS_SHOWN: usize = 20;

/// What all stories of one report share.
#[derive(Clone, Copy)]
pub struct Setting {
    calendar: Calendar,
    has_audit_log: bool,
}

impl Setting {
    pub fn of(report: &Report) -> Setting {
        let has_audit_log = report.coverage.sources.iter().any(|source| source.source_type == SourceType::Audit);
        Setting { calendar: overview::calendar(report), has_audit_log }
    }
}

pub struct Story<'a> {
    pub facts: Vec<Fact>,
    pub difference: Option<Difference>,
    /// The lines of a diff.
    pub changes: Vec<String>,
    pub evidence: &'a [Evidence],
    /// Markdown from the manual, so not to be escaped as input is.
    pub fix: Option<&'static str>,
    pub next_steps: Vec<NextStep>,
}

pub struct Fact {
    pub label: &'static str,
    pub values: Vec<String>,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Each value is a paragraph.
    Prose,
    /// Names and paths, which are never wrapped.
    Names,
    /// A message from the input, whose line breaks matter.
    Quote,
    /// States that follow each other and then start again.
    Cycle,
}

impl Fact {
    /// The values of a [`Form::Cycle`] as `A → B → A`.
    pub fn closed_cycle(&self) -> String {
        self.values.iter().chain(self.values.first()).map(String::as_str).collect::<Vec<_>>().join(" → ")
    }
}

impl<'a> Story<'a> {
    /// The story of the bug's first object, which stands for the others.
    pub fn of(bug: &Bug<'a>, setting: Setting) -> Story<'a> {
        let finding = bug.first;
        let difference = match finding.samples.as_slice() {
            [before, after, ..] => Some(Difference::between(before, after)),
            _ => None,
        };
        let fix = finding.cause.as_ref().and_then(|cause| explain::usual_fix(cause.as_str()));
        Story {
            facts: facts(bug, setting.calendar),
            difference,
            changes: first_items(&finding.changes),
            evidence: &finding.evidence,
            fix: fix.or_else(|| explain::usual_fix(finding.rule.as_str())),
            next_steps: next_step::suggest(finding, setting.has_audit_log),
        }
    }
}

/// The bug's other objects, each with its own count.
pub fn others(bug: &Bug) -> Option<Fact> {
    let entry = |other: &&Finding| {
        format!("{} ({}, {}, {})", other.object.key(), words::repeats(other), other.severity, words::state(other))
    };
    (!bug.others.is_empty()).then(|| fact("Also", Form::Names, bug.others.iter().map(entry)))
}

fn facts(bug: &Bug, calendar: Calendar) -> Vec<Fact> {
    let finding = bug.first;
    let basis = finding.basis.as_ref().map(|basis| format!(", basis {basis}")).unwrap_or_default();
    let over = if bug.others.is_empty() { "" } else { ", over all the objects" };
    let cause = finding.cause.as_ref().map(|cause| format!(", cause {cause}")).unwrap_or_default();
    let cycles = finding.cycles.map(|_| format!("in {}", words::pace(finding)));
    let repeats: Vec<_> =
        [Some(words::repeats(finding)), cycles, words::period(finding)].into_iter().flatten().collect();
    let seen = finding.first_seen.zip(finding.last_seen).map(|(first, last)| calendar.span(first, last));
    let group = finding.object.group.iter().filter(|group| !group.is_empty());
    let facts = [
        fact("Severity", Form::Prose, [format!("{}, {}", finding.severity, words::bug_state(bug))]),
        fact("Allowed", Form::Prose, &finding.allowed),
        fact("Rule", Form::Prose, [format!("{}{cause}{basis}", finding.rule)]),
        fact("Repeats", Form::Prose, [repeats.join(", ")]),
        fact("Cost", Form::Prose, words::cost(bug).map(|cost| cost + over)),
        fact("Seen", Form::Prose, seen),
        fact("API group", Form::Names, group),
        fact("Controller", Form::Names, &finding.controller),
        fact("Image", Form::Names, &finding.controller_image),
        fact("Version", Form::Names, &finding.controller_version),
        fact("Pod", Form::Names, &finding.pod),
        fact("Writers", Form::Names, &finding.writers),
        fact("Inferred", Form::Prose, &finding.inferences),
        fact("Cycle", Form::Cycle, &finding.cycle),
        fact("Fields", Form::Names, &finding.fields),
        fact("Related", Form::Names, &finding.related),
        fact("Error", Form::Quote, &finding.error),
    ];
    facts.into_iter().filter(|fact| !fact.values.is_empty()).collect()
}

fn fact(label: &'static str, form: Form, values: impl IntoIterator<Item = impl ToString>) -> Fact {
    Fact { label, values: first_items(values), form }
}

fn first_items(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    let mut rest = values.into_iter();
    let mut values: Vec<_> = rest.by_ref().take(ITEMS_SHOWN).map(|value| value.to_string()).collect();
    if let left_out @ 1.. = rest.count() {
        values.push(format!("and {} more", words::number(left_out as u64)));
    }
    values
}

/// `source:line`, as editors and grep write it.
pub fn location(evidence: &Evidence) -> String {
    match evidence.line {
        0 => evidence.source.clone(),
        line => format!("{}:{line}", evidence.source),
    }
}
