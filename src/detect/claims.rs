//! Decides how far to believe a verb in a message.
//!
//! `Updating` is often printed for every object on every pass. It shows a loop when it comes in a storm, or when the
//! object's neighbours are reconciled again and again too, and do without the line.

use super::judge::{Demand, Judge};
use super::series::Series;
use crate::model::{Action, MINUTE};

pub fn demand(claim: &Series<'_>, judge: &Judge<'_>) -> Demand {
    let storm = judge.storm(judge.thresholds.writes_per_minute);
    let slow = Demand { gap: 60 * MINUTE, finished: storm.finished, unclocked: None, ..judge.proven(2) };
    if claim.count() >= slow.repeats && stands_out(claim, judge) { slow } else { storm }
}

fn stands_out(claim: &Series<'_>, judge: &Judge<'_>) -> bool {
    let objects = &judge.objects;
    let actor = claim.shape.actor();
    let enough = judge.proven(1).repeats;
    let passes = |all: &[Series<'_>]| {
        all.iter()
            .filter(|series| matches!(series.shape.action, Action::Pass | Action::PassEnd))
            .map(Series::count)
            .max()
    };
    // A status follows the world, and a line that comes on few passes has its own reasons.
    let is_habit = passes(&objects.series(actor)).is_none_or(|passes| claim.count() * 4 >= passes);
    let label = claim.shape.label().to_lowercase();
    // "Adding or updating" is said before looking at what is there, so it claims no write.
    if !is_habit || label.contains("status") || label.contains(" or updat") {
        return false;
    }
    let (mut alike, mut reconciled) = (0, 0);
    for (object, all) in
        objects.sample().iter().map(|all| (all[0].shape.subject(), all)).filter(|(object, _)| *object != actor)
    {
        let says_the_same = |series: &Series<'_>| {
            series.shape.template == claim.shape.template && series.count() >= enough && series.shape.actor() != actor
        };
        alike += usize::from(all.iter().any(says_the_same));
        reconciled += usize::from(object.kind == actor.kind && passes(all) >= Some(enough));
    }
    reconciled > alike * 3
}
