//! Crossplane's providers, which poll an external resource and update it only when it differs.

use super::profile::{KubeEvent, Profile, Sink, base, reference, value};
use crate::model::{Act, Change, Event, Naming, Part, Strength, hash};
use crate::parse::Record;

pub struct Crossplane;

impl Profile for Crossplane {
    /// A provider logs these only with `--debug`.
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let act = match &*record.message {
            "Successfully requested update of external resource" => update(),
            "Successfully requested creation of external resource" => Act::create(Naming::Own),
            _ => return None,
        };
        // `managed/<kind>.<group>` or `managed/<group>/<version>, kind=<kind>`
        let controller = value(record, "controller")?;
        let kind = controller.strip_prefix("managed/")?.rsplit('=').next()?.split('.').next();
        sink.push(Event {
            subject: reference(record, "request", kind)?,
            act,
            strength: Strength::Asserted,
            // The log echoes the Event too, and that is counted apart.
            template: hash(&record.message),
            controller,
            ..base(record)
        });
        Some(())
    }

    fn event(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
        let act = match event.reason {
            _ if event.is_warning => return None,
            "UpdatedExternalResource" => update(),
            "CreatedExternalResource" => Act::create(Naming::Own),
            // Said on every poll of a composite or a claim, or for as long as a deletion takes.
            "ComposeResources"
            | "SelectComposition"
            | "ConfigureCompositeResource"
            | "BindCompositeResource"
            | "DeletedExternalResource" => {
                sink.read_as_aside(event.base());
                return Some(());
            }
            _ => return None,
        };
        sink.push(Event { act, strength: Strength::Asserted, ..event.base() });
        Some(())
    }
}

fn update() -> Act<'static> {
    Act::changed(Part::Spec, 0, Change { reason: "the external resource never matches it", ..Change::default() })
}
