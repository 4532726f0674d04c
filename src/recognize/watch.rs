//! Successive revisions of objects, from `kubectl get -w` or from an audit log's bodies.

use std::cmp::Ordering;

use super::arrival::Arrival;
use super::families::{Families, SHORT_LIFE_SECONDS};
use super::kube_event::group_of;
use super::object::{subject_of, time_at};
use super::recent::Recent;
use super::{Batch, Document, metadata, revision};
use crate::model::{
    Act, Cause, Change, Effect, Event, Excuse, Naming, Object, Part, Place, Strength, Subject, Time, hash,
};
use crate::normalize::{change, family, state};
use crate::parse::tree::{Node, Tree};
use crate::programs::olm;

const LOCK_ANNOTATION: &str = "control-plane.alpha.kubernetes.io/leader";

/// All that needs no earlier revision is worked out at once, since revisions are taken one by one.
#[derive(Debug)]
pub struct Revision {
    key: u64,
    stage: Stage,
    arrival: Arrival,
    request: Option<Audited>,
}

/// The request that returned a revision.
#[derive(Debug)]
pub struct Audited {
    pub user: String,
    pub mutations: String,
    pub time: Option<Time>,
    pub is_create: bool,
    /// Its user writes only what it has found to differ.
    pub is_corrective: bool,
    /// The object, where the response does not tell it.
    pub subject: Option<Box<Object>>,
}

/// Where a revision stands in the life of its object.
#[derive(Clone, Copy, Debug)]
struct Stage {
    uid: u64,
    version: Option<u64>,
    is_going: bool,
    has_finished: bool,
    lacks_content: bool,
    replaced: revision::Replaced,
}

/// Passes a revision on to the stream's [`Watch`], unless it cannot be part of a loop.
pub fn push(
    object: Node<'_>,
    subject: Subject<'_>,
    arrival: Arrival,
    request: Option<Audited>,
    line: u64,
    batch: &mut Batch,
) {
    let metadata = object.get("metadata");
    if subject.is_kind("Lease") || metadata.get("annotations").get(LOCK_ANNOTATION).exists() {
        return batch.push(Event { subject, act: Act::Excused(Excuse::Lock), label: "renewed", ..Event::default() });
    }
    if olm::is_copy(object) {
        return batch.push(olm::copy(subject));
    }
    batch.facts.watch(subject.kind.unwrap_or_default());
    let stage = Stage {
        uid: metadata.get("uid").digest(),
        version: metadata.get("resourceVersion").text().and_then(|text| text.parse().ok()),
        is_going: metadata.get("deletionTimestamp").exists(),
        has_finished: has_finished(object.get("status"))
            || (arrival.lacks_content && metadata::may_have_finished(object, arrival.is_deletion)),
        lacks_content: arrival.lacks_content,
        replaced: revision::Replaced::default(),
    };
    arrival.time.into_iter().for_each(|time| batch.facts.include(time));
    let revision = Revision { key: hash(subject), stage, arrival, request };
    batch.documents.push((line, Document::Revision(batch.objects.append(object), revision)));
}

pub struct Watch {
    objects: Recent<(Stage, Tree)>,
    /// The labels of the last object that each `generateName` made.
    generated: Recent<Tree>,
    families: Families,
}

impl Default for Watch {
    fn default() -> Watch {
        Watch { objects: Recent::new(50_000), generated: Recent::new(50_000), families: Families::default() }
    }
}

impl Watch {
    pub fn take(&mut self, after: Node<'_>, revision: Revision, line: u64, batch: &mut Batch) {
        let Revision { key, stage, arrival, request } = revision;
        let is_deleted = arrival.is_deletion;
        let told = request.as_ref().and_then(|request| request.subject.as_deref()).map(Object::as_subject);
        let Some(subject) = told.or_else(|| subject_of(after, None)) else { return };
        let (writer, time) =
            request.as_ref().map_or(("", arrival.time), |request| (request.user.as_str(), request.time));
        let base = Event {
            subject,
            writer,
            strength: Strength::Reported,
            at: Place { time, line, ..Place::default() },
            ..Event::default()
        };
        let (earlier, before) = match self.objects.get_mut(key) {
            Some((earlier, before)) if earlier.uid == stage.uid => (earlier, before),
            _ => {
                let had_namesake = self.objects.replace(key, (stage, after.to_tree())).is_some();
                if arrival.is_of_old_object && !had_namesake {
                    if (stage.is_going || is_deleted) && !stage.has_finished {
                        push_deletion(after, &self.families, base, batch);
                    }
                    return;
                }
                // A capture, which gives times, lists nothing.
                let is_listed = self.families.is_listing && arrival.time.is_none();
                let is_new = request.as_ref().map_or(!is_listed, |request| request.is_create);
                return self.push_creation(after, had_namesake, is_new, base, batch);
            }
        };
        self.families.is_listing = false;
        if stage.has_finished && !earlier.has_finished {
            family(after, subject)
                .into_iter()
                .for_each(|subject| self.families.finish(Event { subject, ..base.clone() }, batch));
        }
        match (earlier.version.zip(stage.version).map(|(before, after)| after.cmp(&before)), &request) {
            (Some(Ordering::Equal), Some(request)) => push_idle_request(request, base, batch),
            // A restarted watch repeats itself, and an audit log is not quite in order.
            (Some(Ordering::Equal), None) if !is_deleted => {}
            (Some(Ordering::Less), Some(_)) => return,
            _ if earlier.is_going => {}
            _ if (stage.is_going || is_deleted) && stage.has_finished => {}
            _ if stage.is_going || is_deleted => push_deletion(after, &self.families, base, batch),
            _ if earlier.lacks_content || stage.lacks_content => metadata::compare(before.root(), after, base, batch),
            _ => revision::compare(before.root(), after, &mut earlier.replaced, base, batch),
        }
        *earlier = Stage { replaced: earlier.replaced, ..stage };
        before.set(after);
    }

    fn push_creation(
        &mut self,
        object: Node<'_>,
        had_namesake: bool,
        is_new: bool,
        base: Event<'_>,
        batch: &mut Batch,
    ) {
        let (metadata, member) = (object.get("metadata"), base.subject);
        let family = family(object, member);
        if !had_namesake && family.is_none() {
            return;
        }
        // Of the other objects that a watch lists first, any may be years old.
        let time = base.at.time.or(time_at(metadata.get("creationTimestamp")));
        time.filter(|_| had_namesake || is_new || metadata.get("generateName").exists())
            .into_iter()
            .for_each(|time| batch.facts.include(time));
        let text =
            format!("{} was created with uid {}", member.to_object(), metadata.get("uid").text().unwrap_or("unknown"));
        let event = Event { label: "created", at: Place { time, text: &text, ..base.at }, ..base };
        let Some(subject) = family.filter(|_| !had_namesake) else {
            let naming = if member.is_kind("Pod") { Naming::Rolled } else { Naming::Own };
            return batch.push(Event { act: Act::create(naming), strength: Strength::Proven, ..event });
        };
        let labels = metadata.get("labels");
        let before = self.generated.replace(hash(subject), labels.to_tree());
        let changes = change::between(before.as_ref().map_or(labels, Tree::root), labels).into_iter();
        // A hash of the whole spec changes along with whatever the cause is.
        let paths =
            changes.map(|change| format!("metadata.labels.{}", change.path)).filter(|path| !path.ends_with("hash"));
        self.families.arrive(Event { subject, ..event }, member, is_new, &Vec::from_iter(paths).join("\n"), batch);
    }
}

/// What stands for all the objects that share this one's `generateName` or are numbered like it: their owner, or else
/// the stem.
fn family<'a>(object: Node<'a>, subject: Subject<'a>) -> Option<Subject<'a>> {
    let metadata = object.get("metadata");
    // A StatefulSet's pods have a `generateName` too, and stand side by side.
    let generated = metadata.get("generateName").text().filter(|stem| subject.name.len() >= (stem.len() + 5).min(63));
    let stem = generated
        .map(|stem| stem.trim_end_matches('-'))
        .or_else(|| family::stem(subject).filter(|_| metadata.get("ownerReferences").exists()))?;
    let owner = metadata.get("ownerReferences").children().next().and_then(|owner| {
        let group = owner.get("apiVersion").text().and_then(group_of);
        Some(Subject { group, kind: owner.get("kind").text(), name: owner.get("name").text()?, ..subject })
    });
    Some(owner.unwrap_or(Subject { name: stem, ..subject }))
}

/// As pods, Jobs and the runs of most workflow engines say it.
fn has_finished(status: Node<'_>) -> bool {
    status.get("phase").text().is_some_and(state::is_finished) || status.get("completionTime").exists()
}

fn push_idle_request(request: &Audited, base: Event<'_>, batch: &mut Batch) {
    let text = format!("a write by {} left the resourceVersion as it was", base.writer);
    let change = Change { cause: Some(Cause::NO_OP_WRITE), reason: &request.mutations, ..Change::default() };
    batch.push(Event {
        act: Act::Write { part: Part::Spec, effect: Effect::Idle { values: 0 }, change },
        strength: if request.is_corrective { Strength::Asserted } else { Strength::Requested },
        label: "no change",
        at: Place { text: &text, ..base.at },
        ..base
    });
}

fn push_deletion(object: Node<'_>, families: &Families, base: Event<'_>, batch: &mut Batch) {
    let (metadata, member) = (object.get("metadata"), base.subject);
    let Some(subject) = family(object, member) else { return };
    let life =
        time_at(metadata.get("deletionTimestamp")).or(base.at.time).zip(time_at(metadata.get("creationTimestamp")));
    let was_young = life.is_none_or(|(deleted, created)| deleted.seconds_since(created) < SHORT_LIFE_SECONDS);
    let text = format!("{} was deleted", member.to_object());
    families.leave(
        Event { subject, label: "deleted", at: Place { text: &text, ..base.at }, ..base },
        member,
        was_young,
        batch,
    );
}
