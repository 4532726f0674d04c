//! The plain data that the stages hand to each other.

mod compare;
mod coverage;
mod event;
mod excuse;
mod explanation;
mod finding;
pub mod limits;
mod object;
mod origin;
mod report;
mod sample;
mod subject;
mod time;

pub use compare::{hash, hash_on, same, same_if_any};
pub use coverage::{Coverage, NO_SUCH_PATH, Source, SourceStatus, SourceType};
pub use event::{
    Act, Change, Cycle, Effect, Event, Fingerprint, Lag, Mood, Naming, Part, Place, Role, Strength, Transition,
};
pub use excuse::Excuse;
pub use explanation::{Decision, Explanation, Observation};
pub use finding::{Activity, Cause, Cost, Cycles, Evidence, Finding, Rule, Severity};
pub use object::Object;
pub use origin::{Container, Origin};
pub use report::{Cluster, Report, SCHEMA, TallyRow, Verdict, Window, WindowKind};
pub use sample::{Novelty, Sample, count};
pub use subject::Subject;
pub use time::{Basis, DAY, HOUR, MINUTE, SECOND, Time};
