//! Turns today's findings into `[[allow]]` entries.

use anyhow::Result;
use indexmap::IndexMap;

use crate::config::allow::AllowEntry;
use crate::model::{Finding, Object};
use crate::normalize::name::{finding_id, stem, telling_group};

/// TOML for the findings that are not allowed yet. It can be appended to a file that lacks a final newline.
pub fn entries(findings: &[Finding]) -> Result<String> {
    let mut by_id = IndexMap::new();
    for finding in findings.iter().filter(|finding| finding.allowed.is_none()) {
        by_id.entry(finding_id(&finding.object)).or_insert(finding);
    }
    // Sorted by object, so that a baseline made again differs only where the loops do.
    by_id.sort_by_cached_key(|_, finding| finding.object.to_string());
    let entry = |finding: &&Finding| {
        Ok(format!("\n# {}\n[[allow]]\n{}", finding.summary, toml::to_string(&entry_for(&finding.object))?))
    };
    by_id.values().map(entry).collect()
}

/// Leaves out the rule and the cause, which change with the evidence.
fn entry_for(object: &Object) -> AllowEntry {
    let literal = |part: &Option<String>| part.as_deref().map(globset::escape);
    AllowEntry {
        group: telling_group(object).map(globset::escape),
        kind: literal(&object.kind),
        namespace: literal(&object.namespace),
        name: Some(globset::escape(stem(object))),
        reason: Some("in the baseline".to_owned()),
        ..AllowEntry::default()
    }
}
