//! Folds side effects into the loop that causes them. They are often louder than it is.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::draft::Draft;
use super::kin::{MOST_CHILDREN, explains, follows, keeps_step, weight};
use super::merge;
use super::namesakes::Namesakes;
use crate::model::{Excuse, Naming, Object, Rule, Severity, hash};
use crate::normalize::{message, name};
use crate::programs::olm::{self, CSV};
use crate::recognize::Action;

/// A name such as `cluster` can be shared by very many objects, and only so many are tried as a cause.
const MOST_CANDIDATES: usize = 64;
const LONGEST_CHAIN: usize = 8;

/// Where to look for the cause of a draft, so that not every pair is tried.
#[derive(Default)]
struct Index<'d> {
    /// The heaviest first.
    by_name: HashMap<&'d str, Vec<usize>>,
    by_place: HashMap<(&'d str, Option<&'d str>), Vec<usize>>,
    by_owner: HashMap<&'d Object, Vec<usize>>,
    /// By the name of the owner that their snapshots give.
    by_keeper: HashMap<&'d str, Vec<usize>>,
    /// By each start of the name that ends before a dash.
    by_prefix: HashMap<(&'d str, Option<&'d str>), Vec<usize>>,
    /// The installs that touch an object of this name.
    by_touch: HashMap<String, Vec<usize>>,
    /// The heaviest of the minor failures that have one root cause.
    by_failure: HashMap<u64, usize>,
}

impl<'d> Index<'d> {
    fn of(drafts: &'d [Draft]) -> Index<'d> {
        let (mut index, mut order) = (Index::default(), Vec::from_iter(0..drafts.len()));
        order.sort_by_key(|at| Reverse((Reverse(drafts[*at].rule.precedence()), weight(&drafts[*at]))));
        for (at, draft) in order.into_iter().map(|at| (at, &drafts[at])) {
            let object = &draft.object;
            index.by_name.entry(&object.name).or_default().push(at);
            index.by_place.entry((&object.name, object.namespace.as_deref())).or_default().push(at);
            for (end, _) in object.name.match_indices('-').filter(|_| !draft.is_storm() || draft.cause.is_some()) {
                index.by_prefix.entry((&object.name[..end], object.namespace.as_deref())).or_default().push(at);
            }
            draft.keeper.iter().for_each(|keeper| index.by_keeper.entry(&keeper.name).or_default().push(at));
            draft.owner.iter().for_each(|owner| index.by_owner.entry(owner).or_default().push(at));
            for name in olm::touched_by(object, draft.error.as_deref()).into_iter().filter(|_| !draft.is_storm()) {
                index.by_touch.entry(name).or_default().push(at);
            }
            if let Some(failure) = shared_failure(draft) {
                index.by_failure.entry(failure).or_insert(at);
            }
        }
        index
    }

    fn culprit_of(&self, at: usize, drafts: &'d [Draft]) -> Option<usize> {
        let (effect, object) = (&drafts[at], &drafts[at].object);
        let names = [
            object.name.as_str(),
            name::without_random_suffix(&object.name),
            name::without_generated_suffix(&object.name),
            name::without_ordinal(&object.name),
            object.name.rsplit_once('.').map_or("", |(stem, _)| stem),
        ];
        let names = names
            .into_iter()
            .chain([&effect.owner, &effect.keeper].into_iter().flatten().map(|owner| owner.name.as_str()));
        let namesakes = names.flat_map(|name| {
            [first_few(self.by_name.get(name)), first_few(self.by_place.get(&(name, object.namespace.as_deref())))]
        });
        let children = first_few(self.by_owner.get(object).filter(|children| children.len() <= MOST_CHILDREN));
        let children = children.chain(first_few(self.by_keeper.get(object.name.as_str())));
        let explain = |other: &usize| {
            explains(&drafts[*other], effect, self.by_owner.get(&drafts[*other].object).map_or(0, Vec::len))
        };
        let in_step = first_few(self.by_prefix.get(&(object.name.as_str(), object.namespace.as_deref())))
            .filter(|other| keeps_step(&drafts[*other], effect) || follows(effect, &drafts[*other]));
        let installs = olm::touched_as(object).flat_map(|name| first_few(self.by_touch.get(name)));
        let fellow = shared_failure(effect).and_then(|failure| self.by_failure.get(&failure).copied());
        let candidates =
            namesakes.flatten().chain(children).filter(explain).chain(in_step).chain(installs).chain(fellow);
        // A loop that gates never disappears into a minor one.
        candidates
            .filter(|other| *other != at && weight(&drafts[*other]).0 >= weight(effect).0)
            .max_by_key(|other| weight(&drafts[*other]))
    }
}

fn first_few(found: Option<&Vec<usize>>) -> impl Iterator<Item = usize> {
    found.into_iter().flatten().take(MOST_CANDIDATES).copied()
}

pub fn side_effects(drafts: Vec<Draft>) -> Vec<Draft> {
    let index = Index::of(&drafts);
    let culprits: Vec<Option<usize>> = (0..drafts.len()).map(|at| index.culprit_of(at, &drafts)).collect();
    let root = |start: usize| {
        let chain: Vec<usize> = std::iter::successors(Some(start), |at| culprits[*at]).take(LONGEST_CHAIN).collect();
        // Drafts that explain each other in a ring stay apart.
        if chain.len() == LONGEST_CHAIN { start } else { chain[chain.len() - 1] }
    };
    let roots: Vec<usize> = (0..drafts.len()).map(root).collect();
    let mut kept: Vec<Option<Draft>> = drafts.into_iter().map(Some).collect();
    for (at, root) in roots.into_iter().enumerate().filter(|(at, root)| at != root) {
        kept[root] = kept[at].take().zip(kept[root].take()).and_then(|(effect, culprit)| absorb(culprit, effect));
    }
    kept.iter_mut().flatten().for_each(|draft| draft.related.extend(draft.owner.clone()));
    kept.into_iter().flatten().collect()
}

/// Objects that one controller retries under back-off, all for one reason, are one matter.
fn shared_failure(draft: &Draft) -> Option<u64> {
    let error = draft
        .error
        .as_deref()
        .filter(|_| draft.is_storm() && draft.ruling.severity == Severity::Low && draft.cause.is_none())?;
    Some(hash((&draft.program, &draft.controller, &draft.object.kind, message::gist(error.rsplit(": ").next()?))))
}

/// Lists the copies that a watch showed being rewritten under their original's loop.
pub fn add_copies(drafts: &mut [Draft], namesakes: &Namesakes<'_>) {
    let mut listed = foldhash::HashSet::default();
    for draft in drafts.iter_mut().filter(|draft| draft.object.is_kind(CSV) && listed.insert(draft.object.name.clone()))
    {
        let shapes = namesakes.named(&draft.object.name).map(|(_, track)| track.shape());
        draft.related.extend(
            shapes
                .filter(|shape| shape.action == Action::Excused(Excuse::Copy))
                .map(|shape| shape.subject().to_object()),
        );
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
        let (object, action) = (culprit.object.clone(), Action::Create(Naming::Generated));
        return merge::combine(vec![Draft { object, action, ..effect }, culprit]);
    }
    culprit.related.extend(effect.related);
    Some(culprit)
}
