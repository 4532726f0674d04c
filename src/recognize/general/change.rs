//! A line that says that something was written, created or deleted, or took a new value: which object, and how.

use super::keys::Keys;
use super::line::Line;
use super::vocabulary::{self, Deed};
use crate::model::{Act, Cause, Change, Effect, Event, Naming, Part, Place, Role, Strength, Subject, Transition, hash};
use crate::normalize::state::{self, is_state};
use crate::normalize::{diff, family, kind, message};
use crate::parse::{Text, json};
use crate::recognize::Batch;

/// `base` is about the object under reconcile. False if the line reports no change.
#[inline]
pub fn push(base: &Event<'_>, line: &Line<'_, '_>, batch: &mut Batch) -> bool {
    if let Some(outcomes) = line.keys.outcomes {
        let entries = batch.entries.len();
        push_outcomes(base, outcomes, batch);
        if batch.entries.len() == entries {
            batch.push(base.clone());
        }
        return true;
    }
    let in_prose = || {
        line.prose
            .step()
            .filter(|(_, [from, to])| is_state(to) && from != to)
            .map(|(topic, [from, to])| (topic, Some(from), to))
    };
    if let Some((topic, from, to)) = line.keys.state().or_else(in_prose) {
        let topic = topic.map_or("state", |topic| if topic == "Phase" { "phase" } else { topic });
        let step = Transition { from, ..state::entered(topic, to, "") };
        batch.push(Event { act: Act::Transition(step), template: 0, ..base.clone() });
        return true;
    }
    if line.deed() == Deed::None {
        return false;
    }
    // What is added and removed in turn flaps, though each line is ordinary alone.
    if let Some((&[to, _], topic)) =
        line.prose.verb().sides.zip(line.prose.noun()).filter(|_| !base.subject.name.is_empty())
    {
        let step = Transition { role: Role::Value, topic, to, ..Transition::default() };
        let in_keys = line.record.field(topic).map(|field| field.raw);
        batch.push(Event {
            act: Act::Transition(step),
            template: hash(in_keys.or(line.prose.thing().map(|thing| thing.name))),
            ..base.clone()
        });
    }
    let event = Event { strength: line.strength(), ..base.clone() };
    match child(base.subject, line) {
        Some(subject) => push_deed(Event { subject, owner: Some(base.subject), ..event }, line, batch),
        None if line.prose.verb().makes_work && line.prose.subject().is_none() && !is_acted_on(base.subject, line) => {
            batch.push(base.clone())
        }
        None => push_deed(event, line, batch),
    }
    true
}

/// Another object that the line names, and that is what changed.
fn child<'l>(owner: Subject<'l>, line: &Line<'l, '_>) -> Option<Subject<'l>> {
    let says =
        |word: &str| line.record.message.split_ascii_whitespace().take(12).any(|said| said.eq_ignore_ascii_case(word));
    // Keys often say which pod or node the line comes from, and a status is the owner's own.
    let is_bystander = |other: &Subject<'_>| {
        let other = kind::canonical(*other);
        (other.is_run_by_kubelet() || line.prose.verb().is_of_status) && !other.kind.is_some_and(says)
    };
    let in_keys = line.keys.others.iter().copied().filter(|other| !is_bystander(other));
    let kin = line.prose.thing().filter(|thing| thing.name.starts_with(owner.name));
    let others =
        line.keys.place(line.prose.subject()).into_iter().chain(in_keys).filter(|other| is_other(*other, owner));
    let child = others.max_by_key(|child| is_acted_on(*child, line)).or(kin.filter(|kin| is_other(*kin, owner)));
    child
        .filter(|_| !owner.name.is_empty())
        .map(|child| Subject { namespace: child.namespace.or(owner.namespace), ..child })
}

fn is_acted_on(subject: Subject<'_>, line: &Line<'_, '_>) -> bool {
    line.prose
        .object_kind()
        .and_then(kind::lookup)
        .is_some_and(|acted_on| kind::canonical(subject).is_kind(acted_on.name))
}

fn is_other(candidate: Subject<'_>, subject: Subject<'_>) -> bool {
    let real_kind = |subject| kind::canonical(subject).kind;
    let other_kind = real_kind(candidate)
        .zip(real_kind(subject))
        .is_some_and(|(a, b)| !a.eq_ignore_ascii_case(b) && !kind::is_hint(a));
    candidate.name != subject.name || other_kind
}

fn push_deed(event: Event<'_>, line: &Line<'_, '_>, batch: &mut Batch) {
    let change = Change { reason: line.reason(), ..Change::default() };
    let act = match line.deed() {
        Deed::Create | Deed::Recreate => {
            Act::Create { naming: Naming::Own, occasion: line.revision().map_or(0, hash), change }
        }
        Deed::Delete | Deed::Remove => Act::Delete { naming: Naming::Own },
        // Each pod that is evicted or killed has a new name, so only its family shows that it happens again.
        Deed::Disrupt if event.subject.is_a_pod() && family::stem(event.subject).is_some() => {
            Act::Delete { naming: Naming::Own }
        }
        _ => return push_write(event, change, line, batch),
    };
    batch.push(family::fold(Event { act, ..event }));
}

/// Adds whatever the line shows of the write: a diff, or an old and a new value.
fn push_write(event: Event<'_>, change: Change<'_>, line: &Line<'_, '_>, batch: &mut Batch) {
    let part = match line.deed() {
        _ if line.prose.verb().is_of_status && line.keys.operation.is_none() => Part::Status,
        Deed::Touch if event.strength == Strength::Hinted => Part::Following,
        // A difference that nothing is done about may be one that the controller waits out.
        _ if line.prose.verb().only_differs => Part::Following,
        _ => Part::Spec,
    };
    let proven = |content: u64, change| Event {
        act: Act::changed(if part == Part::Status { part } else { Part::Spec }, content, change),
        strength: Strength::Proven,
        ..event.clone()
    };
    let in_field = line.keys.diff.map(|field| field.text());
    if let Some(text) = in_field.as_deref().or_else(|| diff::find(&line.record.message)).filter(|text| text.len() > 8) {
        let (diff, at) = (diff::parse(text), without_diff(event.at, line.keys));
        // A diff in a format of the operator's own still shows when the same one comes back.
        let Some(diff) = diff else { return batch.push(Event { at, ..proven(hash(text), change) }) };
        let kind =
            event.subject.kind.filter(|kind| !kind::is_hint(kind)).or(diff::root_type(text)).or(event.subject.kind);
        let written = proven(diff.content, Change { reason: change.reason, ..diff.change() });
        let strength = if diff.fields.is_empty() { Strength::Reported } else { Strength::Proven };
        return batch.push(Event { subject: Subject { kind, ..event.subject }, strength, at, ..written });
    }
    let is_number = |text: &str| text.len() < 8 && text.parse::<u32>().is_ok();
    match line.step() {
        // Steps in both directions are one story, in whatever words each is told.
        Some((topic, [from, to])) if from != to && is_number(from) && is_number(to) && part != Part::Status => {
            let topic = if topic.is_empty() || line.prose.step().is_some() { "value" } else { topic };
            let step = Transition { role: Role::Value, topic, from: Some(from), to, ..Transition::default() };
            batch.push(Event { act: Act::Transition(step), template: 0, ..event });
            // Each new size explains some members coming and going.
            batch.push(event.progress(Some(hash((from, to)))));
        }
        // A status may come back to a value, but it takes something else to put it back on the same old one.
        Some((_, [from, to])) if from != to => {
            batch.push(Event {
                act: Act::changed(
                    if is_state(to) { Part::Status } else { Part::Spec },
                    hash((from, to, line.particulars())),
                    change,
                ),
                strength: Strength::Proven,
                ..event
            });
        }
        // A handler that reports an update gives the state before and after it, whatever else changed.
        Some((_, [same, _])) if is_state(same) => {}
        Some((_, [same, _]))
            if (line.keys.old_and_new[0].is_some() || !is_number(same)) && line.deed() > Deed::Touch =>
        {
            batch.push(proven(0, Change { cause: Some(Cause::NO_OP_WRITE), ..change }))
        }
        _ => {
            let (content, is_asserted) = (line.revision().map_or(0, hash), event.strength == Strength::Asserted);
            let effect = match is_asserted {
                true => {
                    Effect::Changed { content: content ^ line.particulars(), counters: message::numbers(event.label) }
                }
                false => Effect::Changed { content, counters: 0 },
            };
            batch.push(Event { act: Act::Write { part, effect, change }, ..event });
        }
    }
}

/// A diff is no evidence to quote: it may hold secrets.
fn without_diff<'a>(at: Place<'a>, keys: &Keys<'_>) -> Place<'a> {
    let start = keys.diff.map_or(usize::MAX, |field| field.raw.as_ptr().addr().wrapping_sub(at.text.as_ptr().addr()));
    let text = at.text.get(..start).unwrap_or(at.text);
    Place { text: text.cut("\\n").map_or(text, |(first, _)| first), ..at }
}

/// A map from `Kind/namespace/name` to what an apply did to it, as kubectl and Flux put it.
fn push_outcomes(base: &Event<'_>, outcomes: &str, batch: &mut Batch) {
    json::each_member(outcomes, |field| {
        let act = match vocabulary::operation(field.raw) {
            Some(Deed::Write) => Act::changed(Part::Spec, 0, Change::default()),
            Some(Deed::Create) => Act::create(Naming::Own),
            Some(Deed::Delete) => Act::Delete { naming: Naming::Own },
            _ => return,
        };
        if let Some((kind, key)) = field.key.split_once('/') {
            let (subject, owner) = (Subject::from_key(Some(kind), key), Some(base.subject));
            batch.push(Event { subject, owner, act, strength: Strength::Reported, label: field.raw, ..base.clone() });
        }
    });
}
