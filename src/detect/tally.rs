//! `hotloop count`: every normalised event, with no verdict.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Input;
use super::clock::Clock;
use super::history::Frame;
use super::series::{Part, Series};
use crate::model::{Action, Subject, TallyRow};
use crate::normalize::kind::without_hint;
use crate::normalize::{message, secret};

pub fn rows<'a>(inputs: &[Input<'a>], frame: Frame) -> Vec<TallyRow> {
    let mut counts: HashMap<(&'static str, Subject<'a>, String), u64> = HashMap::default();
    let is_bounded = (frame.since.0, frame.until.0) != (i64::MIN, i64::MAX);
    for parts in tracks(inputs, frame) {
        let shape = parts[0].track.shape();
        let seen: u64 = parts.iter().map(|part| part.track.count).sum();
        let counted = if is_bounded || parts.len() > 1 {
            Series::new(&parts, false, (frame.since, frame.until)).count()
        } else {
            seen
        };
        let mut messages: BTreeMap<String, u64> = BTreeMap::new();
        for variant in parts.iter().flat_map(|part| &part.track.variants) {
            // A token that is partly masked as an id would no longer be recognised.
            let label = message::masked(&secret::redact(variant.shape.label()));
            let text = if shape.action == Action::State { format!("{} is {label}", shape.aspect()) } else { label };
            *messages.entry(text).or_default() += variant.count;
        }
        let rarer = Some(seen - messages.values().sum::<u64>()).filter(|count| *count > 0);
        for (text, count) in messages.into_iter().chain(rarer.map(|count| ("(rarer messages)".to_owned(), count))) {
            *counts.entry((name(shape.action), shape.subject(), text)).or_default() +=
                count.saturating_mul(counted).div_ceil(seen);
        }
    }
    let mut rows = Vec::from_iter(counts.into_iter().filter(|(_, count)| *count > 0));
    rows.sort_unstable_by(|((a_action, a, a_text), a_count), ((b_action, b, b_text), b_count)| {
        let place = |subject: &Subject<'a>| (!subject.name.is_empty()).then(|| without_hint(*subject));
        b_count.cmp(a_count).then_with(|| (place(a), a_action, a_text).cmp(&(place(b), b_action, b_text)))
    });
    let row = |((action, subject, message), count): ((_, Subject<'_>, _), _)| TallyRow {
        count,
        action,
        object: (!subject.name.is_empty()).then(|| without_hint(subject).to_object()),
        message,
    };
    rows.into_iter().map(row).collect()
}

/// The parts of each track. Those in the files of one container may overlap.
fn tracks<'a>(inputs: &[Input<'a>], frame: Frame) -> impl Iterator<Item = Vec<Part<'a>>> {
    let mut tracks: HashMap<_, Vec<Part<'a>>> = HashMap::default();
    for (index, ledger) in inputs.iter().map(|input| input.ledger).enumerate() {
        let clock = Clock::of(&ledger.facts, frame.newest);
        let history = ledger.origin.container.as_ref().filter(|_| clock.extent.is_some()).ok_or(index);
        for (key, track) in ledger.tracks.iter().filter(|(_, track)| track.shape().action != Action::Outage) {
            tracks.entry((history, key)).or_insert_with(|| Vec::with_capacity(1)).push(Part {
                source: "",
                clock,
                track,
            });
        }
    }
    tracks.into_values()
}

fn name(action: Action) -> &'static str {
    match action {
        Action::Pass => "pass",
        Action::Write => "write",
        Action::Create => "create",
        Action::Delete => "delete",
        Action::State => "state",
        Action::Error => "error",
        Action::PassEnd | Action::Cycle | Action::Mention | Action::Untied | Action::Outage => "other",
    }
}
