//! Folds side effects into the loop that causes them. They are often louder than it is.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::draft::Draft;
use super::merge;
use crate::model::{Object, Rule, Severity, SourceType, aspect};
use crate::normalize::name;
use crate::recognize::{CSV, Shape};

/// An owner that rewrites more children than this is itself the story.
const MOST_CHILDREN: usize = 3;

pub fn side_effects(drafts: Vec<Draft>) -> Vec<Draft> {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::default();
    let mut by_owner: HashMap<&Object, Vec<usize>> = HashMap::default();
    let mut operators = Vec::new();
    for (index, draft) in drafts.iter().enumerate() {
        by_name.entry(&draft.object.name).or_default().push(index);
        draft.owner.iter().for_each(|owner| by_owner.entry(owner).or_default().push(index));
        if draft.object.is_kind(CSV) {
            operators.push(index);
        }
    }
    let culprit_of = |index: usize| {
        let draft = &drafts[index];
        let names = [
            &draft.object.name,
            name::without_random_suffix(&draft.object.name),
            name::without_generated_suffix(&draft.object.name),
        ];
        // Folding by name concerns a few kinds, and a name such as `cluster` can be shared by very many objects.
        let namesakes =
            names.into_iter().filter_map(|name| by_name.get(name)).flat_map(|found| found.iter().take(1000));
        let children =
            by_owner.get(&draft.object).filter(|children| children.len() <= MOST_CHILDREN).into_iter().flatten();
        let owner = draft.owner.as_ref().and_then(|owner| by_name.get(owner.name.as_str()));
        let candidates =
            namesakes.chain(children).chain(owner.into_iter().flatten()).chain(operators.iter().take(1000)).copied();
        let is_culprit = |other: &usize| {
            *other != index
                && explains(&drafts[*other], draft, by_owner.get(&drafts[*other].object).map_or(0, Vec::len))
        };
        candidates.filter(is_culprit).max_by_key(|other| weight(&drafts[*other]))
    };
    let culprits: Vec<Option<usize>> = (0..drafts.len()).map(culprit_of).collect();
    let root = |start: usize| {
        let chain: Vec<usize> = std::iter::successors(Some(start), |index| culprits[*index]).take(8).collect();
        // Drafts that explain each other in a ring stay apart.
        if chain.len() == 8 { start } else { chain[chain.len() - 1] }
    };

    let roots: Vec<usize> = (0..drafts.len()).map(root).collect();
    let mut kept: Vec<Option<Draft>> = drafts.into_iter().map(Some).collect();
    for (index, root) in roots.into_iter().enumerate().filter(|(index, root)| index != root) {
        kept[root] = kept[index].take().zip(kept[root].take()).and_then(|(effect, culprit)| absorb(culprit, effect));
    }
    kept.iter_mut().flatten().for_each(|draft| draft.related.extend(draft.owner.clone()));
    kept.into_iter().flatten().collect()
}

fn weight(draft: &Draft) -> (Severity, bool, u64, &Object) {
    (draft.ruling.severity.min(Severity::Medium), draft.object.kind.is_some(), draft.ruling.count, &draft.object)
}

fn explains(culprit: &Draft, effect: &Draft, children_of_culprit: usize) -> bool {
    // A loop that gates never disappears into a minor one.
    weight(culprit).0 >= weight(effect).0
        && (is_copy(culprit, effect)
            || (culprit.object.kind.is_some() && effect.is_generated_by(&culprit.object))
            || is_owned(culprit, effect, children_of_culprit)
            || is_namesake(culprit, effect)
            || is_part_of_install(culprit, effect))
}

/// A table or an audit log does not mark OLM's copies, but they are rewritten a little less often than the original.
fn is_copy(culprit: &Draft, effect: &Draft) -> bool {
    let is_csv = |draft: &Draft| draft.object.is_kind(CSV) && draft.object.name == effect.object.name;
    let rule = |draft: &Draft| Reverse(draft.rule.precedence());
    is_csv(culprit)
        && is_csv(effect)
        && matches!(effect.source_type, SourceType::Audit | SourceType::Watch)
        && effect.error.is_none()
        && (rule(culprit), weight(culprit)) > (rule(effect), weight(effect))
}

/// An owner that is only reconciled follows its child's loop. Otherwise the children follow the owner's.
fn is_owned(culprit: &Draft, effect: &Draft, children_of_culprit: usize) -> bool {
    let follows_child = effect.is_storm() && effect.cause.is_none() && culprit.owner.as_ref() == Some(&effect.object);
    follows_child
        || (effect.owner.as_ref() == Some(&culprit.object)
            && (!culprit.is_storm() || children_of_culprit > MOST_CHILDREN))
}

/// The same object without its kind, or one that an operator keeps beside it under the same name.
fn is_namesake(culprit: &Draft, effect: &Draft) -> bool {
    let (cause, object) = (&culprit.object, &effect.object);
    // At cluster scope, many unrelated objects are called `cluster`.
    let is_companion = effect.is_storm() && !culprit.is_storm() && object.namespace.as_deref() != Some("");
    cause.name == object.name
        && cause.may_share_namespace(object)
        && cause.kind.is_some()
        && (object.kind.is_none() || is_companion)
}

/// Each turn of a ClusterServiceVersion reinstalls its webhook's Service and RBAC objects, and touches its Operator.
fn is_part_of_install(csv: &Draft, effect: &Draft) -> bool {
    if !csv.object.is_kind(CSV) || csv.is_storm() || effect.object.is_kind(CSV) {
        return false;
    }
    let operator = format!("{}.{}", name::stem(&csv.object), csv.object.namespace.as_deref().unwrap_or_default());
    let service = effect.object.name.split_inclusive("-service").next().filter(|start| start.ends_with("-service"));
    let is_in_error =
        service.zip(csv.error.as_deref()).is_some_and(|(service, error)| error.contains(&format!("\"{service}")));
    effect.object.name == operator || effect.object.name == csv.object.name || is_in_error
}

/// Lists the copies that a watch showed being rewritten under their original's loop.
pub fn add_copies<'a>(drafts: &mut [Draft], shapes: impl Iterator<Item = &'a Shape>) {
    let mut copies: HashMap<&str, Vec<Object>> = HashMap::default();
    for shape in shapes.filter(|shape| shape.aspect() == aspect::COPY) {
        copies.entry(shape.subject().name).or_default().push(shape.subject().to_object());
    }
    for draft in drafts.iter_mut().filter(|draft| draft.object.is_kind(CSV)) {
        draft.related.extend(copies.remove(draft.object.name.as_str()).unwrap_or_default());
    }
}

fn absorb(mut culprit: Draft, effect: Draft) -> Option<Draft> {
    if effect.object.kind.is_some() || effect.object.name != culprit.object.name {
        culprit.related.push(effect.object.clone());
    }
    // Pods that keep being replaced are what the loop does, unless something better explains it.
    if effect.rule == Rule::RECREATE_LOOP
        && effect.is_generated_by(&culprit.object)
        && culprit.rule.precedence() > Rule::FLAPPING_CONDITION.precedence()
    {
        return merge::combine(vec![Draft { object: culprit.object.clone(), ..effect }, culprit]);
    }
    culprit.related.extend(effect.related);
    Some(culprit)
}
