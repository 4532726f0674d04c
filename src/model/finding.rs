//! One loop, as the JSON report gives it.

use std::borrow::Cow;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Object, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// A hash of the object's kind, namespace and name stem. It stays the same from run to run.
    pub id: String,
    pub rule: Rule,
    pub severity: Severity,
    pub object: Object,
    /// The program that loops, then `/` and the controller within it, as far as known.
    pub controller: Option<String>,
    /// The pod whose log shows the loop, as `namespace/name` or `name`.
    pub pod: Option<String>,
    /// Repeats of what the rule names. Never lines, and never a sum over sources that saw the same thing.
    pub count: u64,
    /// `writes`, `flips`, `turns`, `passes` or `re-creations`.
    pub count_unit: String,
    /// Set for a controller that works in sync cycles.
    pub cycles: Option<Cycles>,
    /// Still repeating at the end of the controller's history; `null` when the input cannot tell.
    pub ongoing: Option<bool>,
    pub first_seen: Option<Time>,
    pub last_seen: Option<Time>,
    /// The usual time from one repeat to the next.
    pub period_seconds: Option<f64>,
    pub cause: Option<Cause>,
    /// The paths that keep changing, in JSON spelling.
    pub fields: Vec<String>,
    /// Each state of a flap, once and in order.
    pub cycle: Vec<String>,
    /// The users, field managers or programs that write the object.
    pub writers: Vec<String>,
    /// One sentence for a bug title: the object, then `behavior`.
    pub summary: String,
    /// What the object does, without its name.
    pub behavior: String,
    /// The error that drives the loop.
    pub error: Option<String>,
    /// Two successive messages or values whose difference is the cause, or none.
    pub samples: Vec<String>,
    /// When the repeats happened, oldest first. Empty with no clock.
    pub timeline: Vec<Activity>,
    pub evidence: Vec<Evidence>,
    /// The objects that churn because of this loop.
    pub related: Vec<Object>,
    /// The points of view that showed the loop. A source that shares one could have shown it too.
    pub witnesses: Vec<String>,
    /// The reason of the allow-list entry that covers this loop.
    pub allowed: Option<String>,
    /// It was made with `--show-values`.
    #[serde(default)]
    pub values_shown: bool,
    /// The row of the detection policy that flagged the loop.
    #[serde(default)]
    pub basis: Option<String>,
    /// The same for findings that are one bug.
    #[serde(default)]
    pub group: Option<String>,
    #[serde(default)]
    pub cost: Option<Cost>,
    /// The image that the controller runs.
    #[serde(default)]
    pub controller_image: Option<String>,
    /// The version that its pod states.
    #[serde(default)]
    pub controller_version: Option<String>,
    /// The changed lines of a diff, each beginning `- ` or `+ `.
    #[serde(default)]
    pub changes: Vec<String>,
    /// What the input suggests and does not prove: sentences that begin "Probably", with their evidence.
    #[serde(default)]
    pub inferences: Vec<String>,
}

/// What a loop costs the API server and etcd. A part is `null` when the input does not tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cost {
    pub requests_per_minute: Option<f64>,
    /// The requests that changed what etcd holds.
    pub stored_per_minute: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Severity::Low => "low",
            Severity::Medium => "medium",
            Severity::High => "high",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Cycles {
    pub hit: u64,
    pub total: u64,
}

/// A stretch of time and the repeats in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Activity {
    pub from: Time,
    pub to: Time,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    /// The file, with the path inside an archive.
    pub source: String,
    pub line: u64,
    pub text: String,
}

/// Declares a set of names that a later release may add to, so that stored reports always open.
macro_rules! open_set {
    ($(#[$doc:meta])* $set:ident { $($constant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(transparent)]
        pub struct $set(Cow<'static, str>);

        impl $set {
            $(pub const $constant: $set = $set(Cow::Borrowed($name));)*
            /// Every name that this release reports, the most telling first.
            pub const ALL: &'static [$set] = &[$($set::$constant),*];

            pub fn as_str(&self) -> &str {
                &self.0
            }

            /// The position in [`Self::ALL`]; unknown names come last.
            pub fn precedence(&self) -> usize {
                Self::ALL.iter().position(|known| known == self).unwrap_or(usize::MAX)
            }
        }

        impl fmt::Display for $set {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.pad(&self.0)
            }
        }
    };
}

open_set! {
    /// The shape of a loop. Later releases may add names.
    Rule {
        CONTROLLER_FIGHT = "controller-fight",
        RECREATE_LOOP = "recreate-loop",
        FLAPPING_CONDITION = "flapping-condition",
        REPEATED_UPDATE = "repeated-update",
        REQUEUE_STORM = "requeue-storm",
    }
}

open_set! {
    /// What keeps a loop going. Later releases may add names.
    Cause {
        MESSAGE_REORDERED = "message-reordered",
        LIST_REORDERED = "list-reordered",
        ALREADY_EXISTS = "already-exists",
        VOLATILE_MESSAGE = "volatile-message",
        TIMESTAMP_ONLY = "timestamp-only",
        SERVER_DEFAULTS = "server-defaults",
        DROPPED_FIELD = "dropped-field",
        NO_OP_WRITE = "no-op-write",
        NOT_FOUND = "not-found",
        FORBIDDEN = "forbidden",
        INVALID = "invalid",
        CONFLICT = "conflict",
    }
}
