//! OpenShift's library-go, whose Events are filed on the operator's own Deployment and name the real object in
//! their message.

use super::{Batch, failure, generated};
use crate::model::{Action, Event, Proof, Subject, aspect, hash};
use crate::normalize::message;
use crate::normalize::{diff, kind};
use crate::parse::Text;
use crate::parse::fields::{split_quoted, unescape};
use crate::parse::{Record, first_line};

/// `<Kind> "<ns>/<name>" changes: <merge patch or unified diff>`
pub fn recognize(record: &Record<'_>, batch: &mut Batch) -> bool {
    let message = &*record.message;
    // The same write as the `OperatorStatusChanged` Event, which says more.
    if message.starts_with("clusteroperator/") {
        return message.contains(" diff {");
    }
    (message.ends_with('}') || message.cut("@@ -").is_some()) && patch(record, batch).is_some()
}

fn patch(record: &Record<'_>, batch: &mut Batch) -> Option<()> {
    let (object, patch) = record.message.cut(" changes:")?;
    let (logged_kind, key) = object.rsplit_once(' ')?;
    let logged_kind = logged_kind.rsplit_once("Resource=").map_or(logged_kind, |(_, plural)| plural);
    let diff = diff::parse(patch).filter(|_| !logged_kind.contains(' '))?;
    let subject = Subject::from_key(Some(logged_kind), key.trim_matches('"'));
    let text = record.at.text.split_inclusive(" changes:").next().unwrap_or_default();
    batch.push(Event {
        subject,
        action: Action::Write,
        // A patch against the manifest looks the same whatever forced the write, so it proves no more than the write.
        proof: Proof::Sent,
        template: hash("changes"),
        variant: diff.content,
        label: "changes",
        fields: &diff.fields,
        at: crate::model::Place { text, ..record.at },
        ..Event::default()
    });
    Some(())
}

pub fn recognize_event(base: &Event<'_>, reason: &str, message: &str, batch: &mut Batch) -> bool {
    if reason == "OperatorStatusChanged" {
        status_change(base, message, batch);
        return true;
    }
    if reason == "ObservedConfigChanged" {
        // It is written to the operator's own resource, which the Event does not name. Every install changes it often.
        let diff = diff::find(message).and_then(diff::parse).unwrap_or_default();
        let (aspect, fields, label) = (aspect::FOLLOWING, "spec.observedConfig", "Writing updated observed config");
        batch.push(Event {
            action: Action::Write,
            proof: Proof::Content,
            aspect,
            fields,
            label,
            variant: diff.content,
            ..base.clone()
        });
        return true;
    }
    if matches!(reason, "StartingNewRevision" | "RevisionTriggered") {
        // Revisions for one and the same reason never end. `Triggered` and `Starting` both announce each of them.
        let why = message.cut(" triggered by ").map_or(message, |(_, why)| why);
        let (action, proof, aspect, fields) =
            (Action::Write, Proof::Content, aspect::FOLLOWING, "status.latestAvailableRevision");
        batch.push(Event {
            action,
            proof,
            aspect,
            fields,
            template: hash(reason),
            variant: hash(why),
            label: first_line(message),
            ..base.clone()
        });
        return true;
    }
    resource_change(base, reason, message, batch).is_some()
}

/// `Updated <Kind>[.<group>]/<name>[ -n <ns>]…`, and likewise `Created`, `Deleted` and `Failed to …`.
fn resource_change(base: &Event<'_>, reason: &str, message: &str, batch: &mut Batch) -> Option<()> {
    let failure = message.strip_prefix("Failed to ").filter(|_| reason.ends_with("Failed"));
    let (verb, rest) = failure.unwrap_or(message).split_once(' ')?;
    let mut words = first_line(rest).split(' ').map(|word| word.trim_end_matches(':'));
    let (group_kind, name) = words.next()?.split_once('/')?;
    let (logged_kind, group) = group_kind.split_once('.').unwrap_or((group_kind, ""));
    let namespace = if words.next() == Some("-n") { words.next()? } else { "" };
    let subject = Subject { group: Some(group), kind: Some(logged_kind), namespace: Some(namespace), name };
    // Some monitoring kinds print their API version where the name belongs.
    if kind::is_hint(logged_kind) || name == "v1" {
        batch.push(Event {
            action: Action::Untied,
            template: hash(group_kind),
            label: first_line(message),
            at: base.at,
            ..Event::default()
        });
        return Some(());
    }
    let event = Event { subject, controller: base.subject.name, label: first_line(message), ..base.clone() };
    if failure.is_some() {
        failure::push(event, message, batch);
        return Some(());
    }
    let action = match verb {
        "Updated" => Action::Write,
        "Created" => Action::Create,
        "Deleted" => Action::Delete,
        _ => return None,
    };
    let fields =
        message.cut("cause by changes in ").map_or(String::new(), |(_, keys)| first_line(keys).replace(',', "\n"));
    let event = Event { action, proof: Proof::Sent, variant: hash(&fields), fields: &fields, ..event };
    batch.push(generated::fold(event));
    Some(())
}

/// `Status for clusteroperator/<name> changed: <clause>,<clause>`
fn status_change(base: &Event<'_>, message: &str, batch: &mut Batch) -> Option<()> {
    let (object, mut rest) = message.cut(" changed: ")?;
    let subject = Subject::from_key(Some("ClusterOperator"), object.rsplit(['/', ' ']).next()?);
    let base = Event { subject, action: Action::State, controller: base.subject.name, ..base.clone() };
    loop {
        let (condition, clause) = rest.trim_start_matches([',', ')']).split_once(' ')?;
        if let Some(values) = clause.strip_prefix("message changed from ") {
            let (before, values) = split_quoted(values)?;
            let after;
            (after, rest) = split_quoted(values.strip_prefix(" to ")?)?;
            let (before, after) = (unescape(before), unescape(after));
            let print = message::fingerprint(&after);
            let cause = message::idle_difference(&before, &after);
            let aspect = &format!("{condition} message");
            let fields = "status.conditions[].message";
            let event = Event {
                aspect,
                fields,
                label: &after,
                detail: &after,
                replaced: &before,
                token: print.raw,
                ..base.clone()
            };
            batch.push(Event { variant: hash((print.normal, &cause)), cause, ..event });
        } else {
            let (values, quoted) = clause.cut(" (")?;
            let detail;
            (detail, rest) = split_quoted(quoted)?;
            let state = values.rsplit(' ').next()?;
            batch.push(Event {
                aspect: condition,
                variant: hash(state),
                label: state,
                detail: &unescape(detail),
                ..base.clone()
            });
        }
    }
}
