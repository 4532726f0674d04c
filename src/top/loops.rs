//! Which findings explain a row.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::Serialize;

use crate::model::{Finding, Object, Rule, Severity};
use crate::normalize::kind::is_spelling_of;
use crate::normalize::name::controller_spellings;
use crate::recognize::traffic::{Counter, Deed, Target};

/// Fewer writes to a looping object are somebody's ordinary work.
const LEAST_WRITES: u64 = 3;

#[derive(Serialize)]
pub struct Loop {
    /// As in the report on the same input.
    pub id: String,
    pub rule: Rule,
    pub object: Object,
}

/// The findings that are loops, worst first.
pub struct Loops<'a> {
    findings: Vec<&'a Finding>,
    /// The objects that loop or churn, each with its finding's place, by the hash of their names.
    by_name: HashMap<u32, Vec<(usize, &'a Object)>>,
}

impl<'a> Loops<'a> {
    pub fn of(findings: &'a [Finding]) -> Loops<'a> {
        let findings: Vec<_> = findings.iter().filter(|finding| finding.severity > Severity::Low).collect();
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        for (place, finding) in findings.iter().enumerate() {
            for object in std::iter::once(&finding.object).chain(&finding.related) {
                by_name.entry(target_of(object).name).or_default().push((place, object));
                if finding.rule == Rule::RECREATE_LOOP {
                    by_name.entry(Target::of("", "").name).or_default().push((place, object));
                }
            }
        }
        Loops { findings, by_name }
    }

    /// The loops behind a row, and how many of its writes are theirs if `targets` can tell.
    pub fn explain(&self, counter: &Counter, targets: &HashMap<Target, u64>) -> (Vec<Loop>, Option<u64>) {
        let fitting =
            |fits: &dyn Fn(&Finding) -> bool| self.findings.iter().copied().filter(|finding| fits(finding)).collect();
        let (findings, writes): (Vec<&Finding>, _) = match counter {
            Counter::Writes(deed) if !targets.is_empty() => self.by_object(deed, targets),
            Counter::Writes(deed) => (fitting(&|finding| could_write(finding, deed)), None),
            Counter::Reconciles(name) | Counter::QueueAdds(name) => {
                (fitting(&|finding| is_run_by(finding, name)), None)
            }
        };
        let named = |Finding { id, rule, object, .. }: &Finding| Loop {
            id: id.clone(),
            rule: rule.clone(),
            object: object.clone(),
        };
        (findings.into_iter().map(named).collect(), writes)
    }

    fn by_object(&self, deed: &Deed, targets: &HashMap<Target, u64>) -> (Vec<&'a Finding>, Option<u64>) {
        let mut writes: HashMap<usize, u64> = HashMap::default();
        for (target, count) in targets {
            let fits = |(place, object): &&(usize, &Object)| {
                let own = target_of(object);
                is_resource_of(object, deed)
                    && (object.namespace.is_none() || own.namespace == target.namespace)
                    // A request to create an object under a random name has none.
                    && (own.name == target.name || could_write(self.findings[*place], deed))
            };
            if let Some((place, _)) = self.by_name.get(&target.name).and_then(|objects| objects.iter().find(fits)) {
                *writes.entry(*place).or_default() += count;
            }
        }
        let mut writes: Vec<_> = writes.into_iter().filter(|(_, count)| *count >= LEAST_WRITES).collect();
        writes.sort_unstable_by_key(|(place, count)| (Reverse(*count), *place));
        (
            writes.iter().map(|(place, _)| self.findings[*place]).collect(),
            Some(writes.iter().map(|(_, count)| count).sum()),
        )
    }
}

fn target_of(object: &Object) -> Target {
    Target::of(object.namespace.as_deref().unwrap_or_default(), &object.name)
}

fn is_resource_of(object: &Object, deed: &Deed) -> bool {
    let is_group = object.group.as_ref().map(|group| *group == deed.group);
    match &object.kind {
        Some(kind) => is_group != Some(false) && is_spelling_of(&deed.resource, kind),
        None => is_group == Some(true),
    }
}

/// For a source that names no object: the loop makes such writes, and the writer takes part as far as it is known.
fn could_write(finding: &Finding, deed: &Deed) -> bool {
    let is_update = matches!(&*deed.verb, "update" | "patch");
    let makes_writes =
        if finding.rule == Rule::RECREATE_LOOP { !is_update } else { is_update && finding.rule != Rule::REQUEUE_STORM };
    let account = deed.writer.strip_prefix("system:serviceaccount:").and_then(|account| account.split_once(':'));
    let pod_namespace = finding.pod.as_deref().and_then(|pod| Some(pod.split_once('/')?.0));
    let user = deed.writer.rsplit(':').next().unwrap_or_default();
    let is_party = |party: &String| {
        *party == deed.writer
            || party.split('/').any(|part| part == user || part.strip_suffix("-controller") == Some(user))
    };
    let takes_part = || {
        deed.writer.is_empty()
            || finding.writers.iter().chain(&finding.controller).any(is_party)
            || account.is_some_and(|(namespace, _)| pod_namespace == Some(namespace))
    };
    let is_written = |object: &Object| object.kind.is_some() && is_resource_of(object, deed);
    makes_writes && std::iter::once(&finding.object).chain(&finding.related).any(is_written) && takes_part()
}

/// A controller and its queue are named after their kind, unless their author chose a name.
fn is_run_by(finding: &Finding, name: &str) -> bool {
    let mut spellings = finding.controller.as_deref().into_iter().flat_map(controller_spellings);
    let kind = finding.object.kind.as_deref();
    spellings.any(|spelling| spelling.eq_ignore_ascii_case(name)) || kind.is_some_and(|kind| is_spelling_of(name, kind))
}
