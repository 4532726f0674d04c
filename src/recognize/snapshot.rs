//! Objects whose one revision holds history.

use super::Batch;
use super::object::time_at;
use crate::model::{Cluster, Event, Place, Subject};
use crate::parse::tree::Node;
use crate::programs::olm::{self, is_copy};

/// A ClusterVersion names the cluster, and lists its install and upgrades.
pub fn read_cluster(version: Node<'_>, batch: &mut Batch) {
    let text = |value: Node<'_>| value.text().map(str::to_owned);
    let status = version.get("status");
    batch.facts.cluster = Some(Cluster {
        id: text(version.get("spec").get("clusterID")),
        version: text(status.get("desired").get("version")),
    });
    let rollout = |entry: Node<'_>| Some((time_at(entry.get("startedTime"))?, time_at(entry.get("completionTime"))));
    batch.facts.rollouts = status.get("history").children().filter_map(rollout).collect();
}

/// A ClusterServiceVersion's conditions are its last twenty changes of phase.
pub fn push_phase_history(object: Node<'_>, subject: Subject<'_>, line: u64, batch: &mut Batch) {
    if !subject.is_kind(olm::CSV) || is_copy(object) {
        return;
    }
    for condition in object.get("status").get("conditions").children() {
        let text = |key: &str| condition.get(key).text().unwrap_or_default();
        let time = time_at(condition.get("lastTransitionTime"));
        time.into_iter().for_each(|time| batch.facts.include(time));
        let quote = format!(
            "status.conditions: {} {} ({}): {}",
            text("lastTransitionTime"),
            text("phase"),
            text("reason"),
            text("message")
        );
        let at = Place { time, line, text: &quote, ..Place::default() };
        batch.push(olm::phase(Event { subject, at, ..Event::default() }, text("phase"), text("message")));
    }
}
