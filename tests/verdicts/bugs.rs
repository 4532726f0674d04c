//! The five bugs that hotloop exists for, and their healthy twins.

use serde_json::json;

use crate::{common, has, only};

fn scan(fixture: &str) -> Vec<serde_json::Value> {
    common::run(&["-o", "json", &format!("fixtures/{fixture}")]).exits(1).findings()
}

#[test]
fn cvo_rewrites_objects_in_every_cycle() {
    let found = scan("cvo-rewrites.log");
    assert_eq!(found.len(), 2);
    has(
        &found[0],
        json!({ "object": { "kind": "CronJob" }, "cause": "server-defaults", "fields": ["spec.failedJobsHistoryLimit", "spec.suspend"] }),
    );
    has(
        &found[1],
        json!({
            "rule": "repeated-update", "severity": "medium", "ongoing": true, "cycles": { "hit": 9, "total": 9 },
            "object": { "kind": "ImageStream", "namespace": "openshift", "name": "cli" }, "fields": [], "cause": null,
        }),
    );
}

#[test]
fn a_message_is_built_from_a_map() {
    has(
        &only(scan("reordered-message.log")),
        json!({
            "rule": "flapping-condition", "cause": "message-reordered", "count": 30,
            "object": { "kind": "ClusterExtension", "namespace": "", "name": "tidewatch" },
        }),
    );
}

#[test]
fn a_csv_goes_round() {
    has(
        &only(scan("csv-flap.log")),
        json!({
            "rule": "flapping-condition", "cause": "already-exists", "cycle": ["Failed", "Pending", "InstallReady"],
            "count": 24, "count_unit": "turns", "severity": "high", "controller": "olm-operator",
        }),
    );
}

#[test]
fn a_deleted_object_is_retried_under_back_off() {
    has(
        &only(scan("deleted-object.log")),
        json!({ "rule": "requeue-storm", "cause": "not-found", "count": 15, "severity": "medium" }),
    );
}

#[test]
fn a_registry_pod_rolls() {
    has(
        &only(scan("registry-pod.yaml")),
        json!({
            "rule": "recreate-loop", "object": { "kind": "CatalogSource", "name": "lantern-catalog" },
            "fields": ["metadata.labels.olm.configMapResourceVersion"], "count": 24,
        }),
    );
}

#[test]
fn healthy_twins_are_clean() {
    for twin in common::findings::HEALTHY {
        assert!(common::run(&["-o", "json", &format!("fixtures/{twin}")]).exits(0).findings().is_empty(), "{twin}");
    }
}

#[test]
fn one_log_does_not_hide_the_loop_in_another() {
    let together = common::run(&[
        "-o",
        "json",
        "fixtures/cvo-rewrites.log",
        "fixtures/csv-flap.log",
        "fixtures/registry-pod.yaml",
    ])
    .findings();
    for mut alone in ["cvo-rewrites.log", "csv-flap.log", "registry-pod.yaml"].into_iter().flat_map(scan) {
        // The pace leaves out an install that only one of the logs shows.
        let same = together.iter().find(|finding| finding["id"] == alone["id"]).unwrap();
        alone["period_seconds"] = same["period_seconds"].clone();
        assert_eq!(*same, alone);
    }
}

/// `stored.rs` pins the ids themselves.
#[test]
fn an_id_outlasts_an_upgrade_but_not_another_name() {
    let log = common::findings::fixture_text("csv-flap.log");
    let id = |name: &str| common::findings::scan(log.replace("lantern.v1.4.0", name)).finding()["id"].take();
    assert_eq!(id("lantern.v2.0.1"), id("lantern.v1.4.0"));
    assert_ne!(id("candle.v1.4.0"), id("lantern.v1.4.0"));
}

#[test]
fn the_output_of_grep_and_uniq_is_input() {
    let line = "Updating Namespace cli due to diff:   &v1.ImageStream{\n";
    for tally in [line.repeat(2), format!("      2 {line}")] {
        let found = common::pipe(&["-o", "json"], tally).exits(1).finding();
        has(
            &found,
            json!({ "object": { "kind": "ImageStream", "namespace": null }, "count": 2, "ongoing": null, "first_seen": null }),
        );
    }
    common::pipe(&[], format!("      1 {line}")).exits(2);
}
