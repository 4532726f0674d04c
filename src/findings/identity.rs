//! Fills in the group, kind and namespace that one source leaves out and another gives.

use foldhash::HashSet;

use super::draft::Draft;
use super::namesakes::Namesakes;
use crate::model::{Object, Subject};
use crate::normalize::kind;

pub fn complete(drafts: &mut [Draft], namesakes: &Namesakes<'_>) {
    let looping: HashSet<Object> = drafts.iter().map(|draft| draft.object.clone()).collect();
    for draft in drafts.iter_mut().filter(|draft| !is_whole(&draft.object) && !draft.is_nameless) {
        let seen: HashSet<Subject<'_>> =
            namesakes.near(&draft.object).iter().map(|(_, track)| track.shape().subject()).collect();
        let others: Vec<Object> = seen.into_iter().map(Subject::to_object).collect();
        // Those that loop too say first what the unknown parts are.
        let fellows: Vec<Object> = others.iter().filter(|other| looping.contains(other)).cloned().collect();
        draft.object = completed(&completed(&draft.object, &fellows), &others);
    }
}

fn is_whole(object: &Object) -> bool {
    object.group.is_some()
        && object.namespace.is_some()
        && object.kind.as_deref().is_some_and(|kind| !kind::is_hint(kind))
}

/// Fills in each unknown part on which all the objects that fit agree.
fn completed(object: &Object, namesakes: &[Object]) -> Object {
    let hint = object.kind.as_deref().filter(|kind| kind::is_hint(kind));
    let known = Object { kind: object.kind.clone().filter(|_| hint.is_none()), ..object.clone() };
    let fits_hint =
        |other: &Object| hint.zip(other.kind.as_deref()).is_none_or(|(hint, kind)| kind::is_spelling_of(hint, kind));
    let fitting: Vec<&Object> = namesakes.iter().filter(|other| known.scope_fits(other) && fits_hint(other)).collect();
    let agreed = |part: fn(&Object) -> Option<&str>| {
        let mut values = fitting.iter().filter_map(|other| part(other));
        values.next().filter(|first| values.all(|value| value == *first)).map(str::to_owned)
    };
    let kind = known.kind.clone().or_else(|| agreed(|other| other.kind.as_deref().filter(|kind| !kind::is_hint(kind))));
    Object {
        group: known.group.or_else(|| kind.as_ref().and(agreed(|other| other.group.as_deref()))),
        kind: kind.or(object.kind.clone()),
        namespace: known.namespace.or_else(|| agreed(|other| other.namespace.as_deref())),
        name: known.name,
    }
}
