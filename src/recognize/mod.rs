//! Turns log records and API documents into events.
//!
//! [`Recognizer`] keeps no state, so any worker can take any block. What needs the previous revision of an object
//! is passed on as a [`Document`], for the stream's [`Sequence`] to take in order.

mod api_event;
mod audit;
mod batch;
mod cvo;
mod document;
mod general;
mod kube_event;
mod library_go;
mod memory;
mod olm;
mod rules;
mod sequence;
mod table;
mod watch;

use std::sync::Arc;

pub use batch::{Batch, Entry, Facts, Shape};
pub use cvo::PROGRAM as CVO;
pub use document::Document;
pub use rules::Rules;
pub use sequence::Sequence;

use crate::parse::assemble::Raw;
use crate::parse::{Format, Record, first_line};

#[derive(Clone)]
pub struct Recognizer {
    rules: Rules,
    /// Keep every line, for `hotloop count`, and not only those that could show a loop.
    keeps_everything: bool,
}

impl Recognizer {
    pub fn new(rules: Arc<[crate::config::rules::MessageRule]>, keeps_everything: bool) -> Recognizer {
        Recognizer { rules: Rules::new(rules), keeps_everything }
    }

    #[inline]
    pub fn record(&self, raw: &Raw<'_>, batch: &mut Batch) {
        if !self.keeps_everything && raw.klog_message().is_some_and(cvo::is_chatter) {
            batch.facts.program = Some(cvo::PROGRAM);
            return batch.facts.count_record(raw.time, true);
        }
        self.parse_record(raw, batch);
    }

    fn parse_record(&self, raw: &Raw<'_>, batch: &mut Batch) {
        if raw.is_cut {
            batch.facts.damage(raw.line, "a record is over the size limit".to_owned());
        }
        if raw.is_json() && (audit::recognize(raw, batch) || document::recognize_line(raw, batch)) {
            return;
        }
        let mut record = Record::blank(raw);
        record.read(raw);
        batch.facts.count_record(record.at.time, record.has_header);
        batch.facts.has_klog |= raw.klog_message().is_some();
        if !record.has_header && batch.facts.first_stray_line.is_none() {
            batch.facts.first_stray_line = Some(first_line(&raw.text).chars().take(300).collect());
        }
        if record.utc_offset != 0 {
            batch.facts.utc_offset = record.utc_offset;
        }
        let is_known = self.rules.recognize(&record, batch)
            || kube_event::recognize(self, &record, batch)
            || cvo::recognize(&record, batch)
            || olm::recognize(&record, batch)
            || library_go::recognize(&record, batch);
        if !is_known {
            general::recognize(&record, None, self.keeps_everything, batch);
        }
    }

    /// Takes a block of YAML, indented JSON or a table.
    pub fn documents(&self, text: &str, format: Format, is_first: bool, is_last: bool, batch: &mut Batch) {
        match format {
            Format::Table => batch.documents.push((0, Document::Table(text.to_owned()))),
            _ => document::recognize_block(text, format, is_first, is_last, batch),
        }
    }
}
