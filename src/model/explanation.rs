//! What `hotloop why` prints. These types are its JSON, so their keys are a promise to users.

use serde::Serialize;

use super::Object;

#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    pub object: Object,
    pub decision: Decision,
    pub reason: String,
    /// The commonest first.
    pub evidence: Vec<Observation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Flagged,
    Below,
    Excused,
}

/// One thing that one source says about the object, again and again or once.
#[derive(Clone, Debug, Serialize)]
pub struct Observation {
    pub source: String,
    pub action: &'static str,
    pub count: u64,
    pub period_seconds: Option<f64>,
    pub writer: Option<String>,
    pub message: String,
}
