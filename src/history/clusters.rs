//! Sorts the inputs by the cluster that they come from, so that two clusters never merge.

use std::collections::BTreeMap;

use super::source::Input;
use crate::model::{Cluster, Time};

#[derive(Default)]
pub struct Group<'a> {
    pub cluster: Cluster,
    pub rollouts: &'a [(Time, Option<Time>)],
    pub inputs: Vec<&'a Input<'a>>,
    /// The paths of the files that name this cluster.
    anchors: Vec<&'a str>,
}

impl Group<'_> {
    /// The longest start that a path shares with that of a file that names this cluster.
    pub fn nearness(&self, path: &str) -> Option<usize> {
        self.anchors.iter().map(|anchor| anchor.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count()).max()
    }
}

/// An input belongs with the cluster that is named in the file whose path shares the longest start with its own.
pub fn group<'a>(inputs: &'a [Input<'a>]) -> Vec<Group<'a>> {
    let mut by_id: BTreeMap<&str, Group<'a>> = BTreeMap::new();
    for ledger in inputs.iter().map(|input| input.ledger) {
        if let Some(cluster) = &ledger.facts.cluster {
            // Only OpenShift gives a cluster an id. Elsewhere each bundle counts as a cluster.
            let group = by_id.entry(cluster.id.as_deref().unwrap_or(&ledger.origin.name)).or_default();
            (group.cluster, group.rollouts) = (cluster.clone(), &ledger.facts.rollouts);
            group.anchors.push(&ledger.origin.name);
        }
    }
    let mut groups: Vec<Group<'a>> = by_id.into_values().collect();
    if groups.is_empty() {
        groups.push(Group::default());
    }
    for input in inputs {
        let nearest = (0..groups.len()).max_by_key(|&index| groups[index].nearness(&input.ledger.origin.name));
        groups[nearest.unwrap_or(0)].inputs.push(input);
    }
    groups
}
