//! Turns log records and API documents into events.
//!
//! [`Recognizer`] keeps no state that its results depend on, so any worker can take any block. What needs the previous
//! revision of an object is passed on as a [`Document`], for the stream's [`Sequence`] to take in order.

mod api_event;
mod arrival;
mod audit;
mod batch;
mod context;
mod document;
mod facts;
mod families;
mod general;
mod kube_event;
mod metadata;
mod object;
mod objects;
mod ownership;
mod prefilter;
mod recent;
mod replay;
mod request;
mod revision;
mod rules;
mod sequence;
mod shape;
mod sink;
mod snapshot;
mod table;
mod texts;
pub mod traffic;
mod watch;

pub use batch::Batch;
pub use document::Document;
pub use facts::{Facts, WatchSign};
pub use objects::Objects;
pub use recent::Recent;
pub use request::MUTATED_BY;
pub use sequence::Sequence;
pub use shape::{Action, Shape, Start};
pub use snapshot::Snapshot;
pub use texts::Texts;

use std::cell::RefCell;
use std::ops::Range;

use self::replay::Replays;
use self::rules::Rules;
use self::sink::BatchSink;
use crate::config::rules::MessageRule;
use crate::model::limits;
use crate::parse::assemble::Raw;
use crate::parse::{Format, Record, first_line};
use crate::programs;

const SPARE_BATCHES: usize = 2;
/// A smaller batch is as quickly made anew, and a larger one grew for one huge record.
const SPARE_BYTES: Range<usize> = 16 << 10..4 << 20;

/// Each thread has its own.
pub struct Recognizer {
    rules: Rules,
    replays: RefCell<Replays>,
    /// Batches go round, since a fresh one must grow and costs page faults.
    spare_batches: RefCell<Vec<Batch>>,
    /// Keep every line, for `hotloop count`, and not only those that could show a loop.
    keeps_everything: bool,
    /// Count every write, for `hotloop top`.
    counts_traffic: bool,
}

impl Recognizer {
    pub fn new(rules: Vec<MessageRule>, keeps_everything: bool, counts_traffic: bool) -> Recognizer {
        let (replays, spare_batches) = Default::default();
        Recognizer { rules: Rules::new(rules), replays, spare_batches, keeps_everything, counts_traffic }
    }

    pub fn batch(&self) -> Batch {
        self.spare_batches.borrow_mut().pop().unwrap_or_default()
    }

    pub fn recycle(&self, batch: Batch) {
        let mut spare = self.spare_batches.borrow_mut();
        if spare.len() < SPARE_BATCHES && SPARE_BYTES.contains(&batch.room()) {
            spare.push(batch.cleared());
        }
    }

    #[inline]
    pub fn record(&self, raw: &Raw<'_>, batch: &mut Batch) {
        if raw.klog_info().is_some_and(|message| self.drop_chatter(first_line(message), batch)) {
            raw.time.into_iter().for_each(|time| batch.facts.include(time.whole_second()));
        } else if self.replays.borrow_mut().replay(raw, batch).is_none() {
            self.parse_record(raw, batch);
        }
    }

    /// Counts the record and says so, if this first line of a klog info record is chatter. Its time is left to the
    /// caller, who needs to note it only once a second.
    #[inline]
    pub fn drop_chatter(&self, message: &str, batch: &mut Batch) -> bool {
        let Some(program) =
            programs::chatter(message).filter(|_| !self.keeps_everything && !self.rules.may_be_own(message))
        else {
            return false;
        };
        batch.facts.program = program.or(batch.facts.program);
        batch.facts.has_klog = true;
        batch.facts.count_record(None, true);
        true
    }

    fn parse_record(&self, raw: &Raw<'_>, batch: &mut Batch) {
        if raw.is_cut {
            batch.facts.damage(raw.line, limits::record_too_large("a record"));
        }
        if raw.is_json() && self.api_record(raw, batch) {
            return;
        }
        let mut record = Record::blank(raw);
        record.read(raw);
        let is_plain = batch.facts.count(raw, &record);
        if self.keeps_everything {
            // A tally quotes nothing.
            record.at.text = "";
        }
        match is_plain {
            true => self.replays.borrow_mut().learn(raw, &record, batch, |batch| self.read_record(&record, batch)),
            false => self.read_record(&record, batch),
        }
    }

    fn read_record(&self, record: &Record<'_>, batch: &mut Batch) {
        let is_known = self.rules.recognize(record, None, batch)
            || kube_event::recognize(self, record, batch)
            || programs::read_log(record, &mut self.sink(batch));
        if !is_known {
            general::recognize(record, None, &mut self.sink(batch));
        }
    }

    fn sink<'b>(&self, batch: &'b mut Batch) -> BatchSink<'b> {
        BatchSink { batch, keeps_everything: self.keeps_everything }
    }

    fn api_record(&self, raw: &Raw<'_>, batch: &mut Batch) -> bool {
        if request::recognize(raw, self.counts_traffic, batch) {
            return true;
        }
        if self.counts_traffic {
            traffic::read_line(raw, batch);
        }
        document::recognize_line(raw, batch)
    }

    /// Takes a block of YAML, indented JSON or a table.
    pub fn documents(&self, text: &str, format: Format, is_first: bool, is_last: bool, batch: &mut Batch) {
        match format {
            Format::Description => batch.documents.push((0, Document::Description(text.to_owned()))),
            Format::Table { .. } => batch.documents.push((0, Document::Table(text.to_owned()))),
            _ => {
                document::recognize_block(text, format, is_first, is_last, batch);
                if self.counts_traffic {
                    traffic::read_documents(text, format, is_first, is_last, batch);
                }
            }
        }
    }
}
