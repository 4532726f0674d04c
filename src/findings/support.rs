//! What a bundle's copy of a looping object adds to its draft. It never makes a loop, or changes how bad one is.

use super::draft::Draft;
use crate::model::{Cause, Evidence, MINUTE, Object, Rule, SECOND};
use crate::programs::olm;
use crate::recognize::{Objects, Snapshot};

/// A log and a snapshot are taken up to so long apart, so in a shorter loop their counts cannot be compared.
const GATHER_LAG: i64 = 5 * MINUTE;
/// Fewer generations than this come from an install or a few edits.
const MANY_GENERATIONS: u64 = 20;

pub fn add(draft: &mut Draft, objects: &Objects<'_>) {
    let snapshot = objects.get(&draft.object);
    if draft.ruling.ongoing != Some(false) {
        add_complaint(draft, snapshot.as_ref(), objects);
    }
    let Some(snapshot) = snapshot else { return };
    draft.keeper = snapshot.owner().map(|owner| owner.to_object());
    if draft.rewrites_spec() {
        read_generation(draft, &snapshot);
    }
}

/// The object's own word on what is wrong, where the loop has no better one.
fn add_complaint(draft: &mut Draft, snapshot: Option<&Snapshot<'_>>, objects: &Objects<'_>) -> Option<()> {
    let is_open = draft.cause.as_ref().map_or(draft.error.is_none(), |cause| *cause == Cause::CONFLICT)
        && draft.reason.is_none()
        && draft.fields.is_empty()
        && draft.cycle.is_empty()
        && !draft.rewrites_spec()
        && draft.rule != Rule::CONTROLLER_FIGHT;
    let plan = failed_plan(&draft.object, objects);
    let failing = plan.as_ref().or(snapshot.filter(|_| is_open))?;
    let (condition, message) = failing.failing_condition()?;
    draft.inferences.push(match &plan {
        Some(plan) => format!("Probably it cannot settle because its InstallPlan {} failed.", plan.subject.name),
        None => format!("Probably it cannot settle because its condition {condition}."),
    });
    draft.complaint = Some(message.to_owned());
    cite(draft, failing, format!("{condition}: {message}"));
    Some(())
}

/// An operator whose install broke off lacks what was still to be made, and OLM only says what is missing.
fn failed_plan<'o>(object: &Object, objects: &'o Objects<'_>) -> Option<Snapshot<'o>> {
    let namespace = object.namespace.as_deref().filter(|_| object.is_kind(olm::CSV))?;
    let plans = objects.all(olm::PLAN, Some(namespace), |_| true).into_iter();
    let latest = plans.filter(|plan| olm::installs(plan.node, &object.name)).max_by_key(Snapshot::created);
    latest.filter(|plan| olm::has_failed(plan.node))
}

fn cite(draft: &mut Draft, snapshot: &Snapshot<'_>, text: String) {
    draft.evidence.push(Evidence { source: snapshot.file.source.clone(), line: 0, text });
}

/// The generation rises with each stored change of the spec, by anyone, over all of the object's life.
fn read_generation(draft: &mut Draft, snapshot: &Snapshot<'_>) -> Option<()> {
    let (generation, count) = (snapshot.generation()?, draft.ruling.count);
    let ((first, last), created) = (draft.ruling.extent?, snapshot.created()?);
    let (age, seen) = (last.0 - created.0, last.0 - first.0);
    if seen < GATHER_LAG || age < seen - SECOND {
        return None;
    }
    let is_of_spec = !draft.fields.is_empty() && draft.fields.iter().all(|field| !field.starts_with("metadata"));
    let is_twice =
        (count * 8..=count * 12).contains(&generation.saturating_mul(5)) && generation >= MANY_GENERATIONS / 2;
    if generation < count && is_of_spec && snapshot.file.is_gathered() {
        let fate = match draft.cause == Some(Cause::DROPPED_FIELD) {
            true => "the API server or a webhook drops the field, and no other writer removes it",
            false => "these writes leave the stored spec as it was",
        };
        draft.inferences.push(format!("Probably {fate}: the generation is {generation} after {count} writes."));
    } else if seen * 4 >= age * 3 && is_twice {
        draft.unseen_writes = Some(format!("its generation, {generation}, is about twice the {count} writes"));
    } else if is_as_old_as_object(generation, age, count, seen) && draft.ruling.ongoing == Some(true) {
        let fit = format!("{generation} generations since {created} fit the pace of these {count} writes");
        draft.inferences.push(format!("Probably it began long before the input does: {fit}."));
    } else {
        return None;
    }
    cite(draft, snapshot, format!("metadata.generation: {generation}"));
    Some(())
}

/// At the pace that was seen, with or without a rival, the object would have about the generation that it has.
fn is_as_old_as_object(generation: u64, age: i64, count: u64, seen: i64) -> bool {
    let expected = count as f64 * age as f64 / seen as f64;
    generation >= MANY_GENERATIONS.max(count * 3) && (0.5..=2.5).contains(&(generation as f64 / expected))
}
