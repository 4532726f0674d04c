//! The `[thresholds]` table: how much repetition it takes to call something a loop.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// Repeats that a storm of passes, errors or unproven writes needs. Also the smallest finished burst to report.
    pub storm_repeats: NonZeroU32,
    /// Reconciles of one object in a minute that make a storm.
    pub passes_per_minute: NonZeroU32,
    /// Errors or unproven writes for one object in a minute that make a storm.
    pub writes_per_minute: NonZeroU32,
    /// Repeats that a proven write needs, at any pace.
    pub proven_repeats: NonZeroU32,
    /// Changes of one condition that make a flap.
    pub flips: NonZeroU32,
}

impl Default for Thresholds {
    fn default() -> Thresholds {
        let number = |value: u32| NonZeroU32::new(value).unwrap_or(NonZeroU32::MIN);
        Thresholds {
            storm_repeats: number(20),
            passes_per_minute: number(24),
            writes_per_minute: number(10),
            proven_repeats: number(5),
            flips: number(6),
        }
    }
}
