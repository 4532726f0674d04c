//! Decisions over finished reports: known loops, proof of a fix, and rankings over many runs.

pub mod allow;
pub mod baseline;
pub mod changes;
pub mod compare;
mod counterparts;
pub mod fleet;
pub mod group;
pub mod require;
pub mod stored;
pub mod tally;
mod watched;
