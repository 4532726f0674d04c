//! The file that `--config` names.

pub mod rules;
pub mod thresholds;
