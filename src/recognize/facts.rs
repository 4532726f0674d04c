//! What a stretch of input says about its source and the cluster.

use crate::model::{Basis, Cluster, DAY, MINUTE, SourceType, Time, same};
use crate::parse::assemble::Raw;
use crate::parse::{Record, buried, first_line};

/// What shows that objects were watched, and not only listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum WatchSign {
    #[default]
    None,
    /// Each object came once, as `ADDED`.
    Unchanged,
    /// An object came again, or came in a form that kubectl prints only in a watch.
    Revisions,
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub records: u64,
    /// Records that surely come from a log or from the API.
    pub understood: u64,
    /// The earliest and the latest time, kept apart for each [`Basis`].
    pub extents: [Option<(Time, Time)>; 3],
    /// The same for times with a date and no zone, which are not in `extents`.
    pub zoneless: Option<(Time, Time)>,
    /// The latest record gave its year and zone.
    pub ends_dated: bool,
    pub has_leap_day: bool,
    /// When a live source that is timed by arrival sent its backlog.
    pub backlog: Option<(Time, Time)>,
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
    pub watch_sign: WatchSign,
    /// The line and words of an error from the API server that no object follows.
    pub broke_off: Option<(u64, String)>,
    /// Records of a controller or an API server that were not understood: the first one's line, and their number.
    pub unread: Option<(u64, u64)>,
    /// The line and cause of the first damage.
    pub damage: Option<(u64, String)>,
    /// The first line that no logger wrote, which may be an error from kubectl.
    pub first_stray_line: Option<String>,
}

impl Facts {
    /// Fewer unread records than this may be quotations.
    pub const MANY_UNREAD: u64 = 10;

    pub fn count_unread(&mut self, line: u64, records: u64) {
        if records > 0 {
            self.unread.get_or_insert((line, 0)).1 += records;
        }
    }

    pub fn see_watch(&mut self, sign: WatchSign) {
        self.watch_sign = self.watch_sign.max(sign);
    }

    /// The first and last time that has a date. Lines without a zone may be hours off, so they count only where they
    /// cover far more of the log than those with one.
    pub fn dated(&self) -> Option<(Time, Time)> {
        let length = |(first, last): (Time, Time)| last.0 - first.0;
        match (self.extents[Basis::Dated as usize], self.zoneless) {
            (Some(zoned), Some(zoneless)) if length(zoneless) > 2 * length(zoned) => {
                let is_same_zone = zoned.0 <= zoneless.1 && zoneless.0.0 - zoned.1.0 < 10 * MINUTE;
                Some(if is_same_zone { (zoned.0.min(zoneless.0), zoned.1.max(zoneless.1)) } else { zoneless })
            }
            (zoned, zoneless) => zoned.or(zoneless),
        }
    }

    /// Takes what a log record says about its source. False if it may not have been understood.
    #[inline]
    pub fn count(&mut self, raw: &Raw<'_>, record: &Record<'_>) -> bool {
        match record.has_header {
            true => self.count_logged(raw, record.at.time, record.utc_offset),
            false => self.count_record(record.at.time, false),
        }
        match () {
            () if raw.is_vague() || record.message.is_empty() => self.count_vague(raw, record),
            () if record.is_torn(raw) => self.count_unread(raw.line, 1),
            () => return true,
        }
        false
    }

    /// Takes a record that has a logger's header.
    #[inline]
    pub fn count_logged(&mut self, raw: &Raw<'_>, time: Option<Time>, utc_offset: i64) {
        match time {
            Some(time) if raw.is_zoneless() => {
                self.count_record(None, true);
                self.zoneless = time.widen(self.zoneless);
            }
            time => self.count_record(time, true),
        }
        self.has_klog |= raw.is_klog();
        if utc_offset != 0 {
            self.utc_offset = utc_offset;
        }
    }

    #[cold]
    fn count_vague(&mut self, raw: &Raw<'_>, record: &Record<'_>) {
        if !record.has_header && self.first_stray_line.is_none() {
            self.first_stray_line = Some(first_line(&raw.text).chars().take(300).collect());
        }
        if !raw.is_klog() && record.pass_id.is_none() {
            self.count_unread(raw.line, buried::count_marks(&raw.text));
        }
    }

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
        self.ends_dated = basis == Basis::Dated;
        // A time without a year that jumps by most of one has crossed New Year, in either direction.
        let (is_next_year, is_year_before) = match basis {
            Basis::Yearless => (last.0 - time.0 > 180 * DAY, time.0 - last.0 > 330 * DAY),
            _ => (false, false),
        };
        if is_year_before {
            *first = if *first > *last { time.min(*first) } else { time };
        } else if is_next_year || time > *last {
            *last = time;
        } else if time < *first && *first <= *last {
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
        let ends_dated = if later.extents.iter().any(Option::is_some) { later.ends_dated } else { self.ends_dated };
        for (first, last) in later.extents.into_iter().flatten() {
            self.include(first);
            self.include(last);
        }
        self.ends_dated = ends_dated;
        self.zoneless = Time::cover(self.zoneless, later.zoneless);
        if let Some((line, records)) = later.unread {
            self.count_unread(line + lines_before, records);
        }
        if later.records > 0 || later.broke_off.is_some() {
            self.broke_off = later.broke_off.map(|(line, cause)| (line + lines_before, cause));
        }
        self.see_watch(later.watch_sign);
        self.mark(later.source_type);
        self.backlog = self.backlog.or(later.backlog);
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
        if self.watched_kinds.len() < 2000 && !self.watched_kinds.iter().any(|known| same(known, kind)) {
            self.watched_kinds.push(kind.to_owned());
        }
    }
}
