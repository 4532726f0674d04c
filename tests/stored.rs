//! Files that earlier releases wrote or read open whole. Those in `stored/` are never changed, only added to.

mod common;

use common::findings::fixture_text;
use common::logs::{Storm, log, storm};
use common::{Scratch, names};

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("report.json", include_str!("stored/report-1.json"));
    scratch.write("config.toml", include_str!("stored/config-1.toml"));
    scratch.write("logs/a.log", fixture_text("csv-flap.log")).write("logs/b.log", fixture_text("cvo-rewrites.log"));
    scratch
}

#[test]
fn a_report_of_schema_1_keeps_its_findings_and_ids() {
    let scratch = scratch();
    let comparison = scratch.run(&["compare", "report.json", "logs", "-o", "json"]).exits(1).json();
    assert_eq!(names(&comparison["remaining"]), ["lantern.v1.4.0", "nightly", "cli"]);
    let stored: serde_json::Value = serde_json::from_str(include_str!("stored/report-1.json")).unwrap();
    for index in 0..3 {
        for (key, value) in stored["findings"][index].as_object().unwrap() {
            assert_eq!(comparison["remaining"][index]["before"][key], *value, "{key}");
        }
        assert_eq!(comparison["remaining"][index]["id"], stored["findings"][index]["id"]);
    }
    scratch.run(&["fleet", "report.json"]).exits(0).prints("3 loops in 1 report");
}

#[test]
fn a_config_with_a_baseline_still_allows_its_loops() {
    scratch().run(&["--config", "config.toml", "logs"]).exits(0).prints("3 allowed");
}

#[test]
fn a_report_without_filtered_out_opens() {
    let mut report: serde_json::Value = serde_json::from_str(include_str!("stored/report-1.json")).unwrap();
    assert!(report["coverage"].as_object_mut().unwrap().remove("filtered_out").is_some());
    let scratch = scratch();
    scratch.write("report.json", report.to_string());
    scratch.run(&["compare", "report.json", "logs"]).exits(1).prints("3 remaining");
    scratch.run(&["fleet", "report.json"]).exits(0).prints("3 loops in 1 report");
}

#[test]
fn a_baseline_entry_with_no_limits_still_covers_any_loop_on_its_object() {
    let worse = Storm { kind: "CronJob", namespace: "openshift-backup", ..storm("nightly") };
    scratch()
        .write("worse.log", log(&[worse]))
        .run(&["--config", "config.toml", "worse.log"])
        .exits(0)
        .prints("1 allowed");
}
