//! Flux. Its controllers reconcile on an interval and say so each time; only drift that they correct is a sign.

use super::profile::{KubeEvent, Profile, Sink};
use crate::model::{Act, Change, Event, Naming, Part, Strength, Subject, hash};
use crate::normalize::family;

pub struct Flux;

impl Profile for Flux {
    fn event(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
        match (event.subject.kind?, event.reason) {
            ("HelmRelease", "DriftCorrected") => {
                let change = Change { reason: "the cluster drifted from the release", ..Change::default() };
                sink.push(Event {
                    act: Act::changed(Part::Spec, 0, change),
                    strength: Strength::Asserted,
                    ..event.base()
                });
            }
            // With correction turned off this warns on every interval, and nothing is written.
            ("HelmRelease", "DriftDetected") => sink.read_as_aside(event.base()),
            ("Kustomization", "Progressing") => {
                event.message.lines().filter_map(|line| applied(line, event)).for_each(|change| sink.push(change))
            }
            _ => return None,
        }
        Some(())
    }
}

/// `Deployment/shop/web configured`, for each object that an apply changed.
fn applied<'a>(line: &'a str, event: &KubeEvent<'a>) -> Option<Event<'a>> {
    let (object, outcome) = line.split_once(' ')?;
    let (kind, key) = object.split_once('/')?;
    let act = match outcome {
        "configured" => Act::changed(Part::Spec, hash(outcome), Change::default()),
        "created" => Act::create(Naming::Own),
        _ => return None,
    };
    let subject = Subject::from_key(Some(kind), key);
    Some(family::fold(Event { subject, owner: Some(event.subject), act, label: line, ..event.base() }))
}
