//! The Events at the end of each object in the output of `kubectl describe`.

use super::ages::Tally;
use crate::model::{Place, SourceType, Subject};
use crate::parse::table::cells;
use crate::parse::{Text, buried, lines};
use crate::programs::KubeEvent;
use crate::recognize::kube_event::{self, group_of};
use crate::recognize::{Batch, Recognizer};

/// Built-in kinds are described without their name, but each has a heading of its own.
const KIND_BY_HEADING: [(&str, &str); 9] = [
    ("Node", "Pod"),
    ("Roles", "Node"),
    ("StrategyType", "Deployment"),
    ("Concurrency Policy", "CronJob"),
    ("Parallelism", "Job"),
    ("Node-Selector", "DaemonSet"),
    ("Session Affinity", "Service"),
    ("Min replicas", "HorizontalPodAutoscaler"),
    ("Used By", "PersistentVolumeClaim"),
];

/// The object that is being described.
#[derive(Default)]
pub struct Description {
    name: String,
    namespace: String,
    kind: Option<String>,
    api_version: String,
    is_in_events: bool,
}

impl Description {
    pub fn take(&mut self, recognizer: &Recognizer, text: &str, batch: &mut Batch) {
        for (line, text) in (1..).zip(lines(text)) {
            if text.starts_with([' ', '\t']) {
                self.take_event(recognizer, Place { line, text: text.trim(), ..Place::default() }, batch);
            } else if buried::is_record(text) {
                batch.facts.count_unread(line, 1);
            } else if let Some((heading, value)) = text.cut_at(b':') {
                self.take_heading(heading, value.trim(), batch);
            }
        }
    }

    fn take_heading(&mut self, heading: &str, value: &str, batch: &mut Batch) {
        match heading {
            "Name" => {
                *self = Description { name: value.to_owned(), ..Description::default() };
                batch.facts.mark(SourceType::Snapshot);
                batch.facts.count_record(None, true);
            }
            "Namespace" => self.namespace = value.to_owned(),
            "Kind" => self.kind = Some(value.to_owned()),
            "API Version" => self.api_version = value.to_owned(),
            "Events" => self.is_in_events = true,
            _ => {
                let told = KIND_BY_HEADING.iter().find(|(known, _)| *known == heading);
                self.kind = self.kind.take().or(told.map(|(_, kind)| (*kind).to_owned()));
            }
        }
    }

    /// `Type  Reason  Age  From  Message`, where the source may be blank.
    fn take_event(&self, recognizer: &Recognizer, at: Place<'_>, batch: &mut Batch) -> Option<()> {
        let mut cells = cells(at.text).take_while(|_| self.is_in_events);
        let event_type = cells.next().filter(|cell| matches!(*cell, "Normal" | "Warning"))?;
        let (reason, age, fourth) = (cells.next()?, cells.next()?, cells.next().unwrap_or_default());
        let from_cell_on = |cell: &str| &at.text[at.text.offset_of(cell)..];
        let (reporter, message) = cells.next().map_or(("", fourth), |cell| (fourth, from_cell_on(cell)));
        let subject = Subject {
            group: group_of(&self.api_version),
            kind: self.kind.as_deref(),
            namespace: Some(&self.namespace),
            name: &self.name,
        };
        let at = Tally::read(age, None).map_or(at, |tally| tally.place(at, &mut batch.facts));
        let event = KubeEvent { subject, is_warning: event_type == "Warning", reason, message, reporter, at };
        kube_event::interpret(recognizer, &event, batch);
        batch.facts.mark(SourceType::Events);
        batch.facts.count_record(None, true);
        Some(())
    }
}
