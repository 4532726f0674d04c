//! What differs between two revisions of an object, and whether it matters.

use std::net::IpAddr;

use super::message;
use crate::model::{Cause, Time, hash};
use crate::parse::stamp;
use crate::parse::tree::{Node, Type};

/// Changes with every write, or only mirrors another change.
const BOOKKEEPING: [&str; 8] = [
    "metadata.resourceVersion",
    "metadata.generation",
    "metadata.managedFields",
    "metadata.annotations.kubectl.kubernetes.io/last-applied-configuration",
    "metadata.annotations.deployment.kubernetes.io/revision",
    "metadata.annotations.kopf.zalando.org/last-handled-configuration",
    "status.observedGeneration",
    "status.conditions[].observedGeneration",
];

/// A key, with its old and its new value.
type Pair<'a> = (&'a str, Node<'a>, Node<'a>);

pub struct Change<'a> {
    pub path: String,
    pub before: Node<'a>,
    pub after: Node<'a>,
    /// Set when the two values mean the same.
    pub idle: Option<Cause>,
}

impl Change<'_> {
    pub fn new_time(&self) -> Option<Time> {
        self.after.text().and_then(stamp::whole)
    }
}

pub fn between<'a>(before: Node<'a>, after: Node<'a>) -> Vec<Change<'a>> {
    let mut changes = Vec::with_capacity(4);
    compare(before, after, &mut String::with_capacity(128), &mut changes);
    changes
}

fn compare<'a>(before: Node<'a>, after: Node<'a>, path: &mut String, changes: &mut Vec<Change<'a>>) {
    if before == after || BOOKKEEPING.contains(&path.as_str()) {
        return;
    }
    let length = path.len();
    let idle = match (before.of_type(), after.of_type()) {
        (Type::Map | Type::Null, Type::Map | Type::Null) => {
            for (key, old, new) in differing_members(before, after) {
                if length > 0 {
                    path.push('.');
                }
                path.push_str(key);
                compare(old, new, path, changes);
                path.truncate(length);
            }
            return;
        }
        (Type::List, Type::List) if before.children().count() == after.children().count() => {
            let in_any_order =
                |list: Node<'_>| list.children().map(|item| hash(item.digest())).fold(0, u64::wrapping_add);
            if in_any_order(before) == in_any_order(after) {
                Some(Cause::LIST_REORDERED)
            } else {
                path.push_str("[]");
                before.children().zip(after.children()).for_each(|(old, new)| compare(old, new, path, changes));
                return path.truncate(length);
            }
        }
        (Type::String, Type::String) => before.text().zip(after.text()).and_then(|(old, new)| idle_text(old, new)),
        _ => None,
    };
    changes.push(Change { path: path.clone(), before, after, idle });
}

/// Each key whose values differ, with both. They are sorted, and the keys that are gone come last.
fn differing_members<'a>(before: Node<'a>, after: Node<'a>) -> Vec<Pair<'a>> {
    let mut differing = Vec::with_capacity(8);
    let (mut old, mut new) = (before.children(), after.children());
    // Nearly always both have the same keys in the same order.
    loop {
        match (old.next(), new.next()) {
            (None, None) => break,
            (Some(was), Some(is)) if was == is => {}
            (Some(was), Some(is)) if was.key() == is.key() => differing.push((is.key(), was, is)),
            (was, is) => {
                pair_by_key(was.into_iter().chain(old), is.into_iter().chain(new), &mut differing);
                break;
            }
        }
    }
    differing.sort_by(|(a, _, a_is), (b, _, b_is)| b_is.exists().cmp(&a_is.exists()).then_with(|| a.cmp(b)));
    differing
}

fn pair_by_key<'a>(
    old: impl Iterator<Item = Node<'a>>,
    new: impl Iterator<Item = Node<'a>>,
    pairs: &mut Vec<Pair<'a>>,
) {
    let mut gone: foldhash::HashMap<&str, Node<'a>> = old.map(|was| (was.key(), was)).collect();
    pairs.extend(new.map(|is| (is.key(), gone.remove(is.key()).unwrap_or_default(), is)));
    pairs.extend(gone.into_iter().map(|(key, was)| (key, was, Node::default())));
}

fn idle_text(old: &str, new: &str) -> Option<Cause> {
    match stamp::whole(old).and_then(|_| stamp::whole(new)) {
        Some(_) => Some(Cause::TIMESTAMP_ONLY),
        // An address that is a whole value was chosen, and is not a part of some message.
        None if new.parse::<IpAddr>().is_ok() => None,
        None => message::idle_difference(old, new),
    }
}
