//! client-go and gRPC, which are in nearly every program.

use super::profile::{Profile, Sink, base, value};
use crate::model::{Event, Subject};
use crate::parse::Record;

pub struct ClientGo;

impl Profile for ClientGo {
    #[inline(always)]
    fn chatter(message: &str) -> Option<Option<&'static str>> {
        let starts: &[&str] = match message.bytes().next()? {
            b'W' => &["Waited for ", "Waiting for caches to sync"],
            b'C' => &["Caches are synced"],
            b'T' => &["Throttling request took ", "Trace["],
            b'"' => &["\"Waited before sending request\""],
            b'c' | b'p' => &["ccResolverWrapper: ", "parsed scheme: ", "pickfirstBalancer: "],
            _ => return None,
        };
        starts.iter().any(|start| message.starts_with(start)).then_some(None)
    }

    /// Leader election, in the structured wording of recent releases.
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let subject = Subject::from_key(Some("Lease"), value(record, "lock")?);
        sink.push(Event { subject, ..base(record) });
        Some(())
    }
}
