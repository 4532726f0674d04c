//! Time as an integer. Only this module touches chrono.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::str::FromStr;
use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{DateTime, Datelike, NaiveDate, SecondsFormat, Utc};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// One second, in the microseconds that [`Time`] counts.
pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// Stands in for the year that klog and journald leave out. It is a leap year, so `0229` is valid.
const NO_YEAR: i32 = 4;
const LEAP_DAY: i64 = NaiveDate::from_ymd_opt(NO_YEAR, 2, 29).expect("a leap year").to_epoch_days() as i64 * DAY;
/// Stands in for the start of a program whose logger counts from there. It is long before `NO_YEAR`.
const PROGRAM_START: i64 = -3000 * 365 * DAY;

/// Year, month and day.
type Date = (i32, u32, u32);

thread_local! {
    /// The latest date without a year and with one, and their days since the epoch. Few lines bring a new date.
    static LATEST_DATES: [Cell<(Date, i32)>; 2] = const { [const { Cell::new(((1970, 1, 1), 0)) }; 2] };
    /// The days of the latest time that was given a year and of its limit, and how far that moved it.
    static LATEST_SHIFT: Cell<Option<((i64, i64), i64)>> = const { Cell::new(None) };
}

/// How much a logger said about a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Yearless,
    Dated,
    SinceStart,
}

/// Microseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

impl Time {
    /// A UTC time from its date and the microseconds since midnight.
    #[inline]
    pub fn from_civil(year: Option<i32>, month: u32, day: u32, since_midnight: i64) -> Option<Time> {
        let date = (year.unwrap_or(NO_YEAR), month, day);
        LATEST_DATES.with(|dates| {
            let latest = &dates[usize::from(year.is_some())];
            if latest.get().0 != date {
                latest.set((date, NaiveDate::from_ymd_opt(date.0, month, day)?.to_epoch_days()));
            }
            Some(Time(i64::from(latest.get().1) * DAY + since_midnight))
        })
    }

    /// The wall clock, for expiry dates and live streams. Nothing else depends on it.
    pub fn now() -> Time {
        SystemTime::now().into()
    }

    pub fn since_start(micros: i64) -> Time {
        Time(PROGRAM_START + micros)
    }

    /// The three lie in ranges far apart, so that a time stays one integer.
    #[inline]
    pub fn basis(self) -> Basis {
        if self.0 > -1000 * 365 * DAY {
            Basis::Dated
        } else if self.0 > PROGRAM_START + 500 * 365 * DAY {
            Basis::Yearless
        } else {
            Basis::SinceStart
        }
    }

    /// February 29 without a year.
    pub fn is_leap_day(self) -> bool {
        (LEAP_DAY..LEAP_DAY + DAY).contains(&self.0)
    }

    /// The same month, day and time of day in `year`.
    pub fn in_year(self, year: i32) -> Option<Time> {
        let date = self.civil();
        Time::from_civil(Some(year), date.month(), date.day(), self.0.rem_euclid(DAY))
    }

    /// The latest year that does not put this time after `limit`, give or take a time zone.
    pub fn in_year_up_to(self, limit: Time) -> Time {
        let limit = Time(limit.0 + 2 * DAY);
        let days = (self.0.div_euclid(DAY), limit.0.div_euclid(DAY));
        if let Some((_, shift)) = LATEST_SHIFT.get().filter(|(known, _)| *known == days) {
            return Time(self.0 + shift);
        }
        let newest = limit.civil().year();
        let mut times = (newest - 8..=newest).rev().filter_map(|year| self.in_year(year));
        let time = times.find(|time| time.0.div_euclid(DAY) <= days.1);
        LATEST_SHIFT.set(time.map(|time| (days, time.0 - self.0)));
        time.unwrap_or(limit)
    }

    /// As in HTTP's `Date` header.
    pub fn from_http_date(text: &str) -> Option<Time> {
        DateTime::parse_from_rfc2822(text).ok().map(|time| Time(time.timestamp_micros()))
    }

    /// RFC 3339 in UTC, with milliseconds.
    pub fn precise(self) -> String {
        self.civil().to_rfc3339_opts(SecondsFormat::Millis, true)
    }

    /// The first and last of some times, with this one among them.
    pub fn widen(self, extent: Option<(Time, Time)>) -> Option<(Time, Time)> {
        Some(extent.map_or((self, self), |(first, last)| (first.min(self), last.max(self))))
    }

    /// The first and last of the times of two extents.
    pub fn cover(extent: Option<(Time, Time)>, other: Option<(Time, Time)>) -> Option<(Time, Time)> {
        other.map_or(extent, |(first, last)| last.widen(first.widen(extent)))
    }

    pub fn whole_second(self) -> Time {
        Time(self.0 - self.0.rem_euclid(SECOND))
    }

    pub fn seconds_since(self, earlier: Time) -> f64 {
        (self.0 - earlier.0) as f64 / SECOND as f64
    }

    fn civil(self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.0).unwrap_or_default()
    }
}

/// RFC 3339 in UTC, in whole seconds.
impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.civil().to_rfc3339_opts(SecondsFormat::Secs, true))
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Time {
        Time(time.duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_micros() as i64))
    }
}

impl FromStr for Time {
    type Err = chrono::ParseError;

    fn from_str(text: &str) -> Result<Time, Self::Err> {
        DateTime::parse_from_rfc3339(text).map(|time| Time(time.timestamp_micros()))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Time, D::Error> {
        Cow::<str>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Time {
    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "date-time" })
    }
}
