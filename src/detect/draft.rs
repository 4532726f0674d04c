//! A loop as one rule saw it in one history, before drafts about the same object are merged.

use super::judge::Judge;
use super::ruling::Ruling;
use super::series::Series;
use super::track::Variant;
use super::witness::{View, witnesses};
use crate::model::{Cause, Cycles, Evidence, Object, Rule, SourceType, Subject};
use crate::normalize::name;

const MOST_VARIANTS: usize = 3;

#[derive(Clone, Debug)]
pub struct Draft {
    pub rule: Rule,
    pub object: Object,
    /// The object whose reconcile does this to `object`.
    pub owner: Option<Object>,
    pub ruling: Ruling,
    pub unit: &'static str,
    pub cycles: Option<Cycles>,
    pub cause: Option<Cause>,
    /// What flaps: a condition's type, or the phase.
    pub topic: String,
    pub cycle: Vec<String>,
    pub fields: Vec<String>,
    pub writers: Vec<String>,
    pub error: Option<String>,
    pub samples: Vec<String>,
    /// The line that repeats, where nothing else says what the controller is doing.
    pub message: Option<String>,
    pub is_never_idle: bool,
    pub evidence: Vec<Evidence>,
    pub related: Vec<Object>,
    pub source_type: SourceType,
    pub program: Option<String>,
    pub controller: Option<String>,
    pub pod: Option<String>,
    pub witnesses: Vec<String>,
}

impl Draft {
    /// Takes its fields, writers, cause and evidence from the series' commonest variants.
    pub fn new(rule: Rule, unit: &'static str, series: &Series<'_>, ruling: Ruling, judge: &Judge<'_>) -> Draft {
        Draft::from_variants(rule, unit, &series.variants, ruling, judge)
    }

    pub fn from_variants(
        rule: Rule,
        unit: &'static str,
        variants: &[(&str, &Variant)],
        ruling: Ruling,
        judge: &Judge<'_>,
    ) -> Draft {
        let history = judge.history;
        let main = variants[0].1;
        let common: Vec<(&str, &Variant)> = variants
            .iter()
            .copied()
            .filter(|(_, variant)| variant.count * 4 >= main.count && variant.last_line.is_some())
            .collect();
        let mut evidence = Vec::new();
        for (source, variant) in common.iter().take(MOST_VARIANTS) {
            let quotes = variant.quotes().iter().rev().take(if common.len() == 1 { 2 } else { 1 });
            evidence.extend(quotes.map(|quote| Evidence {
                source: (*source).to_owned(),
                line: quote.line,
                text: quote.text().to_owned(),
            }));
        }
        evidence.sort_by(|a, b| (&a.source, a.line).cmp(&(&b.source, b.line)));
        let controller = Some(main.shape.controller()).filter(|name| !name.is_empty());
        let pod = history.container.map(|container| match &container.namespace {
            Some(namespace) => format!("{namespace}/{}", container.pod),
            None => container.pod.clone(),
        });
        let writers = unique(common.iter().map(|(_, variant)| variant.shape.writer()));
        let account = writers
            .first()
            .and_then(|user| user.rsplit(':').next())
            .filter(|account| writers.len() == 1 && *account != "default");
        Draft {
            rule,
            object: main.shape.subject().to_object(),
            owner: main.shape.owner().map(Subject::to_object),
            ruling,
            unit,
            cycles: None,
            cause: main.shape.cause.clone(),
            topic: main.shape.aspect().to_owned(),
            cycle: Vec::new(),
            fields: unique(common.iter().flat_map(|(_, variant)| variant.shape.fields().lines())),
            error: None,
            samples: samples(main),
            message: None,
            is_never_idle: false,
            evidence,
            related: Vec::new(),
            source_type: history.source_type,
            program: history.program.or(account).map(str::to_owned),
            controller: controller.map(str::to_owned),
            writers,
            pod,
            witnesses: common
                .iter()
                .flat_map(|(_, variant)| witnesses(history.source_type, history.program, View::of(&variant.shape)))
                .collect(),
        }
    }

    pub fn is_storm(&self) -> bool {
        self.rule == Rule::REQUEUE_STORM
    }

    /// True when this draft's object is one that `parent` makes under a generated name.
    pub fn is_generated_by(&self, parent: &Object) -> bool {
        let is_derived = ["Pod", "ReplicaSet", "Endpoints", "EndpointSlice", "HorizontalPodAutoscaler"]
            .iter()
            .any(|kind| self.object.is_kind(kind));
        let stems = [name::without_random_suffix(&self.object.name), name::without_generated_suffix(&self.object.name)];
        is_derived
            && self.object.kind != parent.kind
            && self.object.may_share_namespace(parent)
            && stems.contains(&parent.name.as_str())
    }
}

fn samples(variant: &Variant) -> Vec<String> {
    let pair = match variant.quotes() {
        [.., last] if !last.replaced().is_empty() => [last.replaced(), last.detail()],
        [earlier, last] => [earlier.detail(), last.detail()],
        _ => return Vec::new(),
    };
    if pair[0] == pair[1] || pair.contains(&"") { Vec::new() } else { pair.map(str::to_owned).to_vec() }
}

pub fn unique<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let found: indexmap::IndexSet<&str> = texts.filter(|text| !text.is_empty()).collect();
    found.into_iter().map(str::to_owned).collect()
}
