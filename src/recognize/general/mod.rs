//! Any operator's log, by the conventions that they share. This includes controller-runtime's own lines, and so
//! operator-controller and catalogd.

mod keys;
mod mention;
mod prose;
mod reference;
mod verb;
mod vocabulary;
mod word;

use self::keys::Keys;
use self::prose::Prose;
pub use self::reference::is_state;
use super::{Batch, failure};
use crate::model::{Action, Cause, Event, Place, Proof, Subject, aspect};
use crate::normalize::message::{self, hash};
use crate::normalize::{diff, error, kind, name};
use crate::parse::{Level, Record, Text, first_line, json};

/// `given` holds the subject and controller when the message is an Event's.
pub fn recognize(record: &Record<'_>, given: Option<&Event<'_>>, keeps_everything: bool, batch: &mut Batch) {
    // go-kit has no message: `"start reconcile":"ns/name"` says it all.
    let in_key = || record.fields.iter().find(|field| field.key.contains(' ')).map_or("", |field| field.key);
    let line = if record.message.is_empty() { in_key() } else { first_line(&record.message) };
    let mut keys = Keys::default();
    keys.read(record);
    let prose = Prose::read(line);
    let reconciled = given.map(|event| event.subject).or(keys.reconciled);
    let controller = given.map_or_else(|| keys.controller(record.logger), |event| event.controller);
    let mut event = Event { controller, template: prose.template(), label: line, at: record.at, ..Event::default() };
    let is_error = keys.error.is_some() || record.level == Level::Error || prose.is_failure();

    if let Some((subject, id)) = reconciled.zip(keys.pass_id) {
        let (action, aspect, at) = (Action::Pass, aspect::IDENTIFIED, record.at);
        batch.push(Event {
            subject,
            action,
            aspect,
            controller,
            token: hash(id),
            label: "reconcile",
            at,
            ..Event::default()
        });
    }
    let named =
        || prose.subject().map(|subject| Subject { namespace: subject.namespace.or(keys.namespace), ..subject });
    let error = is_error.then(|| keys.error.map_or(record.message.as_ref().into(), |field| field.text()));
    let in_error = || error::conflicting_object(error.as_deref()?);
    let Some(mut subject) = reconciled
        .or(keys.subject())
        .or_else(named)
        .or_else(|| prose.namespace_as_subject().filter(|_| !is_error))
        .or_else(in_error)
    else {
        return untied(record, &prose, event, is_error, keeps_everything, batch);
    };
    // operator-sdk's scaffold names the kind only in its message.
    if subject.kind.is_none() {
        subject.kind = line.strip_prefix("Reconciling ").filter(|word| is_state(word));
    }
    event.subject = subject;
    if let Some(text) = &error {
        return failure::push(event, text, batch);
    }
    if let Some(outcomes) = keys.outcomes {
        push_outcomes(&event, outcomes, batch);
    }
    if let Some((condition, state)) = keys.state().or(prose.state().map(|state| (None, state))) {
        let aspect = condition.unwrap_or(prose.topic());
        return batch.push(Event {
            action: Action::State,
            aspect,
            template: 0,
            variant: hash(state),
            label: state,
            ..event
        });
    }
    // A line that carries a diff is about to act on it, whatever its verb.
    let has_diff = keys.diff.is_some_and(|field| field.key == "diff" && field.raw.len() > 8) && !prose.is_denial();
    match keys.operation.unwrap_or(if has_diff { Action::Write } else { prose.action() }) {
        action @ (Action::Write | Action::Create | Action::Delete) => {
            let acted_on = prose.object_kind().and_then(kind::lookup).map(|known| known.name);
            let children =
                named().into_iter().chain(keys.others.iter().copied()).filter(|other| is_other(*other, subject));
            let child = children.max_by_key(|child| acted_on.is_some() && kind::canonical(*child).kind == acted_on);
            if child.is_none() && prose.makes_work() && kind::canonical(subject).kind != acted_on.or(Some("")) {
                return batch.push(event);
            }
            let target =
                child.map_or(subject, |child| Subject { namespace: child.namespace.or(subject.namespace), ..child });
            let proof = if keys.operation.is_some() || given.is_some() { Proof::Sent } else { Proof::Claimed };
            push_write(
                record,
                &keys,
                Event { subject: target, owner: child.and(Some(subject)), action, proof, ..event },
                batch,
            );
        }
        _ if (keys.pass_id.is_some() || prose.is_denial()) && !keeps_everything => {}
        _ if keys.pass_id.is_some() => batch.push(event),
        action => batch.push(Event { action, ..event }),
    }
}

pub fn subject_in_keys<'a>(record: &Record<'a>) -> Option<Subject<'a>> {
    let mut keys = Keys::default();
    keys.read(record);
    keys.subject()
}

/// Counts objects that replace each other under generated or numbered names as one.
pub fn fold_generated(event: Event<'_>) -> Event<'_> {
    let Subject { kind, name: full_name, .. } = event.subject;
    let is_pod = kind.is_some_and(|kind| kind.eq_ignore_ascii_case("Pod"));
    let stem = match full_name.rsplit_once('-') {
        // A StatefulSet's pods are numbered too, but stand side by side.
        Some((stem, number)) if !is_pod && number.len() <= 5 && number.parse::<u32>().is_ok() => stem,
        _ => name::without_random_suffix(full_name),
    };
    let is_doubtful = event.proof == Proof::Claimed && (is_pod || event.owner.is_none_or(|owner| owner.name != stem));
    if !matches!(event.action, Action::Create | Action::Delete) || stem == full_name || is_doubtful {
        return event;
    }
    let subject = event.owner.filter(|owner| owner.name == stem).unwrap_or(Subject { name: stem, ..event.subject });
    Event { subject, aspect: aspect::GENERATED, token: hash(full_name), owner: None, ..event }
}

fn is_other(candidate: Subject<'_>, subject: Subject<'_>) -> bool {
    let real_kind = |subject| kind::canonical(subject).kind;
    let other_kind = real_kind(candidate)
        .zip(real_kind(subject))
        .is_some_and(|(a, b)| !a.eq_ignore_ascii_case(b) && !kind::is_hint(a));
    candidate.name != subject.name || other_kind
}

fn push_write(record: &Record<'_>, keys: &Keys<'_>, event: Event<'_>, batch: &mut Batch) {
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
        _ => batch.push(fold_generated(event)),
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
        let action = vocabulary::operation(field.raw).filter(|action| *action != Action::Mention);
        if let Some((action, (kind, key))) = action.zip(field.key.split_once('/')) {
            let (subject, owner) = (Subject::from_key(Some(kind), key), Some(base.subject));
            batch.push(Event { subject, owner, action, proof: Proof::Sent, label: field.raw, ..base.clone() });
        }
    });
}

fn untied(
    record: &Record<'_>,
    prose: &Prose<'_>,
    base: Event<'_>,
    is_error: bool,
    keeps_everything: bool,
    batch: &mut Batch,
) {
    let is_outage = is_error
        && error::is_outage(record.field("error").or(record.field("err")).map_or(base.label, |field| field.raw));
    if is_outage {
        failure::push_outage(record.at, batch);
    }
    if keeps_everything {
        batch.push(Event {
            action: Action::Untied,
            template: message::fingerprint(base.label).normal,
            controller: "",
            ..base
        });
    } else if !is_outage
        && (is_error || matches!(prose.action(), Action::Write | Action::Create | Action::Delete | Action::Pass))
    {
        batch.push(Event { action: Action::Untied, controller: "", at: Place { text: "", ..base.at }, ..base });
    }
}
