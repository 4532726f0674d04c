//! All that one history says about one subject, and the means to judge it.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::decision::{Miss, Ruling};
use super::episodes::Trial;
use super::neighbours::Neighbours;
use super::policy::{Policy, Row};
use super::windows::Windows;
use crate::history::{History, Series, Track};
use crate::model::{Lag, MINUTE, SECOND, Sample, Subject, hash};
use crate::recognize::Action;

/// client-go sends so many Events about an object at once, and then one in five minutes.
pub const EVENT_BURST: u64 = 25;
const EVENT_REFILL: i64 = 5 * MINUTE + 30 * SECOND;
const SERIES_REFRESH: i64 = 31 * MINUTE;

/// What the cases of one history share.
pub struct Court<'a> {
    pub history: &'a History<'a>,
    pub policy: &'a Policy,
    windows: Windows,
    neighbours: OnceLock<Neighbours>,
    /// The keys of the tracks of progress, by a hash of the name and any namespace.
    progress: OnceLock<HashMap<u64, HashSet<u64>>>,
}

impl<'a> Court<'a> {
    pub fn new(history: &'a History<'a>, policy: &'a Policy, windows: &Windows) -> Court<'a> {
        Court {
            history,
            policy,
            windows: windows.for_history(history),
            neighbours: OnceLock::new(),
            progress: OnceLock::new(),
        }
    }

    /// One log may give an object's kind on some lines and not on others, so the name decides.
    pub fn progress_of(&self, subject: Subject<'_>) -> impl Iterator<Item = Series<'a>> {
        let key = |subject: Subject<'_>| hash((subject.name, subject.namespace.unwrap_or_default()));
        let all = self.progress.get_or_init(|| {
            let mut all: HashMap<u64, HashSet<u64>> = HashMap::default();
            for shape in
                self.history.tracks().map(Track::shape).filter(|shape| matches!(shape.action, Action::Progress { .. }))
            {
                all.entry(key(shape.subject())).or_default().insert(shape.track);
            }
            all
        });
        all.get(&key(subject)).into_iter().flatten().filter_map(|track| self.history.series(*track))
    }

    pub fn neighbours(&self) -> &Neighbours {
        self.neighbours.get_or_init(|| Neighbours::of(self.history, self.policy.proven.repeats))
    }
}

pub struct Case<'c, 'a> {
    pub court: &'c Court<'a>,
    pub subject: Subject<'a>,
    pub all: Vec<Series<'a>>,
}

impl<'c, 'a> Case<'c, 'a> {
    pub fn of(court: &'c Court<'a>, subject: Subject<'a>) -> Case<'c, 'a> {
        Case { court, subject, all: court.history.about(subject) }
    }

    /// `None` if none of these tracks has an event in the frame.
    pub fn of_tracks(court: &'c Court<'a>, keys: &[u64]) -> Option<Case<'c, 'a>> {
        let all: Vec<Series<'a>> = keys.iter().filter_map(|key| court.history.series(*key)).collect();
        Some(Case { court, subject: all.first()?.shape.subject(), all })
    }

    pub fn policy(&self) -> &'a Policy {
        self.court.policy
    }

    /// The lines name nothing, so many objects may be behind them.
    pub fn is_nameless(&self) -> bool {
        self.subject.name.is_empty()
    }

    pub fn with(&self, is_wanted: impl Fn(Action) -> bool) -> impl Iterator<Item = &Series<'a>> {
        self.all.iter().filter(move |series| is_wanted(series.shape.action))
    }

    /// The source has sent all that it will for now about this subject.
    fn is_throttled(&self) -> bool {
        self.all.iter().filter(|series| series.lag > Lag::None).map(Series::count).sum::<u64>() >= EVENT_BURST
    }

    pub fn trial(&self, series: &Series<'_>) -> Trial<'c> {
        let lag = match series.lag {
            Lag::Series => SERIES_REFRESH,
            Lag::Throttled if self.is_throttled() => EVENT_REFILL,
            _ => 0,
        };
        Trial { history: self.court.history, windows: &self.court.windows, has_clock: series.has_clock, lag }
    }

    /// Holds all of a series against a row.
    pub fn test(&self, row: Row, series: &Series<'_>) -> Result<Ruling, Miss> {
        self.test_some(row, series, &series.samples)
    }

    pub fn test_some(&self, row: Row, series: &Series<'_>, samples: &[Sample]) -> Result<Ruling, Miss> {
        self.trial(series).test(row, samples)
    }
}
