//! Timestamps as loggers write them. Each parser returns the time and how many bytes it took.

use crate::model::{MINUTE, SECOND, Time};

const MONTHS: [&[u8]; 12] =
    [b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec"];

#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    pub time: Time,
    /// Without one, the time is some local clock's.
    pub has_zone: bool,
}

/// For all of a timestamp that [`dated`] took.
#[inline]
pub fn has_zone(stamp: &str) -> bool {
    stamp.as_bytes().get(19..).unwrap_or_default().iter().rev().any(|byte| matches!(byte, b'Z' | b'+' | b'-'))
}

/// The number of the month whose short name `text` begins with.
pub fn month(text: &[u8]) -> Option<u32> {
    MONTHS.iter().position(|month| text.starts_with(month)).map(|index| index as u32 + 1)
}

/// `0304 10:00:00.120000`
pub fn as_klog(time: Time) -> String {
    let text = time.to_string();
    let part = |range| text.get::<std::ops::Range<usize>>(range).unwrap_or_default();
    format!("{}{} {}.{:06}", part(5..7), part(8..10), part(11..19), time.0.rem_euclid(SECOND))
}

/// `2025-03-04T10:00:00.12Z` and its relatives: `/` in the date, a space for `T`, a comma, any or no zone.
#[inline]
pub fn dated(text: &[u8]) -> Option<(Time, usize)> {
    let date: &[u8; 11] = text.first_chunk()?;
    if !matches!((date[4], date[7], date[10]), (b'-', b'-', b'T' | b' ') | (b'/', b'/', b' ')) {
        return None;
    }
    let year = pair(date, 0)? * 100 + pair(date, 2)?;
    let (since_midnight, length) = clock(&text[11..])?;
    let (offset, zone_length) = zone(&text[11 + length..]);
    let time = Time::from_civil(Some(year as i32), pair(date, 5)?, pair(date, 8)?, since_midnight - offset)?;
    (year >= 1970).then_some((time, 11 + length + zone_length))
}

#[inline]
pub fn dated_or_epoch(text: &str) -> Option<Time> {
    dated(text.as_bytes()).map(|(time, _)| time).or_else(|| epoch(text))
}

/// A field or cell that holds a timestamp and nothing else.
pub fn whole(text: &str) -> Option<Time> {
    dated(text.as_bytes()).filter(|(_, length)| *length == text.len()).map(|(time, _)| time)
}

/// klog's `0304 10:00:00.120000`, and stern's `03-04 10:00:00`.
#[inline]
pub fn month_first(text: &[u8]) -> Option<(Time, usize)> {
    let day_at = if *text.get(2)? == b'-' { 3 } else { 2 };
    let (since_midnight, length) = clock(text.get(day_at + 2..)?.strip_prefix(b" ")?)?;
    Some((Time::from_civil(None, pair(text, 0)?, pair(text, day_at)?, since_midnight)?, day_at + 3 + length))
}

/// journald's `Mar 04 10:00:00`.
pub fn syslog(text: &[u8]) -> Option<(Time, usize)> {
    let date: &[u8; 7] = text.first_chunk().filter(|date| date[3] == b' ' && date[6] == b' ')?;
    let month = month(date)?;
    let day = pair(&[date[4].max(b'0'), date[5]], 0)?;
    let (since_midnight, length) = clock(&text[7..])?;
    Some((Time::from_civil(None, month, day, since_midnight)?, 7 + length))
}

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by size.
pub fn epoch(text: &str) -> Option<Time> {
    let number: f64 = text.parse().ok()?;
    let seconds = [1.0, 1e3, 1e6, 1e9].into_iter().map(|unit| number / unit).find(|seconds| *seconds < 4e9)?;
    (seconds > 1e9).then(|| Time((seconds * 1e6).round() as i64))
}

/// The offset from UTC at the end of a timestamp, in microseconds.
pub fn offset_of(stamp: &str) -> i64 {
    let bytes = stamp.as_bytes();
    bytes.get(11..).and_then(clock).map_or(0, |(_, length)| zone(&bytes[11 + length..]).0)
}

/// `10:00:00.12`, as microseconds since midnight.
#[inline(always)]
pub fn clock(text: &[u8]) -> Option<(i64, usize)> {
    let fixed: &[u8; 8] = text.first_chunk().filter(|fixed| fixed[2] == b':' && fixed[5] == b':')?;
    let seconds = pair(fixed, 0)? * 3600 + pair(fixed, 3)? * 60 + pair(fixed, 6)?;
    let mut micros = i64::from(seconds) * SECOND;
    let mut length = 8;
    if let [b'.' | b',', fraction @ ..] = &text[8..] {
        let digits =
            |from: usize| fraction[from..].iter().take(9 - from).take_while(|byte| byte.is_ascii_digit()).count();
        let number = |digits: &[u8]| digits.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0'));
        // With its length known, the usual case needs no loop.
        let (value, count) = match fraction.first_chunk::<6>() {
            Some(six) if six.iter().all(u8::is_ascii_digit) => (number(six), 6 + digits(6)),
            _ => (number(&fraction[..digits(0)]) * 10_i64.pow(6 - digits(0) as u32), digits(0)),
        };
        (micros, length) = (micros + value, length + 1 + count);
    }
    Some((micros, length))
}

#[inline]
fn zone(text: &[u8]) -> (i64, usize) {
    let numeric = |sign_at: usize| {
        let minutes_at = sign_at + if *text.get(sign_at + 3)? == b':' { 4 } else { 3 };
        let minutes = i64::from(pair(text, sign_at + 1)? * 60 + pair(text, minutes_at)?) * MINUTE;
        Some((if text[sign_at] == b'-' { -minutes } else { minutes }, minutes_at + 2))
    };
    match text {
        [b'Z', ..] => (0, 1),
        [b'+' | b'-', ..] => numeric(0).unwrap_or((0, 0)),
        [b' ', b'+' | b'-', ..] => numeric(1).unwrap_or((0, 0)),
        _ => (0, 0),
    }
}

#[inline(always)]
fn pair(text: &[u8], at: usize) -> Option<u32> {
    let (tens, units) = (text.get(at)?.wrapping_sub(b'0'), text.get(at + 1)?.wrapping_sub(b'0'));
    (tens < 10 && units < 10).then(|| u32::from(tens) * 10 + u32::from(units))
}
