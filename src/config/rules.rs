//! `[[rule]]` entries: messages that a user teaches the recogniser.

use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

pub const CAPTURES: [&str; 4] = ["kind", "namespace", "name", "state"];

/// A checked rule.
#[derive(Clone, Debug)]
pub struct MessageRule {
    pub pattern: Regex,
    pub action: RuleAction,
    pub kind: Option<String>,
    pub namespace: Option<String>,
    pub controller: Option<String>,
    /// Where it stands in the user's file.
    pub line: usize,
    /// A [`Use`] that all copies share, so that the config learns what the threads made of the rule.
    best_use: Arc<AtomicU8>,
}

/// How far a rule got with a line.
#[derive(Clone, Copy)]
pub enum Use {
    None,
    NoObject,
    Applied,
}

impl MessageRule {
    pub fn new(entry: RuleEntry, line: usize) -> Result<MessageRule, String> {
        let RuleEntry { pattern, action, kind, namespace, controller } = entry;
        let pattern = Regex::new(&pattern).map_err(|error| error.to_string())?;
        if let Some(unknown) = pattern.capture_names().flatten().find(|name| !CAPTURES.contains(name)) {
            return Err(format!("unknown capture `{unknown}`, expected one of {}", CAPTURES.join(", ")));
        }
        if action == RuleAction::State && !pattern.capture_names().any(|name| name == Some("state")) {
            return Err("the action `state` needs a capture `(?<state>...)`".to_owned());
        }
        if pattern.is_match("") {
            return Err("the pattern matches every line".to_owned());
        }
        Ok(MessageRule { pattern, action, kind, namespace, controller, line, best_use: Arc::default() })
    }

    #[inline]
    pub fn note(&self, reached: Use) {
        // Writing on every line would make the threads wait for each other.
        if self.best_use.load(Relaxed) < reached as u8 {
            self.best_use.fetch_max(reached as u8, Relaxed);
        }
    }

    pub fn best_use(&self) -> Use {
        [Use::None, Use::NoObject, Use::Applied][usize::from(self.best_use.load(Relaxed))]
    }
}

/// A rule as the file gives it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleEntry {
    /// A regular expression for the message, with the named captures `kind`, `namespace`, `name` and `state`.
    /// Without `name`, the object comes from the line's structured keys.
    pattern: String,
    action: RuleAction,
    /// The object's kind, where the pattern does not capture it.
    kind: Option<String>,
    /// The object's namespace, where the pattern does not capture it.
    namespace: Option<String>,
    /// The controller to name in a finding.
    controller: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RuleAction {
    /// The line marks one reconcile.
    Pass,
    /// The line is logged only when the object is really written.
    Write,
    Create,
    Delete,
    /// The object entered the state that the pattern captures as `state`.
    State,
    Error,
    /// The line is chatter.
    Ignore,
}
