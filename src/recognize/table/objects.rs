//! A row of `kubectl get -w`, beside the last one about its object.

use crate::model::{Act, Change, Effect, Event, Naming, Part, Place, Strength, Subject, hash};
use crate::normalize::memo::Memo;
use crate::normalize::message::fingerprint;
use crate::normalize::{family, state, value};
use crate::parse::Text;
use crate::parse::table::{Column, Header, Row, age};
use crate::programs::olm;
use crate::recognize::families::{Families, SHORT_LIFE_SECONDS};
use crate::recognize::recent::Recent;
use crate::recognize::{Batch, WatchSign, general};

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
            status: header
                .column("STATUS")
                .or(header.column("PHASE"))
                .or(header.column("STATE"))
                .or(header.column("REASON")),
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
    /// A hash of the commits, digests and versions in its cells.
    revision: u64,
    is_going: bool,
    has_finished: bool,
    /// It came while the watch ran.
    is_new: bool,
}

impl Seen {
    fn is_young(&self) -> bool {
        self.age.is_some_and(|age| age <= YOUNG_SECONDS)
    }
}

pub struct Objects {
    seen: Recent<Seen>,
    /// The row at hand. It changes places with its object's last one, so that no row needs new memory.
    now: Seen,
    ages: Memo<Option<u64>>,
    /// Each cell's normal form, and the revision in it.
    readings: Memo<(u64, u64)>,
    families: Families,
}

impl Default for Objects {
    fn default() -> Objects {
        Objects {
            seen: Recent::new(200_000),
            now: Seen::default(),
            ages: Memo::new(),
            readings: Memo::new(),
            families: Families::default(),
        }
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
        now.revision = 0;
        for (content, cell) in columns.content(row) {
            let read = || (fingerprint(cell).normal, general::revision_in(cell).map_or(0, hash));
            let (normal, revision) = self.readings.get(hash(cell), read);
            now.cells.push(content.key ^ normal);
            now.revision ^= revision;
        }
        now.replicas = hash(columns.desired_replicas(row));
        now.is_going = matches!(row.get(columns.status), Some("Terminating" | "Deleting"))
            || row.get(columns.event) == Some("DELETED");
        now.has_finished = before.as_ref().is_some_and(|before| before.has_finished)
            || row.get(columns.status).is_some_and(state::is_finished);
        now.is_new = before.as_ref().map_or(now.is_young() || !self.families.is_listing, |before| before.is_new);
        self.families.is_listing &= before.is_none();

        if !matches!(subject.kind, Some("Lease" | "Node" | "HorizontalPodAutoscaler")) {
            let quoted = columns.quote(subject, row);
            let at = Place { text: quoted.as_deref().unwrap_or(at.text), ..at };
            let base = Event { subject, strength: Strength::Proven, at, ..Event::default() };
            if let Some(name) = family::stem(subject) {
                push_member(
                    before.as_deref(),
                    now,
                    Event { subject: Subject { name, ..subject }, ..base.clone() },
                    subject,
                    &mut self.families,
                    batch,
                );
            }
            before.iter().for_each(|before| push_step(before, now, columns, row, &base, batch));
        }
        match before {
            Some(before) => {
                batch.facts.see_watch(WatchSign::Revisions);
                std::mem::swap(before, now);
            }
            None => drop(self.seen.replace(key, now.clone())),
        }
        Some(())
    }
}

/// What a row shows of the family that `member` belongs to, which `base` is about.
fn push_member(
    before: Option<&Seen>,
    now: &Seen,
    base: Event<'_>,
    member: Subject<'_>,
    families: &mut Families,
    batch: &mut Batch,
) {
    match before {
        None if now.is_new => families.arrive(Event { label: "created", ..base }, member, true, "", batch),
        Some(before) if now.has_finished && !before.has_finished => families.finish(base, batch),
        Some(before) if now.is_going && !before.is_going && !now.has_finished => {
            let was_young = now.age.map_or(now.is_new, |age| (age as f64) < SHORT_LIFE_SECONDS);
            families.leave(Event { label: "deleted", ..base }, member, was_young, batch);
        }
        _ => {}
    }
}

/// What happened to the object between two of its rows.
fn push_step(before: &Seen, now: &Seen, columns: &Columns, row: &Row<'_>, base: &Event<'_>, batch: &mut Batch) {
    let (is_added, is_pod) = (row.get(columns.event) == Some("ADDED"), base.subject.is_kind("Pod"));
    if (before.is_going && is_added) || now.age.zip(before.age).is_some_and(|(now, before)| now < before) {
        // A pod keeps its name through a rollout, but no rollout comes every few minutes.
        let is_old = before.age.is_none_or(|age| age as f64 >= SHORT_LIFE_SECONDS);
        batch.push(Event {
            act: Act::create(if is_pod && is_old { Naming::Rolled } else { Naming::Own }),
            strength: if is_pod { Strength::Asserted } else { base.strength },
            label: "created",
            ..base.clone()
        });
    } else if !(now.is_going || is_pod || is_added) {
        push_change(before, now, columns, row, base, batch);
    }
}

fn push_change(before: &Seen, now: &Seen, columns: &Columns, row: &Row<'_>, base: &Event<'_>, batch: &mut Batch) {
    if now.revision != 0 && now.revision != before.revision {
        batch.push(base.progress(Some(now.revision)));
    }
    let mut has_flipped = false;
    for ((content, cell), _) in columns.content(row).zip(&now.cells).filter(|(_, cell)| !before.cells.contains(cell)) {
        if state::is_word(cell) && content.name != "REASON" {
            let topic = if content.name == "PHASE" { "phase" } else { &content.name };
            let entered = Event { act: state::change(topic, cell, ""), strength: Strength::Reported, ..base.clone() };
            batch.push(if base.subject.is_kind(olm::CSV) { olm::phase(entered, cell, "") } else { entered });
            has_flipped = true;
        }
    }
    // `==` would be slow for a table with no such cells, as for empty texts; see `same`.
    let is_same = before.cells.iter().eq(&now.cells);
    let is_slow = now.age.zip(before.age).is_some_and(|(now, before)| now > before + 10);
    let (act, label) = match columns.desired_replicas(row) {
        Some(replicas) if before.replicas != now.replicas => {
            (Act::changed(Part::Spec, hash(replicas), Change::of("spec.replicas")), "spec.replicas")
        }
        // The other counts follow the pods, and move in every rollout.
        Some(_) => return,
        None if is_same && !is_slow && !now.is_young() => (
            Act::Write { part: Part::Spec, effect: Effect::Idle { values: 0 }, change: Change::default() },
            "a new revision",
        ),
        None if !has_flipped && !is_same => {
            (Act::changed(Part::Status, hash(&now.cells), Change::default()), "new values")
        }
        None => return,
    };
    batch.push(Event { act, label, ..base.clone() });
}
