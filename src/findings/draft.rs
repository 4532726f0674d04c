//! A loop with all that its source tells of it, before those about the same object are merged.

use super::cost;
use super::witness::{View, witnesses};
use crate::detect::{Loop, Ruling};
use crate::history::{History, Variant};
use crate::model::{Cause, Cost, Cycles, Evidence, Naming, Object, Part, Rule, SourceType, Strength, Subject};
use crate::normalize::diff::MORE_LINES;
use crate::normalize::{name, value};
use crate::programs::kube_controller_manager::COLLECTOR;
use crate::recognize::{Action, MUTATED_BY};

const MOST_VARIANTS: usize = 3;
/// Kinds that a workload's controllers make under names derived from its own.
const DERIVED: [&str; 5] = ["Pod", "ReplicaSet", "Endpoints", "EndpointSlice", "HorizontalPodAutoscaler"];

#[derive(Clone, Debug)]
pub struct Draft {
    pub rule: Rule,
    pub object: Object,
    /// The lines name nothing, and the object has the name of their controller.
    pub is_nameless: bool,
    /// The object whose reconcile does this to `object`.
    pub owner: Option<Object>,
    /// The owner that its snapshot names, which may have no part in the loop.
    pub keeper: Option<Object>,
    pub ruling: Ruling,
    pub action: Action,
    pub strength: Strength,
    pub unit: &'static str,
    pub cycles: Option<Cycles>,
    pub cause: Option<Cause>,
    /// What flaps: a condition's type, or the phase.
    pub topic: String,
    pub cycle: Vec<String>,
    pub fields: Vec<String>,
    pub writers: Vec<String>,
    pub error: Option<String>,
    /// Why the controller says that it acts.
    pub reason: Option<String>,
    /// What a snapshot says is wrong.
    pub complaint: Option<String>,
    /// The admission webhooks that change each request.
    pub webhook: Option<String>,
    /// A clause which says that the generation shows twice as many writes as the loop does.
    pub unseen_writes: Option<String>,
    /// The rule is only the most likely one.
    pub is_inferred: bool,
    pub samples: Vec<String>,
    pub changes: Vec<String>,
    pub inferences: Vec<String>,
    /// The line that repeats, where nothing else says what the controller is doing.
    pub message: Option<String>,
    pub is_never_idle: bool,
    pub cost: Option<Cost>,
    pub evidence: Vec<Evidence>,
    pub related: Vec<Object>,
    pub source_type: SourceType,
    pub program: Option<String>,
    pub controller: Option<String>,
    pub pod: Option<String>,
    pub image: Option<String>,
    pub version: Option<String>,
    pub witnesses: Vec<String>,
}

impl Draft {
    /// Takes its fields, writers and evidence from the loop's commonest variants.
    pub fn new<'a>(found: Loop<'a>, history: &History<'a>) -> Draft {
        let main = found.main();
        let shape = &main.shape;
        let common =
            Vec::from_iter(found.variants.iter().copied().filter(|(_, variant)| variant.count * 4 >= main.count));
        let mut writers =
            unique(found.parties.iter().copied().chain(common.iter().map(|(_, variant)| variant.shape.writer())));
        if writers.is_empty() {
            writers = unique(found.variants.iter().map(|(_, variant)| variant.shape.writer()));
        }
        let texts = main.quotes.last().map(|quote| quote.texts()).unwrap_or_default();
        let some = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        // An onlooker is not the one to file against.
        let is_own = !shape.is_hearsay && found.rule != Rule::CONTROLLER_FIGHT && !shape.writer().ends_with(COLLECTOR);
        let webhook = texts.reason.strip_prefix(MUTATED_BY);
        let is_wordy = matches!(history.source_type, SourceType::Log | SourceType::Events) && shape.template != 0;
        let is_nameless = !shape.is_about_object();
        Draft {
            object: if is_nameless {
                Object { name: speaker(shape.controller(), history), ..Object::default() }
            } else {
                shape.subject().to_object()
            },
            is_nameless,
            owner: shape.owner().map(Subject::to_object),
            action: shape.action,
            strength: shape.strength,
            unit: found.unit,
            cycles: found.cycles,
            topic: shape.topic().to_owned(),
            cycle: found.cycle.iter().map(|state| (*state).to_owned()).collect(),
            fields: unique(common.iter().flat_map(|(_, variant)| variant.shape.fields().lines())),
            error: found.error.map(str::to_owned),
            reason: some(texts.reason).filter(|_| webhook.is_none()),
            webhook: webhook
                .filter(|_| main.quotes.iter().all(|quote| quote.texts().reason == texts.reason))
                .map(str::to_owned),
            keeper: None,
            complaint: None,
            unseen_writes: None,
            is_inferred: false,
            image: None,
            version: None,
            samples: if found.cycle.is_empty() { samples(main) } else { Vec::new() },
            changes: changes(texts.diff, shape.subject()),
            inferences: Vec::new(),
            message: some(shape.label()).filter(|_| is_wordy && shape.action != Action::Error),
            is_never_idle: found.is_never_idle,
            cost: cost::of(&found, history),
            evidence: evidence(&common),
            related: Vec::new(),
            source_type: history.source_type,
            program: history.program.or(account_of(&writers)).filter(|_| is_own).map(str::to_owned),
            controller: some(shape.controller()).filter(|_| is_own),
            pod: pod_of(history).filter(|_| is_own),
            writers,
            witnesses: common
                .iter()
                .flat_map(|(_, variant)| witnesses(history.source_type, history.program, View::of(&variant.shape)))
                .collect(),
            rule: found.rule,
            ruling: found.ruling,
            cause: found.cause,
        }
    }

    pub fn is_storm(&self) -> bool {
        self.rule == Rule::REQUEUE_STORM
    }

    /// An Event names only a component.
    pub fn party(&self) -> Option<&str> {
        self.program.as_deref().or(self.controller.as_deref())
    }

    /// The webhooks that may be what undoes the controller's work. Pods are mutated as a matter of course, and what
    /// another party deletes or changes back needs no webhook to explain it.
    pub fn undoing_webhook(&self) -> Option<&str> {
        let is_alone = self.writers.len() < 2 && self.rule != Rule::CONTROLLER_FIGHT;
        let is_of_pods =
            self.object.is_kind("Pod") || matches!(self.action, Action::Create(Naming::Generated | Naming::Rolled));
        self.webhook.as_deref().filter(|_| is_alone && self.action.alters() && !is_of_pods)
    }

    pub fn rewrites_spec(&self) -> bool {
        self.rule == Rule::REPEATED_UPDATE && self.action.written() == Some(Part::Spec)
    }

    /// Nothing but a word of a message, or a key of no known meaning, says that there is such an object.
    pub fn rests_on_words(&self) -> bool {
        let is_loose = self.object.kind.is_none() && self.object.namespace.is_none() && self.controller.is_none();
        self.is_nameless || (is_loose && self.strength == Strength::Hinted && self.action != Action::Error)
    }

    /// True when this draft's object is one that `parent` makes under a generated name.
    pub fn is_generated_by(&self, parent: &Object) -> bool {
        let stems = [name::without_random_suffix(&self.object.name), name::without_generated_suffix(&self.object.name)];
        DERIVED.iter().any(|kind| self.object.is_kind(kind))
            && self.object.kind != parent.kind
            && self.object.may_share_namespace(parent)
            && (stems.contains(&parent.name.as_str())
                || (parent.is_kind("StatefulSet") && name::without_ordinal(&self.object.name) == parent.name))
    }
}

/// The name of the one service account or field manager.
pub fn account_of(writers: &[String]) -> Option<&str> {
    let [user] = writers else { return None };
    user.rsplit(':').next().filter(|account| *account != "default")
}

pub fn pod_of(history: &History<'_>) -> Option<String> {
    history.container.map(|container| match &container.namespace {
        Some(namespace) => format!("{namespace}/{}", container.pod),
        None => container.pod.clone(),
    })
}

/// Who wrote a line, as far as anything tells.
fn speaker(controller: &str, history: &History<'_>) -> String {
    let file = || history.source().rsplit('/').next().and_then(|file| file.split('.').next());
    history.program.or(Some(controller).filter(|name| !name.is_empty())).or_else(file).unwrap_or_default().to_owned()
}

fn evidence(variants: &[(&str, &Variant)]) -> Vec<Evidence> {
    let mut evidence = Vec::new();
    for (source, variant) in variants.iter().take(MOST_VARIANTS) {
        let quote = |line: u32, text: String| Evidence { source: (*source).to_owned(), line: line.into(), text };
        let latest = variant.quotes.iter().rev().take(if variants.len() == 1 { 2 } else { 1 });
        evidence.extend(latest.map(|latest| quote(latest.line, latest.texts().marked_line())));
        // Slow passes are not quoted as they come.
        evidence.extend(variant.quotes.is_empty().then(|| quote(variant.last_line, variant.shape.marked_label())));
    }
    sort_by_place(&mut evidence);
    evidence
}

pub fn sort_by_place(evidence: &mut [Evidence]) {
    evidence.sort_by(|a, b| (&a.source, a.line).cmp(&(&b.source, b.line)));
}

fn samples(variant: &Variant) -> Vec<String> {
    let pair = match &variant.quotes[..] {
        [.., last] if !last.texts().replaced.is_empty() => [last.texts().replaced, last.texts().detail],
        [earlier, last] => [earlier.texts().detail, last.texts().detail],
        _ => return Vec::new(),
    };
    if pair[0] == pair[1] || pair.contains(&"") { Vec::new() } else { pair.map(str::to_owned).to_vec() }
}

fn changes(diff: &str, subject: Subject<'_>) -> Vec<String> {
    let line = |line: &str| {
        let ((sign, path), shown) =
            line.split_once('\t').and_then(|(start, value)| Some((start.split_at_checked(1)?, value)))?;
        Some(match shown {
            _ if shown.is_empty() || shown.ends_with(['{', '(', '[']) => format!("{sign} {path}"),
            _ => format!("{sign} {path}: {}", value::quote(subject.kind, path, shown)),
        })
    };
    diff.lines().filter_map(line).chain(diff.ends_with(MORE_LINES).then(|| MORE_LINES.to_owned())).collect()
}

pub fn unique<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let found: indexmap::IndexSet<&str> = texts.filter(|text| !text.is_empty()).collect();
    found.into_iter().map(str::to_owned).collect()
}
