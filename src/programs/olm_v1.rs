//! catalogd. It and operator-controller otherwise follow controller-runtime's conventions.

use super::profile::{Profile, Sink, base, value};
use crate::model::{Act, Change, Event, Part, Strength, Subject};
use crate::parse::Record;

pub struct OlmV1;

impl Profile for OlmV1 {
    /// It unpacks a catalog again, and rewrites its status, when that is not what it expects. It says so on each
    /// retry after a failure too.
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let reason = record
            .message
            .strip_prefix("unpack required: ")
            .filter(|why| why.contains("status differs from expected"))?;
        let subject = Subject::from_key(Some("ClusterCatalog"), value(record, "name")?);
        let act = Act::changed(Part::Spec, 0, Change { reason, ..Change::default() });
        sink.push(Event {
            subject,
            act,
            strength: Strength::Asserted,
            controller: value(record, "controller").unwrap_or_default(),
            ..base(record)
        });
        Some(())
    }
}
