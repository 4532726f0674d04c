//! What differs between two revisions of an object, and whether it matters.

use serde_json::Value;

use super::message::{self, hash};
use crate::model::{Cause, Time};
use crate::parse::stamp;

/// Changes with every write, or only mirrors another change.
const BOOKKEEPING: [&str; 7] = [
    "metadata.resourceVersion",
    "metadata.generation",
    "metadata.managedFields",
    "metadata.annotations.kubectl.kubernetes.io/last-applied-configuration",
    "metadata.annotations.deployment.kubernetes.io/revision",
    "status.observedGeneration",
    "status.conditions[].observedGeneration",
];

pub struct Change<'a> {
    pub path: String,
    pub before: &'a Value,
    pub after: &'a Value,
    /// Set when the two values mean the same.
    pub idle: Option<Cause>,
}

impl Change<'_> {
    pub fn new_time(&self) -> Option<Time> {
        self.after.as_str().and_then(stamp::whole)
    }
}

pub fn between<'a>(before: &'a Value, after: &'a Value) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    compare(before, after, &mut String::new(), &mut changes);
    changes
}

fn compare<'a>(before: &'a Value, after: &'a Value, path: &mut String, changes: &mut Vec<Change<'a>>) {
    if before == after || BOOKKEEPING.contains(&path.as_str()) {
        return;
    }
    let length = path.len();
    let idle = match (before, after) {
        (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) => {
            let keys = |value: &'a Value| value.as_object().into_iter().flat_map(|members| members.keys());
            for key in keys(after).chain(keys(before).filter(|key| after.get(key).is_none())) {
                path.extend([if length == 0 { "" } else { "." }, key]);
                compare(&before[key], &after[key], path, changes);
                path.truncate(length);
            }
            return;
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            let in_any_order = |items: &[Value]| items.iter().map(hash).fold(0, u64::wrapping_add);
            if in_any_order(old) == in_any_order(new) {
                Some(Cause::LIST_REORDERED)
            } else {
                path.push_str("[]");
                old.iter().zip(new).for_each(|(old, new)| compare(old, new, path, changes));
                return path.truncate(length);
            }
        }
        (Value::String(old), Value::String(new)) => match stamp::whole(old).and(stamp::whole(new)) {
            Some(_) => Some(Cause::TIMESTAMP_ONLY),
            None => message::idle_difference(message::fingerprint(old), message::fingerprint(new)),
        },
        _ => None,
    };
    changes.push(Change { path: path.clone(), before, after, idle });
}
