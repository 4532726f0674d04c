//! Revisions of which only the metadata is known. Each is a write that was stored, and so changed something.

use super::revision::{WORKLOADS, follows_rollouts, has_new_generation, latest_manager, push_scaling, push_write};
use super::{Batch, ownership};
use crate::model::{Act, Change, Effect, Event, Part, Place, Strength, hash};
use crate::normalize::change;
use crate::parse::tree::Node;

pub fn compare(before: Node<'_>, after: Node<'_>, base: Event<'_>, batch: &mut Batch) {
    let mut changes = change::between(before, after);
    changes.retain(|change| change.path.starts_with("metadata."));
    let manager = latest_manager(before, after).or_else(|| ownership::newest_entry(after)).unwrap_or_default();
    let base = Event { writer: manager.get("manager").text().unwrap_or_default(), ..base };
    push_scaling(before, after, &base, batch);
    let is_status_alone = changes.is_empty() && !has_new_generation(before, after);
    if follows_rollouts(&base) || (is_status_alone && base.subject.kind.is_some_and(|kind| WORKLOADS.contains(&kind))) {
        return;
    }
    let real = changes.iter().filter(|change| change.idle.is_none());
    if real.clone().next().is_some() {
        return push_write(real, Part::Spec, None, 0, base, batch);
    }
    let taken = ownership::taken(before, after, manager);
    if !taken.is_empty() {
        let part = if manager.get("subresource").is("status") { Part::Status } else { Part::Spec };
        let (fields, label) = (taken.join("\n"), taken.join(", "));
        let text = format!("{} changed {label}, which another manager had set", base.writer);
        let (act, at) =
            (Act::changed(part, hash((&fields, base.writer)), Change::of(&fields)), Place { text: &text, ..base.at });
        return batch.push(Event { act, strength: Strength::Proven, label: &label, at, ..base });
    }
    let fields = match &changes[..] {
        [] => ownership::common_path(manager, base.subject.is_kind("Secret")).unwrap_or_default(),
        stamps => Vec::from_iter(stamps.iter().map(|change| change.path.as_str())).join("\n"),
    };
    // No field changed hands, so managers that take turns are no rivals. That part is judged by its rate alone.
    let act =
        Act::Write { part: Part::Following, effect: Effect::Unknown { replaces: None }, change: Change::of(&fields) };
    let at = Place { text: "a new revision was stored, whose content was not read", ..base.at };
    batch.push(Event { act, strength: Strength::Requested, label: "stored", at, ..base });
}

/// `managedFields` shows that a status has a field, but not its value. A run that is deleted with a phase may have
/// succeeded. A pod that has is marked so in the capture.
pub fn may_have_finished(object: Node<'_>, is_deleted: bool) -> bool {
    ownership::has_status_field(object, "completionTime")
        || (is_deleted && !object.get("kind").is("Pod") && ownership::has_status_field(object, "phase"))
}
