//! `hotloop count`: every normalised event, with no verdict.

use std::cell::LazyCell;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::history::clock::Clock;
use crate::history::{Frame, Input, Piece, Series};
use crate::model::{Naming, Strength, Subject, TallyRow, same};
use crate::normalize::{kind, message, secret};
use crate::recognize::{Action, Shape};
use crate::spread;

/// A part of a track, with its history and the track's key, and the program that logged it. Parts that share a
/// history and a key may overlap.
type Keyed<'a> = ((usize, u64), Piece<'a>, Option<&'a str>);

/// The rows of each track, by object. Several may read the same.
pub fn rows<'a>(inputs: &[Input<'a>], frame: Frame, threads: usize) -> Vec<TallyRow> {
    let mut objects = tracks_by_object(inputs, frame);
    // In the order in which they are printed, which makes the later sorts cheap.
    let printed =
        |object: &Option<Subject<'a>>| object.map(|it| (it.kind, it.namespace.unwrap_or_default(), it.name, it));
    objects.sort_unstable_by(|a, _, b, _| printed(a).cmp(&printed(b)));
    let mut of_objects = Vec::from_iter(objects.into_iter().map(|(object, tracks)| (object, tracks, Vec::new())));
    spread::for_each(&mut of_objects, threads, |(object, tracks, rows)| {
        *rows = rows_of(*object, &mut std::mem::take(tracks), frame)
    });
    let mut rows = Vec::with_capacity(of_objects.iter().map(|(_, _, rows)| rows.len()).sum());
    rows.extend(of_objects.into_iter().flat_map(|(_, _, rows)| rows));
    rows
}

fn rows_of(object: Option<Subject<'_>>, tracks: &mut [Keyed<'_>], frame: Frame) -> Vec<TallyRow> {
    tracks.sort_by_key(|(key, ..)| *key);
    let (mut rows, mut wordless_passes) = (Vec::with_capacity(tracks.len()), Vec::new());
    for track in tracks.chunk_by(|(a, ..), (b, ..)| a == b) {
        let parts = Vec::from_iter(track.iter().map(|(_, part, _)| *part));
        let (shape, program) = (parts[0].track.shape(), track[0].2);
        let is_wordless = shape.action == Action::Pass { has_id: true };
        let is_change = shape.action.alters() || matches!(shape.action, Action::Transition(_));
        let messages = messages(&parts, frame).into_iter().filter(|(_, count)| *count > 0);
        let list = if is_wordless { &mut wordless_passes } else { &mut rows };
        list.extend(messages.map(|((message, writer), count)| TallyRow {
            count,
            action: shape.action.name(),
            object: object.map(Subject::to_object),
            message,
            controller: controller(program, shape, writer),
            is_hinted: is_change && shape.strength == Strength::Hinted,
        }));
    }
    rows.sort_unstable_by(|a, b| (a.action, &a.message).cmp(&(b.action, &b.message)));
    // A pass that is known by its id has no line of its own. A line that each such pass prints once stands for it.
    for pass in wordless_passes {
        let is_its_line = |row: &&mut TallyRow| {
            (row.action, row.count, &row.controller) == (Action::Mention.name(), pass.count, &pass.controller)
        };
        match rows.iter_mut().find(is_its_line) {
            Some(line) => line.action = pass.action,
            None => rows.push(pass),
        }
    }
    rows.sort_by_key(|row| row.action);
    rows
}

/// As a finding names it.
fn controller(program: Option<&str>, shape: &Shape, writer: &str) -> Option<String> {
    match (program, shape.controller()) {
        _ if !writer.is_empty() => Some(writer.to_owned()),
        (Some(program), controller) if program.contains(controller) => Some(program.to_owned()),
        (Some(program), controller) => Some(format!("{program}/{controller}")),
        (None, controller) => (!controller.is_empty()).then(|| controller.to_owned()),
    }
}

/// How often one track had each normalised message and writer inside the frame.
fn messages<'a>(parts: &[Piece<'a>], frame: Frame) -> Vec<((String, &'a str), u64)> {
    let seen: u64 = parts.iter().map(|part| part.track.count()).sum();
    let is_whole = parts.len() == 1 && (frame.since.0, frame.until.0) == (i64::MIN, i64::MAX);
    let counted = if is_whole { seen } else { Series::new(parts, false, (frame.since, frame.until)).count() };
    let mut messages: Vec<((String, &str), u64)> = Vec::with_capacity(1);
    for variant in parts.iter().flat_map(|part| &part.track.variants) {
        let shape = &variant.shape;
        // A token that is partly masked as an id would no longer be recognised.
        let label = message::masked(&secret::redact(&shape.marked_label()));
        let text = if matches!(shape.action, Action::Transition(_)) {
            message::one_line(&format!("{} is {label}", shape.topic()))
        } else {
            label
        };
        let said = (text, shape.writer());
        match messages.iter_mut().find(|((text, writer), _)| *text == said.0 && same(writer, said.1)) {
            Some((_, count)) => *count += variant.count,
            None => messages.push((said, variant.count)),
        }
    }
    if let rarer @ 1.. = seen - messages.iter().map(|(_, count)| count).sum::<u64>() {
        messages.push((("(rarer messages)".to_owned(), ""), rarer));
    }
    messages.iter_mut().for_each(|(_, count)| *count = count.saturating_mul(counted).div_ceil(seen.max(1)));
    messages
}

/// The tracks about each object as it is shown, and those about none.
fn tracks_by_object<'a>(
    inputs: &[Input<'a>],
    frame: Frame,
) -> IndexMap<Option<Subject<'a>>, Vec<Keyed<'a>>, RandomState> {
    let kinds: LazyCell<HashSet<(&str, &str)>, _> = LazyCell::new(|| {
        let subjects =
            inputs.iter().flat_map(|input| input.ledger.tracks.values()).map(|track| track.shape().subject());
        subjects.filter_map(|subject| subject.group.zip(kind::without_hint(subject).kind)).collect()
    });
    // An audit log gives a custom resource's plural, and another source may spell out its kind.
    let with_real_kind = |subject: Subject<'a>| match subject.kind {
        Some(hint) if kind::is_hint(hint) => {
            let fits = |(group, real): &&(&str, &str)| subject.group == Some(group) && kind::is_spelling_of(hint, real);
            Subject { kind: kinds.iter().filter(fits).map(|(_, real)| *real).min(), ..subject }
        }
        _ => subject,
    };
    let mut objects: IndexMap<_, Vec<Keyed<'a>>, RandomState> = IndexMap::default();
    let mut histories = HashMap::default();
    for (index, input) in inputs.iter().enumerate() {
        let (ledger, program) = (input.ledger, input.program());
        let clock = Clock::of(&ledger.facts, frame.newest);
        let container = ledger.origin.container.as_ref().filter(|_| clock.extent.is_some());
        let history = container.map_or(index, |container| *histories.entry(container).or_insert(index));
        for (key, track) in ledger.tracks.iter().filter(|(_, track)| {
            !matches!(
                track.shape().action,
                Action::Outage | Action::Progress { .. } | Action::Create(Naming::OfRevision)
            )
        }) {
            let object = track.shape().is_about_object().then(|| with_real_kind(track.shape().subject()));
            objects.entry(object).or_default().push(((history, *key), Piece { source: "", clock, track }, program));
        }
    }
    objects
}
