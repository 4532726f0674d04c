//! The tables of `kubectl get -w` and `kubectl get events`. They have no clock and show only a few fields.

use super::kube_event::{self, KubeEvent};
use super::memory::Memory;
use super::watch::SHORT_LIFE_SECONDS;
use super::{Batch, Recognizer, general, generated, olm};
use crate::model::{Action, Event, Place, Proof, SourceType, Subject, aspect, hash};
use crate::normalize::message::fingerprint;
use crate::parse::lines;
use crate::parse::table::{Header, Row, TornRows, age};

/// Columns that only one kind prints.
const KIND_BY_COLUMN: [(&str, &str); 9] = [
    ("MINPODS", "HorizontalPodAutoscaler"),
    ("REPLACES", olm::CSV),
    ("SINCE", "ClusterOperator"),
    ("RESTARTS", "Pod"),
    ("NODE SELECTOR", "DaemonSet"),
    ("UP-TO-DATE", "Deployment"),
    ("CLUSTER-IP", "Service"),
    ("HOLDER", "Lease"),
    ("ROLES", "Node"),
];
const NOT_CONTENT: [&str; 6] = ["EVENT", "NAMESPACE", "NAME", "AGE", "SINCE", "LAST SEEN"];
const YOUNG_SECONDS: u64 = 5;

struct Seen {
    age: Option<u64>,
    cells: Vec<(u64, u64)>,
    replicas: u64,
    is_going: bool,
}

pub struct Table {
    header: Option<Header>,
    /// The kind that the header gives away.
    kind: Option<&'static str>,
    rows: Memory<Seen>,
    torn_rows: TornRows,
}

impl Default for Table {
    fn default() -> Table {
        Table { header: None, kind: None, rows: Memory::new(200_000), torn_rows: TornRows::default() }
    }
}

impl Table {
    pub fn take(&mut self, recognizer: &Recognizer, text: &str, batch: &mut Batch) {
        for (line, text) in (1..).zip(lines(text)) {
            if let Some(header) = Header::parse(text) {
                self.kind = KIND_BY_COLUMN.iter().find(|(column, _)| header.has(column)).map(|(_, kind)| *kind);
                self.header = Some(header);
                self.torn_rows = TornRows::default();
            } else if let Some(header) = &self.header {
                let at = Place { line, text, ..Place::default() };
                let row = header.row(text);
                if !text.trim_ascii().is_empty() && self.torn_rows.count(row.fit) {
                    batch.facts.damage(line, "many rows do not fit the header; they may have been wrapped".to_owned());
                }
                let found = if header.has("REASON") && header.has("OBJECT") {
                    event_row(recognizer, &row, at, batch)
                } else {
                    object_row(self.kind, &row, at, &mut self.rows, batch)
                };
                if let Some(source_type) = found {
                    batch.facts.mark(source_type);
                    batch.facts.count_record(None, true);
                }
            }
        }
    }
}

fn event_row(recognizer: &Recognizer, row: &Row<'_>, at: Place<'_>, batch: &mut Batch) -> Option<SourceType> {
    let (kind, name) = row.get("OBJECT")?.split_once('/')?;
    let subject = Subject { group: None, kind: Some(kind), namespace: row.get("NAMESPACE"), name };
    let event = KubeEvent {
        subject: crate::normalize::kind::canonical(subject),
        is_warning: row.get("TYPE") == Some("Warning"),
        reason: row.get("REASON")?,
        message: row.get("MESSAGE").unwrap_or_default(),
        reporter: "",
        at: Place { repeats: rapid_repeats(row).unwrap_or(1), ..at },
    };
    kube_event::interpret(recognizer, &event, batch);
    Some(SourceType::Events)
}

/// The count of an Event in a list, if it came once a minute or more: with no clock, the rules cannot tell its pace.
/// In a watch each repeat is a row of its own, and is seen at once.
fn rapid_repeats(row: &Row<'_>) -> Option<u32> {
    let last_seen = row.get("LAST SEEN").filter(|cell| !cell.starts_with("0s"))?;
    // `5s (x12 over 3m)`, or the columns of `-o wide`.
    let inline = last_seen.split_once("(x").and_then(|(_, rest)| rest.trim_end_matches(')').split_once(" over "));
    let (count, length) = inline.or(row.get("COUNT").zip(row.get("FIRST SEEN")))?;
    count.parse().ok().filter(|count: &u32| age(length).is_some_and(|seconds| seconds <= u64::from(*count) * 60))
}

fn object_row(
    by_column: Option<&str>,
    row: &Row<'_>,
    at: Place<'_>,
    rows: &mut Memory<Seen>,
    batch: &mut Batch,
) -> Option<SourceType> {
    let cell = row.get("NAME").filter(|name| !name.contains(' '))?;
    let (kind, name) =
        cell.split_once('/').map_or((by_column, cell), |(kind, name)| (by_column.or(kind.split('.').next()), name));
    let subject = Subject { group: None, kind, namespace: row.get("NAMESPACE"), name };
    batch.facts.watch(kind.unwrap_or_default());
    let content = || row.cells.iter().filter(|(column, _)| !NOT_CONTENT.contains(column));
    let now = Seen {
        age: row.get("AGE").and_then(age),
        cells: content().map(|(column, cell)| (hash(column), fingerprint(cell).normal)).collect(),
        replicas: hash(desired_replicas(row)),
        is_going: row.get("STATUS") == Some("Terminating") || row.get("EVENT") == Some("DELETED"),
    };
    let base = Event { subject, proof: Proof::Sent, at, ..Event::default() };
    let key = hash(subject);
    let before = rows.get(key);
    let is_young = now.age.is_some_and(|age| age <= YOUNG_SECONDS);
    let push_generated = |action: Action, batch: &mut Batch| {
        let event = generated::fold(Event { action, ..base.clone() });
        if event.aspect == aspect::GENERATED {
            batch.push(event);
        }
    };
    match before {
        _ if matches!(kind, Some("Lease" | "Node" | "HorizontalPodAutoscaler")) => {}
        None if is_young => push_generated(Action::Create, batch),
        None => {}
        Some(before)
            if (before.is_going && row.get("EVENT") == Some("ADDED"))
                || now.age.zip(before.age).is_some_and(|(now, before)| now < before) =>
        {
            batch.push(Event { action: Action::Create, proof: Proof::Content, label: "created", ..base });
        }
        Some(before) if now.is_going => {
            let has_finished = row.get("STATUS") == Some("Completed");
            if !before.is_going && !has_finished && now.age.is_some_and(|age| (age as f64) < SHORT_LIFE_SECONDS) {
                push_generated(Action::Delete, batch);
            }
        }
        Some(_) if kind == Some("Pod") || row.get("EVENT") == Some("ADDED") => {}
        Some(before) => {
            let mut has_flipped = false;
            for ((column, cell), _) in content().zip(&now.cells).filter(|(_, cell)| !before.cells.contains(cell)) {
                if general::is_state(cell) && *column != "REASON" {
                    let aspect = if *column == "PHASE" { aspect::PHASE } else { column };
                    batch.push(Event {
                        action: Action::State,
                        aspect,
                        variant: hash(cell),
                        label: cell,
                        ..base.clone()
                    });
                    has_flipped = true;
                }
            }
            let is_slow = now.age.zip(before.age).is_some_and(|(now, before)| now > before + 10);
            if let Some(replicas) = desired_replicas(row) {
                // The other counts follow the pods, and move in every rollout.
                if before.replicas != now.replicas {
                    let (aspect, proof, fields) = (aspect::SPEC, Proof::Content, "spec.replicas");
                    batch.push(Event {
                        action: Action::Write,
                        aspect,
                        proof,
                        fields,
                        variant: hash(replicas),
                        label: fields,
                        ..base
                    });
                }
            } else if before.cells == now.cells && !is_slow && !is_young {
                batch.push(Event { action: Action::Write, aspect: aspect::NOISE, label: "a new revision", ..base });
            } else if !has_flipped && before.cells != now.cells {
                let (aspect, proof, variant) = (aspect::STATUS, Proof::Content, hash(&now.cells));
                batch.push(Event { action: Action::Write, aspect, proof, variant, label: "new values", ..base });
            }
        }
    }
    rows.replace(key, now);
    Some(SourceType::Watch)
}

fn desired_replicas<'a>(row: &Row<'a>) -> Option<&'a str> {
    let of_total = || row.get("READY").or(row.get("COMPLETIONS"))?.split_once('/').map(|(_, desired)| desired);
    row.get("DESIRED").or_else(of_total)
}
