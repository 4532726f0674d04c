//! What a rule decides about a series: a loop, or why it is none.

use std::cmp::Reverse;

use super::pace::{mean_gap, present_gap, span};
use super::policy::Row;
use crate::history::{Series, Variant};
use crate::model::{Activity, Cause, Cycles, Excuse, Rule, SECOND, Sample, Severity, Time, count};

const TIMELINE_STRETCHES: usize = 120;

pub type Decision<'a> = Result<Loop<'a>, Miss>;

#[derive(Clone, Copy, Debug)]
pub enum Miss {
    /// The rule is not about evidence of this kind.
    Unconcerned,
    Below(Row, Seen),
    Excused(Excuse),
}

/// What there was, to set beside a row.
#[derive(Clone, Copy, Debug)]
pub struct Seen {
    pub repeats: u64,
    /// The mean gap and the time from first to last, with a clock.
    pub pace: Option<(i64, i64)>,
    /// They met the row for a while, but too briefly, or they stopped.
    pub was_hot: bool,
}

impl Seen {
    pub fn of(samples: &[Sample], has_clock: bool) -> Seen {
        let pace = mean_gap(samples).filter(|_| has_clock).map(|gap| (gap, span(samples)));
        Seen { repeats: count(samples), pace, was_hot: false }
    }
}

/// How bad a loop is, how often and when it repeated, and whether it is still going.
#[derive(Clone, Debug)]
pub struct Ruling {
    /// The name of the row.
    pub basis: &'static str,
    pub severity: Severity,
    pub ongoing: Option<bool>,
    pub count: u64,
    pub extent: Option<(Time, Time)>,
    /// The present time between repeats, in seconds.
    pub period: Option<f64>,
    pub timeline: Vec<Activity>,
}

impl Ruling {
    /// Describes `samples`, with a severity and an ending that the caller knows.
    pub fn of(
        basis: &'static str,
        samples: &[Sample],
        has_clock: bool,
        severity: Severity,
        ongoing: Option<bool>,
    ) -> Ruling {
        let clocked = if has_clock { samples } else { &[] };
        Ruling {
            basis,
            severity,
            ongoing,
            count: count(samples),
            extent: clocked.first().zip(clocked.last()).map(|(first, last)| (Time(first.at), Time(last.at))),
            period: present_gap(clocked).map(seconds),
            timeline: timeline(clocked),
        }
    }

    pub fn capped(self, cap: Severity) -> Ruling {
        Ruling { severity: self.severity.min(cap), ..self }
    }

    pub fn minor(self) -> Ruling {
        self.capped(Severity::Low)
    }

    /// Counts turns of so many events each.
    pub fn in_turns_of(self, events: u64) -> Ruling {
        let period = self.period.map(|period| (period * events as f64 * 1000.0).round() / 1000.0);
        Ruling { count: (self.count / events).max(1), period, ..self }
    }
}

/// The most severe, and the first of equals. With none, the first miss, unless another names an excuse.
pub fn strongest(rulings: impl IntoIterator<Item = Result<Ruling, Miss>>) -> Result<Ruling, Miss> {
    let rank = |ruling: &Result<Ruling, Miss>| match ruling {
        Ok(ruling) => 3 + ruling.severity as u8,
        Err(Miss::Excused(_)) => 2,
        Err(Miss::Below(..)) => 1,
        Err(Miss::Unconcerned) => 0,
    };
    rulings.into_iter().min_by_key(|ruling| Reverse(rank(ruling))).unwrap_or(Err(Miss::Unconcerned))
}

/// A loop as one rule saw it in one history.
#[derive(Clone, Debug)]
pub struct Loop<'a> {
    pub rule: Rule,
    pub ruling: Ruling,
    pub unit: &'static str,
    /// The variants that show it, the commonest first, each with its source.
    pub variants: Vec<(&'a str, &'a Variant)>,
    pub cause: Option<Cause>,
    pub cycles: Option<Cycles>,
    /// The states of a flap, in order.
    pub cycle: Vec<&'a str>,
    /// Those who take part, where the commonest variants do not name them all.
    pub parties: Vec<&'a str>,
    pub error: Option<&'a str>,
    pub is_never_idle: bool,
}

impl<'a> Loop<'a> {
    pub fn new(rule: Rule, unit: &'static str, series: &Series<'a>, ruling: Ruling) -> Loop<'a> {
        Loop {
            rule,
            ruling,
            unit,
            variants: series.variants.clone(),
            cause: series.main().shape.cause.clone(),
            cycles: None,
            cycle: Vec::new(),
            parties: Vec::new(),
            error: None,
            is_never_idle: false,
        }
    }

    pub fn main(&self) -> &'a Variant {
        self.variants[0].1
    }
}

pub fn seconds(micros: i64) -> f64 {
    (micros as f64 / 1000.0).round() / 1000.0
}

fn timeline(samples: &[Sample]) -> Vec<Activity> {
    let width = span(samples) / TIMELINE_STRETCHES as i64;
    let mut stretches: Vec<Activity> = Vec::new();
    let mut before: Option<&Sample> = None;
    for sample in samples {
        let from = Time(before.filter(|_| sample.repeats > 1).map_or(sample.at, |before| before.at));
        let (to, count) = (Time(sample.at), u64::from(sample.repeats));
        match stretches.last_mut() {
            Some(open) if to.0 - open.from.0 <= width.max(SECOND) => (open.to, open.count) = (to, open.count + count),
            _ => stretches.push(Activity { from, to, count }),
        }
        before = Some(sample);
    }
    stretches
}
