//! cert-manager, which says why it issues a certificate again.

use super::profile::{KubeEvent, Profile, Sink, base, value};
use crate::model::{Act, Change, Event, Part, Strength, Subject, hash};
use crate::parse::Record;

const KIND: &str = "Certificate";

pub struct CertManager;

impl Profile for CertManager {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let key = (record.message == "Certificate must be re-issued").then(|| value(record, "key"))??;
        let why = ["reason", "message"].map(|key| record.field(key).map(|field| field.text()).unwrap_or_default());
        sink.identify("cert-manager");
        issue(Event { subject: Subject::from_key(Some(KIND), key), ..base(record) }, &why.join(": "), sink)
    }

    /// It has this reason for the start of an issuance, and for its end.
    fn event(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
        let is_start =
            event.subject.is_kind(KIND) && event.reason == "Issuing" && !event.message.contains("successfully issued");
        is_start.then(|| issue(event.base(), event.message, sink))?
    }
}

fn issue(base: Event<'_>, reason: &str, sink: &mut impl Sink) -> Option<()> {
    let act = Act::changed(Part::Spec, hash(reason), Change { reason, ..Change::default() });
    sink.push(Event { act, strength: Strength::Asserted, ..base });
    Some(())
}
