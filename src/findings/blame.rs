//! Names the parties that the source of a loop does not: who writes the object, and who undoes a repair.

use super::draft::{Draft, account_of};
use super::namesakes::{Namesakes, Sighting};
use crate::model::{Mood, Role, Rule, SECOND, SourceType, Strength};
use crate::normalize::kind;
use crate::recognize::Action;

/// A repair follows the write that it undoes within this time.
const REACTION: i64 = 2 * SECOND;
/// So many of the latest repairs are looked at, and it takes half as many to see a pattern.
const REPAIRS: usize = 8;

pub fn assign(draft: &mut Draft, namesakes: &Namesakes<'_>) {
    let is_same = |(_, track): &Sighting<'_>| {
        let other = track.shape().subject();
        let kinds = draft.object.kind.as_deref().zip(other.kind);
        kinds.is_none_or(|(a, b)| a == b || kind::is_spelling_of(b, a)) && track.shape().action.alters()
    };
    let writes: Vec<Sighting<'_>> = namesakes.near(&draft.object).into_iter().filter(is_same).collect();
    if draft.rule == Rule::REPEATED_UPDATE && draft.source_type == SourceType::Log && draft.strength == Strength::Proven
    {
        add_rival(draft, &writes);
    }
    if draft.is_storm() && draft.error.is_none() && draft.ruling.ongoing == Some(true) {
        draft.reason = draft.reason.take().or_else(|| standing_complaint(draft, namesakes));
    }
    if draft.program.is_none() && draft.writers.is_empty() {
        let known =
            writes.iter().map(|(_, track)| *track).filter(|track| matches!(track.shape().action, Action::Request(_)));
        let busiest = known.filter(|track| track.count() * 2 >= draft.ruling.count).max_by_key(|track| track.count());
        draft.writers.extend(busiest.map(|track| track.shape().writer().to_owned()));
        draft.program = account_of(&draft.writers).map(str::to_owned);
    }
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

/// A fight is often logged only by the side that repairs it. The other says that it applied the object, just before.
fn add_rival(draft: &mut Draft, writes: &[Sighting<'_>]) -> Option<()> {
    let repairer = draft.program.clone()?;
    let repairs: Vec<i64> =
        draft.ruling.timeline.iter().rev().filter(|step| step.count == 1).map(|step| step.to.0).take(REPAIRS).collect();
    let others = writes.iter().filter(|(history, _)| {
        history.source_type == SourceType::Log && history.program.is_some_and(|program| program != repairer)
    });
    let leads = |(history, track): &Sighting<'_>| {
        let touches = history.series(track.shape().track).filter(|series| series.has_clock)?.samples;
        // The line may be logged when the request returns, which a quick repair can overtake.
        let lead = |repair: &i64| {
            touches.iter().rev().map(|touch| repair - touch.at).find(|lead| (-REACTION / 20..=REACTION).contains(lead))
        };
        let leads: Vec<i64> = repairs.iter().filter_map(lead).collect();
        let since_first = touches.iter().filter(|touch| repairs.last().is_some_and(|first| touch.at >= *first)).count();
        (leads.len() >= REPAIRS / 2 && leads.len() * 4 >= repairs.len() * 3 && since_first <= repairs.len() * 4)
            .then_some(leads)
    };
    let ((history, _), leads) =
        others.filter_map(|other| Some((other, leads(other)?))).max_by_key(|(_, leads)| leads.len())?;
    let rival = history.program?;
    draft.inferences.push(format!(
        "Probably {rival} undoes what {repairer} repairs: its log shows it writing this object within {} ms of {} of the last {} repairs.",
        leads.iter().map(|lead| lead.abs()).max()? / 1000 + 1,
        leads.len(),
        repairs.len(),
    ));
    (draft.rule, draft.writers) = (Rule::CONTROLLER_FIGHT, vec![rival.to_owned(), repairer]);
    (draft.program, draft.controller, draft.pod) = (Some(rival.to_owned()), None, super::draft::pod_of(history));
    Some(())
}
