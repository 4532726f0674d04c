//! Which findings the allow-list excuses.

use foldhash::HashSet;

use super::group;
use crate::config::allow::Allowance;
use crate::config::allow_list::AllowList;
use crate::config::pattern::Pattern;
use crate::model::{Cause, Finding, Object, Report, Severity, Time};
use crate::normalize::name::stem;

/// The report with its groups, the allow-list applied, and the verdict that follows.
pub fn judged(mut report: Report, allowances: &AllowList, gate: Severity) -> Report {
    group::assign(&mut report.findings);
    report.coverage.notes.extend(apply(allowances, &mut report.findings));
    // What fails the run comes first; the sort is stable, so each part stays worst first.
    report.findings.sort_by_key(|finding| !finding.gates(gate));
    report.judge(gate);
    report
}

/// Marks the findings that an entry covers. Returns notes on entries that expired, or whose limits are at issue.
pub fn apply<'a>(list: &AllowList, findings: impl IntoIterator<Item = &'a mut Finding>) -> Vec<String> {
    let now = Time::now();
    let mut notes = Vec::new();
    for finding in findings {
        let matching: Vec<&Allowance> = matching(list, finding).collect();
        let object = &finding.object;
        if let Some(entry) = matching.iter().find(|entry| objection(entry, finding, now).is_none()) {
            if entry.max_per_minute.is_some() && finding.period_seconds.is_none() {
                notes.push(format!("The cap on {object} was not checked: the input does not tell its pace."));
            }
            finding.allowed = Some(entry.reason.clone());
            continue;
        }
        if !matching.is_empty() {
            // A stored report may date from before the entry expired.
            finding.allowed = None;
        }
        notes.extend(matching.iter().filter_map(|entry| {
            let objection = objection(entry, finding, now)?;
            Some(format!("{object} is not allowed: the entry on line {} {objection}.", entry.line))
        }));
    }
    notes
}

/// A note that names the entries which match none of the findings.
pub fn stale_note(list: &AllowList, findings: &[Finding]) -> Option<String> {
    let used: HashSet<*const Allowance> =
        findings.iter().flat_map(|finding| matching(list, finding)).map(std::ptr::from_ref).collect();
    let stale = list.entries.iter().filter(|entry| !used.contains(&std::ptr::from_ref(*entry)));
    let labels: Vec<String> = stale.map(Allowance::label).collect();
    (!labels.is_empty())
        .then(|| format!("Stale allow-list entries, which match no loop in this input: {}.", labels.join(", ")))
}

fn matching<'a>(list: &'a AllowList, finding: &Finding) -> impl Iterator<Item = &'a Allowance> {
    list.candidates(&finding.object).filter(|entry| matches(entry, finding))
}

fn matches(entry: &Allowance, finding: &Finding) -> bool {
    let cause = finding.cause.as_ref().map(Cause::as_str);
    entry.rule.as_ref().is_none_or(|rule| rule.matches(finding.rule.as_str()))
        && entry.cause.as_ref().is_none_or(|pattern| cause.is_some_and(|cause| pattern.matches(cause)))
        && entry.name.as_ref().is_none_or(|name| matches_name(name, &finding.object))
        && matches_scope(entry, &finding.object)
}

fn matches_scope(entry: &Allowance, object: &Object) -> bool {
    let parts = [(&entry.group, &object.group), (&entry.kind, &object.kind), (&entry.namespace, &object.namespace)];
    let (mut is_asked, mut is_confirmed) = (false, entry.name.is_some());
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
fn objection(entry: &Allowance, finding: &Finding, now: Time) -> Option<String> {
    if let Some(expiry) = entry.expiry.as_ref().filter(|expiry| now > expiry.end_of_day) {
        return Some(format!("expired on {}", expiry.day));
    }
    if let Some(most) = entry.max_severity.filter(|most| finding.severity > *most) {
        return Some(format!("covers a {most} loop, and this one is {}", finding.severity));
    }
    if entry.must_end && finding.ongoing == Some(true) {
        return Some("covers a loop that ends, and this one is still going".to_owned());
    }
    if let Some(most) = entry.max_count.filter(|most| finding.count > *most) {
        return Some(format!("covers {most} repeats, and the loop has {}", finding.count));
    }
    let (cap, pace) = (entry.max_per_minute?, per_minute(finding)?);
    (pace > cap).then(|| format!("has a cap of {cap} a minute, and the loop runs at {pace:.2}"))
}

pub(super) fn per_minute(finding: &Finding) -> Option<f64> {
    finding.period_seconds.map(|period| 60.0 / period.max(0.001))
}

fn matches_name(pattern: &Pattern, object: &Object) -> bool {
    // A name copied from a report still has the suffix or version of that run.
    let has_same_stem = |name: &str| stem(&Object { name: name.to_owned(), ..object.clone() }) == stem(object);
    pattern.matches(&object.name)
        || pattern.matches(stem(object))
        || pattern.word().is_some_and(|name| name.starts_with(stem(object)) && has_same_stem(name))
}
