//! Turns events into findings.
//!
//! While input is read, each source's events go into a bounded [`Ledger`]. A report is made from the ledgers alone,
//! so it can be made at any time, and the order in which files were read does not matter.

mod claims;
mod clock;
mod clusters;
mod coverage;
mod cycles;
mod describe;
mod draft;
mod filter;
mod fold;
mod history;
mod judge;
mod ledger;
mod merge;
mod objects;
mod pace;
mod rules;
mod ruling;
mod samples;
mod series;
mod status;
mod tally;
mod track;
mod windows;
mod witness;

pub use filter::{Bound, Filter, NO_SUCH_CONTROLLER};
use foldhash::HashSet;
pub use ledger::{Ledger, Purpose};
pub use pace::Bursts;
pub use status::End;

use self::clock::Clock;
use self::draft::Draft;
use self::history::Frame;
use self::judge::Judge;
use self::objects::Objects;
use self::track::Track;
use self::windows::Windows;
use crate::config::thresholds::Thresholds;
use crate::model::{Basis, Cluster, Coverage, MINUTE, Report, SCHEMA, Severity, TallyRow, Time, Verdict};
use crate::recognize::Shape;
use crate::spread;

/// A gather's files are fetched one after another, over about this long.
const GATHER_LENGTH: i64 = 10 * MINUTE;

/// One source, as it stands.
pub struct Input<'a> {
    pub ledger: &'a Ledger,
    pub end: End,
    /// How long a live source has said nothing.
    pub silence: i64,
}

pub struct Detector<'a> {
    /// Sorted by name.
    pub inputs: &'a [Input<'a>],
    /// When each gather began, by the path of the file that says so.
    pub gather_times: &'a [(String, Time)],
    pub skipped_files: u64,
    pub filter: &'a Filter,
    pub thresholds: Thresholds,
    pub threads: usize,
}

impl Detector<'_> {
    pub fn report(&self) -> Report {
        let groups = clusters::group(self.inputs);
        let (mut drafts, mut gaps) = (Vec::new(), Vec::new());
        for group in &groups {
            let histories = history::build(&group.inputs, self.frame(&group.inputs), self.threads);
            let windows = Windows::of_cluster(group.rollouts, &histories);
            let has_containers = histories.iter().any(|history| history.container.is_some());
            let mut found = Vec::new();
            let judged = spread::map(&histories, self.threads, |history| {
                let judge = Judge {
                    history,
                    objects: Objects::of(history),
                    windows: windows.for_history(history),
                    thresholds: self.thresholds,
                };
                // Beside its containers, a bundle holds the logs of the tools that gathered it.
                let is_of_interest = history.container.is_some() || !has_containers;
                (
                    rules::apply(&judge, self.threads / histories.len()),
                    Vec::from_iter(coverage::gaps(&judge).filter(|_| is_of_interest)),
                )
            });
            for (its_drafts, its_gaps) in judged {
                found.extend(its_drafts);
                gaps.extend(its_gaps);
            }
            let namesakes = self.namesakes(&found, &group.inputs);
            let mut loops = fold::side_effects(merge::by_object(found, namesakes.iter().map(|shape| shape.subject())));
            fold::add_copies(&mut loops, namesakes.into_iter());
            drafts.extend(loops);
        }
        let shows_loop = drafts.iter().any(|draft| draft.ruling.severity > Severity::Low);
        let (drafts, hidden): (Vec<_>, Vec<_>) =
            drafts.into_iter().partition(|draft| self.filter.matches_loop(&draft.rule, &draft.object, &draft.related));
        let findings = describe::findings(drafts);
        let cluster = if let [only] = &groups[..] { only.cluster.clone() } else { Cluster::default() };
        let mut coverage = self.coverage(gaps, shows_loop);
        coverage.hide(hidden.iter().map(|draft| describe::without_hint(&draft.object)).collect());
        if groups.len() > 1 {
            coverage.notes.push(format!(
                "The input holds {} clusters. Each was judged alone; the evidence shows which is which.",
                groups.len()
            ));
        }
        let tool_version = env!("CARGO_PKG_VERSION").to_owned();
        let mut report = Report {
            schema: SCHEMA,
            tool_version,
            verdict: Verdict::Inconclusive,
            cluster,
            findings,
            coverage,
            windows: Vec::new(),
        };
        report.judge(Severity::Medium);
        report
    }

    pub fn tally(&self) -> (Vec<TallyRow>, Coverage) {
        let mut rows = tally::rows(self.inputs, self.frame(&Vec::from_iter(self.inputs)), self.threads);
        rows.retain(|row| {
            row.object.as_ref().map_or(!self.filter.picks_objects(), |object| self.filter.matches_object(object))
        });
        (rows, self.coverage(Vec::new(), false))
    }

    /// The tracks, looping or not, of all objects that have the name of one that loops.
    fn namesakes<'a>(&self, drafts: &[Draft], inputs: &[&Input<'a>]) -> Vec<&'a Shape> {
        let names: HashSet<&str> = drafts.iter().map(|draft| draft.object.name.as_str()).collect();
        if names.is_empty() {
            return Vec::new();
        }
        let in_input = |input: &&Input<'a>| {
            let shapes = input.ledger.tracks.values().map(Track::shape);
            Vec::from_iter(shapes.filter(|shape| names.contains(shape.subject().name)))
        };
        spread::map(inputs, self.threads, in_input).concat()
    }

    fn frame(&self, inputs: &[&Input<'_>]) -> Frame {
        let is_beside = |path: &str| {
            let folder = path.trim_end_matches(|c| c != '/');
            inputs.iter().any(|input| input.ledger.origin.name.starts_with(folder))
        };
        let stated = self.gather_times.iter().filter(|(path, _)| is_beside(path)).map(|(_, time)| *time).min();
        let facts = inputs.iter().map(|input| &input.ledger.facts);
        let dated = facts.clone().filter_map(|facts| Some(facts.extents[Basis::Dated as usize]?.1)).max();
        let newest = dated.max(stated).or_else(|| clock::assume_newest(facts));
        let end_of = |input: &&Input<'_>| Some(Clock::of(&input.ledger.facts, newest).extent?.1);
        let bundled_end =
            inputs.iter().filter(|input| input.ledger.origin.container.is_some()).filter_map(end_of).max();
        let end = inputs.iter().filter_map(end_of).max().unwrap_or_default();
        Frame {
            newest,
            gather_time: stated.or(bundled_end.map(|end| Time(end.0 - GATHER_LENGTH))),
            since: self.filter.since.map_or(Time(i64::MIN), |bound| bound.time(end, dated.max(stated).is_some())),
            until: self.filter.until.map_or(Time(i64::MAX), |bound| bound.time(end, dated.max(stated).is_some())),
        }
    }

    fn coverage(&self, gaps: Vec<coverage::Gap>, shows_loop: bool) -> Coverage {
        let frame = self.frame(&self.inputs.iter().collect::<Vec<_>>());
        let mut coverage = coverage::describe(self, frame, gaps, shows_loop);
        let mut objects =
            self.inputs.iter().flat_map(|input| input.ledger.tracks.values()).map(|track| track.shape().subject());
        if self.filter.picks_objects()
            && !objects.any(|object| !object.name.is_empty() && self.filter.matches_object(&object.to_object()))
        {
            coverage.block("The filter matches no object that the input mentions.".to_owned());
        }
        coverage
    }
}
