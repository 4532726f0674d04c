//! ExternalDNS, which logs a record only when it differs from the provider's. Each provider has its own words.

use super::profile::{Profile, Sink, base, value};
use crate::model::{Act, Change, Event, Naming, Part, Strength, Subject, hash};
use crate::parse::{Record, Text};

pub struct ExternalDns;

impl Profile for ExternalDns {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let message = &*record.message;
        let in_zone;
        let (name, record_type, (act, strength)) = match message.bytes().next()? {
            // Route 53: `Desired change: <action> <name> <type>`
            b'D' if message.starts_with("Desired change: ") => {
                let mut words = message.split(' ').skip(2);
                let action = action(words.next()?)?;
                (words.next()?, words.next()?, action)
            }
            // Cloudflare, and providers modelled on it.
            b'C' if message == "Changing record." => {
                (value(record, "record")?, value(record, "type")?, action(value(record, "action")?)?)
            }
            // Google: `Add records: <name> <type> [<targets>] <ttl>`. It deletes and adds to update.
            b'A' => {
                let mut words = message.strip_prefix("Add records: ")?.split(' ');
                (words.next()?, words.next()?, set_to(message))
            }
            // Azure: `Updating <type> record named '<name>' to '<targets>' for Azure DNS zone '<zone>'.`
            b'U' if message.ends_with("'.") && message.contains("' for Azure ") => {
                let (record_type, rest) = message.strip_prefix("Updating ")?.cut(" record named '")?;
                in_zone = [rest.cut_at(b'\'')?.0, rest.rsplit('\'').nth(1)?].join(".");
                (in_zone.trim_start_matches("@."), record_type, set_to(message))
            }
            _ => return None,
        };
        let subject = Subject { name: name.trim_end_matches('.'), ..Subject::default() };
        sink.identify("external-dns");
        sink.push(Event { subject, act, strength, template: hash(record_type), ..base(record) });
        Some(())
    }
}

fn action(word: &str) -> Option<(Act<'static>, Strength)> {
    match word {
        // The targets are not logged, and may be new each time, as those of a headless Service are.
        "UPSERT" | "UPDATE" => Some((Act::changed(Part::Spec, 0, Change::default()), Strength::Reported)),
        "CREATE" => Some((Act::create(Naming::Own), Strength::Asserted)),
        "DELETE" => Some((Act::Delete { naming: Naming::Own }, Strength::Asserted)),
        _ => None,
    }
}

/// The message holds the targets, so the same one again is the same change again.
fn set_to(message: &str) -> (Act<'static>, Strength) {
    (Act::changed(Part::Spec, hash(message), Change::default()), Strength::Asserted)
}
