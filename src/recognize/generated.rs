//! Objects that replace each other under generated or numbered names.

use crate::model::{Action, Event, Proof, Subject, aspect, hash};
use crate::normalize::name;

/// Makes a create or delete of such an object an event about its owner, or else about the stem of its name.
#[inline]
pub fn fold(event: Event<'_>) -> Event<'_> {
    if !matches!(event.action, Action::Create | Action::Delete) {
        return event;
    }
    let Subject { kind, name: full_name, .. } = event.subject;
    let is_pod = kind.is_some_and(|kind| kind.eq_ignore_ascii_case("Pod"));
    let stem = match full_name.rsplit_once('-') {
        // A StatefulSet's pods are numbered too, but stand side by side.
        Some((stem, number)) if !is_pod && number.len() <= 5 && number.parse::<u32>().is_ok() => stem,
        _ => name::without_random_suffix(full_name),
    };
    let is_doubtful = event.proof == Proof::Claimed && (is_pod || event.owner.is_none_or(|owner| owner.name != stem));
    if stem == full_name || is_doubtful {
        return event;
    }
    let subject = event.owner.filter(|owner| owner.name == stem).unwrap_or(Subject { name: stem, ..event.subject });
    Event { subject, aspect: aspect::GENERATED, token: hash(full_name), owner: None, ..event }
}
