//! Sees that a ReplicaSet's status churns because its pods are replaced.
//!
//! In an audit log without bodies, a create under a generated name has no name. Each pod shows only when it is next
//! touched, and nothing that is done to one pod repeats.

use foldhash::HashMap;

use super::draft::Draft;
use crate::detect::Ruling;
use crate::history::History;
use crate::model::{Naming, Part, Rule, Sample};
use crate::normalize::name;
use crate::recognize::Action;

const LEAST_PODS: usize = 20;
/// A scale-up makes its pods at once, and a loop in each of so many parts of its time.
const PARTS: i64 = 4;

pub fn explain(drafts: &mut [Draft], history: &History<'_>) {
    let is_candidate = |draft: &Draft| {
        draft.action == Action::Request(Part::Status)
            && draft.rule == Rule::REPEATED_UPDATE
            && ["ReplicaSet", "ReplicationController"].iter().any(|kind| draft.object.is_kind(kind))
    };
    if !drafts.iter().any(is_candidate) {
        return;
    }
    let mut families: HashMap<_, HashMap<&str, Vec<u64>>> = HashMap::default();
    for shape in history.tracks().map(|track| track.shape()).filter(|shape| shape.subject().is_kind("Pod")) {
        let pod = shape.subject();
        let family = families.entry((pod.namespace, name::without_random_suffix(pod.name))).or_default();
        family.entry(pod.name).or_default().push(shape.track);
    }
    for draft in drafts.iter_mut().filter(|draft| is_candidate(draft)) {
        let pods = families.get(&(draft.object.namespace.as_deref(), draft.object.name.as_str()));
        let first_seen = |tracks: &Vec<u64>| {
            let firsts = tracks.iter().filter_map(|track| history.series(*track)?.samples.first().copied());
            firsts.min_by_key(|sample| sample.at).map(|sample| Sample { repeats: 1, ..sample })
        };
        let arrivals = Vec::from_iter(pods.into_iter().flat_map(HashMap::values).filter_map(first_seen));
        relabel(draft, arrivals, history);
    }
}

fn relabel(draft: &mut Draft, mut arrivals: Vec<Sample>, history: &History<'_>) -> Option<()> {
    let (first, last) = draft.ruling.extent?;
    arrivals.retain(|arrival| (first.0..=last.0).contains(&arrival.at));
    arrivals.sort_by_key(|arrival| arrival.at);
    let in_part = |part: i64| {
        arrivals.iter().filter(|arrival| (arrival.at - first.0) * PARTS / (last.0 - first.0 + 1) == part).count()
    };
    let is_steady = (0..PARTS).all(|part| in_part(part) * 2 * PARTS as usize >= arrivals.len());
    // A rollout or an autoscaler asks for its pods, by writing the spec.
    let own = history.about(draft.object.as_subject());
    let scalings: u64 = own
        .iter()
        .filter(|series| series.shape.action == Action::Request(Part::Spec))
        .map(|series| series.count())
        .sum();
    if arrivals.len() < LEAST_PODS || !is_steady || scalings * 10 > arrivals.len() as u64 {
        return None;
    }
    draft.inferences.push(format!(
        "Probably its pods are replaced without end: {} new ones appear one after another while its status is rewritten, and nothing scales it.",
        arrivals.len()
    ));
    draft.ruling = Ruling::of(draft.ruling.basis, &arrivals, true, draft.ruling.severity, draft.ruling.ongoing);
    (draft.rule, draft.action, draft.unit) = (Rule::RECREATE_LOOP, Action::Create(Naming::Generated), "re-creations");
    (draft.cause, draft.is_inferred) = (None, true);
    Some(())
}
