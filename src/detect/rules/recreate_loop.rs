//! An object is created again and again, under one name or under generated ones.

use crate::detect::draft::{Draft, unique};
use crate::detect::judge::{Demand, Judge};
use crate::detect::series::Series;
use crate::detect::{claims, cycles};
use crate::model::{Action, MINUTE, Proof, Rule, SECOND, SourceType, aspect};

const UNIT: &str = "re-creations";

pub fn find(series: &Series<'_>, all: &[Series<'_>], judge: &Judge<'_>) -> Option<Draft> {
    let shape = series.shape;
    let source_type = judge.history.source_type;
    let deletes =
        all.iter().find(|other| other.is(Action::Delete, shape.aspect()) && other.count() * 2 >= series.count());
    let has_errors =
        || all.iter().any(|other| other.shape.action == Action::Error && other.count() * 2 >= series.count());
    let storm = judge.storm_repeats();
    let churn =
        Demand { gap: MINUTE, span: judge.sustained(), repeats: storm, finished: storm * 3, unclocked: Some(storm) };
    let demand = match (shape.action, shape.aspect() == aspect::GENERATED, shape.proof) {
        (Action::Create | Action::Delete, _, Proof::Cyclic) => {
            return cycles::find(Rule::RECREATE_LOOP, UNIT, series, judge);
        }
        // A DaemonSet's rollout replaces one pod after another too, but without errors.
        _ if shape.subject().is_kind("DaemonSet")
            && shape.aspect() == aspect::GENERATED
            && source_type != SourceType::Watch
            && !has_errors() =>
        {
            return None;
        }
        // An audit log has no name for a generated object until it is deleted.
        (Action::Delete, true, _) if source_type == SourceType::Audit => churn,
        (Action::Create, true, _) if deletes.is_some() => churn,
        // Creates alone may be a scale-up, which is over in seconds. A watch would have shown the deletes.
        (Action::Create, true, _) if matches!(source_type, SourceType::Log | SourceType::Events) => Demand {
            repeats: storm * 3 / 2,
            gap: 10 * SECOND,
            span: churn.span.max(15 * SECOND),
            finished: storm * 8,
            unclocked: None,
        },
        // A pod is replaced under its own name in every rollout of a StatefulSet or a static pod.
        (Action::Create, false, Proof::Sent | Proof::Content) if shape.subject().is_kind("Pod") => {
            Demand { gap: 2 * MINUTE, ..judge.proven(2) }
        }
        (Action::Create, false, Proof::Content) => Demand { gap: 5 * MINUTE, ..judge.proven(1) },
        (Action::Create, false, Proof::Sent) => judge.proven(if source_type == SourceType::Audit { 1 } else { 2 }),
        (Action::Create, false, Proof::Claimed) if deletes.is_some() => Demand { gap: 5 * MINUTE, ..judge.proven(2) },
        (Action::Create, false, Proof::Claimed) => claims::demand(series, judge),
        _ => return None,
    };
    let ruling = judge.rule(&series.points, series.has_clock, demand)?;
    let mut draft = Draft::new(Rule::RECREATE_LOOP, UNIT, series, ruling, judge);
    if let Some((_, deleter)) =
        deletes.and_then(|deletes| deletes.variants.first()).filter(|_| source_type == SourceType::Audit)
    {
        draft.writers = unique(draft.writers.iter().map(String::as_str).chain([deleter.shape.writer()]));
    }
    Some(draft)
}
