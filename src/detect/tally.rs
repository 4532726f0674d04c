//! `hotloop count`: every normalised event, with no verdict.

use std::cmp::Reverse;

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

/// A part of a track, with its history and the track's key. Parts that share both may overlap.
type Keyed<'a> = ((usize, u64), Part<'a>);

/// The commonest first, and then by object, action and message.
pub fn rows(inputs: &[Input<'_>], frame: Frame, threads: usize) -> Vec<TallyRow> {
    let mut objects = tracks_by_object(inputs, frame);
    objects.sort_unstable_keys();
    let mut of_objects = Vec::from_iter(objects.into_iter().map(|(object, tracks)| (object, tracks, Vec::new())));
    spread::for_each(&mut of_objects, threads, |(object, tracks, rows)| {
        *rows = rows_of(*object, &mut std::mem::take(tracks), frame)
    });
    let mut rows = Vec::with_capacity(of_objects.iter().map(|(_, _, rows)| rows.len()).sum());
    rows.extend(of_objects.into_iter().flat_map(|(_, _, rows)| rows));
    rows.sort_by_cached_key(|row| Reverse(row.count));
    rows
}

fn rows_of(object: Option<Subject<'_>>, tracks: &mut [Keyed<'_>], frame: Frame) -> Vec<TallyRow> {
    tracks.sort_by_key(|(key, _)| *key);
    let mut counts = Vec::with_capacity(tracks.len());
    for track in tracks.chunk_by(|(a, _), (b, _)| a == b) {
        let parts = Vec::from_iter(track.iter().map(|(_, part)| *part));
        let shape = parts[0].track.shape();
        let messages = messages(&parts, frame).into_iter().filter(|(_, count)| *count > 0);
        counts.extend(messages.map(|(text, count)| ((name(shape.action), text, shape.subject()), count)));
    }
    counts.sort_unstable();
    counts.dedup_by(|(key, count), (kept, total)| {
        *total += if key == kept { *count } else { 0 };
        key == kept
    });
    let row =
        |((action, message, _), count)| TallyRow { count, action, object: object.map(Subject::to_object), message };
    counts.into_iter().map(row).collect()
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
        let text = if shape.action == Action::State {
            message::one_line(&format!("{} is {label}", shape.aspect()))
        } else {
            label
        };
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

/// The tracks about each object as it is shown, and those about none.
fn tracks_by_object<'a>(
    inputs: &[Input<'a>],
    frame: Frame,
) -> IndexMap<Option<Subject<'a>>, Vec<Keyed<'a>>, RandomState> {
    let mut objects: IndexMap<_, Vec<Keyed<'a>>, RandomState> = IndexMap::default();
    let mut histories = HashMap::default();
    for (index, ledger) in inputs.iter().map(|input| input.ledger).enumerate() {
        let clock = Clock::of(&ledger.facts, frame.newest);
        let container = ledger.origin.container.as_ref().filter(|_| clock.extent.is_some());
        let history = container.map_or(index, |container| *histories.entry(container).or_insert(index));
        for (key, track) in ledger.tracks.iter().filter(|(_, track)| track.shape().action != Action::Outage) {
            let object = track.shape().is_about_object().then(|| without_hint(track.shape().subject()));
            objects.entry(object).or_default().push(((history, *key), Part { source: "", clock, track }));
        }
    }
    objects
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
