//! Turns decisions into a report: merging, folding, blame, cost, wording and coverage.

mod behavior;
mod blame;
mod cost;
mod coverage;
mod describe;
mod doubt;
mod draft;
mod filter;
mod fold;
mod frame;
mod identity;
mod kin;
mod loops;
mod merge;
mod namesakes;
mod party;
mod places;
mod reporter;
mod rival;
mod status;
mod steps;
mod support;
mod tally;
mod turnover;
mod why;
mod witness;

pub use filter::{Bound, Filter, NO_SUCH_CONTROLLER, NO_SUCH_OBJECT};
pub use reporter::Reporter;
