//! The times that hold for all the sources of one cluster.

use super::filter::Filter;
use crate::history::clock::{self, Clock};
use crate::history::{Frame, Input};
use crate::model::{MINUTE, Time};

/// A gather's files are fetched one after another, over about this long.
const GATHER_LENGTH: i64 = 10 * MINUTE;

/// `gather_times` says when each gather began, by the path of the file that says so.
pub fn of(inputs: &[&Input<'_>], gather_times: &[(String, Time)], filter: &Filter) -> Frame {
    let is_beside = |path: &str| {
        let folder = path.trim_end_matches(|c| c != '/');
        inputs.iter().any(|input| input.ledger.origin.name.starts_with(folder))
    };
    let stated = gather_times.iter().filter(|(path, _)| is_beside(path)).map(|(_, time)| *time).min();
    let facts = inputs.iter().map(|input| &input.ledger.facts);
    let dated = facts.clone().filter_map(|facts| Some(facts.dated()?.1)).max();
    let newest = dated.max(stated).or_else(|| clock::assume_newest(facts));
    let end_of = |input: &&Input<'_>| Some(Clock::of(&input.ledger.facts, newest).extent?.1);
    let bundled_end = inputs.iter().filter(|input| input.ledger.origin.container.is_some()).filter_map(end_of).max();
    let end = inputs.iter().filter_map(end_of).max().unwrap_or_default();
    Frame {
        newest,
        gather_time: stated.or(bundled_end.map(|end| Time(end.0 - GATHER_LENGTH))),
        since: filter.since.map_or(Time(i64::MIN), |bound| bound.time(end, dated.max(stated).is_some())),
        until: filter.until.map_or(Time(i64::MAX), |bound| bound.time(end, dated.max(stated).is_some())),
    }
}
