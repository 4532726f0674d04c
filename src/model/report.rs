//! The result of a run. These types are the JSON report, so their keys are a promise to users.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Coverage, Finding, Object, Severity, Time};

/// The version of the JSON report's format.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub schema: u32,
    pub tool_version: String,
    pub verdict: Verdict,
    pub cluster: Cluster,
    /// Worst first.
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
    /// The installs, upgrades and outages that the input shows.
    #[serde(default)]
    pub windows: Vec<Window>,
}

impl Report {
    /// Sets the verdict: findings at `gate` or above count, unless they are allowed.
    pub fn judge(&mut self, gate: Severity) {
        self.verdict = if self.findings.iter().any(|finding| finding.gates(gate)) {
            Verdict::Loops
        } else if self.coverage.blockers.is_empty() {
            Verdict::Clean
        } else {
            Verdict::Inconclusive
        };
    }
}

impl Finding {
    pub fn gates(&self, gate: Severity) -> bool {
        self.severity >= gate && self.allowed.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Clean,
    Loops,
    Inconclusive,
}

/// Both are `null` when the input does not tell, or holds several clusters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Cluster {
    pub id: Option<String>,
    pub version: Option<String>,
}

/// A stretch of time in which a healthy cluster repeats itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Window {
    pub what: WindowKind,
    pub from: Time,
    /// `null` when it had not ended by the end of the input.
    pub to: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WindowKind {
    Install,
    Upgrade,
    Outage,
}

/// One line of `hotloop count`: a normalised event and how often it happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TallyRow {
    pub count: u64,
    /// `pass`, `write`, `create`, `delete`, `state`, `error` or `other`.
    pub action: &'static str,
    /// `None` for a line that could not be tied to an object.
    pub object: Option<Object>,
    pub message: String,
    /// The writer, or else the program and controller that logged it. `None` when unknown, or several.
    pub controller: Option<String>,
    /// A change that rests on a verb in a message, which may as well be about a cache.
    #[serde(skip)]
    pub is_hinted: bool,
}
