//! Finds a loop again among the findings of another run, or of another moment.

use foldhash::HashMap;

use crate::model::{Finding, Object};
use crate::normalize::name::stem;

#[derive(Default)]
pub struct Counterparts<'a> {
    by_object: HashMap<&'a Object, &'a Finding>,
    by_stem: HashMap<&'a str, Vec<&'a Finding>>,
}

impl<'a> Counterparts<'a> {
    pub fn among(findings: &'a [Finding]) -> Counterparts<'a> {
        let mut all = Counterparts::default();
        for finding in findings {
            all.by_object.entry(&finding.object).or_insert(finding);
            all.by_stem.entry(stem(&finding.object)).or_default().push(finding);
        }
        all
    }

    pub fn of(&self, finding: &Finding) -> Option<&'a Finding> {
        let object = &finding.object;
        let by_stem = || self.by_stem.get(stem(object))?.iter().find(|other| other.object.scope_fits(object));
        self.by_object.get(object).or_else(by_stem).copied()
    }
}
