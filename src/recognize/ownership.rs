//! What `managedFields` tells about a write whose content is not known.

use std::collections::BTreeSet;

use crate::parse::tree::Node;

/// Each is compared with all the others, and real objects have a few.
const MOST_ENTRIES: usize = 200;

pub fn entries(object: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    object.get("metadata").get("managedFields").children().take(MOST_ENTRIES)
}

fn is_same_manager(a: Node<'_>, b: Node<'_>) -> bool {
    a.get("manager") == b.get("manager")
}

/// Entries have whole seconds, so a manager that writes again within one leaves no trace but being the newest.
pub fn newest_entry(object: Node<'_>) -> Option<Node<'_>> {
    let newest = entries(object).max_by_key(|entry| entry.get("time").text())?;
    let is_tied = |other: Node<'_>| other.get("time") == newest.get("time") && !is_same_manager(other, newest);
    Some(newest).filter(|_| !entries(object).any(is_tied))
}

/// The fields that the manager of `entry` took from others, which the server records only if their values changed.
pub fn taken(before: Node<'_>, after: Node<'_>, entry: Node<'_>) -> Vec<String> {
    let of_others = |object| -> BTreeSet<Vec<&str>> {
        entries(object).filter(|other| !is_same_manager(*other, entry)).flat_map(owned).collect()
    };
    let (had, have) = (of_others(before), of_others(after));
    let paths = owned(entry).into_iter().filter(|path| had.contains(path) && !have.contains(path));
    Vec::from_iter(paths.map(|path| spelled(&path)).collect::<BTreeSet<_>>())
}

/// Before subresources were recorded, only its fields told.
pub fn is_of_status(entry: Node<'_>) -> bool {
    let mut parts = entry.get("fieldsV1").children();
    entry.get("subresource").is("status")
        || parts.next().is_some_and(|first| first.key() == "f:status") && parts.next().is_none()
}

/// The manager has set this field, a part of it, or the whole that it is a part of.
pub fn holds(entry: Node<'_>, field: &str) -> bool {
    let is_within = |inner: &str, outer: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    owned(entry).iter().map(|path| spelled(path)).any(|own| is_within(&own, field) || is_within(field, &own))
}

pub fn has_status_field(object: Node<'_>, field: &str) -> bool {
    entries(object).any(|entry| entry.get("fieldsV1").get("f:status").get(&format!("f:{field}")).exists())
}

/// The path under which all the content of this manager lies, and so whatever it changed.
pub fn common_path(entry: Node<'_>, is_secret: bool) -> Option<String> {
    // A Secret's type cannot change.
    let is_content = |path: &Vec<&str>| path[0] != "f:metadata" && !(is_secret && path[0] == "f:type");
    let common = owned(entry).into_iter().filter(is_content).reduce(|mut common, path| {
        common.truncate(common.iter().zip(&path).take_while(|(a, b)| a == b).count());
        common
    });
    common.filter(|path| !path.is_empty()).map(|path| spelled(&path))
}

fn owned(entry: Node<'_>) -> Vec<Vec<&str>> {
    fn leaves(node: Node<'_>) -> Vec<Vec<&str>> {
        let of_child = |child| match leaves(child) {
            below if below.is_empty() => vec![vec![Node::key(child)]],
            below => below.into_iter().map(|path| [vec![child.key()], path].concat()).collect(),
        };
        node.children().filter(|child| child.key() != ".").flat_map(of_child).collect()
    }
    leaves(entry.get("fieldsV1"))
}

/// A step that is no field picks an item of a list.
fn spelled(path: &[&str]) -> String {
    let steps = path.iter().map(|step| step.strip_prefix("f:").map_or("[]".to_owned(), |field| format!(".{field}")));
    let text: String = steps.collect();
    text.strip_prefix('.').unwrap_or(&text).to_owned()
}
