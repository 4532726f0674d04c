//! One pass names many things. Folds the storms in one log that are only steps of another's passes.

use super::draft::Draft;
use crate::model::{Severity, Strength};
use crate::recognize::Action;

/// Of the storms that run together, the best known and then the first is the one to report.
pub fn fold(drafts: &mut Vec<Draft>) {
    let is_loud = |draft: &Draft| draft.ruling.severity == Severity::High && !draft.is_nameless;
    let rank = |draft: &&Draft| (vagueness(draft), draft.ruling.extent.map(|(first, _)| first));
    let Some(lead) = drafts.iter().filter(|draft| is_loud(draft)).min_by_key(rank).cloned() else { return };
    let is_step = |draft: &mut Draft| {
        let is_lesser = vagueness(draft) > vagueness(&lead) && keeps_step(draft, &lead);
        is_loud(draft)
            && draft.object.name != lead.object.name
            && starts_with(draft, &lead)
            && (draft.rests_on_words() || is_lesser)
    };
    let steps = Vec::from_iter(drafts.extract_if(.., is_step).map(|draft| draft.object));
    for draft in drafts.iter_mut().filter(|draft| draft.object == lead.object) {
        draft.related.extend(steps.iter().cloned());
    }
}

/// Whether the lines only name the thing, and how much of its identity is missing.
fn vagueness(draft: &Draft) -> (bool, u8) {
    let is_sure = draft.strength > Strength::Hinted || draft.action == Action::Error;
    let missing = u8::from(draft.object.kind.is_none()) + u8::from(draft.object.namespace.is_none());
    if is_sure { (false, 0) } else { (draft.action == Action::Mention, missing) }
}

fn starts_with(draft: &Draft, lead: &Draft) -> bool {
    let margin = lead.ruling.period.unwrap_or_default() * 2.0 + 1.0;
    draft.ruling.extent.zip(lead.ruling.extent).is_some_and(|((a, _), (b, _))| a.seconds_since(b).abs() <= margin)
}

/// It comes once in each of the lead's passes, give or take those that the ends of the log cut.
fn keeps_step(draft: &Draft, lead: &Draft) -> bool {
    draft.ruling.count.abs_diff(lead.ruling.count) <= 2 + lead.ruling.count / 50
}
