//! Whether a run watched a loop's controller for long enough that the loop would have shown.

use foldhash::HashMap;

use crate::config::thresholds::Thresholds;
use crate::detect::Policy;
use crate::model::{Finding, Rule, SourceStatus, Time};

/// Fewer repeats than this can hide between two records, whatever the rule asks for.
const FEWEST_REPEATS: u64 = 3;
/// A fast loop still gets this long to start, since controllers idle while their caches fill.
const SETTLING_SECONDS: f64 = 60.0;
/// With no clock, fewer records than this prove nothing unless the loop was seen in as few.
const FEWEST_RECORDS: u32 = 50;

/// How much a run saw from one point of view. A fleet holds millions of these, so it is small.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// Zero with no clock.
    seconds: u32,
    records: u32,
    cycles: Option<u16>,
}

impl Reach {
    /// `None` for a source that was not read to its end: the loop may be in the rest.
    pub fn of(status: SourceStatus, span: Option<(Time, Time)>, records: u64, cycles: Option<u64>) -> Option<Reach> {
        let records = if status == SourceStatus::Read { records } else { 0 };
        (!status.is_partial()).then(|| Reach {
            seconds: span.map_or(0, |(first, last)| last.seconds_since(first).ceil() as u32),
            records: records.try_into().unwrap_or(u32::MAX),
            cycles: cycles.map(|cycles| cycles.try_into().unwrap_or(u16::MAX)),
        })
    }

    fn longest(self, other: Reach) -> Reach {
        Reach {
            seconds: self.seconds.max(other.seconds),
            records: self.records.max(other.records),
            cycles: self.cycles.max(other.cycles),
        }
    }
}

/// A run's reach for each witness; `None` where one of the witness's sources was cut short.
#[derive(Debug, Default)]
pub struct Views<'a>(pub HashMap<&'a str, Option<Reach>>);

impl<'a> Views<'a> {
    pub fn add(&mut self, witness: &'a str, reach: Option<Reach>) {
        let known = self.0.entry(witness).or_insert(reach);
        *known = known.zip(reach).map(|(known, reach)| known.longest(reach));
    }

    /// The reach of each of these points of view that the run has.
    pub fn on(&self, witnesses: &[String]) -> impl Iterator<Item = Option<Reach>> {
        witnesses.iter().filter_map(|witness| self.0.get(witness.as_str()).copied())
    }
}

/// How long one must watch to see a particular loop, in each measure that its finding has.
#[derive(Clone, Copy, Debug)]
pub struct Need {
    pub cycles: Option<u64>,
    pub seconds: Option<f64>,
    pub records: u32,
}

impl Need {
    /// `views` are those of the run that found the loop.
    pub fn of(finding: &Finding, views: &Views, thresholds: &Thresholds) -> Need {
        let records =
            views.on(&finding.witnesses).flatten().map(|reach| reach.records).filter(|records| *records > 0).min();
        Need {
            cycles: finding.cycles.map(|cycles| cycles.total.saturating_mul(2).div_ceil(cycles.hit.max(1)).max(2)),
            seconds: seconds_to_see(finding, thresholds),
            // Half, because the loop's own records are gone once it is fixed.
            records: records.map_or(FEWEST_RECORDS, |records| (records / 2).max(FEWEST_RECORDS).min(records)),
        }
    }

    pub fn is_met_by(&self, reach: Reach) -> bool {
        match (self.cycles.zip(reach.cycles), self.seconds) {
            (Some((needed, cycles)), _) => u64::from(cycles) >= needed,
            (None, Some(needed)) => f64::from(reach.seconds) >= needed,
            (None, None) => reach.records >= self.records,
        }
    }
}

fn seconds_to_see(finding: &Finding, thresholds: &Thresholds) -> Option<f64> {
    let duration = finding.last_seen?.seconds_since(finding.first_seen?);
    // The usual period hides the pauses of a loop that comes in bursts.
    let mean_period = duration / finding.count.saturating_sub(1).max(1) as f64;
    let period = finding.period_seconds.unwrap_or_default().max(mean_period);
    let hopeless = Policy::new(thresholds).hopeless;
    let threshold = if finding.basis.as_deref() == Some(hopeless.name) {
        hopeless.repeats
    } else if finding.rule == Rule::FLAPPING_CONDITION {
        thresholds.flips.get().into()
    } else if finding.rule == Rule::REQUEUE_STORM || (finding.cause.is_none() && finding.fields.is_empty()) {
        thresholds.storm_repeats.get().into()
    } else {
        thresholds.proven_repeats.get().into()
    };
    let repeats = threshold.min(finding.count.saturating_sub(1)).max(FEWEST_REPEATS);
    (period > 0.0).then(|| (period * repeats as f64).max(SETTLING_SECONDS.min(duration / 2.0)))
}
