//! The plain data that the stages hand to each other.

mod compare;
mod coverage;
mod event;
mod finding;
pub mod limits;
mod object;
mod origin;
mod report;
mod time;

pub use compare::{hash, hash_on, same, same_if_any};
pub use coverage::{Coverage, NO_SUCH_PATH, Source, SourceStatus, SourceType};
pub use event::{Action, Event, Place, Proof, Subject, aspect};
pub use finding::{Activity, Cause, Cost, Cycles, Evidence, Finding, Rule, Severity};
pub use object::Object;
pub use origin::{Container, Origin};
pub use report::{Cluster, Report, SCHEMA, TallyRow, Verdict, Window, WindowKind};
pub use time::{Basis, DAY, MINUTE, SECOND, Time};
