//! Merges the drafts about one object into one, without adding up what several sources saw.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem::take;

use super::draft::{Draft, sort_by_place, unique};
use super::identity;
use super::namesakes::Namesakes;
use crate::detect::Ruling;
use crate::model::{Activity, Cause, Cost, MINUTE, Object, Part, Rule, Severity, SourceType, Time};
use crate::recognize::Action;

const MOST_EVIDENCE: usize = 5;
const MOST_FIELDS: usize = 24;

pub fn by_object(mut drafts: Vec<Draft>, namesakes: &Namesakes<'_>) -> Vec<Draft> {
    identity::complete(&mut drafts, namesakes);
    let mut groups: BTreeMap<Object, Vec<Draft>> = BTreeMap::new();
    for draft in drafts {
        groups.entry(draft.object.clone()).or_default().push(draft);
    }
    groups.into_values().filter_map(combine).collect()
}

/// The draft that tells the most leads, and the others fill its gaps.
pub fn combine(mut drafts: Vec<Draft>) -> Option<Draft> {
    let is_refused = is_refused(&drafts);
    drafts.sort_by_key(|draft| {
        let is_minor = draft.ruling.severity == Severity::Low || (is_refused && draft.rewrites_spec());
        // A pass may print any other line several times.
        let is_indirect = matches!(draft.action, Action::Mention | Action::PassEnd);
        (
            is_minor,
            draft.rule.precedence(),
            draft.cycles.is_none(),
            draft.cycle.is_empty(),
            is_indirect,
            Reverse(draft.ruling.count),
        )
    });
    let worst = drafts.iter().map(|draft| draft.ruling.severity).max()?;
    // The part of a log that holds only the start or the end of a loop makes little of it.
    let mut is_a_part = Vec::from_iter(drafts.iter().map(|draft| is_same_log(&drafts[0], draft))).into_iter();
    drafts.retain(|draft| {
        is_a_part.next() == Some(true)
            || draft.ruling.severity > Severity::Low
            || worst == Severity::Low
            || (draft.error.is_some() && draft.ruling.ongoing == Some(true))
    });
    let rivals = rival_programs(&drafts);
    let mut others = drafts.into_iter();
    let mut lead = others.next()?;
    if rivals.len() > 1 && lead.rule == Rule::REPEATED_UPDATE {
        (lead.rule, lead.writers) = (Rule::CONTROLLER_FIGHT, rivals);
    }
    let mut quoted = vec![(lead.source_type, lead.rule.clone())];
    for mut other in others {
        if !quoted.contains(&(other.source_type, other.rule.clone())) {
            quoted.push((other.source_type, other.rule.clone()));
            lead.evidence.extend(other.evidence.pop().filter(|evidence| !lead.evidence.contains(evidence)));
        }
        take_explanation(&mut lead, &mut other);
        take_repeats(&mut lead, &other);
        take_circumstances(&mut lead, other);
    }
    // One side of a fight sees the other's change as a default, or its own write as idle.
    if lead.rule == Rule::CONTROLLER_FIGHT {
        lead.cause = None;
    }
    lead.ruling.severity = worst;
    lead.fields.truncate(MOST_FIELDS);
    lead.evidence.truncate(MOST_EVIDENCE);
    sort_by_place(&mut lead.evidence);
    lead.witnesses.sort();
    lead.witnesses.dedup();
    Some(lead)
}

/// A log says what its controller tries, and the API server what came of it.
fn is_refused(drafts: &[Draft]) -> bool {
    let is_refusal = |draft: &Draft| {
        (draft.source_type, draft.action) == (SourceType::Audit, Action::Error) && draft.ruling.severity > Severity::Low
    };
    let is_stored =
        |draft: &Draft| matches!(draft.source_type, SourceType::Audit | SourceType::Watch) && draft.action.alters();
    drafts.iter().any(is_refusal) && !drafts.iter().any(is_stored)
}

fn take_explanation(lead: &mut Draft, other: &mut Draft) {
    // How a status is rewritten does not explain why pods are replaced, and a conflict comes with any busy object.
    if (lead.rule == Rule::RECREATE_LOOP && other.rule == Rule::REPEATED_UPDATE) || other.cause == Some(Cause::CONFLICT)
    {
        return;
    }
    let is_better = |cause: &Cause| {
        // Each failed try stamps the time too.
        let is_behind = |known: &Cause| *known == Cause::TIMESTAMP_ONLY && other.error.is_some();
        lead.cause
            .as_ref()
            .is_none_or(|known| (cause.precedence() < known.precedence() && lead.cycle.is_empty()) || is_behind(known))
    };
    if other.cause.as_ref().is_some_and(is_better) {
        (lead.cause, lead.samples) = (other.cause.clone(), take(&mut other.samples));
        lead.error = other.error.take().or(lead.error.take());
    } else if lead.samples.is_empty() && other.cause == lead.cause {
        lead.samples = take(&mut other.samples);
    }
    lead.error = lead.error.take().or(other.error.take());
    lead.reason = lead.reason.take().or(other.reason.take());
    if lead.changes.is_empty() {
        lead.changes = take(&mut other.changes);
    }
    // A status changes along with any flap, so only the spec can be behind one.
    if other.cycle.is_empty() && (lead.cycle.is_empty() || other.action.written() == Some(Part::Spec)) {
        lead.fields = unique(lead.fields.iter().chain(&other.fields).map(String::as_str));
        lead.fields.truncate(MOST_FIELDS);
    }
}

/// Sources that saw the loop at different times add up. Parts of one log may overlap, and what they share counts once.
fn take_repeats(lead: &mut Draft, other: &Draft) {
    let is_same_log = is_same_log(lead, other);
    let (ours, theirs) = (&mut lead.ruling, &other.ruling);
    let Some((a, b)) = ours.extent.zip(theirs.extent) else { return };
    // Events fall silent after a burst, so a source that saw far more of the loop gives its size.
    let outlasts = b.1.0 - a.1.0 > (a.1.0 - a.0.0).max(MINUTE) && b.0 <= a.1 && theirs.count > ours.count * 2;
    if lead.source_type == SourceType::Events && other.source_type != SourceType::Events && outlasts {
        *ours = Ruling { ongoing: ours.ongoing, ..theirs.clone() };
        lead.unit = other.unit;
        return;
    }
    let is_apart = a.1 < b.0 || b.1 < a.0;
    if (&lead.rule, lead.unit) != (&other.rule, other.unit) || !(is_apart || is_same_log) {
        return;
    }
    let events = |activities: &[Activity]| activities.iter().map(|activity| activity.count).sum::<u64>();
    let added = Vec::from_iter(theirs.timeline.iter().filter_map(|activity| outside(*activity, a)));
    // A timeline counts events, of which a turn has several.
    ours.count += theirs.count * events(&added) / events(&theirs.timeline).max(1);
    ours.extent = Some(added.iter().fold(a, |(from, to), new| (from.min(new.from), to.max(new.to))));
    ours.timeline.extend(added);
    ours.timeline.sort_by_key(|activity| activity.from);
}

/// The part of a stretch that lies before or after this time, taking its pace to be even.
fn outside(activity: Activity, (start, end): (Time, Time)) -> Option<Activity> {
    let (from, to) = match activity {
        Activity { from, to, .. } if to < start || end < from => return Some(activity),
        Activity { from, .. } if from < start => (from, start),
        Activity { to, .. } if end < to => (end, to),
        _ => return None,
    };
    let share = to.seconds_since(from) / activity.to.seconds_since(activity.from);
    Some(Activity { from, to, count: (activity.count as f64 * share).round() as u64 })
}

/// Both count the same lines of the same controller.
fn is_same_log(a: &Draft, b: &Draft) -> bool {
    a.source_type == SourceType::Log
        && a.rule == b.rule
        && (a.source_type, a.action, &a.message, &a.program, &a.controller, &a.pod)
            == (b.source_type, b.action, &b.message, &b.program, &b.controller, &b.pod)
}

fn take_circumstances(lead: &mut Draft, mut other: Draft) {
    // The party to file against is one that takes part, and never one that only follows.
    if lead.rule == Rule::CONTROLLER_FIGHT
        && !(other.source_type == SourceType::Log && other.action.written() == Some(Part::Spec))
    {
        (other.program, other.controller, other.pod) = (None, None, None);
    }
    lead.cost = match (lead.cost, other.cost) {
        (Some(ours), Some(theirs)) => {
            let requests = ours.requests_per_minute.or(theirs.requests_per_minute);
            // The two sources may cover different times, and each stored write was a request.
            let stored = ours
                .stored_per_minute
                .or(theirs.stored_per_minute)
                .map(|stored| stored.min(requests.unwrap_or(stored)));
            Some(Cost { requests_per_minute: requests, stored_per_minute: stored })
        }
        (ours, theirs) => ours.or(theirs),
    };
    lead.ruling.ongoing = lead.ruling.ongoing.max(other.ruling.ongoing);
    if lead.ruling.extent.is_none() && other.ruling.extent.is_some() {
        lead.ruling = Ruling { count: lead.ruling.count, ongoing: lead.ruling.ongoing, ..other.ruling };
    }
    // The API server knows a writer better than the name that it gives itself.
    if lead.writers.is_empty()
        || (other.source_type == SourceType::Audit && other.rule == lead.rule && lead.source_type != SourceType::Audit)
    {
        lead.writers = other.writers;
    }
    // A log names its program better than a service account does.
    if other.program.is_some()
        && (lead.program.is_none() || (lead.pod.is_none() && other.source_type == SourceType::Log))
    {
        (lead.program, lead.pod) = (other.program, other.pod);
    }
    lead.controller = lead.controller.take().or(other.controller);
    lead.webhook = lead.webhook.take().or(other.webhook);
    lead.owner = lead.owner.take().or(other.owner);
    lead.cycles = lead.cycles.or(other.cycles);
    lead.is_never_idle |= other.is_never_idle;
    lead.related.extend(other.related);
    lead.witnesses.extend(other.witnesses);
}

/// The programs whose own logs show them writing the object over the same stretch of time.
fn rival_programs(drafts: &[Draft]) -> Vec<String> {
    let mut writers =
        drafts.iter().filter(|draft| draft.rewrites_spec() && draft.source_type == SourceType::Log).peekable();
    let extent = writers.peek().and_then(|first| first.ruling.extent);
    let overlapping: Vec<&Draft> = writers
        .filter(|draft| extent.zip(draft.ruling.extent).is_some_and(|(a, b)| a.0 <= b.1 && b.0 <= a.1))
        .collect();
    if overlapping.iter().all(|draft| draft.program.is_some()) {
        unique(overlapping.iter().filter_map(|draft| draft.program.as_deref()))
    } else {
        // One program may run several controllers, but the same controller in two files is one writer.
        unique(overlapping.iter().filter_map(|draft| draft.controller.as_deref()))
    }
}
