//! `[[allow]]` entries: known loops, which stay visible and do not fail the run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pattern::Pattern;
use crate::model::{Cause, Rule, Severity, Time};
use crate::normalize::message::one_line;

/// An entry as the file gives it. It covers a loop when all of its keys match; each may be a glob.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AllowEntry {
    /// The API group; `""` is the core group.
    pub group: Option<String>,
    pub kind: Option<String>,
    /// `""` is cluster scope.
    pub namespace: Option<String>,
    /// The object's name, with or without a generated suffix or a ClusterServiceVersion's version.
    pub name: Option<String>,
    pub rule: Option<String>,
    pub cause: Option<String>,
    /// Why the loop is tolerated. An entry needs a reason, a link or both.
    pub reason: Option<String>,
    /// The bug that tracks the loop.
    pub link: Option<String>,
    /// A more severe loop is not allowed.
    pub max_severity: Option<Severity>,
    /// A loop that repeats faster than this is not allowed.
    pub max_per_minute: Option<f64>,
    /// A loop that repeats more often than this in all is not allowed.
    pub max_count: Option<u64>,
    /// If true, a loop that is still going at the end of the input is not allowed.
    pub must_end: Option<bool>,
    /// The last day, in UTC, on which the entry counts.
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    pub expires: Option<toml::Value>,
}

/// A checked entry.
#[derive(Debug)]
pub struct Allowance {
    pub line: usize,
    pub group: Option<Pattern>,
    pub kind: Option<Pattern>,
    pub namespace: Option<Pattern>,
    pub name: Option<Pattern>,
    pub rule: Option<Pattern>,
    pub cause: Option<Pattern>,
    pub reason: String,
    pub max_severity: Option<Severity>,
    pub max_per_minute: Option<f64>,
    pub max_count: Option<u64>,
    pub must_end: bool,
    pub expiry: Option<Expiry>,
}

#[derive(Debug)]
pub struct Expiry {
    pub day: String,
    pub end_of_day: Time,
}

impl Allowance {
    pub fn new(entry: AllowEntry, line: usize) -> Result<Allowance, String> {
        let pattern = |text: Option<String>| text.map(Pattern::new).transpose();
        let allowance = Allowance {
            line,
            group: pattern(entry.group)?,
            kind: pattern(entry.kind)?,
            namespace: pattern(entry.namespace)?,
            name: pattern(entry.name)?,
            rule: pattern(entry.rule)?,
            cause: pattern(entry.cause)?,
            reason: one_line(&[entry.reason, entry.link].map(Option::unwrap_or_default).join(" ")),
            max_severity: entry.max_severity,
            max_per_minute: entry.max_per_minute,
            max_count: entry.max_count,
            must_end: entry.must_end.unwrap_or_default(),
            expiry: entry.expires.map(Expiry::new).transpose()?,
        };
        if allowance.keys().next().is_none() {
            return Err("the entry would allow every loop; give it a kind, namespace, name, rule or cause".to_owned());
        }
        if allowance.reason.is_empty() {
            return Err("the entry needs a `reason` or a `link`".to_owned());
        }
        if allowance.max_per_minute.is_some_and(|cap| cap.is_nan() || cap <= 0.0) {
            return Err("`max_per_minute` must be above 0".to_owned());
        }
        check_known("rule", &allowance.rule, Rule::ALL.iter().map(Rule::as_str).collect())?;
        check_known("cause", &allowance.cause, Cause::ALL.iter().map(Cause::as_str).collect())?;
        Ok(allowance)
    }

    fn keys(&self) -> impl Iterator<Item = &Pattern> {
        [&self.group, &self.kind, &self.namespace, &self.name, &self.rule, &self.cause].into_iter().flatten()
    }

    pub fn label(&self) -> String {
        let keys: Vec<&str> = self.keys().map(|pattern| pattern.text.as_str()).collect();
        format!("line {} ({})", self.line, one_line(&keys.join(" ")))
    }
}

impl Expiry {
    fn new(value: toml::Value) -> Result<Expiry, String> {
        let day = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match format!("{day}T23:59:59.999999Z").parse() {
            Ok(end_of_day) => Ok(Expiry { day, end_of_day }),
            Err(_) => Err(format!("`expires` must be a date written as YYYY-MM-DD, not {day}")),
        }
    }
}

fn check_known(key: &str, pattern: &Option<Pattern>, known: Vec<&str>) -> Result<(), String> {
    match pattern {
        Some(pattern) if !known.iter().any(|name| pattern.matches(name)) => {
            Err(format!("unknown {key} `{}`, expected one of {}", pattern.text, known.join(", ")))
        }
        _ => Ok(()),
    }
}
