//! cert-manager, which says why it issues a certificate again.

use super::profile::{KubeEvent, Profile, Sink, base, value};
use crate::model::{Act, Change, Effect, Event, Part, Strength, Subject, hash};
use crate::parse::Record;

const GROUP: &str = "cert-manager.io";
const KIND: &str = "Certificate";

pub struct CertManager;

impl Profile for CertManager {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let key = (record.message == "Certificate must be re-issued").then(|| value(record, "key"))??;
        let why = ["reason", "message"].map(|key| record.field(key).map(|field| field.text()).unwrap_or_default());
        sink.identify("cert-manager");
        issue(Event { subject: Subject::from_key(Some(KIND), key), ..base(record) }, &why.join(": "), sink);
        Some(())
    }

    fn event(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
        match (event.reason, event.message) {
            _ if !event.is_on(GROUP, KIND) => return None,
            // The later steps of an issuance, whatever began it.
            ("Issuing", "The certificate has been successfully issued" | "Issued temporary certificate")
            | ("Generated" | "Reused" | "Requested", _) => sink.read_as_aside(event.base()),
            ("Issuing", why) => issue(event.base(), why, sink),
            _ => return None,
        }
        Some(())
    }
}

fn issue(base: Event<'_>, reason: &str, sink: &mut impl Sink) {
    let change = Change { reason, ..Change::default() };
    // A short-lived certificate is renewed every few minutes, so only the pace of renewals can be wrong.
    sink.push(if reason.contains("Renewing certificate ") {
        let act = Act::Write { part: Part::Spec, effect: Effect::Unknown { replaces: None }, change };
        Event { act, strength: Strength::Requested, ..base }
    } else {
        Event { act: Act::changed(Part::Spec, hash(reason), change), strength: Strength::Asserted, ..base }
    });
}
