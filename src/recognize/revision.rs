//! What one revision of an object changed, who changed it, and when.

use std::borrow::Cow;

use arrayvec::ArrayVec;

use super::object::time_at;
use super::{Batch, ownership};
use crate::model::{self, Act, Cause, Effect, Event, Part, Place, Strength, hash};
use crate::normalize::change::{self, Change};
use crate::normalize::{error, state, value};
use crate::parse::Text;
use crate::parse::tree::Node;
use crate::programs::olm;

/// Their status follows pods coming and going, and so returns to earlier values in every rollout.
pub const WORKLOADS: [&str; 10] = [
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

/// Their controllers write them at each step of a rollout, to list the pods or to ask for one more.
const STEPPED: [&str; 3] = ["Endpoints", "EndpointSlice", "ReplicaSet"];
/// A new value in a field whose name ends so is a new thing to deploy.
const REVISIONS: [&str; 5] = ["evision", "evisions[]", "ommit", "image", "igest"];
/// Fields with these in their names hold a time to come.
const DEADLINES: [&str; 5] = ["expir", "next", "renew", "notafter", "rotate"];
const MOST_PATHS: usize = 12;
const BRIEF_BYTES: usize = 80;
/// Each is compared with all the others, and real objects have a few.
const MOST_COMPARED: usize = 200;

/// Hashes of the ids or times that an object's last revision replaced, and of who replaced them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Replaced {
    values: u64,
    writer: u64,
}

pub fn compare(before: Node<'_>, after: Node<'_>, replaced: &mut Replaced, base: Event<'_>, batch: &mut Batch) {
    let mut changes = change::between(before, after);
    // A watch has no clock of its own, so the time comes from whatever the revision stamped.
    let manager = latest_manager(before, after);
    let is_deadline = |change: &Change<'_>| DEADLINES.iter().any(|word| change.path.to_lowercase().contains(word));
    let in_fields = || changes.iter().filter_map(|change| change.new_time().filter(|_| !is_deadline(change))).max();
    let time = base.at.time.or(manager.and_then(|manager| time_at(manager.get("time")))).or_else(in_fields);
    time.into_iter().for_each(|time| batch.facts.include(time));
    let writer =
        Some(base.writer).filter(|user| !user.is_empty()).or(manager.and_then(|manager| manager.get("manager").text()));
    let base = Event { writer: writer.unwrap_or_default(), at: Place { time, ..base.at }, ..base };

    mark_returns(&mut changes, replaced, base.writer);
    let is_revision = |change: &&Change<'_>| {
        change.after.text().is_some_and(|text| text.parse::<u64>().is_err())
            && REVISIONS.iter().any(|end| change.path.ends_with(end))
    };
    if let Some(change) = changes.iter().find(is_revision) {
        batch.push(base.progress(Some(change.after.digest())));
    }
    push_scaling(before, after, &base, batch);
    let has_flipped = !matches!(base.subject.kind, Some("Pod" | "Job")) && push_states(before, after, &base, batch);
    let is_status = |change: &Change<'_>| change.path.starts_with("status");
    let real = changes.iter().filter(|change| change.idle.is_none());
    let spec = real.clone().filter(|change| !is_status(change));
    if spec.clone().next().is_some() {
        if follows_rollouts(&base) {
            // Each pod of a rollout makes the same change in turn. Only a list that was there before has come back.
            let listed = hash(["endpoints", "subsets"].map(|key| after.get(key).digest()));
            return push_write(spec, Part::Following, None, listed, base, batch);
        }
        return push_write(spec, Part::Spec, None, 0, base, batch);
    }
    let only_observed_an_edit = changes.is_empty() && before.get("status") != after.get("status");
    let follows_pods = base.subject.kind.is_some_and(|kind| WORKLOADS.contains(&kind)) && changes.iter().any(is_status);
    if has_flipped || only_observed_an_edit || follows_pods {
        return;
    }
    let complaints =
        real.clone().filter(|change| change.path.ends_with(".message")).filter_map(|change| change.after.text());
    if let Some(text) = complaints.into_iter().find(|text| error::cause(text).is_some()) {
        batch.push(Event { act: error::act(text), at: Place { text, ..base.at }, ..base.clone() });
    }
    if real.clone().next().is_some() {
        return push_write(real, Part::Status, None, 0, base, batch);
    }
    let cause = changes.iter().filter_map(|change| change.idle.clone()).min_by_key(Cause::precedence);
    let culprits = changes.iter().filter(|change| change.idle == cause);
    let part = if culprits.clone().any(is_status) { Part::Status } else { Part::Spec };
    push_write(culprits, part, Some(cause.clone()), 0, base, batch);
}

/// An id or a time that is put back is not volatile: somebody wants it. One writer's status may quote either of two
/// addresses by chance.
fn mark_returns(changes: &mut [Change<'_>], replaced: &mut Replaced, writer: &str) {
    let is_had = |cause: &Option<Cause>| changes.iter().any(|change| change.idle == *cause);
    let Some(cause) = [Some(Cause::VOLATILE_MESSAGE), Some(Cause::TIMESTAMP_ONLY)].into_iter().find(is_had) else {
        return *replaced = Replaced::default();
    };
    let (mut old, mut new, mut is_status) = (0, 0, false);
    for change in changes.iter().filter(|change| change.idle == cause) {
        (old, new) = (hash((old, change.before.digest())), hash((new, change.after.digest())));
        is_status |= change.path.starts_with("status");
    }
    let last = std::mem::replace(replaced, Replaced { values: old, writer: hash(writer) });
    if last.values == new && (!is_status || last.writer != replaced.writer) {
        changes.iter_mut().filter(|change| change.idle == cause).for_each(|change| change.idle = None);
    }
}

pub fn follows_rollouts(event: &Event<'_>) -> bool {
    event.subject.kind.is_some_and(|kind| STEPPED.contains(&kind))
        && (event.writer.is_empty() || event.writer.contains("controller"))
}

/// The pods that a ReplicaSet makes after a change of its spec were asked for.
pub fn push_scaling(before: Node<'_>, after: Node<'_>, base: &Event<'_>, batch: &mut Batch) {
    if base.subject.is_kind("ReplicaSet") && has_new_generation(before, after) {
        batch.push(Event { act: Act::Progress { to: None }, writer: "", label: "scaled", ..base.clone() });
    }
}

pub fn has_new_generation(before: Node<'_>, after: Node<'_>) -> bool {
    before.get("metadata").get("generation") != after.get("metadata").get("generation")
}

/// True if a phase or a condition changed.
fn push_states<'a>(before: Node<'a>, after: Node<'a>, base: &Event<'_>, batch: &mut Batch) -> bool {
    let (old, new) = (before.get("status"), after.get("status"));
    let entries = batch.entries.len();
    let message = |holder: Node<'a>| holder.get("message").text().unwrap_or_default();
    if let Some(phase) = new.get("phase").text().filter(|_| old.get("phase") != new.get("phase")) {
        let text = format!("status.phase became {phase}: {}", message(new));
        let event = Event { at: Place { text: &text, ..base.at }, ..base.clone() };
        batch.push(match base.subject.is_kind(olm::CSV) {
            true => olm::phase(event, phase, message(new)),
            false => Event { act: state::change("phase", phase, message(new)), ..event },
        });
    }
    let (old, new) = (old.get("conditions"), new.get("conditions"));
    for condition in new.children().take_while(|_| old != new) {
        let Some((name, status)) = condition.get("type").text().zip(condition.get("status").text()) else { continue };
        let differs = |earlier: Node<'_>| earlier.get("type").is(name) && !earlier.get("status").is(status);
        if old.children().take(MOST_COMPARED).any(differs) {
            let text = format!("condition {name} became {status}: {}", message(condition));
            batch.push(Event {
                act: state::change(name, status, message(condition)),
                at: Place { text: &text, ..base.at },
                ..base.clone()
            });
        }
    }
    batch.entries.len() > entries
}

/// `idle` is set when nothing that matters changed, to the cause if one is known. Two changes are the same only in
/// the same `setting`.
pub fn push_write<'a>(
    changes: impl Iterator<Item = &'a Change<'a>>,
    part: Part,
    idle: Option<Option<Cause>>,
    setting: u64,
    event: Event<'_>,
    batch: &mut Batch,
) {
    let (mut paths, mut first, mut values) = (ArrayVec::<&str, MOST_PATHS>::new(), None, setting);
    for change in changes {
        if !paths.is_full() && !paths.contains(&change.path.as_str()) {
            paths.push(&change.path);
        }
        first = first.or(Some(change));
        values = hash((values, change.after.digest()));
    }
    let quoted = |first: &Change<'a>| [first.before, first.after].map(|side| shown(&event, &first.path, side));
    let [replaced, detail] = &first.map(quoted).unwrap_or_default();
    let mut text = match first {
        Some(first) => {
            let [from, to] = [replaced, detail].map(|side| value::brief(side, BRIEF_BYTES));
            [&first.path, " changed from ", &from, " to ", &to].concat()
        }
        None => "only the resourceVersion changed".to_owned(),
    };
    if text.cut_at(b'\n').is_some() {
        text = text.replace('\n', " ");
    }
    let joined = |joint: &str| if let [only] = paths[..] { Cow::Borrowed(only) } else { Cow::Owned(paths.join(joint)) };
    let fields = joined("\n");
    let effect = if idle.is_some() {
        Effect::Idle { values }
    } else {
        Effect::Changed { content: hash((&fields, values)), counters: values }
    };
    let change = model::Change {
        fields: &fields,
        cause: idle.flatten(),
        before: replaced,
        after: detail,
        ..model::Change::default()
    };
    let (act, at) = (Act::Write { part, effect, change }, Place { text: &text, ..event.at });
    batch.push(Event { act, strength: Strength::Proven, label: &joined(", "), at, ..event });
}

fn shown<'a>(event: &Event<'_>, path: &str, side: Node<'a>) -> Cow<'a, str> {
    let other = if side.exists() { "(a list or map)" } else { "null" };
    side.text().map_or(Cow::Borrowed(other), |text| value::quote(event.subject.kind, path, text))
}

/// The `managedFields` entry of whoever made this revision. One who takes a field changes the loser's entry too.
pub fn latest_manager<'a>(before: Node<'a>, after: Node<'a>) -> Option<Node<'a>> {
    let size = |entry: Node<'_>| entry.get("fieldsV1").size();
    let changed = ownership::entries(after).filter(|entry| !ownership::entries(before).any(|old| old == *entry));
    changed.max_by_key(|entry| {
        let is_same =
            |old: &Node<'_>| ["manager", "operation", "subresource"].iter().all(|key| old.get(key) == entry.get(key));
        let old = ownership::entries(before).find(is_same);
        let is_newer = old.is_none_or(|old| old.get("time") != entry.get("time"));
        (is_newer, is_newer || old.is_some_and(|old| size(old) < size(*entry)), time_at(entry.get("time")))
    })
}
