//! Two writers take turns on one object, each undoing the other.
//!
//! A write to the spec and one to the status are no fight: a controller that reports on a fight is no party to it.

use std::cmp::Reverse;

use crate::detect::case::Case;
use crate::detect::decision::{Decision, Loop, Miss};
use crate::detect::pace::merged;
use crate::history::{Series, Variant};
use crate::model::{Novelty, Part, Rule, Sample, Strength};
use crate::recognize::Action;

const WRITES_PER_TURN: usize = 4;
const LONGEST_TURN: usize = WRITES_PER_TURN * WRITES_PER_TURN;

pub fn find<'a>(series: &Series<'a>, case: &Case<'_, 'a>) -> Decision<'a> {
    let arena = arena_of(series.shape.action).ok_or(Miss::Unconcerned)?;
    let sides: Vec<&Series<'a>> = case.with(|action| arena_of(action) == Some(arena)).collect();
    if !std::ptr::eq(sides[0], series) {
        return Err(Miss::Unconcerned);
    }
    // Where the changes are known, only those that come back count. Two writers may simply share an object.
    let counts = |side: &Series<'_>, sample: &Sample| {
        matches!(side.shape.action, Action::Request(_)) || sample.novelty != Novelty::Unique
    };
    let mut turns: Vec<(Sample, &'a str)> = Vec::new();
    for side in &sides {
        // Each writer's requests are a series of their own, so even the old ones are known to be its.
        let writer = |sample: &Sample| match side.shape.action {
            _ if sample.is_detailed() => side.variant(sample.variant).map(|variant| variant.shape.writer()),
            Action::Request(_) if sample.repeats == 1 => Some(side.shape.writer()),
            _ => None,
        };
        let known = side.samples.iter().filter(|sample| counts(side, sample));
        let known = known.filter_map(|sample| Some((*sample, writer(sample)?)));
        turns.extend(known.filter(|(_, writer)| !writer.is_empty()));
    }
    turns.sort_by_key(|(sample, _)| (sample.at, sample.line));
    // What one writer does alone, before a fight or after it, is no part of it.
    let runs = Vec::from_iter(turns.chunk_by(|(_, a), (_, b)| a == b).map(<[_]>::len));
    let all_writes: usize = runs.iter().map(|run| *run.min(&LONGEST_TURN)).sum();
    turns.drain(..runs.first().map_or(0, |run| run - 1));
    turns.dedup_by_key(|(_, writer)| *writer);

    let policy = case.policy();
    let (is_status, is_blind) = (arena == Part::Status, matches!(series.shape.action, Action::Request(_)));
    // Several controllers often share a status, each with fields of its own.
    let row = if is_status && is_blind { policy.write_storm } else { policy.repeated };
    let takes_part = |name: &str| turns.iter().filter(|(_, writer)| *writer == name).count() as u64 * 2 >= row.repeats;
    let mut variants: Vec<_> = sides.iter().flat_map(|side| side.variants.iter().copied()).collect();
    variants.retain(|(_, variant)| takes_part(variant.shape.writer()));
    variants.sort_by_key(|(_, variant)| Reverse((variant.count, variant.last_line)));
    let parties = indexmap::IndexSet::<&str>::from_iter(variants.iter().map(|(_, variant)| variant.shape.writer()));

    // A rival is answered with a write or two. Many are the work that it asked for.
    let is_request = is_blind && all_writes > turns.len() * WRITES_PER_TURN;
    if parties.len() < 2 || is_request || (is_status && !is_blind && !is_contested(parties[0], &variants)) {
        return Err(Miss::Unconcerned);
    }

    let turns: Vec<Sample> =
        turns.into_iter().filter(|(_, writer)| parties.contains(writer)).map(|(sample, _)| sample).collect();
    // People ask a controller for things, and it clears the request each time.
    let by_turns = match variants.iter().any(|(_, variant)| variant.shape.strength == Strength::ByHand) {
        true => case.trial(series).test_without_band(policy.persistent, &turns),
        false => case.test_some(row, series, &turns),
    }?;
    let in_fight =
        sides.iter().filter(|side| side.variants.iter().any(|(_, variant)| parties.contains(variant.shape.writer())));
    let is_in_turns = |sample: &Sample| !is_blind || (turns[0].at..=turns[turns.len() - 1].at).contains(&sample.at);
    let writes = Vec::from_iter(in_fight.map(|side| side.select(|sample| counts(side, sample) && is_in_turns(sample))));
    let by_writes = case.test_some(row, series, &merged(writes.iter().map(Vec::as_slice))).ok();
    let ruling = by_writes.filter(|ruling| ruling.ongoing == by_turns.ongoing).unwrap_or(by_turns);
    let parties = Vec::from_iter(parties);
    Ok(Loop { variants, parties, cause: None, ..Loop::new(Rule::CONTROLLER_FIGHT, "writes", series, ruling) })
}

/// Another writer changes a field that this one does, or one above or below it.
fn is_contested(writer: &str, variants: &[(&str, &Variant)]) -> bool {
    let fields = |are_own: bool| {
        let shapes = variants.iter().map(|(_, variant)| &variant.shape);
        shapes.filter(move |shape| (shape.writer() == writer) == are_own).flat_map(|shape| shape.fields().lines())
    };
    fields(true).any(|own| fields(false).any(|other| own.starts_with(other) || other.starts_with(own)))
}

/// Writes fight only within the spec, or within the status.
fn arena_of(action: Action) -> Option<Part> {
    match action {
        Action::Request(Part::Status) | Action::Change(Part::Status) => Some(Part::Status),
        Action::Request(Part::Spec | Part::OwnRecord) | Action::Change(Part::Spec) => Some(Part::Spec),
        _ => None,
    }
}
