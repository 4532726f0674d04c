//! Finds a loop again among the findings of another run, or of another moment.

use foldhash::HashMap;

use crate::model::{Finding, Object};
use crate::normalize::name::stem;

#[derive(Default)]
pub struct Counterparts<'a> {
    by_object: HashMap<&'a Object, &'a Finding>,
    by_stem: HashMap<&'a str, Vec<&'a Finding>>,
    /// One name may loop in thousands of namespaces.
    by_stem_and_namespace: HashMap<(&'a str, Option<&'a str>), Vec<&'a Finding>>,
}

impl<'a> Counterparts<'a> {
    pub fn among(findings: &'a [Finding]) -> Counterparts<'a> {
        let mut all = Counterparts::default();
        for finding in findings {
            all.by_object.entry(&finding.object).or_insert(finding);
            let (stem, namespace) = (stem(&finding.object), finding.object.namespace.as_deref());
            all.by_stem.entry(stem).or_default().push(finding);
            all.by_stem_and_namespace.entry((stem, namespace)).or_default().push(finding);
        }
        all
    }

    pub fn of(&self, finding: &Finding) -> Option<&'a Finding> {
        let (object, stem) = (&finding.object, stem(&finding.object));
        let fitting = |namesakes: Option<&Vec<&'a Finding>>| {
            namesakes?.iter().copied().find(|other| other.object.scope_fits(object))
        };
        let in_namespace = |namespace| fitting(self.by_stem_and_namespace.get(&(stem, namespace)));
        self.by_object.get(object).copied().or_else(|| match object.namespace.as_deref() {
            None => fitting(self.by_stem.get(stem)),
            known => in_namespace(known).or_else(|| in_namespace(None)),
        })
    }
}
