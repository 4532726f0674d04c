//! OpenShift's cluster-version-operator, which applies every manifest once in each sync cycle.

use super::{Batch, failure};
use crate::model::{Action, Cause, Event, Proof, Subject, aspect, hash};
use crate::normalize::{diff, kind};
use crate::parse::Text;
use crate::parse::{Record, first_line};

pub const PROGRAM: &str = "cluster-version-operator";

pub fn recognize(record: &Record<'_>, batch: &mut Batch) -> bool {
    let message = &*record.message;
    let base = || Event { at: record.at, label: first_line(message), ..Event::default() };
    let found = match message.bytes().next() {
        Some(b'U' | b'u') if message.get(1..9) == Some("pdating ") => update(&message[9..], base(), batch),
        Some(b'a') if message.starts_with("apply: ") => cycle(message, base(), batch),
        Some(b'R') if message.starts_with("Running sync ") => cycle(message, base(), batch),
        Some(b'e') if message.starts_with("error running apply for ") => apply_error(message, base(), batch),
        Some(b'N') if message.starts_with("Notify the sync worker: ") => operator_change(message, base(), batch),
        Some(b'T') if message.starts_with("The sync worker already has a pending") => {
            operator_change(message, base(), batch)
        }
        // The worker repeats each notification when it wakes.
        Some(b'C') if message.starts_with("Cluster operator ") && message.contains(" changed ") => Some(()),
        Some(b'R') if message.starts_with("Result of work: ") => {
            if message.ends_with("[]") {
                batch.push(Event { action: Action::Cycle, aspect: aspect::SUCCEEDED, ..base() });
            }
            Some(())
        }
        Some(b'D') if message.starts_with("Delete requested for ") => delete(message, base(), batch),
        // Something recreated it, and the operator does not delete it again.
        _ if message.ends_with('.') && message.contains("\" has reappeared after having") => Some(()),
        _ => message.strip_suffix(" not found, creating").and_then(|object| create(object, base(), batch)),
    };
    if found.is_some() {
        batch.facts.program = Some(PROGRAM);
    }
    found.is_some()
}

fn cycle(message: &str, base: Event<'_>, batch: &mut Batch) -> Option<()> {
    let state = message.cut(" on generation ")?.1.cut(" in state ")?.1.split(' ').next()?;
    batch.push(Event { action: Action::Cycle, aspect: state, ..base });
    Some(())
}

fn update(rest: &str, base: Event<'_>, batch: &mut Batch) -> Option<()> {
    let (logged_kind, rest) = rest.split_once(' ').filter(|(kind, _)| !kind::is_hint(kind))?;
    let rest = rest.strip_prefix("metadata ").unwrap_or(rest);
    let (key, reason) = rest.split_once([' ', '\n']).unwrap_or((rest, ""));
    let text = reason.strip_prefix("due to diff:");
    let cause = if reason.starts_with("with empty diff") {
        Some(Cause::NO_OP_WRITE)
    } else if text.is_some() || (logged_kind == "CRD" && reason.is_empty()) {
        None
    } else {
        return None;
    };
    let text = text.unwrap_or_default();
    let mut subject = Subject::from_key(Some(logged_kind), key);
    // Up to 4.13 an ImageStream is logged as a Namespace, and without its own.
    if logged_kind == "Namespace" && diff::root_type(text) == Some("ImageStream") {
        subject = Subject { kind: Some("ImageStream"), namespace: diff::namespace(text), ..subject };
    }
    let diff = diff::parse(text).unwrap_or_default();
    let cause = cause.or(diff.cause);
    let label =
        base.label.split(" due to diff").next().filter(|_| subject.kind == Some(logged_kind)).unwrap_or("Updating");
    batch.push(Event {
        subject,
        action: Action::Write,
        proof: if logged_kind == "ClusterVersion" { Proof::Content } else { Proof::Cyclic },
        variant: hash((diff.content, &cause)),
        fields: &diff.fields,
        cause,
        label,
        ..base
    });
    Some(())
}

fn create(object: &str, base: Event<'_>, batch: &mut Batch) -> Option<()> {
    let (logged_kind, key) = object.split_once(' ')?;
    (!kind::is_hint(logged_kind) && !key.contains(' ')).then(|| {
        batch.push(Event {
            subject: Subject::from_key(Some(logged_kind), key),
            action: Action::Create,
            proof: Proof::Cyclic,
            ..base
        });
    })
}

fn delete(message: &str, base: Event<'_>, batch: &mut Batch) -> Option<()> {
    let (logged_kind, rest) = message.strip_prefix("Delete requested for ")?.cut(" \"")?;
    let subject = Subject::from_key(Some(logged_kind), rest.split_once('"')?.0);
    batch.push(Event { subject, action: Action::Delete, proof: Proof::Cyclic, ..base });
    Some(())
}

fn apply_error(message: &str, base: Event<'_>, batch: &mut Batch) -> Option<()> {
    let (task, error) = message.strip_prefix("error running apply for ")?.cut("): ")?;
    let (logged_kind, rest) = task.cut(" \"")?;
    // These wait for an operator or a workload to become healthy. Nothing is written.
    let is_waiting =
        error.starts_with("Cluster operator ") || error.starts_with("deployment ") || error.starts_with("daemonset ");
    if !is_waiting {
        let subject = Subject::from_key(Some(logged_kind), rest.split_once('"')?.0);
        failure::push(Event { subject, proof: Proof::Cyclic, ..base }, error, batch);
    }
    Some(())
}

fn operator_change(message: &str, base: Event<'_>, batch: &mut Batch) -> Option<()> {
    let change = message.cut("Cluster operator ").and_then(|(_, rest)| rest.cut(" changed "));
    if let Some((name, change)) = change
        && let Some((condition @ ("Available" | "Degraded"), values)) = change.cut(" from ")
    {
        let state = values.rsplit('"').nth(1)?;
        let subject = Subject::from_key(Some("ClusterOperator"), name);
        batch.push(Event {
            subject,
            action: Action::State,
            aspect: condition,
            variant: hash(state),
            label: state,
            ..base
        });
    }
    Some(())
}
