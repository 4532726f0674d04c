//! Finds the pods of the party to file against, and in them its image and version.

use super::draft::Draft;
use crate::model::Object;
use crate::normalize::name::without_generated_suffix;
use crate::recognize::{Objects, Snapshot};

const ACCOUNT: &str = "system:serviceaccount:";

/// `namespace:name` for a service account.
pub fn short(user: &str) -> &str {
    user.strip_prefix(ACCOUNT).unwrap_or(user)
}

pub fn add_release(draft: &mut Draft, objects: &Objects<'_>) -> Option<()> {
    let pods = pods_of(draft, objects);
    let program = draft.program.as_deref().unwrap_or_default();
    let mut releases = pods.iter().map(|pod| pod.release(program));
    // In a rollout, nothing tells which of them loops.
    let (image, version) = releases.next().filter(|first| releases.all(|other| other == *first))??;
    (draft.image, draft.version) = (Some(image.to_owned()), version.map(str::to_owned));
    Some(())
}

/// The pod whose log it is, or else those that run as the writer, or else those that are named after the program.
pub fn pods_of<'o>(draft: &Draft, objects: &'o Objects<'_>) -> Vec<Snapshot<'o>> {
    if let Some(pod) = &draft.pod {
        let (namespace, name) = pod.split_once('/').map_or((None, pod.as_str()), |(space, name)| (Some(space), name));
        let (kind, namespace) = (Some("Pod".to_owned()), namespace.map(str::to_owned));
        return Vec::from_iter(objects.get(&Object { group: None, kind, namespace, name: name.to_owned() }));
    }
    let Some(program) = draft.program.as_deref() else { return Vec::new() };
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

fn of_one_workload(mut pods: Vec<Snapshot<'_>>) -> Vec<Snapshot<'_>> {
    if pods
        .windows(2)
        .any(|pair| (pair[0].subject.namespace, pair[0].workload()) != (pair[1].subject.namespace, pair[1].workload()))
    {
        pods.clear();
    }
    pods
}
