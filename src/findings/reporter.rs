//! Makes a report, a tally or an explanation from the ledgers as they stand.

use std::collections::BTreeMap;

use globset::GlobMatcher;

use super::filter::{Filter, NO_SUCH_OBJECT};
use super::loops::{self, Judged};
use super::{coverage, describe, frame, tally, why};
use crate::config::thresholds::Thresholds;
use crate::detect::{Policy, Windows};
use crate::history::clusters::{self, Group};
use crate::history::{self, Frame, History, Input};
use crate::input::{Shelf, Shelved};
use crate::model::{
    Cluster, Coverage, Explanation, Report, SCHEMA, Severity, TallyRow, Time, Verdict, Window, WindowKind,
};

pub struct Reporter<'a> {
    /// Sorted by name.
    pub inputs: &'a [Input<'a>],
    /// When each gather began, by the path of the file that says so.
    pub gather_times: &'a [(String, Time)],
    pub shelf: &'a Shelf,
    pub skipped_files: u64,
    pub filter: &'a Filter,
    pub thresholds: Thresholds,
    pub threads: usize,
}

impl Reporter<'_> {
    pub fn report(&self) -> Report {
        let (mut drafts, mut excused, mut busy_times) = (Vec::new(), BTreeMap::new(), Vec::new());
        let clusters = self.for_each_cluster(|group, _, _, windows, judged| {
            drafts.extend(judged.drafts);
            judged.excused.iter().for_each(|(excuse, _)| *excused.entry(excuse.name().to_owned()).or_default() += 1);
            busy_times.extend(list_windows(group, windows));
        });
        let shows_loop = drafts.iter().any(|draft| draft.ruling.severity > Severity::Low);
        let (drafts, hidden): (Vec<_>, Vec<_>) =
            drafts.into_iter().partition(|draft| self.filter.matches_loop(&draft.rule, &draft.object, &draft.related));
        let mut coverage = Coverage { excused, ..self.coverage(shows_loop) };
        coverage.hide(hidden.iter().map(|draft| describe::without_hint(&draft.object)).collect());
        if self.shelf.is_full && !drafts.is_empty() {
            let note = "Not all of the input's objects fit in memory, so a finding may lack an image, a rival or a reason. \
                        In an unpacked must-gather they all count.";
            coverage.notes.push(note.to_owned());
        }
        if clusters.len() > 1 {
            let number = clusters.len();
            coverage.notes.push(format!(
                "The input holds {number} clusters. Each was judged alone; the evidence shows which is which."
            ));
        }
        busy_times.sort_by_key(|window| window.from);
        let mut report = Report {
            schema: SCHEMA,
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            verdict: Verdict::Inconclusive,
            cluster: if let [only] = &clusters[..] { only.clone() } else { Cluster::default() },
            findings: describe::findings(drafts),
            coverage,
            windows: busy_times,
        };
        report.judge(Severity::Medium);
        report
    }

    /// The evidence and the decision for each object whose name matches.
    pub fn why(&self, name: &GlobMatcher) -> (Vec<Explanation>, Coverage) {
        let mut explanations = Vec::new();
        self.for_each_cluster(|_, histories, policy, windows, judged| {
            explanations.extend(why::explain(name, histories, policy, windows, &judged.drafts));
        });
        explanations.retain(|explanation| self.filter.matches_object(&explanation.object));
        (explanations, self.coverage(true))
    }

    pub fn tally(&self) -> (Vec<TallyRow>, Coverage) {
        let mut rows = tally::rows(self.inputs, self.frame(&Vec::from_iter(self.inputs)), self.threads);
        rows.retain(|row| {
            row.object.as_ref().map_or(!self.filter.picks_objects(), |object| self.filter.matches_object(object))
        });
        (rows, self.coverage(false))
    }

    /// Judges each cluster alone, and gives them all.
    fn for_each_cluster(
        &self,
        mut take: impl FnMut(&Group<'_>, &[History<'_>], &Policy, &Windows, Judged),
    ) -> Vec<Cluster> {
        let (groups, policy) = (clusters::group(self.inputs), Policy::new(&self.thresholds));
        for group in &groups {
            let histories = history::build(&group.inputs, self.frame(&group.inputs), self.threads);
            let windows = Windows::of_cluster(group.rollouts, &histories);
            let is_of_it = |file: &&Shelved| {
                groups.len() == 1
                    || groups.iter().all(|other| other.nearness(&file.source) <= group.nearness(&file.source))
            };
            let shelved = self.shelf.objects.iter().filter(is_of_it);
            let judged = loops::find(&histories, shelved, &policy, &windows, self.threads);
            take(group, &histories, &policy, &windows, judged);
        }
        groups.into_iter().map(|group| group.cluster).collect()
    }

    fn frame(&self, inputs: &[&Input<'_>]) -> Frame {
        frame::of(inputs, self.gather_times, self.filter)
    }

    fn coverage(&self, shows_loop: bool) -> Coverage {
        let frame = self.frame(&Vec::from_iter(self.inputs));
        let mut coverage =
            coverage::describe(self.inputs, self.skipped_files, frame, self.filter, shows_loop, self.threads);
        let mut objects =
            self.inputs.iter().flat_map(|input| input.ledger.tracks.values()).map(|track| track.shape().subject());
        if self.filter.picks_objects()
            && !objects.any(|object| !object.name.is_empty() && self.filter.matches_object(&object.to_object()))
        {
            coverage.block(NO_SUCH_OBJECT.to_owned());
        }
        coverage
    }
}

/// A cluster's history lists its install last. A log alone does not tell an install from an upgrade.
fn list_windows(group: &Group<'_>, windows: &Windows) -> Vec<Window> {
    let installed = group.rollouts.last().map(|(start, _)| start.0);
    let rollout = |from: i64, to: Option<i64>| Window {
        what: if Some(from) == installed { WindowKind::Install } else { WindowKind::Upgrade },
        from: Time(from),
        to: to.map(Time),
    };
    let outages = windows.outages.iter().map(|(from, to)| Window {
        what: WindowKind::Outage,
        from: Time(*from),
        to: Some(Time(*to)),
    });
    let closed = windows.rollouts.iter().map(|(from, to)| rollout(*from, Some(*to)));
    closed.chain(windows.open_since.map(|from| rollout(from, None))).chain(outages).collect()
}
