//! Crossplane's providers, which poll an external resource and update it only when it differs.

use super::profile::{KubeEvent, Profile, Sink};
use crate::model::{Act, Change, Event, Naming, Part, Strength};

pub struct Crossplane;

impl Profile for Crossplane {
    fn event(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
        let act = match event.reason {
            "UpdatedExternalResource" => Act::changed(
                Part::Spec,
                0,
                Change { reason: "the external resource never matches it", ..Change::default() },
            ),
            "CreatedExternalResource" => Act::create(Naming::Own),
            // Said of a composite on every poll.
            "ComposeResources" | "SelectComposition" | "ConfigureCompositeResource" | "BindCompositeResource"
                if !event.is_warning =>
            {
                sink.read_as_aside(event.base());
                return Some(());
            }
            _ => return None,
        };
        sink.push(Event { act, strength: Strength::Asserted, ..event.base() });
        Some(())
    }
}
