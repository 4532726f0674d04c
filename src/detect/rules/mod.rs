//! One file a rule. Each looks at all that one history says about one object. `docs/rules.md` describes them.

mod controller_fight;
mod flapping_condition;
mod recreate_loop;
mod repeated_update;
mod requeue_storm;

use super::draft::Draft;
use super::judge::Judge;
use super::series::Series;
use crate::model::Subject;
use crate::spread;

/// Looks at one series, with all of its object's series beside it.
type Find = fn(&Series<'_>, &[Series<'_>], &Judge<'_>) -> Option<Draft>;

const RULES: [Find; 5] =
    [controller_fight::find, recreate_loop::find, flapping_condition::find, repeated_update::find, requeue_storm::find];

pub fn apply(judge: &Judge<'_>, threads: usize) -> Vec<Draft> {
    let objects = Vec::from_iter(judge.objects.all().filter(|object| !is_lock(*object, judge)));
    let drafts = spread::map(&objects, threads, |object| {
        let all = judge.objects.series(*object);
        Vec::from_iter(all.iter().flat_map(|series| RULES.iter().filter_map(|find| find(series, &all, judge))))
    });
    drafts.into_iter().flatten().collect()
}

/// Leader election renews its lock every few seconds by design, in a Lease or in an older kind beside it.
fn is_lock(object: Subject<'_>, judge: &Judge<'_>) -> bool {
    let has_lease = || {
        let lease = Subject { group: Some("coordination.k8s.io"), kind: Some("Lease"), ..object };
        judge.objects.has(lease)
    };
    let is_named_so = || {
        ["-lock", "leader", "election"].iter().any(|word| object.name.contains(word))
            || object.name == "cluster-autoscaler-status"
    };
    match object.kind {
        Some("Lease") => true,
        Some("ConfigMap" | "Endpoints") | None => is_named_so() || has_lease(),
        _ => false,
    }
}
