//! How repeats are judged over time: on made-up histories, whose right answer follows from how they were made.

#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod episodes;
mod excuses;
mod invariance;
mod policy;
mod records;
mod scene;
mod why;

use serde_json::Value;

/// The one finding of a report.
#[track_caller]
fn only(report: &Value) -> &Value {
    let findings = report["findings"].as_array().unwrap();
    let summaries: Vec<&Value> = findings.iter().map(|finding| &finding["summary"]).collect();
    assert_eq!(findings.len(), 1, "{summaries:?}");
    &findings[0]
}

/// Every key of `expected` has that value in `actual`.
#[track_caller]
fn has(actual: &Value, expected: Value) {
    assert_eq!(part_of(actual, &expected), expected);
}

/// What `actual` has under the keys of `model`.
fn part_of(actual: &Value, model: &Value) -> Value {
    model.as_object().unwrap().keys().map(|key| (key.clone(), actual[key].clone())).collect()
}
