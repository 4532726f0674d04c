//! Event objects, whose counts are cumulative.

use serde_json::{Value, json};

use crate::{common, has, only, time};

const MESSAGE: &str = "Updated ConfigMap/trust -n shop:\ncause by changes in data.ca";

fn event(uid: u32, count: u32, first: f64, last: f64) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Event", "metadata": { "name": format!("e{uid}"), "uid": uid.to_string() },
        "involvedObject": { "kind": "Deployment", "namespace": "shop", "name": "shop-operator" },
        "reason": "ConfigMapUpdated", "message": MESSAGE, "count": count, "firstTimestamp": time(first), "lastTimestamp": time(last),
    })
}

fn scan(events: impl Iterator<Item = Value>) -> Vec<Value> {
    common::pipe(&["-o", "json"], events.map(|event| format!("{event}\n")).collect::<String>()).findings()
}

#[test]
fn a_loop_may_be_many_events_or_one_count() {
    let expected = json!({ "object": { "kind": "ConfigMap", "name": "trust" }, "count": 30, "fields": ["data.ca"], "ongoing": true });
    has(
        &only(scan((0..30).map(|uid| event(uid, 1, f64::from(uid) * 100.0, f64::from(uid) * 100.0)))),
        expected.clone(),
    );
    has(&only(scan([event(1, 30, 0.0, 2900.0)].into_iter())), expected);
    assert!(scan([event(1, 12, 0.0, 2900.0)].into_iter()).is_empty());
}

#[test]
fn a_watch_repeats_the_running_total() {
    has(&only(scan((1..=30).map(|count| event(1, count, 0.0, f64::from(count) * 100.0)))), json!({ "count": 30 }));
}

#[test]
fn both_apis_show_the_same_event_and_are_not_added_up() {
    let newer = json!({
        "apiVersion": "events.k8s.io/v1", "kind": "Event", "metadata": { "name": "e1", "uid": "1" }, "reason": "ConfigMapUpdated", "note": MESSAGE,
        "regarding": { "kind": "Deployment", "namespace": "shop", "name": "shop-operator" },
        "eventTime": time(0.0), "series": { "count": 30, "lastObservedTime": time(2900.0) },
    });
    has(&only(scan([newer.clone()].into_iter())), json!({ "count": 30 }));
    let scratch = common::Scratch::new();
    scratch.write("core.json", event(1, 30, 0.0, 2900.0).to_string()).write("newer.json", newer.to_string());
    has(&scratch.run(&["-o", "json", "core.json", "newer.json"]).finding(), json!({ "count": 30 }));
}

#[test]
fn a_yaml_list_with_a_folded_message_reads_the_same() {
    let item = |kind: &str| {
        format!(
            "apiVersion: v1\nitems:\n- apiVersion: v1\n  count: 40\n  firstTimestamp: \"{}\"\n  involvedObject:\n    kind: {kind}\n    name: cart\n    namespace: shop\n  kind: Event\n  lastTimestamp: \"{}\"\n  message: 'Failed to sync: secrets \"tls\"\n    not found'\n  metadata:\n    name: e1\n  reason: SyncFailed\n  type: Warning\nkind: List\n",
            time(0.0),
            time(100.0),
        )
    };
    has(
        &common::pipe(&["-o", "json"], item("Widget")).finding(),
        json!({ "cause": "not-found", "error": "Failed to sync: secrets \"tls\" not found" }),
    );
    assert!(common::pipe(&["-o", "json"], item("Pod")).findings().is_empty());
}

#[test]
fn a_csv_s_conditions_are_its_history() {
    let snapshot = |phases: &[&str]| {
        let condition = |(index, phase): (usize, &&str)| json!({ "phase": phase, "lastTransitionTime": time(index as f64), "message": "x" });
        let conditions: Vec<Value> = phases.iter().enumerate().map(condition).collect();
        let csv = json!({ "apiVersion": "operators.coreos.com/v1alpha1", "kind": "ClusterServiceVersion", "metadata": { "name": "oven.v1.0.0", "namespace": "shop" }, "status": { "conditions": conditions } });
        scan([json!({ "apiVersion": "v1", "kind": "List", "metadata": {}, "items": [csv] })].into_iter())
    };
    has(
        &only(snapshot(&["Pending", "InstallReady", "Failed"].repeat(6))),
        json!({ "count": 6, "cycle": ["Failed", "Pending", "InstallReady"] }),
    );
    assert!(
        snapshot(&[
            "Pending",
            "InstallReady",
            "Installing",
            "Succeeded",
            "Failed",
            "Pending",
            "InstallReady",
            "Installing",
            "Succeeded"
        ])
        .is_empty()
    );
}
