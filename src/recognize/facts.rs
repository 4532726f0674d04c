//! What a stretch of input says about its source and the cluster.

use crate::model::{Basis, Cluster, SourceType, Time, same};

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub records: u64,
    /// Records that surely come from a log or from the API.
    pub understood: u64,
    /// The earliest and the latest time, kept apart for each [`Basis`].
    pub extents: [Option<(Time, Time)>; 3],
    pub has_leap_day: bool,
    pub source_type: SourceType,
    pub program: Option<&'static str>,
    /// Only Kubernetes programs use klog.
    pub has_klog: bool,
    /// The zone that the process logs in, which klog does not give.
    pub utc_offset: i64,
    pub cluster: Option<Cluster>,
    /// Installs and upgrades: when each began, and when it ended if it has.
    pub rollouts: Vec<(Time, Option<Time>)>,
    /// The kinds of the objects in a watch.
    pub watched_kinds: Vec<String>,
    /// The line and cause of the first damage.
    pub damage: Option<(u64, String)>,
    /// The first line that no logger wrote, which may be an error from kubectl.
    pub first_stray_line: Option<String>,
}

impl Facts {
    #[inline]
    pub fn count_record(&mut self, time: Option<Time>, is_understood: bool) {
        self.records += 1;
        self.understood += u64::from(is_understood || time.is_some());
        if let Some(time) = time {
            self.include(time);
        }
    }

    #[inline]
    pub fn include(&mut self, time: Time) {
        let basis = time.basis();
        self.has_leap_day |= time.is_leap_day();
        let (first, last) = self.extents[basis as usize].get_or_insert((time, time));
        // A time without a year that jumps back by months is the turn of the year, so order decides there.
        let is_new_year = basis == Basis::Yearless && last.seconds_since(time) > 180.0 * 86_400.0;
        if is_new_year || time > *last {
            *last = time;
        } else if basis == Basis::Dated && time < *first {
            *first = time;
        }
    }

    pub fn damage(&mut self, line: u64, cause: String) {
        self.damage.get_or_insert((line, cause));
    }

    /// Adds the facts of the input that follows.
    pub fn extend(&mut self, later: Facts, lines_before: u64) {
        self.records += later.records;
        self.understood += later.understood;
        for (first, last) in later.extents.into_iter().flatten() {
            self.include(first);
            self.include(last);
        }
        self.mark(later.source_type);
        self.has_klog |= later.has_klog;
        self.has_leap_day |= later.has_leap_day;
        self.program = self.program.max(later.program);
        if later.utc_offset != 0 {
            self.utc_offset = later.utc_offset;
        }
        if later.cluster.is_some() {
            (self.cluster, self.rollouts) = (later.cluster, later.rollouts);
        }
        later.watched_kinds.iter().for_each(|kind| self.watch(kind));
        self.damage = self.damage.take().or(later.damage.map(|(line, cause)| (line + lines_before, cause)));
        self.first_stray_line = self.first_stray_line.take().or(later.first_stray_line);
    }

    /// Notes what the source is. One that mixes types counts as the most telling of them.
    pub fn mark(&mut self, found: SourceType) {
        if found != SourceType::Log && (self.source_type == SourceType::Log || found < self.source_type) {
            self.source_type = found;
        }
    }

    pub fn watch(&mut self, kind: &str) {
        if self.watched_kinds.len() < 200 && !self.watched_kinds.iter().any(|known| same(known, kind)) {
            self.watched_kinds.push(kind.to_owned());
        }
    }
}
