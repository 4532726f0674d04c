//! API objects in YAML or JSON: picks those that can hold evidence, and parses only them.

use anyhow::Result;

use super::arrival::{self, Arrival};
use super::kube_event::is_routine;
use super::object::subject_of;
use super::watch::{self, Revision};
use super::{Batch, WatchSign, snapshot};
use crate::model::{Cluster, SourceType, Subject};
use crate::parse::assemble::Raw;
use crate::parse::documents::{self, Piece};
use crate::parse::tree::{Node, Tree, Type};
use crate::parse::{
    Format, Text, buried, first_line, holds_log, is_yaml_key, json, lines, outline, stamp, starts_anew,
};
use crate::programs::olm;

/// Input whose meaning depends on what came before it in the stream.
#[derive(Debug)]
pub enum Document {
    /// Each with the place of its object in the batch.
    Revision(usize, Revision),
    Event(usize),
    Table(String),
    Description(String),
}

/// Takes a one-line JSON record if it is an object or a watch event.
pub fn recognize_line(raw: &Raw<'_>, batch: &mut Batch) -> bool {
    let starts = ["{\"type\":", "{\"object\":", "{\"apiVersion\":", "{\"kind\":", "{\"action\":"];
    // A pod's log may print a manifest, but then a container runtime or kubectl has stamped the line.
    if raw.time.is_some() || !starts.iter().any(|start| raw.text.starts_with(start)) {
        return false;
    }
    match json::parse(&raw.text) {
        Ok(tree) if tree.root().get("apiVersion").text().is_some_and(|version| version.starts_with("audit.")) => false,
        Ok(tree) if [tree.root(), tree.root().get("object")].iter().any(|object| object.get("metadata").exists()) => {
            take(tree.root(), None, raw.line, false, batch);
            true
        }
        // An unfinished last line is normal, unless it holds a whole list.
        Err(error)
            if raw.text.contains("\"metadata\":")
                && (!json::is_unfinished(&error, &raw.text) || raw.text.contains("\"items\":")) =>
        {
            batch.facts.damage(raw.line, format!("a document is broken: {error}"));
            false
        }
        _ => false,
    }
}

pub fn recognize_block(text: &str, format: Format, is_first: bool, is_last: bool, batch: &mut Batch) {
    let pieces = documents::split(text, format);
    batch.documents.reserve(pieces.len());
    let is_alone = is_first
        && is_last
        && pieces.iter().filter(|piece| !piece.is_list_item && holds_object(piece, format)).count() <= 1;
    for (index, piece) in pieces.iter().enumerate() {
        let (at_start, at_end) = (is_first && index == 0, is_last && piece.is_last);
        let line = piece.lines_before + 1 + u64::from(piece.text.starts_with("---"));
        if let Some(cause) = flaw_at_end(piece, format, at_end) {
            batch.facts.damage(line, cause.to_owned());
        }
        let is_snapshot = piece.is_list_item || is_alone;
        let kind = piece.peek(format, 0, "kind");
        if kind.is_none() && !piece.is_list_item && !piece.text.contains("metadata") {
            batch.facts.count_unread(line, buried::count_marks(piece.text));
        }
        if !is_snapshot && kind.is_some() {
            batch.facts.see_watch(WatchSign::Revisions);
        }
        if !holds_object(piece, format) || !can_hold_evidence(piece, kind, format, is_snapshot, batch) {
            continue;
        }
        // A capture may begin or end in the middle of a document.
        let may_be_cut = || !is_snapshot && (at_end || (at_start && !starts_anew(first_line(piece.text))));
        match parse(piece, format, unread_keys(kind, is_snapshot), at_start, at_end) {
            Ok(tree) if format == Format::Yaml && piece.is_list_item => {
                tree.root().children().for_each(|item| take(item, None, line, true, batch));
            }
            Ok(tree) => take(tree.root(), None, line, is_snapshot, batch),
            // The YAML parser tells its limit from a mistake only in words.
            Err(error) if may_be_cut() && !error.to_string().contains(" limit ") => {}
            Err(error) => batch.facts.damage(line, format!("a document is broken: {error}")),
        }
    }
}

/// What parsing would pass over in silence.
fn flaw_at_end(piece: &Piece<'_>, format: Format, at_end: bool) -> Option<&'static str> {
    let tail = &piece.text[piece.text.floor_char_boundary(piece.text.len().saturating_sub(16 << 10))..];
    if (at_end || !piece.is_list_item) && holds_log(tail) {
        Some("a log follows this document; give it as a file of its own")
    } else {
        (at_end && piece.is_list_item && piece.is_cut_off(format)).then_some("the list is cut off in this item")
    }
}

/// False for a separator, a title, or the frame that is left of a list.
fn holds_object(piece: &Piece<'_>, format: Format) -> bool {
    let end = piece.text.trim_end();
    let is_frame = end.ends_with("items:") || end.ends_with("\"items\": [");
    let is_title = format != Format::Yaml && !piece.text.trim_start().starts_with('{');
    !is_frame && !is_title && end.contains(':')
}

fn can_hold_evidence(
    piece: &Piece<'_>,
    kind: Option<&str>,
    format: Format,
    is_snapshot: bool,
    batch: &mut Batch,
) -> bool {
    let peek = |depth: usize, key: &str| piece.peek(format, depth, key);
    let (source_type, is_wanted) = match kind.or_else(|| peek(0, "lastTimestamp").and(Some("Event"))) {
        Some("Event") => {
            let time = peek(0, "lastTimestamp").and_then(stamp::whole);
            time.into_iter().for_each(|time| batch.facts.include(time));
            (
                SourceType::Events,
                !peek(1, "kind").is_some_and(is_routine)
                    || peek(0, "reason").is_some_and(|reason| reason.ends_with("Updated")),
            )
        }
        // A copy repeats its original's status in every namespace.
        Some(olm::CSV) => {
            let is_copy = peek(1, "reason") == Some("Copied");
            if let Some(name) = peek(1, "name").filter(|_| is_copy && !is_snapshot) {
                batch.push(olm::copy(Subject { namespace: peek(1, "namespace"), name, ..Subject::default() }));
            }
            (SourceType::Snapshot, !is_copy)
        }
        Some("ClusterVersion" | "List" | "EventList") => return true,
        Some(kind) if is_snapshot => {
            snapshot::shelve(piece, kind, format, batch);
            (SourceType::Snapshot, false)
        }
        // Only `kubectl cluster-info dump` lists nodes without their kind, and nothing else in it gives a version.
        None if let Some(version) = peek(2, "kubeletVersion").filter(|_| piece.is_list_item) => {
            batch.facts.cluster = Some(Cluster { id: None, version: Some(version.to_owned()) });
            return false;
        }
        // Some other tool indented it, so only parsing can tell.
        _ => {
            return !is_snapshot
                || piece.is_list_item
                || piece.text.contains("apiVersion")
                || piece.text.contains("involvedObject")
                || piece.text.contains("clusterID");
        }
    };
    if !is_wanted {
        batch.facts.mark(source_type);
        batch.facts.count_record(None, true);
    }
    is_wanted
}

/// Parsing is the slow part, and these are most of the text.
fn unread_keys(kind: Option<&str>, is_snapshot: bool) -> &'static [&'static str] {
    match kind {
        Some(olm::CSV) if is_snapshot => &["spec", "managedFields", "annotations", "requirementStatus"],
        Some(olm::CSV) => &["conditions", "requirementStatus"],
        Some("Event" | "ClusterVersion") => &["managedFields", "annotations"],
        _ => &[],
    }
}

pub(super) fn parse(piece: &Piece<'_>, format: Format, unread: &[&str], at_start: bool, at_end: bool) -> Result<Tree> {
    if format != Format::Yaml {
        return json::parse(piece.text);
    }
    let offset = |line: &str| piece.text.offset_of(line);
    let parse = |text: &str| outline::read(text, unread, 2 + usize::from(piece.is_list_item));
    let mut text = piece.text;
    if piece.is_list_item {
        // The list's own keys follow its last item, or else prose may.
        let is_outside = |line: &&str| !line.is_empty() && !line.starts_with(' ');
        let ends_list =
            |line: &&str| at_end || ["kind: ", "metadata:", "apiVersion: "].iter().any(|key| line.starts_with(key));
        let end = lines(text).skip(1).find(is_outside).filter(ends_list).map_or(text.len(), offset);
        return parse(&text[..end]);
    }
    // A prompt or prose may stand above and below a paste.
    let is_prose = |line: &&str| {
        !line.is_empty()
            && !line.starts_with([' ', '-', '#'])
            && !matches!(line.trim_end(), "{" | "}")
            && !is_yaml_key(line)
    };
    let mut start = 0;
    if at_start {
        let above = lines(text).take_while(|line| {
            !["apiVersion: ", "kind: ", "metadata:", "object:"].iter().any(|key| line.starts_with(key))
        });
        let above = above.take_while(|line| line.trim_end() != "{");
        let last_prose = above.filter(is_prose).last().map_or(0, offset);
        start = lines(&text[last_prose..]).find(|line| is_yaml_key(line) || line.trim_end() == "{").map_or(0, offset);
    }
    if at_end {
        text = &text[..lines(&text[start..]).find(is_prose).map_or(text.len(), offset)];
    }
    parse(&text[start..])
}

fn take(value: Node<'_>, listed_kind: Option<&str>, line: u64, is_snapshot: bool, batch: &mut Batch) {
    let is_wrapped = value.get("object").of_type() == Type::Map && !value.get("kind").exists();
    if is_wrapped && value.get("type").is("BOOKMARK") {
        return arrival::take_bookmark(value, batch);
    }
    let object = if is_wrapped { value.get("object") } else { value };
    if object.get("items").of_type() == Type::List {
        let kind = object.get("kind").text().and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
        return object.get("items").children().for_each(|item| take(item, kind, line, true, batch));
    }
    if object.get("kind").is("Status") && object.get("status").is("Failure") {
        let text = |key: &str| object.get(key).text().unwrap_or_default();
        batch.facts.broke_off = Some((line, format!("{} {}: {}", text("code"), text("reason"), text("message"))));
        return;
    }
    // An Insights archive leaves out the kind of its ClusterVersion.
    let listed_kind = listed_kind.or_else(|| {
        (object.get("metadata").get("name").is("version") && object.get("spec").get("clusterID").exists())
            .then_some("ClusterVersion")
    });
    let Some(subject) = subject_of(object, listed_kind) else {
        return;
    };
    if subject.is_kind("ClusterVersion") {
        snapshot::read_cluster(object, batch);
    }
    let source_type = if subject.is_kind("Event") {
        batch.documents.push((line, Document::Event(batch.objects.append(object))));
        SourceType::Events
    } else if is_snapshot && !is_wrapped {
        snapshot::push_phase_history(object, subject, line, batch);
        SourceType::Snapshot
    } else {
        watch::push(
            object,
            subject,
            if is_wrapped { Arrival::of(value) } else { Arrival::default() },
            None,
            line,
            batch,
        );
        SourceType::Watch
    };
    if is_wrapped {
        batch.facts.see_watch(if value.get("type").is("ADDED") { WatchSign::Unchanged } else { WatchSign::Revisions });
    }
    batch.facts.broke_off = None;
    batch.facts.mark(source_type);
    batch.facts.count_record(None, true);
}
