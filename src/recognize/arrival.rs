//! What a watch event says beside its object.

use super::object::time_at;
use super::{Batch, WatchSign};
use crate::model::{SourceType, Time};
use crate::parse::tree::Node;

/// `hotloop cluster` adds the time and `metadataOnly`. Without an event around the object, nothing is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrival {
    pub time: Option<Time>,
    pub is_deletion: bool,
    /// The object was there before, even if this is the first that the watch shows of it.
    pub is_of_old_object: bool,
    pub lacks_content: bool,
}

impl Arrival {
    pub fn of(event: Node<'_>) -> Arrival {
        let is_deletion = event.get("type").is("DELETED");
        Arrival {
            time: time_at(event.get("observedAt")),
            is_deletion,
            is_of_old_object: is_deletion || event.get("type").is("MODIFIED"),
            lacks_content: event.get("metadataOnly").is("true"),
        }
    }
}

/// A bookmark says that the watch was open, and had nothing else to tell. One without a time is of no use.
pub fn take_bookmark(event: Node<'_>, batch: &mut Batch) {
    if let Some(time) = Arrival::of(event).time {
        event.get("object").get("kind").text().into_iter().for_each(|kind| batch.facts.watch(kind));
        batch.facts.mark(SourceType::Watch);
        batch.facts.see_watch(WatchSign::Revisions);
        batch.facts.count_record(Some(time), true);
    }
}
