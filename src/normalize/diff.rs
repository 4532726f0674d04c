//! The changed paths in the diffs that controllers log: go-cmp, unified JSON diffs and merge patches.

use crate::model::{Cause, Change, hash};
use crate::parse::fields;
use crate::parse::tree::{Node, Type};
use crate::parse::{Text, clip, first_line, json, lines};

const MOST_PATHS: usize = 24;
/// Changed lines are kept until they fill this much, and each value up to a quarter of it.
const LINES_BYTES: usize = 640;

/// Stands for the lines that did not fit.
pub const MORE_LINES: &str = "…";

/// Set by the server. A diff that shows them compared a live object with a manifest, and hides its cause.
const SERVER_SET: [&str; 3] = ["metadata.uid", "metadata.resourceVersion", "metadata.managedFields"];

/// Filled in by the server, and seldom spelled out. The side of a diff that has one is the live object.
const DEFAULTED: [&str; 9] = [
    "terminationMessagePath",
    "terminationMessagePolicy",
    "dnsPolicy",
    "schedulerName",
    "defaultMode",
    "sessionAffinity",
    "clusterIPs",
    "internalTrafficPolicy",
    "progressDeadlineSeconds",
];

/// Go structs that are embedded inline, and so are no level in JSON.
const INLINE: [&str; 6] = ["Object", "TypeMeta", "VolumeSource", "LocalObjectReference", "ProbeHandler", "Handler"];

#[derive(Debug, Default)]
pub struct Diff {
    /// One path a line.
    pub fields: String,
    /// Equal for diffs that make the same change.
    pub content: u64,
    pub cause: Option<Cause>,
    /// See [`Change::lines`].
    lines: String,
}

impl Diff {
    pub fn change(&self) -> Change<'_> {
        Change { fields: &self.fields, cause: self.cause.clone(), lines: &self.lines, ..Change::default() }
    }
}

pub fn parse(text: &str) -> Option<Diff> {
    let text = text.trim_start();
    if text.starts_with("{\"") { merge_patch(text) } else { go_cmp(text) }
}

/// Where a go-cmp or unified diff begins inside a message.
pub fn find(message: &str) -> Option<&str> {
    let first = first_line(message);
    let has_marks = message.len() > first.len() && (message.contains("\n-") || message.contains("\n+"));
    has_marks.then(|| &message[first.rfind(' ').filter(|_| first.ends_with('{')).unwrap_or(first.len())..])
}

/// The Go type at the root of a go-cmp diff, such as `ImageStream` in `&v1.ImageStream{`.
pub fn root_type(diff: &str) -> Option<&str> {
    let name = first_line(diff.trim_start()).trim_end().strip_suffix('{')?.rsplit_once('.')?.1;
    (name != "Unstructured").then_some(name)
}

/// The namespace in a typed diff's `ObjectMeta`.
pub fn namespace(diff: &str) -> Option<&str> {
    let (_, rest) = diff.cut("ObjectMeta:")?.1.cut("Namespace:")?;
    Some(rest.trim_start().strip_prefix('"')?.split_once('"')?.0)
}

#[derive(Default)]
struct Changes {
    paths: Vec<String>,
    content: u64,
    /// Which of the two sides, `-` and `+`, hold a value that is not empty.
    has_value: [bool; 2],
    /// Which of them set a field at all, if only to zero or `false`.
    has_field: [bool; 2],
    shows_server_fields: bool,
    lines: String,
}

impl Changes {
    fn quote(&mut self, sign: &str, path: &str, value: &str) {
        match () {
            () if path.is_empty() || path.ends_with("creationTimestamp") || self.lines.ends_with(MORE_LINES) => {}
            () if self.lines.len() >= LINES_BYTES => self.lines.push_str(MORE_LINES),
            () => self.lines.extend([sign, path, "\t", first_line(clip(value, LINES_BYTES / 4)), "\n"]),
        }
    }

    fn add(&mut self, path: String) {
        self.shows_server_fields |= SERVER_SET.contains(&path.as_str());
        let is_noise = path.is_empty() || path.ends_with("creationTimestamp");
        if !is_noise && self.paths.len() < MOST_PATHS && !self.paths.contains(&path) {
            self.paths.push(path);
        }
    }
}

fn go_cmp(text: &str) -> Option<Diff> {
    let mut changes = Changes::default();
    // The open keys with their indents. Braces cannot be counted, since raw text holds them too.
    let mut stack: Vec<(usize, &str)> = Vec::new();
    // Inside a value that counts as one leaf, or a changed subtree, at this indent.
    let (mut leaf, mut subtree): (Option<usize>, Option<usize>) = (None, None);
    let mut is_marked = false;
    for line in lines(text)
        .skip(1)
        .filter(|line| !line.starts_with("@@") && !line.starts_with("+++") && !line.starts_with("---"))
    {
        let side = match line.bytes().next() {
            Some(b'-') => Some(0),
            Some(b'+') => Some(1),
            Some(b' ' | b'\t') => None,
            _ => continue,
        };
        let content = line[1..].trim_start_matches([' ', '\t']);
        let indent = line.len() - content.len();
        leaf = leaf.filter(|start| indent > *start);
        subtree = subtree.filter(|start| indent > *start);
        let (key, value) = split_key(content);
        if leaf.is_none() {
            stack.truncate(stack.partition_point(|(open, _)| *open < indent));
        }
        if let Some(side) = side.filter(|_| !content.starts_with(['}', ')', ']'])) {
            is_marked = true;
            changes.content = hash((changes.content, side, key, value));
            changes.has_value[side] |= !is_empty_value(value);
            changes.has_field[side] |= !is_empty_value(value) || matches!(value, "0" | "false");
            // A map that is printed whole on both sides still names its keys one level down.
            let is_map_key = stack.last().is_some_and(|(open, _)| subtree == Some(*open)) && content.starts_with('"');
            if leaf.is_some() {
                changes.add(path(&stack, None));
            } else if value == "map[string]string{" && subtree.is_none() {
                subtree = Some(indent);
            } else if subtree.is_none() || is_map_key {
                let path = path(&stack, Some(key));
                changes.quote(["-", "+"][side], &path, value);
                changes.add(path);
                subtree = subtree.or(Some(indent)).map(|start| if is_map_key { start } else { indent });
                leaf = value.ends_with(['{', '(', '[']).then_some(indent);
            }
            if changes.shows_server_fields {
                return Some(Diff::default());
            }
        }
        if value.ends_with(['{', '(', '[']) && leaf.is_none_or(|start| start == indent) {
            stack.push((indent, key));
            if value.ends_with('(') || value.ends_with("Join({") {
                leaf = Some(indent);
            }
        }
    }
    // In an unstructured diff from the cluster-version-operator, `+` is the live object.
    let (live, wanted) = if text.starts_with("&unstructured") { (1, 0) } else { (0, 1) };
    let is_injected =
        |path: &String| path.split('.').any(|key| matches!(key, "caBundle" | "annotations" | "labels" | "data"));
    let is_defaulted = |path: &String| path.rsplit('.').next().is_some_and(|key| DEFAULTED.contains(&key));
    let cause = match (changes.has_value[live], changes.has_value[wanted]) {
        (false, false) => Some(Cause::NO_OP_WRITE),
        _ if changes.paths.iter().any(is_injected) => None,
        (true, false) => Some(Cause::SERVER_DEFAULTS),
        // The controller printed its two sides the other way round.
        (false, true) if changes.paths.iter().any(is_defaulted) => Some(Cause::SERVER_DEFAULTS),
        (false, true) if !changes.has_field[live] && !changes.paths.iter().any(|path| path.ends_with("[]")) => {
            Some(Cause::DROPPED_FIELD)
        }
        _ => None,
    };
    is_marked.then(|| Diff { fields: changes.paths.join("\n"), content: changes.content, cause, lines: changes.lines })
}

/// `Field: value` or `"map.key": value`. A list element has no key.
fn split_key(content: &str) -> (&str, &str) {
    let quoted = content.strip_prefix('s').unwrap_or(content);
    let length = match fields::split_quoted(quoted) {
        Some((_, rest)) => content.len() - rest.len(),
        None => content.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count(),
    };
    match content[length..].strip_prefix(':') {
        Some(value) => (&content[..length], value.trim().trim_end_matches(',')),
        None => ("", content.trim_end().trim_end_matches(',')),
    }
}

fn is_empty_value(value: &str) -> bool {
    matches!(value, "nil" | "null" | "\"\"" | "0" | "false")
        || value.ends_with("{}")
        || value.ends_with("(nil)")
        || value.starts_with("...")
}

fn path(stack: &[(usize, &str)], last: Option<&str>) -> String {
    let mut path = String::with_capacity(96);
    for key in stack.iter().map(|(_, key)| *key).chain(last).filter(|key| !INLINE.contains(key)) {
        let dot = if path.is_empty() { "" } else { "." };
        match key.trim_start_matches('s').strip_prefix('"') {
            _ if key.is_empty() => path.push_str(if path.is_empty() { "" } else { "[]" }),
            Some(quoted) => path.extend([dot, quoted.trim_end_matches('"')]),
            None => {
                path.push_str(dot);
                push_json_name(&mut path, key);
            }
        }
    }
    path
}

/// `CABundle` is `caBundle`, and `UID` is `uid`.
fn push_json_name(path: &mut String, go_name: &str) {
    if go_name == "ObjectMeta" {
        return path.push_str("metadata");
    }
    let capitals = go_name.bytes().take_while(u8::is_ascii_uppercase).count();
    let lowered = if capitals > 1 && capitals < go_name.len() { capitals - 1 } else { capitals };
    let start = path.len();
    path.push_str(go_name);
    path[start..start + lowered].make_ascii_lowercase();
}

fn merge_patch(text: &str) -> Option<Diff> {
    fn walk(value: Node<'_>, path: &str, found: &mut [Changes; 2]) {
        if value.of_type() == Type::Map && value.children().next().is_some() {
            for member in value.sorted_members() {
                walk(member, &[path, if path.is_empty() { "" } else { "." }, member.key()].concat(), found);
            }
        } else if !SERVER_SET.contains(&path) {
            let changes = &mut found[usize::from(!value.exists())];
            changes.content = hash((changes.content, path, value.digest()));
            changes.quote(if value.exists() { "+" } else { "-" }, path, value.text().unwrap_or_default());
            changes.add(path.to_owned());
        }
    }
    let patch = json::parse(text).ok()?;
    let mut found = [Changes::default(), Changes::default()];
    walk(patch.root(), "", &mut found);
    // A patch from a live object to a manifest always removes the server's defaults, whatever else it does.
    let [set, removed] = found;
    let changes = if set.paths.is_empty() { removed } else { set };
    Some(Diff { fields: changes.paths.join("\n"), content: changes.content, cause: None, lines: changes.lines })
}
