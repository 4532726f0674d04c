//! Any operator's log, by the conventions that they share. This includes controller-runtime's own lines, and so
//! operator-controller and catalogd.

mod change;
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
use crate::model::{Action, Event, Place, Proof, Subject, aspect, hash};
use crate::normalize::error;
use crate::normalize::message;
use crate::parse::{Level, Record, first_line};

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
    let error = is_error.then(|| keys.error.map_or(record.message.as_ref().into(), |field| field.text()));
    let in_error = || error::conflicting_object(error.as_deref()?);
    let Some(mut subject) = reconciled
        .or_else(|| keys.subject())
        .or_else(|| keys.place(prose.subject()))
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
        change::push_outcomes(&event, outcomes, batch);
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
            let proof = if keys.operation.is_some() || given.is_some() { Proof::Sent } else { Proof::Claimed };
            change::push(Event { action, proof, ..event }, record, &keys, &prose, batch);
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
