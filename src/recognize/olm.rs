//! Operator Lifecycle Manager: olm-operator and catalog-operator.

use super::{Batch, failure};
use crate::model::{Action, Event, Proof, Subject, aspect, hash};
use crate::parse::Record;
use crate::parse::Text;

pub const CSV: &str = "ClusterServiceVersion";

pub fn recognize(record: &Record<'_>, batch: &mut Batch) -> bool {
    let message = &*record.message;
    let base = || Event { at: record.at, label: message, ..Event::default() };
    let raw = |key: &str| record.field(key).map(|field| field.raw);
    let catalog = || {
        let (name, namespace) = (raw("catalogsource.name")?, raw("catalogsource.namespace"));
        Some(Subject { group: None, kind: Some("CatalogSource"), namespace, name })
    };
    let csv = || Some(Subject { group: None, kind: Some(CSV), namespace: raw("namespace"), name: raw("csv")? });
    let mut replace_pod = |fields: &str| {
        batch.facts.program = Some("catalog-operator");
        let event = Event { subject: catalog()?, action: Action::Create, proof: Proof::Content, fields, ..base() };
        batch.push(Event { variant: hash(fields), ..event });
        Some(())
    };
    match message {
        "creating desired pod" | "force deleting dead pod" => replace_pod("").is_some(),
        // The pod is stamped with the ConfigMap's resourceVersion, and replaced in silence when that moves.
        "updating catsrc configmap state" => replace_pod("metadata.labels.olm.configMapResourceVersion").is_some(),
        "syncing catalog source" | "resolving sources" => {
            batch.facts.program = Some("catalog-operator");
            false
        }
        "scheduling ClusterServiceVersion for install"
        | "install strategy successful"
        | "requirements were not met" => {
            batch.facts.program = Some("olm-operator");
            csv()
                .map(|subject| batch.push(Event { subject, action: Action::Pass, template: hash(message), ..base() }))
                .is_some()
        }
        "no installplan found with matching generation, creating new one"
        | "resolution caused subscription changes, creating installplan" => {
            // Each is named `install-` and a random suffix.
            let subject =
                Subject { group: None, kind: Some("InstallPlan"), namespace: raw("namespace"), name: "install" };
            let (action, proof, aspect) = (Action::Create, Proof::Sent, aspect::GENERATED);
            batch.push(Event { subject, action, proof, aspect, template: hash(message), ..base() });
            true
        }
        "deleting current pod" => catalog().is_some(),
        _ if message.starts_with("needs reinstall: ") && raw("phase") == Some("Failed") => {
            csv().map(|subject| push_phase(Event { subject, ..base() }, "Failed", "", batch)).is_some()
        }
        _ => {
            let key_and_error = message.strip_prefix("sync ").or_else(|| message.strip_prefix("Sync "));
            key_and_error.and_then(|rest| sync_failure(rest, base(), batch)).is_some()
        }
    }
}

/// `sync {"update" "ns/name"} failed: …`, or without the braces. The kind is never logged.
fn sync_failure(rest: &str, base: Event<'_>, batch: &mut Batch) -> Option<()> {
    let (key, error) = rest.cut(" failed: ").filter(|_| rest.starts_with(['{', '"']))?;
    let key = key.rsplit('"').nth(1)?;
    failure::push(Event { subject: Subject::from_key(None, key), ..base }, error, batch);
    Some(())
}

/// An Event on a ClusterServiceVersion marks a change of phase, but gives only the reason for it.
pub fn recognize_event(base: &Event<'_>, is_warning: bool, reason: &str, message: &str, batch: &mut Batch) -> bool {
    if base.subject.kind != Some(CSV) {
        return false;
    }
    let phase = match reason {
        _ if is_warning => "Failed",
        "AllRequirementsMet" | "ComponentUnhealthy" => "InstallReady",
        "InstallSucceeded" if message.starts_with("waiting for install components") => "Installing",
        "InstallSucceeded" => "Succeeded",
        "InstallWaiting" => "Installing",
        "BeingReplaced" => "Replacing",
        "Replaced" => "Deleting",
        _ => "Pending",
    };
    push_phase(base.clone(), phase, message, batch);
    true
}

/// The object entered `phase`. The message of a failure is kept as its error.
pub fn push_phase(base: Event<'_>, phase: &str, message: &str, batch: &mut Batch) {
    let detail = if phase == "Failed" { message } else { "" };
    batch.push(Event {
        action: Action::State,
        aspect: aspect::PHASE,
        variant: hash(phase),
        label: phase,
        detail,
        token: hash(detail),
        ..base
    });
}

/// A copy of a ClusterServiceVersion was rewritten. It is only ever a side effect of its original's loop.
pub fn push_copy(subject: Subject<'_>, batch: &mut Batch) {
    batch.push(Event {
        subject: Subject { kind: Some(CSV), ..subject },
        aspect: aspect::COPY,
        label: "copied",
        ..Event::default()
    });
}
