//! Masks secrets and control characters. Every text that came from the input passes through here before any output.

use std::borrow::Cow;
use std::fmt::Display;

use serde::de::DeserializeOwned;

use crate::model::{Coverage, Explanation, Finding, Object, Report, TallyRow};
use crate::normalize::secret::{self, MASK};
use crate::normalize::value::{Seals, Values, word_returns};
use crate::spread;

pub fn mask(report: &mut Report, values: Values) {
    report.findings.iter_mut().for_each(|finding| mask_finding(finding, values));
    mask_coverage(&mut report.coverage);
    [&mut report.cluster.id, &mut report.cluster.version].into_iter().flatten().for_each(name);
}

/// What a stored finding needs on top of [`mask_finding`]. Values that it shows are no longer sealed, so whatever can
/// hold one goes.
pub fn mask_stored(finding: &mut Finding, values: Values) {
    mask_open_name(&mut finding.rule);
    finding.cause.iter_mut().for_each(mask_open_name);
    if values == Values::Shown || !std::mem::take(&mut finding.values_shown) {
        return;
    }
    let is_of_records = |witness: &String| witness.starts_with("log:") || witness == "events";
    let quotes_objects = !finding.witnesses.iter().all(is_of_records);
    if quotes_objects {
        finding.evidence.iter_mut().for_each(|evidence| evidence.text = MASK.to_owned());
    }
    if quotes_objects || !finding.fields.is_empty() {
        finding.samples.clear();
    }
    for change in &mut finding.changes {
        change.truncate(change.find(": ").unwrap_or(change.len()));
    }
}

/// A later release may add rules and causes, so theirs can be any text.
fn mask_open_name<T: Display + DeserializeOwned>(name: &mut T) {
    let mut text = name.to_string();
    sentence(&mut text);
    if let Ok(masked) = serde_json::from_value(text.into()) {
        *name = masked;
    }
}

pub(super) fn mask_tally(rows: &mut [TallyRow], coverage: &mut Coverage, threads: usize) {
    spread::for_each(rows, threads, |row| {
        if let Some(object) = &mut row.object {
            hide_secret_content(object, &mut row.message);
            mask_object(object);
        }
        sentence(&mut row.message);
        row.controller.iter_mut().for_each(sentence);
    });
    mask_coverage(coverage);
}

pub(super) fn mask_explanations(explanations: &mut [Explanation], coverage: &mut Coverage) {
    for Explanation { object, reason, evidence, .. } in explanations {
        for seen in evidence {
            hide_secret_content(object, &mut seen.message);
            seen.writer.iter_mut().chain([&mut seen.message]).for_each(sentence);
            name(&mut seen.source);
        }
        mask_object(object);
        sentence(reason);
    }
    mask_coverage(coverage);
}

pub fn mask_finding(finding: &mut Finding, values: Values) {
    word_returns(finding.evidence.iter_mut().map(|evidence| &mut evidence.text));
    finding.values_shown |= values == Values::Shown;
    let mut seals = Seals::new(values);
    let quotes = finding.evidence.iter_mut().map(|evidence| &mut evidence.text);
    let lists =
        [&mut finding.samples, &mut finding.changes, &mut finding.cycle, &mut finding.inferences].into_iter().flatten();
    let texts = quotes.chain(lists).chain(&mut finding.error).chain([&mut finding.summary, &mut finding.behavior]);
    texts.for_each(|text| seals.resolve(text));
    if finding.object.is_kind("Secret") {
        finding.samples.clear();
        finding.changes.clear();
    }
    let quotes = finding.evidence.iter_mut().map(|evidence| &mut evidence.text);
    for text in quotes.chain(&mut finding.samples).chain(&mut finding.changes).chain(&mut finding.error) {
        hide_secret_content(&finding.object, text);
        paragraph(text);
    }
    hide_secret_content(&finding.object, &mut finding.behavior);
    hide_secret_content(&finding.object, &mut finding.summary);
    let lists =
        [&mut finding.fields, &mut finding.cycle, &mut finding.writers, &mut finding.inferences].into_iter().flatten();
    let release = [&mut finding.controller_image, &mut finding.controller_version].into_iter().flatten();
    lists
        .chain(release)
        .chain(&mut finding.allowed)
        .chain([&mut finding.summary, &mut finding.behavior])
        .for_each(sentence);

    std::iter::once(&mut finding.object).chain(&mut finding.related).for_each(mask_object);
    let optional =
        [&mut finding.controller, &mut finding.pod, &mut finding.basis, &mut finding.group].into_iter().flatten();
    let sources = finding.evidence.iter_mut().map(|evidence| &mut evidence.source);
    let names = optional.chain(sources).chain(&mut finding.witnesses);
    names.chain([&mut finding.id, &mut finding.count_unit]).for_each(name);
}

/// A line about a Secret may give its content under any key, so all from its first value is hidden, up to the cause.
fn hide_secret_content(object: &Object, text: &mut String) {
    if !object.is_kind("Secret") {
        return;
    }
    if let Some(value) = text.find(['=', '{', '[']).into_iter().chain(text.find(": \"")).min() {
        let is_cause = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_alphabetic() || b" :,.".contains(&byte));
        let closes = text.rfind(['"', '}', ']']).filter(|closer| *closer > value + 2);
        let end =
            closes.map(|closer| closer + 1).filter(|end| text[*end..].starts_with(": ") && is_cause(&text[*end..]));
        text.replace_range(value + 1..end.unwrap_or(text.len()), MASK);
    }
}

fn mask_object(object: &mut Object) {
    let optional = [&mut object.group, &mut object.kind, &mut object.namespace].into_iter().flatten();
    optional.chain([&mut object.name]).for_each(sentence);
}

pub fn mask_coverage(coverage: &mut Coverage) {
    coverage.notes.iter_mut().chain(&mut coverage.blockers).for_each(sentence);
    coverage.filtered_out.iter_mut().for_each(mask_object);
    let excuses = std::mem::take(&mut coverage.excused).into_iter();
    coverage.excused.extend(excuses.map(|(mut excuse, objects)| {
        name(&mut excuse);
        (excuse, objects)
    }));
    for source in &mut coverage.sources {
        source.witnesses.iter_mut().chain(&mut source.controller).chain([&mut source.source]).for_each(name);
    }
}

fn paragraph(text: &mut String) {
    redact(text);
    replace_controls(text, &['\n', '\t']);
}

pub fn sentence(text: &mut String) {
    Seals::new(Values::Hidden).resolve(text);
    redact(text);
    replace_controls(text, &[]);
}

fn name(text: &mut String) {
    replace_controls(text, &[]);
}

fn redact(text: &mut String) {
    if let Cow::Owned(redacted) = secret::redact(text) {
        *text = redacted;
    }
}

/// Control characters can drive a terminal, and the bidirectional ones can make text read as something else.
fn replace_controls(text: &mut String, allowed: &[char]) {
    let is_unsafe = |c: char| {
        (c.is_control() && !allowed.contains(&c)) || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let is_plain = text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~'));
    if !is_plain && text.contains(is_unsafe) {
        let stand_in = |c: char| if c.is_whitespace() { ' ' } else { '\u{fffd}' };
        *text = text.chars().map(|c| if is_unsafe(c) { stand_in(c) } else { c }).collect();
    }
}
