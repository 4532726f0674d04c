//! Files that earlier releases wrote or read open whole. Those in `stored/` are never changed, only added to.

mod common;

use common::findings::{LOOPING, fixture_text, scan};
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

#[test]
fn finding_ids_stay_as_the_first_release_gave_them() {
    let ids: [&[&str]; 5] = [
        &["9c7ae44b95a5243c"],
        &["e186c7bc49ebdd43", "e2e02fc60c08dc7d"],
        &["ac6915bd23b0b69b"],
        &["3f1b42d913383977"],
        &["46bc6a3a606b192c"],
    ];
    for (name, expected) in LOOPING.into_iter().zip(ids) {
        let report = scan(fixture_text(name)).json();
        let found = report["findings"].as_array().unwrap().iter().map(|finding| &finding["id"]);
        assert_eq!(Vec::from_iter(found), expected, "{name}");
    }
}
