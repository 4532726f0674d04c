//! Turns today's findings into `[[allow]]` entries.

use anyhow::Result;
use indexmap::IndexMap;

use crate::config::allow::AllowEntry;
use crate::model::Finding;
use crate::normalize::name::{finding_id, stem, telling_group};

/// The same bug runs faster on a faster machine, so a limit is this many times what was seen.
const HEADROOM: u32 = 3;

/// TOML for the findings that are not allowed yet. It can be appended to a file that lacks a final newline.
pub fn entries(findings: &[Finding]) -> Result<String> {
    let mut by_id: IndexMap<String, Vec<&Finding>> = IndexMap::new();
    for finding in findings.iter().filter(|finding| finding.allowed.is_none()) {
        by_id.entry(finding_id(&finding.object)).or_default().push(finding);
    }
    // Sorted by object, so that a baseline made again differs only where the loops do.
    by_id.sort_by_cached_key(|_, seen| seen[0].object.to_string());
    let entry = |seen: &Vec<&Finding>| {
        Ok(format!("\n# {}\n[[allow]]\n{}", seen[0].summary, toml::to_string(&entry_for(seen))?))
    };
    by_id.values().map(entry).collect()
}

/// Covers these loops of one object, and nothing worse. The rule and the cause change with the evidence, and are
/// left out.
fn entry_for(seen: &[&Finding]) -> AllowEntry {
    let object = &seen[0].object;
    let literal = |part: &Option<String>| part.as_deref().map(globset::escape);
    let is_over = seen.iter().all(|finding| finding.ongoing == Some(false));
    let fastest = seen.iter().filter_map(|finding| super::allow::per_minute(finding)).reduce(f64::max);
    // The count of a loop that is still going only says how long the input is.
    let longest = seen.iter().map(|finding| finding.count).max().filter(|_| is_over);
    AllowEntry {
        group: telling_group(object).map(globset::escape),
        kind: literal(&object.kind),
        namespace: literal(&object.namespace),
        name: Some(globset::escape(stem(object))),
        reason: Some("in the baseline".to_owned()),
        max_severity: seen.iter().map(|finding| finding.severity).max(),
        max_per_minute: fastest.map(|pace| (pace * f64::from(HEADROOM)).ceil()),
        max_count: longest.map(|count| count.saturating_mul(HEADROOM.into())),
        must_end: is_over.then_some(true),
        ..AllowEntry::default()
    }
}
