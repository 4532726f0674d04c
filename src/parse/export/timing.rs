//! Settles a line's time between its logger and its wrapper.
//!
//! A wrapper's time is when the line was shipped or printed, which in CI may be all at once and much later. So the
//! logger's time wins, and the wrapper adds what that lacks.

use crate::model::{Basis, MINUTE, SECOND, Time};
use crate::parse::stamp::Stamp;
use crate::parse::{header, record};

const ZONE_STEP: i64 = 15 * MINUTE;
const FARTHEST_ZONE: i64 = 14 * 60 * MINUTE;
/// How long shipping a line may take, for the difference in time to count as a zone.
const DELAY: i64 = 10 * SECOND;

/// For one writer.
#[derive(Default)]
pub struct Timing {
    has_own_times: bool,
    /// Of the times that give no zone.
    utc_offset: Option<i64>,
}

impl Timing {
    /// `None` leaves it to the logger's header.
    pub fn time_of(&mut self, text: &str, shipped: Stamp) -> Option<Time> {
        let Some(own) = record::own_time(text).filter(|own| own.time.basis() != Basis::SinceStart) else {
            let is_record = !self.has_own_times || header::parse(text, true).is_some();
            return is_record.then_some(shipped.time);
        };
        self.has_own_times = true;
        let mut time = match (own.time.basis(), shipped.time.basis()) {
            (Basis::Yearless, Basis::Dated) => own.time.in_year_up_to(shipped.time),
            (_, Basis::Dated) => own.time,
            _ => return None,
        };
        if !own.has_zone && shipped.has_zone {
            time.0 -= *self.utc_offset.get_or_insert_with(|| zone_of(time.0 - shipped.time.0));
        }
        Some(if time == shipped.time.whole_second() { shipped.time } else { time })
    }
}

fn zone_of(difference: i64) -> i64 {
    let zone = (difference + ZONE_STEP / 2).div_euclid(ZONE_STEP) * ZONE_STEP;
    if (difference - zone).abs() <= DELAY && zone.abs() <= FARTHEST_ZONE { zone } else { 0 }
}
