//! Objects whose one revision holds history.

use serde_json::Value;

use super::object::{is_copy, items, subject_of, time_at};
use super::{Batch, olm};
use crate::model::{Cluster, Event, Place};

/// A ClusterVersion names the cluster, and lists its install and upgrades.
pub fn read_cluster(version: &Value, batch: &mut Batch) {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let status = &version["status"];
    batch.facts.cluster =
        Some(Cluster { id: text(&version["spec"]["clusterID"]), version: text(&status["desired"]["version"]) });
    let rollout = |entry: &Value| Some((time_at(&entry["startedTime"])?, time_at(&entry["completionTime"])));
    batch.facts.rollouts = items(&status["history"]).iter().filter_map(rollout).collect();
}

/// A ClusterServiceVersion's conditions are its last twenty changes of phase.
pub fn push_phase_history(object: &Value, line: u64, batch: &mut Batch) {
    let Some(subject) = subject_of(object).filter(|subject| subject.kind == Some(olm::CSV) && !is_copy(object)) else {
        return;
    };
    for condition in items(&object["status"]["conditions"]) {
        let text = |key: &str| condition[key].as_str().unwrap_or_default();
        let time = time_at(&condition["lastTransitionTime"]);
        time.into_iter().for_each(|time| batch.facts.include(time));
        let quote = format!(
            "status.conditions: {} {} ({}): {}",
            text("lastTransitionTime"),
            text("phase"),
            text("reason"),
            text("message")
        );
        let at = Place { time, line, text: &quote, ..Place::default() };
        olm::push_phase(Event { subject, at, ..Event::default() }, text("phase"), text("message"), batch);
    }
}
