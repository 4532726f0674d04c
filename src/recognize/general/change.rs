//! A line that says that something was written, created or deleted: which object, and with what content.

use super::keys::Keys;
use super::prose::Prose;
use super::vocabulary;
use crate::model::{Action, Cause, Event, Place, Proof, Subject, hash};
use crate::normalize::{diff, kind};
use crate::parse::{Record, Text, json};
use crate::recognize::{Batch, generated};

/// `event` is about the object under reconcile. If the line names another, that child is what changed.
pub fn push<'a>(event: Event<'a>, record: &Record<'_>, keys: &Keys<'a>, prose: &Prose<'a>, batch: &mut Batch) {
    let owner = event.subject;
    let acted_on = prose.object_kind().and_then(kind::lookup).map(|known| known.name);
    let is_acted_on = |subject: Subject<'_>| acted_on.is_some() && kind::canonical(subject).kind == acted_on;
    let others = keys.place(prose.subject()).into_iter().chain(keys.others.iter().copied());
    match others.filter(|other| is_other(*other, owner)).max_by_key(|child| is_acted_on(*child)) {
        Some(child) => {
            let subject = Subject { namespace: child.namespace.or(owner.namespace), ..child };
            push_with_content(Event { subject, owner: Some(owner), ..event }, record, keys, batch);
        }
        None if prose.makes_work() && !is_acted_on(owner) => {
            batch.push(Event { action: Action::Mention, proof: Proof::Claimed, ..event })
        }
        None => push_with_content(event, record, keys, batch),
    }
}

fn is_other(candidate: Subject<'_>, subject: Subject<'_>) -> bool {
    let real_kind = |subject| kind::canonical(subject).kind;
    let other_kind = real_kind(candidate)
        .zip(real_kind(subject))
        .is_some_and(|(a, b)| !a.eq_ignore_ascii_case(b) && !kind::is_hint(a));
    candidate.name != subject.name || other_kind
}

/// Adds whatever the line shows of the change: a diff, or an old and a new value.
fn push_with_content(event: Event<'_>, record: &Record<'_>, keys: &Keys<'_>, batch: &mut Batch) {
    let in_field = keys.diff.map(|field| field.text());
    let text = in_field.as_deref().or_else(|| diff::find(&record.message));
    if let Some((text, diff)) = text.and_then(|text| Some((text, diff::parse(text)?))) {
        let kind =
            event.subject.kind.filter(|kind| !kind::is_hint(kind)).or(diff::root_type(text)).or(event.subject.kind);
        let (subject, at) = (Subject { kind, ..event.subject }, without_diff(event.at, keys));
        let proof = if diff.fields.is_empty() { Proof::Sent } else { Proof::Content };
        return batch.push(Event {
            subject,
            proof,
            variant: diff.content,
            fields: &diff.fields,
            cause: diff.cause,
            at,
            ..event
        });
    }
    if let Some(text) = text.filter(|text| text.len() > 8 && event.action == Action::Write) {
        // A diff in a format of the operator's own still shows when the same one comes back.
        return batch.push(Event {
            proof: Proof::Content,
            variant: hash(text),
            at: without_diff(event.at, keys),
            ..event
        });
    }
    match keys.old_and_new {
        [Some(old), Some(new)] if event.action == Action::Write => {
            let cause = (old == new).then_some(Cause::NO_OP_WRITE);
            batch.push(Event { proof: Proof::Content, variant: hash((old, new)), cause, ..event });
        }
        _ => batch.push(generated::fold(event)),
    }
}

/// A diff is no evidence to quote: it may hold secrets.
fn without_diff<'a>(at: Place<'a>, keys: &Keys<'_>) -> Place<'a> {
    let start = keys.diff.map_or(usize::MAX, |field| field.raw.as_ptr().addr().wrapping_sub(at.text.as_ptr().addr()));
    let text = at.text.get(..start).unwrap_or(at.text);
    Place { text: text.cut("\\n").map_or(text, |(first, _)| first), ..at }
}

/// A map from `Kind/namespace/name` to what an apply did to it, as kubectl and Flux put it.
pub fn push_outcomes(base: &Event<'_>, outcomes: &str, batch: &mut Batch) {
    json::each_member(outcomes, |field| {
        let action = vocabulary::operation(field.raw).filter(|action| *action != Action::Mention);
        if let Some((action, (kind, key))) = action.zip(field.key.split_once('/')) {
            let (subject, owner) = (Subject::from_key(Some(kind), key), Some(base.subject));
            batch.push(Event { subject, owner, action, proof: Proof::Sent, label: field.raw, ..base.clone() });
        }
    });
}
