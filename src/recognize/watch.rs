//! Successive revisions of objects, from `kubectl get -w` or from an audit log's bodies.

use serde_json::Value;

use super::document::{Revision, is_copy, items, subject_of, time_at};
use super::memory::Memory;
use super::{Batch, olm};
use crate::model::{Action, Cause, Event, Place, Proof, Subject, aspect};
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
const LOCK_ANNOTATION: &str = "control-plane.alpha.kubernetes.io/leader";
/// A generated object that lives longer than this was replaced in a rollout, not in a loop.
const SHORT_LIFE_SECONDS: f64 = 600.0;
const MOST_PATHS: usize = 12;

pub struct Watch {
    objects: Memory<Value>,
    /// The labels of the last object that each `generateName` made.
    generated: Memory<Value>,
}

impl Default for Watch {
    fn default() -> Watch {
        Watch { objects: Memory::new(50_000), generated: Memory::new(50_000) }
    }
}

impl Watch {
    pub fn take(&mut self, revision: Revision, line: u64, batch: &mut Batch) {
        let after = &revision.object;
        let is_lock = after["kind"] == "Lease" || after["metadata"]["annotations"].get(LOCK_ANNOTATION).is_some();
        let Some(subject) = subject_of(after).filter(|_| !is_lock && !is_copy(after)) else { return };
        batch.facts.watch(subject.kind.unwrap_or_default());
        let (writer, time) = revision.request.as_ref().map_or(("", None), |(user, time)| (user.as_str(), *time));
        let base = Event {
            subject,
            writer,
            proof: Proof::Sent,
            at: Place { time, line, ..Place::default() },
            ..Event::default()
        };
        let key = hash(subject);
        let version =
            |object: &Value| object["metadata"]["resourceVersion"].as_str().and_then(|text| text.parse::<u64>().ok());
        match self.objects.take(key) {
            Some(before) if before["metadata"]["uid"] == after["metadata"]["uid"] => {
                match version(&before).zip(version(after)).map(|(before, after)| after.cmp(&before)) {
                    Some(std::cmp::Ordering::Equal) if revision.request.is_some() => push_idle_request(base, batch),
                    // A restarted watch repeats itself, and an audit log is not quite in order.
                    Some(std::cmp::Ordering::Equal) => {}
                    Some(std::cmp::Ordering::Less) if revision.request.is_some() => {
                        return self.objects.put(key, before);
                    }
                    _ => compare(&before, &revision, base, batch),
                }
            }
            before => self.push_creation(after, before.is_some(), base, batch),
        }
        self.objects.put(key, revision.object);
    }

    fn push_creation(&mut self, object: &Value, had_namesake: bool, base: Event<'_>, batch: &mut Batch) {
        let metadata = &object["metadata"];
        let time = base.at.time.or(time_at(&metadata["creationTimestamp"]));
        // The objects that a watch lists first may be years old.
        time.filter(|_| had_namesake || metadata.get("generateName").is_some())
            .into_iter()
            .for_each(|time| batch.facts.include(time));
        let text = format!(
            "{} was created with uid {}",
            base.subject.to_object(),
            metadata["uid"].as_str().unwrap_or("unknown")
        );
        let at = Place { time, text: &text, ..base.at };
        let event = Event { action: Action::Create, label: "created", variant: hash(base.writer), at, ..base };
        if had_namesake {
            batch.push(Event { proof: Proof::Content, ..event });
        } else if let Some(subject) = family(object, event.subject) {
            let labels = &metadata["labels"];
            let before = self.generated.replace(hash(subject), labels.clone()).unwrap_or(labels.clone());
            let paths =
                change::between(&before, labels).into_iter().map(|change| format!("metadata.labels.{}", change.path));
            // A hash of the whole spec changes along with whatever the cause is.
            let fields = paths.filter(|path| !path.ends_with("hash")).collect::<Vec<_>>().join("\n");
            batch.push(Event { subject, aspect: aspect::GENERATED, variant: hash(&fields), fields: &fields, ..event });
        }
    }
}

/// What stands for all the objects that share this one's `generateName`: their owner, or else the stem.
fn family<'a>(object: &'a Value, subject: Subject<'a>) -> Option<Subject<'a>> {
    let stem = object["metadata"]["generateName"].as_str()?.trim_end_matches('-');
    let owner = items(&object["metadata"]["ownerReferences"]).first().and_then(|owner| {
        let group = owner["apiVersion"].as_str().and_then(super::kube_event::group_of);
        Some(Subject { group, kind: owner["kind"].as_str(), name: owner["name"].as_str()?, ..subject })
    });
    Some(owner.unwrap_or(Subject { name: stem, ..subject }))
}

fn push_idle_request(base: Event<'_>, batch: &mut Batch) {
    let text = format!("a write by {} left the resourceVersion as it was", base.writer);
    let at = Place { text: &text, ..base.at };
    let cause = Some(Cause::NO_OP_WRITE);
    batch.push(Event {
        action: Action::Write,
        aspect: aspect::NOISE,
        variant: hash((base.writer, &cause)),
        label: "no change",
        cause,
        at,
        ..base
    });
}

fn compare(before: &Value, revision: &Revision, base: Event<'_>, batch: &mut Batch) {
    let after = &revision.object;
    let changes = change::between(before, after);
    let manager = latest_manager(before, after);
    let is_deadline = |change: &&Change<'_>| {
        ["deletion", "expir", "next", "renew", "notafter", "rotate"]
            .iter()
            .any(|word| change.path.to_lowercase().contains(word))
    };
    let in_fields = || changes.iter().filter(|change| !is_deadline(change)).filter_map(Change::new_time).max();
    let time = base.at.time.or(manager.and_then(|manager| time_at(&manager["time"]))).or_else(in_fields);
    time.into_iter().for_each(|time| batch.facts.include(time));
    let writer =
        Some(base.writer).filter(|user| !user.is_empty()).or(manager.and_then(|manager| manager["manager"].as_str()));
    let base = Event { writer: writer.unwrap_or_default(), at: Place { time, ..base.at }, ..base };

    let is_going = |object: &Value| !object["metadata"]["deletionTimestamp"].is_null();
    if is_going(after) || revision.is_deleted {
        if !is_going(before) {
            push_deletion(after, base, batch);
        }
        return;
    }
    let has_caught_up = before["status"] != after["status"];
    let is_workload = base.subject.kind.is_some_and(|kind| WORKLOADS.contains(&kind));
    let has_flipped = !matches!(base.subject.kind, Some("Pod" | "Job")) && push_states(before, after, &base, batch);
    let (idle, real): (Vec<&Change<'_>>, Vec<&Change<'_>>) = changes.iter().partition(|change| change.idle.is_some());
    let (status, spec): (Vec<&Change<'_>>, Vec<&Change<'_>>) =
        real.iter().partition(|change| change.path.starts_with("status"));
    if !spec.is_empty() {
        push_write(&spec, Event { aspect: aspect::SPEC, ..base }, batch);
    } else if has_flipped
        || (changes.is_empty() && has_caught_up)
        || (is_workload && idle.iter().chain(&status).any(|change| change.path.starts_with("status")))
    {
    } else if !status.is_empty() {
        push_write(&status, Event { aspect: aspect::STATUS, ..base }, batch);
    } else {
        let cause = idle.iter().filter_map(|change| change.idle.clone()).min_by_key(Cause::precedence);
        let culprits: Vec<&Change<'_>> = idle.into_iter().filter(|change| change.idle == cause).collect();
        push_write(&culprits, Event { aspect: aspect::NOISE, cause, ..base }, batch);
    }
}

fn push_deletion(object: &Value, base: Event<'_>, batch: &mut Batch) {
    let metadata = &object["metadata"];
    let life = time_at(&metadata["deletionTimestamp"]).zip(time_at(&metadata["creationTimestamp"]));
    let was_short = life.is_none_or(|(deleted, created)| deleted.seconds_since(created) < SHORT_LIFE_SECONDS);
    if let Some(subject) =
        family(object, base.subject).filter(|_| was_short && object["status"]["phase"] != "Succeeded")
    {
        let text = format!("{} was deleted", base.subject.to_object());
        batch.push(Event {
            subject,
            action: Action::Delete,
            aspect: aspect::GENERATED,
            label: "deleted",
            at: Place { text: &text, ..base.at },
            ..base
        });
    }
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
