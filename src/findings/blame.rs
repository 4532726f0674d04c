//! Names what the source of a loop does not: who writes the object, whom to file against, and why it is stuck.

use super::draft::{Draft, account_of};
use super::namesakes::{Namesakes, Sighting};
use crate::model::{Cause, Mood, Role, Rule};
use crate::programs::kube_controller_manager;
use crate::recognize::{Action, MUTATED_BY};

pub fn assign(draft: &mut Draft, namesakes: &Namesakes<'_>) {
    spare_kubernetes(draft);
    let undoing = |names: &str| {
        format!(
            "Probably a webhook undoes what the controller asks for: the audit log marks the requests as mutated by {names}."
        )
    };
    draft.inferences.extend(draft.undoing_webhook().map(undoing));
    if draft.is_storm() && (draft.error.is_none() || draft.cause == Some(Cause::CONFLICT)) {
        draft.reason = draft.reason.take().or_else(|| reason_for_trying(draft, namesakes));
    }
    if draft.is_storm() && draft.error.is_none() && draft.ruling.ongoing == Some(true) {
        draft.reason = draft.reason.take().or_else(|| standing_complaint(draft, namesakes));
    }
    if draft.program.is_none() && draft.writers.is_empty() {
        let writes = namesakes.writes_to(&draft.object);
        let known =
            writes.iter().map(|(_, track)| *track).filter(|track| matches!(track.shape().action, Action::Request(_)));
        let busiest = known.filter(|track| track.count() * 2 >= draft.ruling.count).max_by_key(|track| track.count());
        draft.writers.extend(busiest.map(|track| track.shape().writer().to_owned()));
        draft.program = account_of(&draft.writers).map(str::to_owned);
    }
}

/// Between one of Kubernetes' own controllers and another, it is the other that has to give way.
fn spare_kubernetes(draft: &mut Draft) -> Option<()> {
    let others = Vec::from_iter(draft.writers.iter().filter(|user| !kube_controller_manager::is_own(user)).cloned());
    let is_duel =
        [Rule::CONTROLLER_FIGHT, Rule::RECREATE_LOOP].contains(&draft.rule) && others.len() < draft.writers.len();
    if is_duel && draft.program.as_deref().is_none_or(kube_controller_manager::is_own) {
        (draft.program, draft.controller, draft.pod) = (Some(account_of(&others)?.to_owned()), None, None);
    }
    Some(())
}

/// A write that each pass tries in vain is no loop of its own, but its line may say why it is tried.
fn reason_for_trying(draft: &Draft, namesakes: &Namesakes<'_>) -> Option<String> {
    let tries =
        namesakes.writes_to(&draft.object).into_iter().filter(|(_, track)| track.count() * 2 >= draft.ruling.count);
    let quotes = tries.filter_map(|(_, track)| track.variants.first()?.quotes.last());
    quotes
        .map(|quote| quote.texts().reason)
        .filter(|reason| !reason.is_empty() && !reason.starts_with(MUTATED_BY))
        .min()
        .map(str::to_owned)
}

/// The message of the state that the object was last seen to enter, unless all was well.
fn standing_complaint(draft: &Draft, namesakes: &Namesakes<'_>) -> Option<String> {
    let is_state = |(_, track): &Sighting<'_>| {
        track.shape().action == Action::Transition(Role::State)
            && track.shape().subject().kind == draft.object.kind.as_deref()
    };
    let latest = |(history, track): Sighting<'_>| {
        let series = history.series(track.shape().track)?;
        let last = *series.samples.last()?;
        let state = series.variant(last.variant)?;
        Some((last.at, state.shape.mood != Mood::Good, state.quotes.last()?.texts().detail.to_owned()))
    };
    let (_, is_complaint, message) =
        namesakes.near(&draft.object).into_iter().filter(is_state).filter_map(latest).max()?;
    (is_complaint && !message.is_empty()).then_some(message)
}
