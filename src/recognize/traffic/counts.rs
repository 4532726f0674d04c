//! OpenShift's APIRequestCounts: a day's requests for one resource, by hour, API server, user and verb.

use std::collections::BTreeMap;

use super::{Deed, WRITE_VERBS};
use crate::model::{Subject, Time};
use crate::normalize::kind;
use crate::parse::assemble::Raw;
use crate::parse::tree::{Node, Type};
use crate::parse::{Format, documents, json};
use crate::recognize::object::time_at;
use crate::recognize::{Batch, document};

/// Every such object that holds a count has this key.
const MARK: &str = "byNode";

#[derive(Debug)]
pub struct RequestCount {
    pub name: String,
    pub uid: String,
    pub version: u64,
    pub created: Option<Time>,
    /// Known only from `managedFields`.
    pub updated: Option<Time>,
    /// A bit for each hour of the day, in UTC, that has any request.
    pub hours: u32,
    pub writes: BTreeMap<Deed, u64>,
}

pub fn read_documents(text: &str, format: Format, is_first: bool, is_last: bool, batch: &mut Batch) {
    for (index, piece) in documents::split(text, format).iter().enumerate() {
        if piece.text.contains(MARK)
            && piece.peek(format, 0, "kind").is_none_or(|kind| kind.starts_with("APIRequestCount") || kind == "List")
        {
            let line = piece.lines_before + 1;
            match document::parse(piece, format, &[], is_first && index == 0, is_last && piece.is_last) {
                Ok(tree) => take(tree.root(), line, batch),
                Err(error) => batch.facts.damage(line, format!("a document is broken: {error}")),
            }
        }
    }
}

/// The same for JSON on one line.
pub fn read_line(raw: &Raw<'_>, batch: &mut Batch) {
    if let Some(Ok(tree)) = raw.text.contains(MARK).then(|| json::parse(&raw.text)) {
        take(tree.root(), raw.line, batch);
    }
}

fn take(value: Node<'_>, line: u64, batch: &mut Batch) {
    let list = if value.of_type() == Type::List { value } else { value.get("items") };
    list.children().for_each(|item| take(item, line, batch));
    let (metadata, status) = (value.get("metadata"), value.get("status"));
    let Some(name) = metadata.get("name").text() else { return };
    // `currentHour` is a copy of one of `last24h`.
    let mut hours: Vec<Node<'_>> = status.get("last24h").children().collect();
    let is_whole_day = !hours.is_empty();
    hours.extend(Some(status.get("currentHour")).filter(|hour| !is_whole_day && hour.exists()));
    let Some(last_hour) = hours.last() else { return };
    // Totals are printed after their parts.
    if !status.get("requestCount").exists() && !last_hour.get("requestCount").exists() {
        batch.facts.damage(line, "the APIRequestCount is cut off".to_owned());
    }

    let updated = metadata.get("managedFields").children().filter_map(|entry| time_at(entry.get("time"))).max();
    let mut count = RequestCount {
        name: name.to_owned(),
        uid: text(metadata.get("uid")),
        version: number(metadata.get("resourceVersion")),
        created: time_at(metadata.get("creationTimestamp")),
        updated,
        hours: 0,
        writes: BTreeMap::new(),
    };
    let [resource, group] = resource_and_group(name).map(str::to_owned);
    let any_write = Deed { resource, group, ..Deed::default() };
    for (index, hour) in hours.iter().enumerate().take(24) {
        count.hours |= u32::from(is_whole_day && users(*hour).next().is_some()) << index;
        for (writer, verb, requests) in requests(*hour).filter(|(_, verb, _)| WRITE_VERBS.contains(&verb.as_str())) {
            let sum = count.writes.entry(Deed { writer, verb, ..any_write.clone() }).or_default();
            *sum = sum.saturating_add(requests);
        }
    }
    batch.traffic.get_or_insert_default().request_counts.push(count);
}

/// True when the APIRequestCount of this name counts the requests for objects like this one.
pub fn counts_resource_of(name: &str, object: Subject<'_>) -> bool {
    let [resource, group] = resource_and_group(name);
    object.group == Some(group) && object.kind.is_some_and(|real| kind::is_spelling_of(resource, real))
}

/// The updates and patches of the last day. A user may come more than once.
pub fn updates(counts: Node<'_>) -> impl Iterator<Item = (String, u64)> {
    let all = counts.get("status").get("last24h").children().flat_map(requests);
    all.filter(|(_, verb, _)| verb == "update" || verb == "patch").map(|(user, _, count)| (user, count))
}

/// The name is `resource.version.group`.
fn resource_and_group(name: &str) -> [&str; 2] {
    let mut parts = name.splitn(3, '.');
    [parts.next(), parts.nth(1)].map(Option::unwrap_or_default)
}

fn users(hour: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    hour.get("byNode").children().flat_map(|node| node.get("byUser").children())
}

/// Each user and verb, with the number of requests.
fn requests(hour: Node<'_>) -> impl Iterator<Item = (String, String, u64)> {
    users(hour).flat_map(|user| {
        let entries = user.get("byVerb").children();
        entries
            .map(move |entry| (text(user.get("username")), text(entry.get("verb")), number(entry.get("requestCount"))))
    })
}

fn text(value: Node<'_>) -> String {
    value.text().unwrap_or_default().to_owned()
}

fn number(value: Node<'_>) -> u64 {
    value.text().and_then(|digits| digits.parse().ok()).unwrap_or(0)
}
