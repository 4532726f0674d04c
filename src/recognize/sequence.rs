//! The recognisers that compare a document with those before it in its stream.

use super::api_event::EventCounts;
use super::context::Context;
use super::table::Table;
use super::watch::Watch;
use super::{Batch, Document, Recognizer};

#[derive(Default)]
pub struct Sequence {
    watch: Watch,
    counts: EventCounts,
    table: Table,
    context: Context,
}

impl Sequence {
    /// Turns the batch's documents into events in the same batch.
    pub fn advance(&mut self, recognizer: &Recognizer, batch: &mut Batch) {
        self.context.apply(batch);
        batch.reserve(batch.documents.len());
        let objects = std::mem::take(&mut batch.objects);
        for (line, document) in std::mem::take(&mut batch.documents) {
            match document {
                Document::Revision(place, revision) => self.watch.take(objects.at(place), revision, line, batch),
                Document::Event(place) => drop(self.counts.take(recognizer, objects.at(place), line, batch)),
                Document::Table(text) => self.table.take(recognizer, &text, batch),
            }
        }
    }
}
