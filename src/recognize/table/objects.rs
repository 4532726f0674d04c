//! A row of `kubectl get -w`, beside the last one about its object.

use crate::model::{Action, Event, Place, Proof, Subject, aspect, hash};
use crate::normalize::message::fingerprint;
use crate::normalize::value;
use crate::parse::Text;
use crate::parse::table::{Column, Header, Row, age};
use crate::recognize::memo::Memo;
use crate::recognize::memory::Memory;
use crate::recognize::watch::SHORT_LIFE_SECONDS;
use crate::recognize::{Batch, general, generated, olm};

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

/// What a header says, worked out once for all its rows.
pub struct Columns {
    kind: Option<&'static str>,
    event: Column,
    namespace: Column,
    name: Column,
    age: Column,
    status: Column,
    desired: Column,
    ready: Column,
    content: Vec<Content>,
}

struct Content {
    column: Column,
    name: String,
    key: u64,
    is_plain: bool,
}

impl Columns {
    pub fn of(header: &Header) -> Columns {
        let content = header.names().enumerate().filter(|(_, name)| !NOT_CONTENT.contains(name));
        Columns {
            kind: KIND_BY_COLUMN.iter().find(|(column, _)| header.has(column)).map(|(_, kind)| *kind),
            event: header.column("EVENT"),
            namespace: header.column("NAMESPACE"),
            name: header.column("NAME"),
            age: header.column("AGE"),
            status: header.column("STATUS"),
            desired: header.column("DESIRED"),
            ready: header.column("READY").or(header.column("COMPLETIONS")),
            content: content
                .map(|(at, name)| Content {
                    column: Some(at),
                    name: name.to_owned(),
                    key: hash(name),
                    is_plain: value::is_plain_column(name),
                })
                .collect(),
        }
    }

    fn subject<'a>(&self, row: &Row<'a>) -> Option<Subject<'a>> {
        let cell = row.get(self.name).filter(|name| name.cut_at(b' ').is_none())?;
        let (kind, name) = cell.cut_at(b'/').map_or((None, cell), |(kind, name)| (kind.split('.').next(), name));
        Some(Subject { group: None, kind: self.kind.or(kind), namespace: row.get(self.namespace), name })
    }

    fn content<'a>(&self, row: &Row<'a>) -> impl Iterator<Item = (&Content, &'a str)> {
        self.content.iter().filter_map(|content| Some((content, row.get(content.column)?)))
    }

    /// The row as evidence, if it cannot be quoted as it stands.
    fn quote(&self, subject: Subject<'_>, row: &Row<'_>) -> Option<String> {
        self.content.iter().find(|content| !content.is_plain)?;
        let cells = self.content(row).map(|(content, cell)| match content.is_plain {
            true => cell.into(),
            false => value::quote_cell(subject.kind, &content.name, cell),
        });
        Some(cells.fold(subject.name.to_owned(), |text, cell| text + "   " + &cell))
    }

    fn desired_replicas<'a>(&self, row: &Row<'a>) -> Option<&'a str> {
        row.get(self.desired).or_else(|| row.get(self.ready)?.cut_at(b'/').map(|(_, desired)| desired))
    }
}

#[derive(Clone, Default)]
struct Seen {
    age: Option<u64>,
    /// A hash of each content cell's column and normal form.
    cells: Vec<u64>,
    replicas: u64,
    is_going: bool,
}

impl Seen {
    fn is_young(&self) -> bool {
        self.age.is_some_and(|age| age <= YOUNG_SECONDS)
    }
}

pub struct Objects {
    seen: Memory<Seen>,
    /// The row at hand. It changes places with its object's last one, so that no row needs new memory.
    now: Seen,
    ages: Memo<Option<u64>>,
    normal_forms: Memo<u64>,
}

impl Default for Objects {
    fn default() -> Objects {
        Objects { seen: Memory::new(200_000), now: Seen::default(), ages: Memo::new(), normal_forms: Memo::new() }
    }
}

impl Objects {
    pub fn take(&mut self, columns: &Columns, row: &Row<'_>, at: Place<'_>, batch: &mut Batch) -> Option<()> {
        let subject = columns.subject(row)?;
        batch.facts.watch(subject.kind.unwrap_or_default());
        let key = hash(subject);
        let (before, now) = (self.seen.get_mut(key), &mut self.now);
        now.age = row.get(columns.age).and_then(|cell| self.ages.get(hash(cell), || age(cell)));
        now.cells.clear();
        for (content, cell) in columns.content(row) {
            now.cells.push(content.key ^ self.normal_forms.get(hash(cell), || fingerprint(cell).normal));
        }
        now.replicas = hash(columns.desired_replicas(row));
        now.is_going = row.get(columns.status) == Some("Terminating") || row.get(columns.event) == Some("DELETED");

        if !matches!(subject.kind, Some("Lease" | "Node" | "HorizontalPodAutoscaler")) {
            let quoted = columns.quote(subject, row);
            let at = Place { text: quoted.as_deref().unwrap_or(at.text), ..at };
            let base = Event { subject, proof: Proof::Sent, at, ..Event::default() };
            push_step(before.as_deref(), now, columns, row, &base, batch);
        }
        match before {
            Some(before) => std::mem::swap(before, now),
            None => drop(self.seen.replace(key, now.clone())),
        }
        Some(())
    }
}

/// What happened to the object between two of its rows.
fn push_step(before: Option<&Seen>, now: &Seen, columns: &Columns, row: &Row<'_>, base: &Event<'_>, batch: &mut Batch) {
    let push_generated = |action: Action, batch: &mut Batch| {
        let event = generated::fold(Event { action, ..base.clone() });
        if event.aspect == aspect::GENERATED {
            batch.push(event);
        }
    };
    let is_added = row.get(columns.event) == Some("ADDED");
    match before {
        None if now.is_young() => push_generated(Action::Create, batch),
        None => {}
        Some(before)
            if (before.is_going && is_added) || now.age.zip(before.age).is_some_and(|(now, before)| now < before) =>
        {
            batch.push(Event { action: Action::Create, proof: Proof::Content, label: "created", ..base.clone() });
        }
        Some(before) if now.is_going => {
            let has_finished = row.get(columns.status) == Some("Completed");
            if !before.is_going && !has_finished && now.age.is_some_and(|age| (age as f64) < SHORT_LIFE_SECONDS) {
                push_generated(Action::Delete, batch);
            }
        }
        Some(_) if base.subject.is_kind("Pod") || is_added => {}
        Some(before) => push_change(before, now, columns, row, base, batch),
    }
}

fn push_change(before: &Seen, now: &Seen, columns: &Columns, row: &Row<'_>, base: &Event<'_>, batch: &mut Batch) {
    let mut has_flipped = false;
    for ((content, cell), _) in columns.content(row).zip(&now.cells).filter(|(_, cell)| !before.cells.contains(cell)) {
        if general::is_state(cell) && content.name != "REASON" {
            let aspect = if content.name == "PHASE" { aspect::PHASE } else { &content.name };
            batch.push(Event { action: Action::State, aspect, variant: hash(cell), label: cell, ..base.clone() });
            has_flipped = true;
        }
    }
    let write = Event { action: Action::Write, proof: Proof::Content, ..base.clone() };
    // `==` would be slow for a table with no such cells, as for empty texts; see `same`.
    let is_same = before.cells.iter().eq(&now.cells);
    let is_slow = now.age.zip(before.age).is_some_and(|(now, before)| now > before + 10);
    if let Some(replicas) = columns.desired_replicas(row) {
        // The other counts follow the pods, and move in every rollout.
        if before.replicas != now.replicas {
            let (aspect, fields) = (aspect::SPEC, "spec.replicas");
            batch.push(Event { aspect, fields, variant: hash(replicas), label: fields, ..write });
        }
    } else if is_same && !is_slow && !now.is_young() {
        batch.push(Event { proof: Proof::Sent, aspect: aspect::NOISE, label: "a new revision", ..write });
    } else if !has_flipped && !is_same {
        batch.push(Event { aspect: aspect::STATUS, variant: hash(&now.cells), label: "new values", ..write });
    }
}
