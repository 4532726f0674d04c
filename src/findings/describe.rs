//! Ranks the drafts, and makes a finding of each.

use std::cmp::Reverse;

use super::behavior;
use super::draft::Draft;
use crate::model::{Cause, Finding, Object, Rule, SourceType};
use crate::normalize::{kind, name};

/// Worst first. At one severity, a loop with a known mechanism comes before the bare churn that it may be causing.
pub fn findings(mut drafts: Vec<Draft>) -> Vec<Finding> {
    drafts.sort_by_cached_key(|draft| {
        let has_mechanism = !draft.cycle.is_empty() || draft.rule == Rule::CONTROLLER_FIGHT;
        // A stored write costs etcd and every watcher, on top of the request.
        let rates = draft.cost.map_or([None; 2], |cost| [cost.requests_per_minute, cost.stored_per_minute]);
        let cost = rates.into_iter().flatten().sum::<f64>() as u64;
        let has_cause = draft.cause.as_ref().is_some_and(|cause| *cause != Cause::CONFLICT);
        let insight = (has_mechanism && has_cause, has_mechanism, has_cause);
        (Reverse((draft.ruling.severity, insight, cost, draft.ruling.count)), draft.object.clone())
    });
    drafts.into_iter().map(finding).collect()
}

pub fn without_hint(object: &Object) -> Object {
    kind::without_hint(object.as_subject()).to_object()
}

fn finding(draft: Draft) -> Finding {
    // An audit log gives a custom resource's plural, which is no kind but says what the object is.
    let hint =
        draft.object.kind.as_deref().filter(|kind| kind::is_hint(kind) && draft.source_type == SourceType::Audit);
    let resource = hint.map(|plural| [plural, draft.object.group.as_deref().unwrap_or_default()].join("."));
    let behavior = behavior::of(&draft)
        + &resource.map_or(String::new(), |resource| format!(" (resource {})", resource.trim_end_matches('.')));
    let object = without_hint(&draft.object);
    let mut related: Vec<Object> = draft.related.iter().map(without_hint).filter(|other| *other != object).collect();
    related.sort();
    related.dedup();
    let controller = match (draft.program, draft.controller) {
        (Some(program), Some(controller)) if !program.contains(&controller) => Some(format!("{program}/{controller}")),
        (program, controller) => program.or(controller),
    };
    Finding {
        id: name::finding_id(&object),
        rule: draft.rule,
        severity: draft.ruling.severity,
        summary: format!("{object} {behavior}"),
        object,
        controller,
        pod: draft.pod,
        count: draft.ruling.count,
        count_unit: draft.unit.to_owned(),
        cycles: draft.cycles,
        ongoing: draft.ruling.ongoing,
        first_seen: draft.ruling.extent.map(|(first, _)| first),
        last_seen: draft.ruling.extent.map(|(_, last)| last),
        period_seconds: draft.ruling.period,
        cause: draft.cause,
        fields: draft.fields,
        cycle: draft.cycle,
        writers: draft.writers,
        behavior,
        error: draft.error,
        samples: draft.samples,
        timeline: draft.ruling.timeline,
        evidence: draft.evidence,
        related,
        witnesses: draft.witnesses,
        allowed: None,
        values_shown: false,
        basis: Some(draft.ruling.basis.to_owned()),
        group: None,
        cost: draft.cost,
        controller_image: draft.image,
        controller_version: draft.version,
        changes: draft.changes,
        inferences: draft.inferences,
    }
}
