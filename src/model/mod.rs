//! The plain data that the stages hand to each other.

mod coverage;
mod finding;
mod object;
mod report;
mod time;

pub use coverage::{Coverage, Source, SourceStatus, SourceType};
pub use finding::{Activity, Cause, Cycles, Evidence, Finding, Rule, Severity};
pub use object::Object;
pub use report::{Cluster, Report, SCHEMA, TallyRow, Verdict};
pub use time::{MINUTE, SECOND, Time};
