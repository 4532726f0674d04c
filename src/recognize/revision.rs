//! What one revision of an object changed, who changed it, and when.

use serde_json::Value;

use super::object::{items, time_at};
use super::{Batch, olm};
use crate::model::{Action, Cause, Event, Place, Proof, aspect};
use crate::normalize::change::{self, Change};
use crate::normalize::message::hash;
use crate::normalize::secret;

/// Their status follows pods coming and going, and so returns to earlier values in every rollout.
const WORKLOADS: [&str; 10] = [
    "Pod",
    "Node",
    "Deployment",
    "ReplicaSet",
    "StatefulSet",
    "DaemonSet",
    "Job",
    "CronJob",
    "HorizontalPodAutoscaler",
    "PodDisruptionBudget",
];

/// Fields with these in their names hold a time to come.
const DEADLINES: [&str; 5] = ["expir", "next", "renew", "notafter", "rotate"];
const MOST_PATHS: usize = 12;

pub fn compare(before: &Value, after: &Value, base: Event<'_>, batch: &mut Batch) {
    let changes = change::between(before, after);
    // A watch has no clock of its own, so the time comes from whatever the revision stamped.
    let manager = latest_manager(before, after);
    let is_deadline = |change: &&Change<'_>| DEADLINES.iter().any(|word| change.path.to_lowercase().contains(word));
    let in_fields = || {
        changes
            .iter()
            .filter(|change| change.new_time().is_some() && !is_deadline(change))
            .filter_map(Change::new_time)
            .max()
    };
    let time = base.at.time.or(manager.and_then(|manager| time_at(&manager["time"]))).or_else(in_fields);
    time.into_iter().for_each(|time| batch.facts.include(time));
    let writer =
        Some(base.writer).filter(|user| !user.is_empty()).or(manager.and_then(|manager| manager["manager"].as_str()));
    let base = Event { writer: writer.unwrap_or_default(), at: Place { time, ..base.at }, ..base };

    let has_flipped = !matches!(base.subject.kind, Some("Pod" | "Job")) && push_states(before, after, &base, batch);
    let is_status = |change: &&Change<'_>| change.path.starts_with("status");
    let (idle, real): (Vec<&Change<'_>>, Vec<&Change<'_>>) = changes.iter().partition(|change| change.idle.is_some());
    let (status, spec): (Vec<&Change<'_>>, Vec<&Change<'_>>) = real.into_iter().partition(is_status);
    if !spec.is_empty() {
        return push_write(&spec, Event { aspect: aspect::SPEC, ..base }, batch);
    }
    let only_observed_an_edit = changes.is_empty() && before["status"] != after["status"];
    let follows_pods = base.subject.kind.is_some_and(|kind| WORKLOADS.contains(&kind))
        && changes.iter().any(|change| is_status(&change));
    if has_flipped || only_observed_an_edit || follows_pods {
        return;
    }
    if !status.is_empty() {
        return push_write(&status, Event { aspect: aspect::STATUS, ..base }, batch);
    }
    let cause = idle.iter().filter_map(|change| change.idle.clone()).min_by_key(Cause::precedence);
    let culprits: Vec<&Change<'_>> = idle.into_iter().filter(|change| change.idle == cause).collect();
    push_write(&culprits, Event { aspect: aspect::NOISE, cause, ..base }, batch);
}

/// True if a phase or a condition changed.
fn push_states(before: &Value, after: &Value, base: &Event<'_>, batch: &mut Batch) -> bool {
    let (old, new) = (&before["status"], &after["status"]);
    let entries = batch.entries.len();
    let message = |holder: &Value| holder["message"].as_str().unwrap_or_default().to_owned();
    if let Some(phase) = new["phase"].as_str().filter(|_| old["phase"] != new["phase"]) {
        let text = format!("status.phase became {phase}: {}", message(new));
        olm::push_phase(
            Event { proof: Proof::Claimed, at: Place { text: &text, ..base.at }, ..base.clone() },
            phase,
            &message(new),
            batch,
        );
    }
    for condition in items(&new["conditions"]) {
        let Some((name, status)) = condition["type"].as_str().zip(condition["status"].as_str()) else { continue };
        if items(&old["conditions"]).iter().any(|earlier| earlier["type"] == name && earlier["status"] != status) {
            let text = format!("condition {name} became {status}: {}", message(condition));
            let event =
                Event { action: Action::State, aspect: name, at: Place { text: &text, ..base.at }, ..base.clone() };
            batch.push(Event { variant: hash(status), label: status, detail: &message(condition), ..event });
        }
    }
    batch.entries.len() > entries
}

fn push_write(changes: &[&Change<'_>], event: Event<'_>, batch: &mut Batch) {
    let mut paths: Vec<&str> = Vec::new();
    for change in changes {
        if paths.len() < MOST_PATHS && !paths.contains(&change.path.as_str()) {
            paths.push(&change.path);
        }
    }
    let values = changes.iter().fold(0, |sum, change| hash((sum, change.after)));
    // Paths say enough about the kinds that hold credentials.
    let shown = |value: &Value| match value {
        _ if matches!(event.subject.kind, Some("Secret" | "ConfigMap")) || changes[0].path.contains("env") => {
            "(hidden)".to_owned()
        }
        _ if secret::is_credential(&changes[0].path) => "(hidden)".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(_) | Value::Object(_) => "(a list or map)".to_owned(),
        other => other.to_string(),
    };
    let (text, replaced, detail) = match changes.first() {
        Some(first) => {
            let brief = |value: &Value| shown(value).chars().take(80).collect::<String>().replace('\n', " ");
            (
                format!("{} changed from {} to {}", first.path, brief(first.before), brief(first.after)),
                shown(first.before),
                shown(first.after),
            )
        }
        None => ("only the resourceVersion changed".to_owned(), String::new(), String::new()),
    };
    let fields = paths.join("\n");
    let is_noise = event.aspect == aspect::NOISE;
    batch.push(Event {
        action: Action::Write,
        proof: if is_noise { Proof::Sent } else { Proof::Content },
        variant: hash((&fields, event.writer, &event.cause, if is_noise { 0 } else { values })),
        token: values,
        label: &paths.join(", "),
        fields: &fields,
        detail: &detail,
        replaced: &replaced,
        at: Place { text: &text, ..event.at },
        ..event
    });
}

/// The `managedFields` entry of whoever made this revision. One who takes a field changes the loser's entry too.
fn latest_manager<'a>(before: &Value, after: &'a Value) -> Option<&'a Value> {
    let earlier = items(&before["metadata"]["managedFields"]);
    let size = |entry: &Value| entry["fieldsV1"].to_string().len();
    let changed = items(&after["metadata"]["managedFields"]).iter().filter(|entry| !earlier.contains(entry));
    changed.max_by_key(|entry| {
        let is_same = |old: &&Value| ["manager", "operation", "subresource"].iter().all(|key| old[key] == entry[key]);
        let old = earlier.iter().find(is_same);
        let is_newer = old.is_none_or(|old| old["time"] != entry["time"]);
        (is_newer, is_newer || old.is_some_and(|old| size(old) < size(entry)), time_at(&entry["time"]))
    })
}
