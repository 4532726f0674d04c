//! The recognisers that compare a document with those before it in its stream.

use super::api_event::EventCounts;
use super::table::Table;
use super::watch::Watch;
use super::{Batch, Document, Recognizer};

#[derive(Default)]
pub struct Sequence {
    watch: Watch,
    counts: EventCounts,
    table: Table,
}

impl Sequence {
    /// Turns the batch's documents into events in the same batch.
    pub fn advance(&mut self, recognizer: &Recognizer, batch: &mut Batch) {
        batch.reserve(batch.documents.len());
        for (line, document) in std::mem::take(&mut batch.documents) {
            match document {
                Document::Revision(revision) => self.watch.take(revision, line, batch),
                Document::Event(event) => drop(self.counts.take(recognizer, event.root(), line, batch)),
                Document::Table(text) => self.table.take(recognizer, &text, batch),
            }
        }
    }
}
