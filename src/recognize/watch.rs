//! Successive revisions of objects, from `kubectl get -w` or from an audit log's bodies.

use std::cmp::Ordering;

use serde_json::Value;

use super::document::Revision;
use super::kube_event::group_of;
use super::memory::Memory;
use super::object::{is_copy, items, subject_of, time_at};
use super::{Batch, olm, revision};
use crate::model::{Action, Cause, Event, Place, Proof, Subject, aspect};
use crate::normalize::change;
use crate::normalize::message::hash;

const LOCK_ANNOTATION: &str = "control-plane.alpha.kubernetes.io/leader";
/// A generated object that lives longer than this was replaced in a rollout, not in a loop.
const SHORT_LIFE_SECONDS: f64 = 600.0;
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
        let Some(subject) = subject_of(after).filter(|_| !is_lock) else { return };
        if is_copy(after) {
            return olm::push_copy(subject, batch);
        }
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
        let is_going = |object: &Value| !object["metadata"]["deletionTimestamp"].is_null();
        match self.objects.get(key) {
            Some(before) if before["metadata"]["uid"] == after["metadata"]["uid"] => {
                match version(before).zip(version(after)).map(|(before, after)| after.cmp(&before)) {
                    Some(Ordering::Equal) if revision.request.is_some() => push_idle_request(base, batch),
                    // A restarted watch repeats itself, and an audit log is not quite in order.
                    Some(Ordering::Equal) => {}
                    Some(Ordering::Less) if revision.request.is_some() => return,
                    _ if is_going(before) => {}
                    _ if is_going(after) || revision.is_deleted => push_deletion(after, base, batch),
                    _ => revision::compare(before, after, base, batch),
                }
            }
            Some(_) => self.push_creation(after, true, base, batch),
            None => self.push_creation(after, false, base, batch),
        }
        self.objects.replace(key, revision.object);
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
        let group = owner["apiVersion"].as_str().and_then(group_of);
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
