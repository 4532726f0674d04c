//! Adds to the coverage what only a live cluster's capture knows: what was watched, and what could not be.

use super::shared::Shared;
use super::{Filter, lock};
use crate::findings::NO_SUCH_OBJECT;
use crate::input::cluster::Manifest;
use crate::model::{Coverage, Object};

pub fn cover(shared: &Shared, coverage: &mut Coverage) {
    for manifest in lock(&shared.captures).values() {
        // Where a watch was open, hearing of no object means that none was written.
        if was_watched(&shared.request.filter, manifest) {
            coverage.blockers.retain(|blocker| blocker != NO_SUCH_OBJECT);
            coverage.notes.retain(|note| note != NO_SUCH_OBJECT);
        }
        manifest.blockers.iter().for_each(|blocker| coverage.block(blocker.clone()));
        coverage.notes.extend_from_slice(&manifest.notes);
    }
}

/// A filter by name never is, because a capture cannot tell a quiet object from a mistyped one.
fn was_watched(filter: &Filter, Manifest { kinds, namespaces, .. }: &Manifest) -> bool {
    let any_namespace = Filter { namespaces: Vec::new(), ..filter.clone() };
    let of_kind = |kind: &String| Object { kind: Some(kind.clone()), ..Object::default() };
    let is_picked = |namespace: &String| filter.namespaces.iter().any(|glob| glob.is_match(namespace));
    kinds.iter().any(|kind| any_namespace.matches_object(&of_kind(kind)))
        && (filter.namespaces.is_empty() || namespaces.is_empty() || namespaces.iter().any(is_picked))
}
