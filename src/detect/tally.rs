//! `hotloop count`: every normalised event, with no verdict.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Input;
use super::clock::Clock;
use super::history::Frame;
use super::series::{Part, Series};
use crate::model::{Action, Subject, TallyRow};
use crate::normalize::kind::without_hint;
use crate::normalize::{message, secret};
use crate::spread;

pub fn rows<'a>(inputs: &[Input<'a>], frame: Frame, threads: usize) -> Vec<TallyRow> {
    let tracks = tracks(inputs, frame);
    let mut counts: HashMap<(&'static str, Subject<'a>, String), u64> = HashMap::default();
    counts.reserve(tracks.len());
    for (parts, messages) in tracks.iter().zip(spread::map(&tracks, threads, |parts| messages(parts, frame))) {
        let shape = parts[0].track.shape();
        for (text, count) in messages {
            *counts.entry((name(shape.action), shape.subject(), text)).or_default() += count;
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

/// How often one track said each normalised message inside the frame.
fn messages(parts: &[Part<'_>], frame: Frame) -> Vec<(String, u64)> {
    let seen: u64 = parts.iter().map(|part| part.track.count).sum();
    let is_whole = parts.len() == 1 && (frame.since.0, frame.until.0) == (i64::MIN, i64::MAX);
    let counted = if is_whole { seen } else { Series::new(parts, false, (frame.since, frame.until)).count() };
    let mut messages: Vec<(String, u64)> = Vec::with_capacity(1);
    for variant in parts.iter().flat_map(|part| &part.track.variants) {
        let shape = &variant.shape;
        // A token that is partly masked as an id would no longer be recognised.
        let label = message::masked(&secret::redact(shape.label()));
        let text = if shape.action == Action::State { format!("{} is {label}", shape.aspect()) } else { label };
        match messages.iter_mut().find(|(known, _)| *known == text) {
            Some((_, count)) => *count += variant.count,
            None => messages.push((text, variant.count)),
        }
    }
    if let rarer @ 1.. = seen - messages.iter().map(|(_, count)| count).sum::<u64>() {
        messages.push(("(rarer messages)".to_owned(), rarer));
    }
    messages.iter_mut().for_each(|(_, count)| *count = count.saturating_mul(counted).div_ceil(seen.max(1)));
    messages
}

/// The parts of each track. Those in the files of one container may overlap.
fn tracks<'a>(inputs: &[Input<'a>], frame: Frame) -> Vec<Vec<Part<'a>>> {
    let mut tracks: IndexMap<_, Vec<Part<'a>>, RandomState> = IndexMap::default();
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
    tracks.into_values().collect()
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
