//! Successive revisions of objects, from `kubectl get -w` or from an audit log's bodies.

use std::cmp::Ordering;

use super::kube_event::group_of;
use super::memory::Memory;
use super::object::{is_copy, subject_of, time_at};
use super::{Batch, Document, olm, revision};
use crate::model::{Action, Cause, Event, Place, Proof, Subject, Time, aspect, hash};
use crate::normalize::change;
use crate::parse::tree::{Node, Tree};

const LOCK_ANNOTATION: &str = "control-plane.alpha.kubernetes.io/leader";
/// A generated object that lives longer than this was replaced in a rollout, not in a loop.
pub const SHORT_LIFE_SECONDS: f64 = 600.0;

/// All that needs no earlier revision is worked out at once, since revisions are taken one by one.
#[derive(Debug)]
pub struct Revision {
    key: u64,
    stage: Stage,
    is_deleted: bool,
    /// The user and time of the audited request that returned it.
    request: Option<(String, Option<Time>)>,
}

/// Where a revision stands in the life of its object.
#[derive(Clone, Copy, Debug)]
struct Stage {
    uid: u64,
    version: Option<u64>,
    is_going: bool,
}

/// Passes a revision on to the stream's [`Watch`], unless it cannot be part of a loop.
pub fn push(
    object: Node<'_>,
    subject: Subject<'_>,
    is_deleted: bool,
    request: Option<(String, Option<Time>)>,
    line: u64,
    batch: &mut Batch,
) {
    let metadata = object.get("metadata");
    if subject.is_kind("Lease") || metadata.get("annotations").get(LOCK_ANNOTATION).exists() {
        return;
    }
    if is_copy(object) {
        return olm::push_copy(subject, batch);
    }
    batch.facts.watch(subject.kind.unwrap_or_default());
    let stage = Stage {
        uid: metadata.get("uid").digest(),
        version: metadata.get("resourceVersion").text().and_then(|text| text.parse().ok()),
        is_going: metadata.get("deletionTimestamp").exists(),
    };
    let revision = Revision { key: hash(subject), stage, is_deleted, request };
    batch.documents.push((line, Document::Revision(batch.objects.append(object), revision)));
}

pub struct Watch {
    objects: Memory<(Stage, Tree)>,
    /// The labels of the last object that each `generateName` made.
    generated: Memory<Tree>,
}

impl Default for Watch {
    fn default() -> Watch {
        Watch { objects: Memory::new(50_000), generated: Memory::new(50_000) }
    }
}

impl Watch {
    pub fn take(&mut self, after: Node<'_>, revision: Revision, line: u64, batch: &mut Batch) {
        let Revision { key, stage, is_deleted, request } = revision;
        let Some(subject) = subject_of(after, None) else { return };
        let (writer, time) = request.as_ref().map_or(("", None), |(user, time)| (user.as_str(), *time));
        let base = Event {
            subject,
            writer,
            proof: Proof::Sent,
            at: Place { time, line, ..Place::default() },
            ..Event::default()
        };
        match self.objects.get_mut(key) {
            Some((earlier, before)) if earlier.uid == stage.uid => {
                match earlier.version.zip(stage.version).map(|(before, after)| after.cmp(&before)) {
                    Some(Ordering::Equal) if request.is_some() => push_idle_request(base, batch),
                    // A restarted watch repeats itself, and an audit log is not quite in order.
                    Some(Ordering::Equal) => {}
                    Some(Ordering::Less) if request.is_some() => return,
                    _ if earlier.is_going => {}
                    _ if stage.is_going || is_deleted => push_deletion(after, base, batch),
                    _ => revision::compare(before.root(), after, base, batch),
                }
                *earlier = stage;
                before.set(after);
            }
            _ => {
                let had_namesake = self.objects.replace(key, (stage, after.to_tree())).is_some();
                self.push_creation(after, had_namesake, base, batch);
            }
        }
    }

    fn push_creation(&mut self, object: Node<'_>, had_namesake: bool, base: Event<'_>, batch: &mut Batch) {
        let metadata = object.get("metadata");
        let time = base.at.time.or(time_at(metadata.get("creationTimestamp")));
        // The objects that a watch lists first may be years old.
        time.filter(|_| had_namesake || metadata.get("generateName").exists())
            .into_iter()
            .for_each(|time| batch.facts.include(time));
        let text = format!(
            "{} was created with uid {}",
            base.subject.to_object(),
            metadata.get("uid").text().unwrap_or("unknown")
        );
        let at = Place { time, text: &text, ..base.at };
        let event = Event { action: Action::Create, label: "created", variant: hash(base.writer), at, ..base };
        if had_namesake {
            batch.push(Event { proof: Proof::Content, ..event });
        } else if let Some(subject) = family(object, event.subject) {
            let labels = metadata.get("labels");
            let before = self.generated.replace(hash(subject), labels.to_tree());
            let paths = change::between(before.as_ref().map_or(labels, Tree::root), labels)
                .into_iter()
                .map(|change| format!("metadata.labels.{}", change.path));
            // A hash of the whole spec changes along with whatever the cause is.
            let fields = paths.filter(|path| !path.ends_with("hash")).collect::<Vec<_>>().join("\n");
            batch.push(Event { subject, aspect: aspect::GENERATED, variant: hash(&fields), fields: &fields, ..event });
        }
    }
}

/// What stands for all the objects that share this one's `generateName`: their owner, or else the stem.
fn family<'a>(object: Node<'a>, subject: Subject<'a>) -> Option<Subject<'a>> {
    let stem = object.get("metadata").get("generateName").text()?.trim_end_matches('-');
    let owner = object.get("metadata").get("ownerReferences").children().next().and_then(|owner| {
        let group = owner.get("apiVersion").text().and_then(group_of);
        Some(Subject { group, kind: owner.get("kind").text(), name: owner.get("name").text()?, ..subject })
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

fn push_deletion(object: Node<'_>, base: Event<'_>, batch: &mut Batch) {
    let metadata = object.get("metadata");
    let life = time_at(metadata.get("deletionTimestamp")).zip(time_at(metadata.get("creationTimestamp")));
    let was_short = life.is_none_or(|(deleted, created)| deleted.seconds_since(created) < SHORT_LIFE_SECONDS);
    if let Some(subject) =
        family(object, base.subject).filter(|_| was_short && !object.get("status").get("phase").is("Succeeded"))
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
