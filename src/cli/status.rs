//! Exit statuses, and the `--fail-on` level that decides them.

use clap::ValueEnum;

use crate::model::{Severity, Verdict};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Clean = 0,
    Loops = 1,
    Inconclusive = 2,
}

impl Status {
    /// For a command that gives no verdict.
    pub fn complete_if(is_complete: bool) -> Status {
        if is_complete { Status::Clean } else { Status::Inconclusive }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum FailOn {
    High,
    Medium,
    Low,
    Never,
}

impl FailOn {
    /// The severity at which the verdict is `loops`. `never` changes the exit status, not the verdict.
    pub fn gate(self) -> Severity {
        match self {
            FailOn::High => Severity::High,
            FailOn::Medium | FailOn::Never => Severity::Medium,
            FailOn::Low => Severity::Low,
        }
    }

    /// Status 0 promises that everything was read, so `never` does not hide damage behind a loop.
    pub fn status(self, verdict: Verdict, lacks_input: bool) -> Status {
        match verdict {
            Verdict::Loops if self != FailOn::Never => Status::Loops,
            Verdict::Loops | Verdict::Clean => Status::complete_if(!lacks_input),
            Verdict::Inconclusive => Status::Inconclusive,
        }
    }
}
