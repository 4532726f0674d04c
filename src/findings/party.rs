//! Finds the pods of the party to file against, and in them its image and version.

use foldhash::HashMap;

use super::draft::Draft;
use crate::model::{Object, hash};
use crate::normalize::name::without_generated_suffix;
use crate::recognize::{Objects, Snapshot};

const ACCOUNT: &str = "system:serviceaccount:";

/// `namespace:name` for a service account.
pub fn short(user: &str) -> &str {
    user.strip_prefix(ACCOUNT).unwrap_or(user)
}

pub fn add_releases(drafts: &mut [Draft], objects: &Objects<'_>) {
    let mut known = HashMap::default();
    for draft in drafts.iter_mut().filter(|_| !objects.is_empty()) {
        let party = hash((&draft.pod, draft.party(), &draft.writers));
        if let Some((image, version)) = *known.entry(party).or_insert_with(|| release(draft, objects)) {
            (draft.image, draft.version) = (Some(image.to_owned()), version.map(str::to_owned));
        }
    }
}

fn release<'o>(draft: &Draft, objects: &'o Objects<'_>) -> Option<(&'o str, Option<&'o str>)> {
    let pods = pods_of(draft, objects);
    let mut releases = pods.iter().map(|pod| pod.release(draft.party().unwrap_or_default()));
    // In a rollout, nothing tells which of them loops.
    releases.next().filter(|first| releases.all(|other| other == *first))?
}

/// The pod whose log it is, or else those that run as the writer, or else those that are named after the program.
pub fn pods_of<'o>(draft: &Draft, objects: &'o Objects<'_>) -> Vec<Snapshot<'o>> {
    if let Some(pod) = &draft.pod {
        let (namespace, name) = pod.split_once('/').map_or((None, pod.as_str()), |(space, name)| (Some(space), name));
        let (kind, namespace) = (Some("Pod".to_owned()), namespace.map(str::to_owned));
        return Vec::from_iter(objects.get(&Object { group: None, kind, namespace, name: name.to_owned() }));
    }
    let Some(program) = draft.party() else { return Vec::new() };
    match draft.writers.iter().find(|user| user.starts_with(ACCOUNT) && user.rsplit(':').next() == Some(program)) {
        Some(user) => pods_of_user(user, objects),
        None => of_one_workload(objects.all("Pod", None, |name| without_generated_suffix(name) == program)),
    }
}

pub fn pods_of_user<'o>(user: &str, objects: &'o Objects<'_>) -> Vec<Snapshot<'o>> {
    let Some((namespace, _)) = user.strip_prefix(ACCOUNT).and_then(|account| account.split_once(':')) else {
        return Vec::new();
    };
    let mut pods = objects.all("Pod", Some(namespace), |_| true);
    pods.retain(|pod| pod.user().as_deref() == Some(user));
    of_one_workload(pods)
}

fn of_one_workload(pods: Vec<Snapshot<'_>>) -> Vec<Snapshot<'_>> {
    let are_alike =
        |[a, b]: &[Snapshot<'_>; 2]| (a.subject.namespace, a.workload()) == (b.subject.namespace, b.workload());
    if pods.array_windows().all(are_alike) { pods } else { Vec::new() }
}
