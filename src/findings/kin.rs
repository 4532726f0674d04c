//! Tells when the loop of an object only follows that of its owner, its child, its original or a namesake.

use std::cmp::Reverse;

use super::draft::Draft;
use crate::model::{Cause, Naming, Object, Part, Rule, Severity, SourceType, Strength};
use crate::normalize::kind;
use crate::programs::olm::CSV;
use crate::recognize::Action;

/// An owner that rewrites more children than this is itself the story.
pub const MOST_CHILDREN: usize = 3;
/// The first turns of a loop set the others off within this many seconds.
const SETTLING: f64 = 15.0;

/// Of two drafts that may each be the cause, the heavier is.
pub fn weight(draft: &Draft) -> (Severity, bool, u64, &Object) {
    (draft.ruling.severity.min(Severity::Medium), draft.object.kind.is_some(), draft.ruling.count, &draft.object)
}

pub fn explains(culprit: &Draft, effect: &Draft, children_of_culprit: usize) -> bool {
    is_copy(culprit, effect)
        || (culprit.object.kind.is_some() && effect.is_generated_by(&culprit.object))
        || is_owned(culprit, effect, children_of_culprit)
        || is_namesake(culprit, effect)
        || follows(effect, culprit)
}

/// A table or an audit log does not mark OLM's copies, but they are rewritten a little less often than the original.
fn is_copy(culprit: &Draft, effect: &Draft) -> bool {
    let is_csv = |draft: &Draft| draft.object.is_kind(CSV) && draft.object.name == effect.object.name;
    let rule = |draft: &Draft| Reverse(draft.rule.precedence());
    is_csv(culprit)
        && is_csv(effect)
        && matches!(effect.source_type, SourceType::Audit | SourceType::Watch)
        && effect.error.is_none()
        && (rule(culprit), weight(culprit)) > (rule(effect), weight(effect))
}

/// An owner that is only reconciled follows its child's loop. Otherwise the children follow the owner's.
fn is_owned(culprit: &Draft, effect: &Draft, children_of_culprit: usize) -> bool {
    let follows_child = effect.is_storm() && effect.cause.is_none() && culprit.owner.as_ref() == Some(&effect.object);
    follows_child
        || (effect.owner.as_ref() == Some(&culprit.object)
            && (!culprit.is_storm() || children_of_culprit > MOST_CHILDREN))
}

/// An object that is only reconciled, at the pace at which one that is named after it is changed, is its owner.
pub fn keeps_step(culprit: &Draft, effect: &Draft) -> bool {
    let is_in_step = |(changed, reconciled): (f64, f64)| (0.4..=1.25).contains(&(reconciled / changed));
    effect.is_storm()
        && !culprit.is_storm()
        && effect.error.is_none()
        && culprit.ruling.period.zip(effect.ruling.period).is_some_and(is_in_step)
}

/// The same object without its kind, perhaps with a suffix such as Helm's `.v1`, or one that an operator keeps beside
/// it under the same name.
fn is_namesake(culprit: &Draft, effect: &Draft) -> bool {
    let (cause, object) = (&culprit.object, &effect.object);
    // At cluster scope, many unrelated objects are called `cluster`.
    let is_companion = effect.is_storm() && !culprit.is_storm() && object.namespace.as_deref() != Some("");
    let is_version = object.name.strip_prefix(&cause.name).is_some_and(|suffix| suffix.starts_with('.'));
    (cause.name == object.name || (is_version && object.kind.is_none() && culprit.ruling.count == effect.ruling.count))
        && cause.may_share_namespace(object)
        && cause.kind.is_some()
        && (object.kind.is_none() || is_companion)
}

/// Unrelated loops often share a timer, and related objects may each have a loop of their own. So it takes both: the
/// two belong together, and they start and stop together.
pub fn follows(effect: &Draft, culprit: &Draft) -> bool {
    let is_owned = is_kept_by(effect, &culprit.object) || is_kept_by(culprit, &effect.object);
    let (ours, theirs) = (&effect.object, &culprit.object);
    let is_named_alike = ours.namespace.as_deref().is_some_and(|namespace| !namespace.is_empty())
        && ours.namespace == theirs.namespace
        && (&ours.kind, &ours.group) != (&theirs.kind, &theirs.group)
        && theirs.name.strip_prefix(&ours.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    let is_in_step =
        effect.ruling.period.zip(culprit.ruling.period).is_some_and(|(a, b)| (a - b).abs() <= a.max(b) / 20.0);
    let fits = match effect.action {
        // Each turn of the loop makes one, for the reason that the log gives.
        Action::Create(Naming::Generated) | Action::Delete(Naming::Generated) => {
            ours.name == theirs.name && is_named_alike && culprit.reason.is_some()
        }
        _ if effect.rule != Rule::REPEATED_UPDATE && !effect.is_storm() => false,
        // A write of the spec may be what sets the others off.
        _ if effect.action.written() == Some(Part::Spec)
            && effect.strength > Strength::Hinted
            && effect.cause.is_none() =>
        {
            is_kept_by(effect, theirs)
        }
        _ => is_owned || (is_named_alike && is_in_step),
    };
    fits && !is_explained(effect) && is_explained(culprit) && run_together(effect, culprit)
}

fn is_kept_by(child: &Draft, owner: &Object) -> bool {
    child.keeper.as_ref().is_some_and(|keeper| {
        let kinds = owner.kind.as_deref().zip(keeper.kind.as_deref());
        keeper.name == owner.name
            && kinds.is_some_and(|(spelled, kind)| kind::is_spelling_of(spelled, kind))
            && (owner.group.is_none() || owner.group == keeper.group)
            && (owner.namespace.as_deref() == Some("") || owner.may_share_namespace(&child.object))
    })
}

/// Idle writes and conflicts come with any busy controller, and so explain nothing.
fn is_explained(draft: &Draft) -> bool {
    let is_telling = |cause: &Cause| ![Cause::NO_OP_WRITE, Cause::CONFLICT].contains(cause);
    draft.cause.as_ref().is_some_and(is_telling)
        || draft.reason.is_some()
        || draft.undoing_webhook().is_some()
        || !(draft.fields.is_empty() && draft.cycle.is_empty())
        || draft.rule == Rule::CONTROLLER_FIGHT
        || draft.action == Action::Create(Naming::Own)
}

/// The effect lies within the culprit's time, and fills it.
fn run_together(effect: &Draft, culprit: &Draft) -> bool {
    let margin = SETTLING + 2.0 * culprit.ruling.period.unwrap_or_default();
    effect.ruling.extent.zip(culprit.ruling.extent).is_some_and(|((a_first, a_last), (b_first, b_last))| {
        a_first.seconds_since(b_first).abs() <= margin && a_last.seconds_since(b_last).abs() <= margin
    })
}
