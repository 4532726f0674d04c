//! Ranks loops over many runs: "in 37 of the 200 runs that watched its controller".

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use indexmap::IndexSet;
use serde::Serialize;

use super::stored::Run;
use super::watched::{Need, Reach};
use crate::analysis::{Values, mask};
use crate::config::thresholds::Thresholds;
use crate::model::{Finding, Object, SCHEMA, Severity};
use crate::normalize::name::{finding_id, stem};

const EXAMPLE_REPORTS: usize = 3;

#[derive(Debug, Serialize)]
pub struct Ranking {
    pub schema: u32,
    pub tool_version: &'static str,
    /// The reports that were read.
    pub runs: usize,
    /// In most runs first.
    pub loops: Vec<FleetLoop>,
    /// The reports that could not be read, and why.
    pub notes: Vec<String>,
}

impl Ranking {
    /// Masks only what is printed, which is far less work than masking every run.
    pub fn mask(&mut self) {
        self.notes.iter_mut().for_each(mask::sentence);
        for ranked in &mut self.loops {
            mask::mask_stored(&mut ranked.worst, Values::Hidden);
            mask::mask_finding(&mut ranked.worst, Values::Hidden);
            let versions = ranked.versions.iter_mut().flat_map(|share| &mut share.version);
            versions.chain(&mut ranked.reports).for_each(mask::sentence);
        }
    }
}

#[derive(Debug, Serialize)]
pub struct FleetLoop {
    /// The loop at its worst, with the object's stem for a name.
    #[serde(flatten)]
    pub worst: Finding,
    pub runs: usize,
    /// The runs that have the loop, or would have shown it.
    pub watched: usize,
    /// The cluster versions that have the loop, in most runs first.
    pub versions: Vec<VersionShare>,
    /// A few reports that have the loop.
    pub reports: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct VersionShare {
    pub version: Option<String>,
    pub runs: usize,
    pub watched: usize,
}

/// Runs are numbered by the caller and may be added in any order.
pub struct Fleet {
    thresholds: Thresholds,
    versions: IndexSet<Option<String>>,
    /// For each run that was read, its index in `versions`.
    version_of_run: Vec<Option<usize>>,
    runs_by_witness: HashMap<String, Vec<(u32, Reach)>>,
    loops: HashMap<Object, Sightings>,
    /// By stem, the runs whose own filter hid a loop. They say nothing about it.
    hidden: HashMap<String, Vec<(u32, Object)>>,
}

struct Sightings {
    worst: Finding,
    worst_run: u32,
    need: Need,
    runs: Vec<u32>,
    witnesses: BTreeSet<String>,
}

impl Sightings {
    fn absorb(&mut self, other: Sightings) {
        let badness = |seen: &Sightings| -> (bool, Severity, u64, Reverse<u32>) {
            (seen.worst.allowed.is_none(), seen.worst.severity, seen.worst.count, Reverse(seen.worst_run))
        };
        if badness(&other) > badness(self) {
            let object = std::mem::take(&mut self.worst.object);
            (self.worst, self.worst_run, self.need) = (Finding { object, ..other.worst }, other.worst_run, other.need);
        }
        self.runs.extend(other.runs);
        self.witnesses.extend(other.witnesses);
    }
}

impl Fleet {
    pub fn new(runs: usize, thresholds: Thresholds) -> Fleet {
        Fleet {
            thresholds,
            versions: IndexSet::new(),
            version_of_run: vec![None; runs],
            runs_by_witness: HashMap::default(),
            loops: HashMap::default(),
            hidden: HashMap::default(),
        }
    }

    pub fn add(&mut self, number: u32, mut run: Run) {
        let findings = std::mem::take(&mut run.findings);
        self.version_of_run[number as usize] = Some(self.versions.insert_full(run.cluster.version.take()).0);
        for object in run.filtered_out() {
            self.hidden.entry(stem(object).to_owned()).or_default().push((number, object.clone()));
        }
        let views = run.views();
        for (witness, reach) in views.0.iter().filter_map(|(witness, reach)| Some((*witness, (*reach)?))) {
            match self.runs_by_witness.get_mut(witness) {
                Some(runs) => runs.push((number, reach)),
                None => drop(self.runs_by_witness.insert(witness.to_owned(), vec![(number, reach)])),
            }
        }
        for finding in findings {
            let need = Need::of(&finding, &views, &self.thresholds);
            let object = Object { name: stem(&finding.object).to_owned(), ..finding.object };
            let witnesses = finding.witnesses.into_iter().collect();
            let worst =
                Finding { object, timeline: Vec::new(), evidence: Vec::new(), witnesses: Vec::new(), ..finding };
            let seen = Sightings { worst, worst_run: number, need, runs: vec![number], witnesses };
            match self.loops.get_mut(&seen.worst.object) {
                Some(known) => known.absorb(seen),
                None => drop(self.loops.insert(seen.worst.object.clone(), seen)),
            }
        }
    }

    /// `names` gives each run's report, by number.
    pub fn rank(mut self, names: &[String], notes: Vec<String>) -> Ranking {
        let sightings = merge_partly_known(std::mem::take(&mut self.loops).into_values());
        let mut loops: Vec<FleetLoop> = sightings.into_iter().map(|seen| self.count(seen, names)).collect();
        loops.sort_by_key(|ranked| (Reverse(ranked.runs), Reverse(ranked.worst.severity), ranked.watched));
        let runs = self.version_of_run.iter().flatten().count();
        Ranking { schema: SCHEMA, tool_version: env!("CARGO_PKG_VERSION"), runs, loops, notes }
    }

    fn count(&self, mut seen: Sightings, names: &[String]) -> FleetLoop {
        seen.runs.sort_unstable();
        seen.runs.dedup();
        let mut is_counted = vec![false; self.version_of_run.len()];
        let object = &seen.worst.object;
        let blind = self
            .hidden
            .get(&object.name)
            .into_iter()
            .flatten()
            .filter(|(run, hidden)| hidden.scope_fits(object) && seen.runs.binary_search(run).is_err());
        blind.for_each(|(run, _)| is_counted[*run as usize] = true);
        let mut shares = vec![(0, 0); self.versions.len()];
        let mut count = |run: u32, has_loop: bool| {
            let is_new = !std::mem::replace(&mut is_counted[run as usize], true);
            if let Some(version) = self.version_of_run[run as usize].filter(|_| is_new) {
                let (runs, watched) = &mut shares[version];
                *runs += usize::from(has_loop);
                *watched += 1;
            }
        };
        seen.runs.iter().for_each(|run| count(*run, true));
        let watchers = seen.witnesses.iter().filter_map(|witness| self.runs_by_witness.get(witness)).flatten();
        watchers.filter(|(_, reach)| seen.need.is_met_by(*reach)).for_each(|(run, _)| count(*run, false));

        let watched = shares.iter().map(|(_, watched)| watched).sum();
        let shares = self.versions.iter().zip(shares).filter(|(_, (runs, _))| *runs > 0);
        let mut versions: Vec<VersionShare> =
            shares.map(|(version, (runs, watched))| VersionShare { version: version.clone(), runs, watched }).collect();
        versions.sort_by_cached_key(|share| (Reverse(share.runs), share.version.clone()));
        FleetLoop {
            runs: seen.runs.len(),
            watched,
            versions,
            reports: seen.runs.iter().take(EXAMPLE_REPORTS).map(|run| names[*run as usize].clone()).collect(),
            worst: Finding {
                id: finding_id(&seen.worst.object),
                witnesses: seen.witnesses.into_iter().collect(),
                ..seen.worst
            },
        }
    }
}

/// Folds a loop with an unknown group, kind or namespace into a better known one, when exactly one fits.
fn merge_partly_known(loops: impl Iterator<Item = Sightings>) -> Vec<Sightings> {
    let unknown_parts = |object: &Object| [&object.kind, &object.namespace, &object.group].map(Option::is_none);
    let mut by_name: BTreeMap<String, Vec<Sightings>> = BTreeMap::new();
    loops.for_each(|seen| by_name.entry(seen.worst.object.name.clone()).or_default().push(seen));

    let mut merged: Vec<Sightings> = Vec::new();
    for mut namesakes in by_name.into_values() {
        namesakes.sort_by_cached_key(|seen| (unknown_parts(&seen.worst.object), seen.worst.object.clone()));
        let start = merged.len();
        for seen in namesakes {
            let object = &seen.worst.object;
            let better =
                merged[start..].partition_point(|known| unknown_parts(&known.worst.object) < unknown_parts(object));
            let mut fitting =
                merged[start..start + better].iter_mut().filter(|known| known.worst.object.scope_fits(object));
            match (fitting.next(), fitting.next()) {
                (Some(only), None) => only.absorb(seen),
                _ => merged.push(seen),
            }
        }
    }
    merged
}
