//! client-go, the serving code of the API server, gRPC and Go's own server, which are in nearly every program.

use super::profile::{Profile, Sink, base, starts_with_digit, value};
use crate::model::{Act, Event, Subject};
use crate::normalize::error;
use crate::parse::Record;

pub struct ClientGo;

impl Profile for ClientGo {
    #[inline(always)]
    fn chatter(message: &str) -> Option<Option<&'static str>> {
        let starts: &[&str] = match message.bytes().next()? {
            b'W' if message.strip_prefix("Waited for ").is_some_and(starts_with_digit) => {
                return message.contains(" request: ").then_some(None);
            }
            b'W' => &["Waiting for caches to sync"],
            b'C' => &["Caches are synced", "Caches populated for "],
            b'F' => &["FLAG: --"],
            b'L' => &["Listing and watching "],
            b'T' => &["Throttling request took ", "Trace["],
            b'"' => &[
                "\"Waited before sending request\"",
                "\"Waiting for caches to sync\"",
                "\"Caches are synced\"",
                "\"Loaded client CA\"",
                "\"Loaded SNI cert\"",
            ],
            b'h' => &["http: TLS handshake error from "],
            b'c' | b'p' => &["ccResolverWrapper: ", "parsed scheme: ", "pickfirstBalancer: "],
            _ => return (message.ends_with(" items received") && message.contains(": Watch close - ")).then_some(None),
        };
        starts.iter().any(|start| message.starts_with(start)).then_some(None)
    }

    /// Leader election, in the structured wording of recent releases.
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let subject = Subject::from_key(Some("Lease"), value(record, "lock")?);
        let message = &*record.message;
        let is_election = matches!(message, "error retrieving resource lock" | "Failed to update lock")
            || message.split([' ', ',', '.']).any(|word| word.eq_ignore_ascii_case("lease"));
        // It tries every two seconds by design, so a failure tells only whether the API server was there.
        let is_outage = || {
            ["err", "error"]
                .iter()
                .filter_map(|key| record.field(key))
                .any(|failure| matches!(error::act(&failure.text()), Act::Outage))
        };
        is_election.then(|| {
            sink.push(Event { subject, act: if is_outage() { Act::Outage } else { Act::Mention }, ..base(record) })
        })
    }
}
