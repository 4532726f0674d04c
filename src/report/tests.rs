//! The formats on a report that has every optional part, which no single input gives.

use serde_json::{Value, json};

use super::layout::without_colour;
use super::{html, markdown, table, wide};
use crate::model::Report;
use crate::normalize::message::one_line;

fn full_report() -> Report {
    let mut report: Value = serde_json::from_str(include_str!("../../tests/stored/report-1.json")).expect("JSON");
    let parts = json!({
        "basis": "some-row", "group": "a", "controller_image": "registry.example/olm:v1",
        "cost": { "requests_per_minute": 50.2, "stored_per_minute": 0.25 },
        "changes": ["- replicas: 1", "+ replicas: <2>"], "inferences": ["Probably the scaler undoes it."],
    });
    for (key, value) in parts.as_object().expect("an object") {
        report["findings"][0][key] = value.clone();
    }
    let twin = report["findings"][0].clone();
    report["findings"].as_array_mut().expect("a list").push(twin);
    report["coverage"]["excused"] = json!({ "back-off": 3 });
    report["windows"] = json!([
        { "what": "install", "from": "2025-03-01T00:00:00Z", "to": "2025-03-01T01:00:00Z" },
        { "what": "outage", "from": "2025-03-04T10:05:00Z", "to": "2025-03-04T10:07:00Z" },
        { "what": "upgrade", "from": "2025-03-04T10:20:00Z", "to": null },
    ]);
    serde_json::from_value(report).expect("a report")
}

#[test]
fn every_story_shows_them_and_the_table_the_cost_and_inference() {
    let report = full_report();
    let brief = ["100 requests a minute, 0.5 stored", "Probably the scaler undoes it."];
    let rest = [
        "basis some-row",
        "registry.example/olm:v1",
        "- replicas: 1",
        "Excused: back-off (3 objects).",
        "An outage, 2025-03-04 10:05:00 to 10:07:00 UTC (2m).",
        "An upgrade, from 2025-03-04 10:20:00 UTC to the end of the input.",
    ];
    let lacking = |text: String, parts: &[&'static str]| {
        let text = one_line(&without_colour(&text));
        Vec::from_iter(parts.iter().copied().filter(|part| !text.contains(part)))
    };
    assert_eq!(lacking(table::render(&report), &brief), [""; 0]);
    for text in [wide::render(&report), markdown::render(&report, &[]), html::render(&report)] {
        assert_eq!(lacking(text, &[&brief[..], &rest].concat()), [""; 0]);
    }
}

#[test]
fn the_timeline_marks_the_windows_that_it_spans_and_anchors_stay_unique() {
    let report = full_report();
    let page = html::render(&report);
    let marks = ["install", "outage", "upgrade"].map(|kind| page.matches(&format!("class=\"band {kind}\"")).count());
    assert_eq!(marks, [0, 3, 3]);
    assert_eq!(page.matches(&format!("id=\"{}\"", report.findings[0].id)).count(), 1);
    assert!(!page.contains("<2>"));
}
