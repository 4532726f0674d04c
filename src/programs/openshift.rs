//! OpenShift's smaller operators, of which one or two lines each are known.

use super::profile::{Profile, Sink, base};
use crate::model::{Act, Change, Event, Part, Strength, Subject};
use crate::parse::{Record, Text};

pub struct OpenShift;

impl Profile for OpenShift {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let message = &*record.message;
        // The network operator marks the two ends of a pass, and logs every object in between as being reconciled.
        let network = |act: Act<'static>| {
            let subject =
                Subject { group: Some("operator.openshift.io"), ..Subject::from_key(Some("Network"), "/cluster") };
            Event { subject, act, ..base(record) }
        };
        match message.bytes().next()? {
            // The image registry operator logs every watch event, lease renewals included.
            b'a' => ["add event to workqueue due to ", "add event to image pruner workqueue due to "]
                .iter()
                .any(|start| message.starts_with(start))
                .then_some(()),
            // The package server refreshes a cache in memory.
            b'u' if message.starts_with("updating PackageManifest based on CatalogSource changes") => Some(()),
            b'u' => service_ca(message.strip_prefix("updating ")?, base(record), sink),
            b'R' => {
                (message == "Reconciling Network.operator.openshift.io cluster").then(|| sink.push(network(Act::PASS)))
            }
            b'O' => (message == "Operconfig Controller complete").then(|| sink.push(network(Act::PassEnd))),
            _ => None,
        }
    }
}

/// `<kind> [<namespace>/]<name> … with the service signing CA bundle`, logged only when the bundle is not its own.
fn service_ca(rest: &str, base: Event<'_>, sink: &mut impl Sink) -> Option<()> {
    let mut words = rest.cut("with the service signing CA bundle")?.0.split(' ');
    let subject = Subject::from_key(Some(words.next()?), words.next()?);
    let act =
        Act::changed(Part::Spec, 0, Change { reason: "its CA bundle was removed or replaced", ..Change::default() });
    sink.push(Event { subject, act, strength: Strength::Proven, controller: "service-ca", ..base });
    Some(())
}
