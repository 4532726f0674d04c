//! ExternalDNS, which logs a record only when it differs from the provider's.

use super::profile::{Profile, Sink, base};
use crate::model::{Act, Change, Event, Naming, Part, Strength, Subject, hash};
use crate::parse::Record;

pub struct ExternalDns;

impl Profile for ExternalDns {
    /// `Desired change: <action> <record> <type> …`
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let mut words = record.message.strip_prefix("Desired change: ")?.split(' ');
        let act = match words.next()? {
            "UPSERT" => Act::changed(Part::Spec, 0, Change::default()),
            "CREATE" => Act::create(Naming::Own),
            "DELETE" => Act::Delete { naming: Naming::Own },
            _ => return None,
        };
        let subject = Subject { name: words.next()?, ..Subject::default() };
        sink.identify("external-dns");
        sink.push(Event { subject, act, strength: Strength::Asserted, template: hash(words.next()), ..base(record) });
        Some(())
    }
}
