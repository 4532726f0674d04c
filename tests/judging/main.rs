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

use common::findings::has;
use serde_json::Value;

/// The one finding of a report.
#[track_caller]
fn only(report: &Value) -> Value {
    common::findings::only(report["findings"].as_array().unwrap().clone())
}
