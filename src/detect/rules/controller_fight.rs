//! Two writers take turns on one object, each undoing the other.
//!
//! Writes to the status are left out: a controller that reports on a fight is no party to it.

use crate::detect::draft::{Draft, unique};
use crate::detect::judge::{Demand, Judge};
use crate::detect::series::{Point, Series};
use crate::model::{Action, Proof, Rule, aspect};

pub fn find(series: &Series<'_>, _: &[Series<'_>], judge: &Judge<'_>) -> Option<Draft> {
    if !series.is(Action::Write, aspect::SPEC) {
        return None;
    }
    // Where the changes are known, only those that come back count. Two writers may simply share an object.
    let writes = if series.shape.proof == Proof::Content { series.recurring() } else { series.points.clone() };
    let writer =
        |point: &Point| series.variant(point).map(|variant| variant.shape.writer()).filter(|writer| !writer.is_empty());
    let mut turns: Vec<(&str, Point)> =
        writes.iter().filter(|point| !point.is_retired).filter_map(|point| Some((writer(point)?, *point))).collect();
    turns.dedup_by_key(|(writer, _)| *writer);

    let demand = judge.proven(1);
    let takes_part =
        |name: &str| turns.iter().filter(|(writer, _)| *writer == name).count() as u64 + 1 >= demand.repeats;
    let parties: Vec<_> =
        series.variants.iter().copied().filter(|(_, variant)| takes_part(variant.shape.writer())).collect();
    let writers = unique(parties.iter().map(|(_, variant)| variant.shape.writer()));
    if writers.len() < 2 {
        return None;
    }
    let repeats = demand.repeats * 2 - 2;
    let demand = Demand { repeats, unclocked: Some(repeats), ..demand };
    let turns: Vec<Point> = turns.into_iter().map(|(_, point)| point).collect();
    let by_turns = judge.rule(&turns, series.has_clock, demand)?;
    let ruling = judge
        .rule(&writes, series.has_clock, demand)
        .filter(|ruling| ruling.ongoing == by_turns.ongoing)
        .unwrap_or(by_turns);
    Some(Draft {
        writers,
        program: None,
        ..Draft::from_variants(Rule::CONTROLLER_FIGHT, "writes", &parties, ruling, judge)
    })
}
