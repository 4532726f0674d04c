//! The parts that every API object has.

use super::kube_event::group_of;
use crate::model::{Subject, Time};
use crate::parse::stamp;
use crate::parse::tree::Node;

/// The items of a typed list do not repeat their kind, which is then `listed_kind`.
pub fn subject_of<'a>(object: Node<'a>, listed_kind: Option<&'a str>) -> Option<Subject<'a>> {
    let metadata = object.get("metadata");
    let as_event = || object.get("involvedObject").exists().then_some("Event");
    Some(Subject {
        group: object.get("apiVersion").text().and_then(group_of),
        kind: Some(object.get("kind").text().or(listed_kind).or_else(as_event)?),
        namespace: metadata.get("namespace").text().or(Some("")),
        name: metadata.get("name").text()?,
    })
}

pub fn time_at(value: Node<'_>) -> Option<Time> {
    value.text().and_then(stamp::whole)
}
