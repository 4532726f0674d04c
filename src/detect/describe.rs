//! Puts a draft into words, and ranks it.

use std::cmp::Reverse;

use super::draft::Draft;
use crate::model::{Cause, Finding, Object, Rule, SourceType, aspect};
use crate::normalize::{kind, name, secret};
use crate::parse::clip;

const BRIEF_CHARS: usize = 160;

/// Worst first. At one severity, a loop with a known mechanism comes before the bare churn that it may be causing.
pub fn findings(mut drafts: Vec<Draft>) -> Vec<Finding> {
    drafts.sort_by_cached_key(|draft| {
        let has_mechanism = !draft.cycle.is_empty() || draft.rule == Rule::CONTROLLER_FIGHT;
        let has_cause = draft.cause.as_ref().is_some_and(|cause| *cause != Cause::CONFLICT);
        (
            Reverse((draft.ruling.severity, has_mechanism && has_cause, has_mechanism, has_cause, draft.ruling.count)),
            draft.object.clone(),
        )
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
    let behavior =
        resource.map_or(String::new(), |resource| format!("({}) ", resource.trim_end_matches('.'))) + &behavior(&draft);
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
        basis: None,
        group: None,
        cost: None,
        controller_image: None,
        changes: Vec::new(),
        inferences: Vec::new(),
    }
}

fn behavior(draft: &Draft) -> String {
    let when = match draft.cycles {
        Some(cycles) if cycles.hit + 1 >= cycles.total => "in every sync",
        Some(_) => "in sync after sync",
        None => "again and again",
    };
    let fields = match &draft.fields[..] {
        [] => None,
        [only] => Some(only.clone()),
        [first, second] => Some(format!("{first} and {second}")),
        [first, rest @ ..] => Some(format!("{first} and {} more fields", rest.len())),
    };
    let is = |cause: Cause| draft.cause == Some(cause);
    let then = |joint: &str, text: Option<String>| text.map_or(String::new(), |text| format!("{joint}{text}"));
    let error = then(": ", draft.error.as_deref().map(brief));
    let logged = then(", logging ", draft.message.as_deref().map(|message| format!("\"{}\"", brief(message))));
    if draft.rule == Rule::CONTROLLER_FIGHT {
        let short = |user: &String| user.strip_prefix("system:serviceaccount:").unwrap_or(user).to_owned();
        format!(
            "is fought over by {}{}",
            draft.writers.iter().map(short).collect::<Vec<_>>().join(" and "),
            then(": ", fields)
        )
    } else if draft.rule == Rule::RECREATE_LOOP {
        let has_pods = draft.object.is_kind("CatalogSource")
            || (draft.topic == aspect::GENERATED
                && !["Pod", "ConfigMap", "Secret", "InstallPlan"].iter().any(|kind| draft.object.is_kind(kind)));
        let what = if has_pods { "replaces what it owns" } else { "is created anew" };
        format!("{what} {when}{}", then(", as this changes: ", fields))
    } else if is(Cause::MESSAGE_REORDERED) {
        "keeps reporting one message with its parts in a new order".to_owned()
    } else if is(Cause::VOLATILE_MESSAGE) && draft.rule != Rule::REQUEUE_STORM {
        format!("is rewritten {when} for a new id, time or address{}", then(" in ", fields))
    } else if draft.rule == Rule::FLAPPING_CONDITION {
        match &draft.cycle[..] {
            [] => format!("flaps its {} between the same few texts", draft.topic),
            _ if draft.topic == aspect::PHASE || draft.topic == aspect::STATE => {
                format!("flaps {}{error}", draft.cycle.join(" → "))
            }
            states => format!("flaps {} {}{}{error}", draft.topic, states.join(" → "), then(" along with ", fields)),
        }
    } else if draft.rule == Rule::REPEATED_UPDATE {
        let what = if draft.topic == aspect::STATUS { "has its status rewritten" } else { "is rewritten" };
        let why = match () {
            () if is(Cause::NO_OP_WRITE) => ", changing nothing".to_owned(),
            () if is(Cause::SERVER_DEFAULTS) => format!(" to remove what the server defaults{}", then(": ", fields)),
            () if is(Cause::TIMESTAMP_ONLY) => format!(", changing only a timestamp{}", then(": ", fields)),
            () if is(Cause::LIST_REORDERED) => format!(", changing only the order{}", then(" of ", fields)),
            () => fields.map_or(if error.is_empty() { logged } else { error }, |fields| format!(", changing {fields}")),
        };
        format!("{what} {when}{why}")
    } else if draft.error.is_some() {
        format!("fails {when}{error}")
    } else if draft.is_never_idle {
        "is reconciled without a pause: each pass starts as the last one ends".to_owned()
    } else {
        format!("is reconciled {when}{logged}")
    }
}

/// The end of a wrapped Go error is its root cause.
fn brief(text: &str) -> String {
    // The cut could part a credential from the name that gives it away.
    let text = secret::redact(text);
    let line = text.lines().next().unwrap_or_default().trim();
    let mut tails = std::iter::successors(Some(line), |rest| rest.split_once(": ").map(|(_, rest)| rest));
    match tails.find(|tail| tail.chars().count() <= BRIEF_CHARS).filter(|tail| tail.len() > 30 || *tail == line) {
        Some(tail) => tail.to_owned(),
        // Cut between words, so that a token is never left half recognisable to the masking.
        None => clip(line, BRIEF_CHARS).rsplit_once(' ').map_or("", |(start, _)| start).to_owned() + " …",
    }
}
