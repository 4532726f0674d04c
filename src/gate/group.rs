//! Which findings are one bug: the same parties do the same thing, for the same reason, to objects of one kind.

use std::collections::BTreeSet;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::{Cause, Finding, Object};
use crate::normalize::message;

/// Gives each finding its `group`, from that finding alone, so that filters and other loops do not change it.
pub fn assign(findings: &mut [Finding]) {
    for finding in findings.iter_mut().filter(|finding| finding.group.is_none()) {
        finding.group = Some(format!("{:016x}", xxh3_64(traits(finding).as_bytes())));
    }
}

fn traits(finding: &Finding) -> String {
    let Finding { object, controller, writers, .. } = finding;
    // Where no party has a name, the same point of view is the only sign of the same program.
    let parties = if controller.is_none() && writers.is_empty() { &finding.witnesses } else { writers };
    // An error quotes the names of the other objects that it concerns.
    let quotes_names = finding.error.is_some();
    let gist = |texts: &[String]| gist(texts, object, quotes_names);
    [
        finding.rule.as_str(),
        finding.cause.as_ref().map_or("", Cause::as_str),
        object.group.as_deref().unwrap_or_default(),
        object.kind.as_deref().unwrap_or_default(),
        controller.as_deref().unwrap_or_default(),
        &gist(parties),
        &gist(&finding.fields),
        &gist(&finding.cycle),
        &gist(std::slice::from_ref(&finding.behavior)),
    ]
    .join("\n")
}

/// The words that are not particular to this object or this run, in no order.
fn gist(texts: &[String], object: &Object, quotes_names: bool) -> String {
    let text = message::masked(&texts.join(" "));
    let unquoted = text.split('"').step_by(if quotes_names { 2 } else { 1 });
    let words = unquoted.flat_map(|part| part.split(|c: char| !(c.is_alphanumeric() || "-._".contains(c))));
    let own = [Some(&object.name), object.namespace.as_ref()];
    let is_particular = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit()) || own.iter().flatten().any(|name| holds_name(word, name))
    };
    let general = words.map(|word| word.trim_matches('.')).filter(|word| !word.is_empty() && !is_particular(word));
    Vec::from_iter(BTreeSet::from_iter(general.map(|word| word.replace(|c: char| c.is_ascii_digit(), "")))).join(" ")
}

/// True for the name itself, and for a word such as `NAME-tls` or `data.NAME` that is made from it.
fn holds_name(word: &str, name: &str) -> bool {
    let is_edge = |beside: Option<char>| beside.is_none_or(|c| !c.is_alphanumeric());
    !name.is_empty()
        && word
            .match_indices(name)
            .any(|(at, _)| is_edge(word[..at].chars().next_back()) && is_edge(word[at + name.len()..].chars().next()))
}

/// The findings of one bug, which people see as one entry.
pub struct Bug<'a> {
    /// The worst of them, which speaks for all.
    pub first: &'a Finding,
    pub others: Vec<&'a Finding>,
}

impl<'a> Bug<'a> {
    pub fn alone(finding: &'a Finding) -> Bug<'a> {
        Bug { first: finding, others: Vec::new() }
    }

    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> {
        std::iter::once(self.first).chain(self.others.iter().copied())
    }

    pub fn objects(&self) -> usize {
        1 + self.others.len()
    }
}

/// In the order of their first findings. An allowed finding never shares an entry with one that is not.
pub fn bugs<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Bug<'a>> {
    let mut bugs: IndexMap<_, Bug<'a>, RandomState> = IndexMap::default();
    for (index, finding) in findings.into_iter().enumerate() {
        let key = (finding.group.as_deref().ok_or(index), finding.allowed.as_deref());
        bugs.entry(key).and_modify(|bug| bug.others.push(finding)).or_insert_with(|| Bug::alone(finding));
    }
    bugs.into_values().collect()
}
