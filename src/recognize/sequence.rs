//! The recognisers that compare a document with those before it in its stream.

use super::api_event::EventCounts;
use super::context::Context;
use super::object::subject_of;
use super::recent::Recent;
use super::table::{Description, Table};
use super::watch::Watch;
use super::{Batch, Document, Recognizer, WatchSign};
use crate::model::hash;

pub struct Sequence {
    watch: Watch,
    counts: EventCounts,
    table: Table,
    context: Context,
    description: Description,
    /// The objects so far, until one comes again.
    listed: Recent<()>,
    has_revisions: bool,
}

impl Default for Sequence {
    fn default() -> Sequence {
        let (watch, counts, table, context, description) = Default::default();
        Sequence { watch, counts, table, context, description, listed: Recent::new(50_000), has_revisions: false }
    }
}

impl Sequence {
    /// Turns the batch's documents into events in the same batch.
    pub fn advance(&mut self, recognizer: &Recognizer, batch: &mut Batch) {
        self.context.apply(batch);
        let (objects, mut documents) = (std::mem::take(&mut batch.objects), std::mem::take(&mut batch.documents));
        for (line, document) in documents.drain(..) {
            match document {
                Document::Revision(place, revision) => {
                    if !self.has_revisions
                        && self.listed.replace(hash(subject_of(objects.at(place), None)), ()).is_some()
                    {
                        self.has_revisions = true;
                        batch.facts.see_watch(WatchSign::Revisions);
                    }
                    self.watch.take(objects.at(place), revision, line, batch);
                }
                Document::Description(text) => self.description.take(recognizer, &text, batch),
                Document::Event(place) => drop(self.counts.take(recognizer, objects.at(place), line, batch)),
                Document::Table(text) => self.table.take(recognizer, &text, batch),
            }
        }
        (batch.objects, batch.documents) = (objects, documents);
    }
}
