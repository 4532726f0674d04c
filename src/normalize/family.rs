//! Objects that replace each other under generated or numbered names.

use super::name;
use crate::model::{Act, Event, Naming, Strength, Subject};

/// The name that an object shares with its family, if it is one of a family.
pub fn stem(subject: Subject<'_>) -> Option<&str> {
    let stem = match subject.name.rsplit_once('-') {
        // A StatefulSet's pods are numbered too, but stand side by side.
        Some((stem, number)) if !subject.is_a_pod() && number.len() <= 5 && number.parse::<u32>().is_ok() => stem,
        // `generateName` need not end in a dash.
        None if subject.is_a_pod() => name::without_random_end(subject.name),
        _ => name::without_random_suffix(subject.name),
    };
    (stem != subject.name).then_some(stem)
}

/// Makes a create or delete of one of a family an event about its owner, or else about the stem of its name.
#[inline]
pub fn fold(mut event: Event<'_>) -> Event<'_> {
    let (Act::Create { naming, .. } | Act::Delete { naming }) = &mut event.act else { return event };
    let is_said = event.strength == Strength::Hinted;
    let is_sure =
        |stem: &&str| !is_said || (!event.subject.is_a_pod() && event.owner.is_some_and(|owner| owner.name == *stem));
    match stem(event.subject).filter(is_sure) {
        Some(stem) => {
            *naming = Naming::Generated;
            event.subject = event
                .owner
                .take()
                .filter(|owner| owner.name == stem)
                .unwrap_or(Subject { name: stem, ..event.subject });
        }
        // A pod is replaced under its own name in every rollout of a StatefulSet or a static pod.
        None if event.subject.is_a_pod() && !is_said => *naming = Naming::Rolled,
        None => {}
    }
    event
}
