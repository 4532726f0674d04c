//! The parts that every API object has.

use serde_json::Value;

use super::kube_event::group_of;
use crate::model::{Subject, Time};
use crate::parse::stamp;

pub fn subject_of(object: &Value) -> Option<Subject<'_>> {
    Some(Subject {
        group: object["apiVersion"].as_str().and_then(group_of),
        kind: Some(object["kind"].as_str()?),
        namespace: object["metadata"]["namespace"].as_str().or(Some("")),
        name: object["metadata"]["name"].as_str()?,
    })
}

pub fn time_at(value: &Value) -> Option<Time> {
    value.as_str().and_then(stamp::whole)
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// OLM copies a ClusterServiceVersion, status and all, into every namespace that it serves.
pub fn is_copy(object: &Value) -> bool {
    object["status"]["reason"] == "Copied" || object["metadata"]["labels"].get("olm.copiedFrom").is_some()
}
