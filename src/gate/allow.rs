//! `[[allow]]` entries: known loops, which stay visible and do not fail the run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pattern::Pattern;
use crate::model::{Cause, Finding, Object, Rule, Time};
use crate::normalize::name::stem;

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
    /// A loop that repeats faster than this fails the run.
    pub max_per_minute: Option<f64>,
    /// The last day, in UTC, on which the entry counts.
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    pub expires: Option<toml::Value>,
}

/// A checked entry.
#[derive(Debug)]
pub struct Allowance {
    line: usize,
    group: Option<Pattern>,
    kind: Option<Pattern>,
    namespace: Option<Pattern>,
    name: Option<Pattern>,
    rule: Option<Pattern>,
    cause: Option<Pattern>,
    reason: String,
    max_per_minute: Option<f64>,
    expiry: Option<Expiry>,
}

#[derive(Debug)]
struct Expiry {
    day: String,
    end_of_day: Time,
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
            max_per_minute: entry.max_per_minute,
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

    fn matches(&self, finding: &Finding) -> bool {
        let cause = finding.cause.as_ref().map(Cause::as_str);
        self.rule.as_ref().is_none_or(|rule| rule.matches(finding.rule.as_str()))
            && self.cause.as_ref().is_none_or(|pattern| cause.is_some_and(|cause| pattern.matches(cause)))
            && self.name.as_ref().is_none_or(|name| matches_name(name, &finding.object))
            && self.matches_scope(&finding.object)
    }

    fn matches_scope(&self, object: &Object) -> bool {
        let parts = [(&self.group, &object.group), (&self.kind, &object.kind), (&self.namespace, &object.namespace)];
        let (mut is_asked, mut is_confirmed) = (false, self.name.is_some());
        for (pattern, part) in parts {
            let Some(pattern) = pattern else { continue };
            is_asked = true;
            match part {
                Some(part) if !pattern.matches(part) => return false,
                Some(_) => is_confirmed = true,
                None => is_confirmed |= pattern.text == "*",
            }
        }
        // Unknown parts are wildcards, but `kind = "Pod"` alone must not hide every loop of unknown kind.
        is_confirmed || !is_asked
    }

    /// Why this entry does not excuse a loop that it matches.
    fn objection(&self, finding: &Finding, now: Time) -> Option<String> {
        if let Some(expiry) = self.expiry.as_ref().filter(|expiry| now > expiry.end_of_day) {
            return Some(format!("expired on {}", expiry.day));
        }
        let (cap, period) = (self.max_per_minute?, finding.period_seconds?);
        let per_minute = 60.0 / period.max(0.001);
        (per_minute > cap).then(|| format!("has a cap of {cap} a minute, and the loop runs at {per_minute:.2}"))
    }

    fn label(&self) -> String {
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

fn matches_name(pattern: &Pattern, object: &Object) -> bool {
    // A name copied from a report still has the suffix or version of that run.
    let has_same_stem = |name: &str| stem(&Object { name: name.to_owned(), ..object.clone() }) == stem(object);
    pattern.matches(&object.name)
        || pattern.matches(stem(object))
        || pattern.word().is_some_and(|name| name.starts_with(stem(object)) && has_same_stem(name))
}

fn check_known(key: &str, pattern: &Option<Pattern>, known: Vec<&str>) -> Result<(), String> {
    match pattern {
        Some(pattern) if !known.iter().any(|name| pattern.matches(name)) => {
            Err(format!("unknown {key} `{}`, expected one of {}", pattern.text, known.join(", ")))
        }
        _ => Ok(()),
    }
}

fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[derive(Debug, Default)]
pub struct AllowList(pub Vec<Allowance>);

impl AllowList {
    /// Marks the findings that an entry covers. Returns notes on entries that expired, or whose cap is at issue.
    pub fn apply(&self, findings: &mut [Finding]) -> Vec<String> {
        let now = super::now();
        let mut notes = Vec::new();
        for finding in findings {
            let matching: Vec<&Allowance> = self.0.iter().filter(|entry| entry.matches(finding)).collect();
            let object = &finding.object;
            if let Some(entry) = matching.iter().find(|entry| entry.objection(finding, now).is_none()) {
                if entry.max_per_minute.is_some() && finding.period_seconds.is_none() {
                    notes.push(format!("The cap on {object} was not checked: the input does not tell its pace."));
                }
                finding.allowed = Some(entry.reason.clone());
                continue;
            }
            notes.extend(matching.iter().filter_map(|entry| {
                let objection = entry.objection(finding, now)?;
                Some(format!("{object} is not allowed: the entry on line {} {objection}.", entry.line))
            }));
        }
        notes
    }

    /// A note that names the entries which match none of the findings.
    pub fn stale_note(&self, findings: &[Finding]) -> Option<String> {
        let stale = self.0.iter().filter(|entry| !findings.iter().any(|finding| entry.matches(finding)));
        let labels: Vec<String> = stale.map(Allowance::label).collect();
        (!labels.is_empty())
            .then(|| format!("Stale allow-list entries, which match no loop in this input: {}.", labels.join(", ")))
    }
}
