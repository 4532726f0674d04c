//! What changed between two moments of a followed stream.

use serde::Serialize;

use super::counterparts::Counterparts;
use crate::model::Finding;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Started,
    /// The severity changed.
    Changed,
    Ended,
}

pub fn between<'a>(earlier: &'a [Finding], now: &'a [Finding]) -> Vec<(Change, &'a Finding)> {
    let is_over = |finding: &Finding| finding.ongoing == Some(false);
    let (known, current) = (Counterparts::among(earlier), Counterparts::among(now));
    let mut changes = Vec::new();
    for finding in now {
        let steps: &[Change] = match (known.of(finding), is_over(finding)) {
            // A stream's backlog can hold a whole loop; every end still follows a start.
            (None, true) => &[Change::Started, Change::Ended],
            (None, false) => &[Change::Started],
            (Some(known), true) if !is_over(known) => &[Change::Ended],
            (Some(known), false) if is_over(known) => &[Change::Started],
            (Some(known), false) if known.severity != finding.severity => &[Change::Changed],
            (Some(_), _) => &[],
        };
        changes.extend(steps.iter().map(|change| (*change, finding)));
    }
    let vanished = earlier.iter().filter(|known| !is_over(known) && current.of(known).is_none());
    changes.extend(vanished.map(|known| (Change::Ended, known)));
    changes
}
