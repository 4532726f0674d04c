//! Decisions over finished reports: known loops, proof of a fix, and rankings over many runs.

pub mod allow;
pub mod baseline;
pub mod changes;
pub mod compare;
pub mod fleet;
mod pattern;
pub mod stored;
mod watched;

use std::time::{SystemTime, UNIX_EPOCH};

use crate::model::{Coverage, SourceStatus, Time};

/// The wall clock, for expiry dates and live lines. Findings never depend on it.
pub fn now() -> Time {
    Time(SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_micros() as i64))
}

/// True when some input was damaged, or was still being read.
pub fn is_partial(coverage: &Coverage) -> bool {
    coverage.sources.iter().any(|source| matches!(source.status, SourceStatus::Damaged | SourceStatus::Interrupted))
}
