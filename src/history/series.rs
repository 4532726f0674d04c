//! A track made ready to judge: its events from every file of one history, in order, each counted once.

use std::cmp::Reverse;

use super::clock::Clock;
use super::stretch::Stretch;
use super::timeline::{join_passes, mark_novelty, mark_steps};
use super::track::{Track, Variant};
use crate::model::{Lag, Novelty, SECOND, Sample, Time, count};
use crate::recognize::{Action, Shape};

/// Two servers finish one request within this time, by their own clocks.
const TWIN_GAP: i64 = SECOND / 2;

/// A track, and the file that it is in.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub source: &'a str,
    pub clock: Clock,
    pub track: &'a Track,
}

pub struct Series<'a> {
    pub shape: &'a Shape,
    pub samples: Vec<Sample>,
    pub has_clock: bool,
    pub lag: Lag,
    /// The most frequent first, each with its source.
    pub variants: Vec<(&'a str, &'a Variant)>,
    count: u64,
}

impl<'a> Series<'a> {
    /// Files of one log follow each other and may overlap. With `interleave`, they are the logs of servers that ran
    /// side by side, and one may be given twice.
    pub fn new(pieces: &[Piece<'a>], interleave: bool, (since, until): (Time, Time)) -> Series<'a> {
        let recent = || pieces.iter().flat_map(|piece| &piece.track.timeline.recent);
        let timed = recent().filter(|sample| sample.time().is_some() && !sample.is_estimate).count();
        let has_clock = timed * 3 > recent().count() || timed >= 8;
        let is_shared = interleave || pieces.len() > 1;
        let mut runs: Vec<Vec<Sample>> =
            pieces.iter().map(|piece| samples_of(piece, has_clock, is_shared, [since, until])).collect();
        runs.sort_by_key(|run| (run.first().map(|first| first.at), Reverse(run.last().map(|last| last.at))));
        let mut samples: Vec<Sample> = Vec::new();
        for mut run in runs {
            let covered = samples.last().filter(|_| !interleave).map_or(i64::MIN, |last| last.at);
            // Files that only touch, in one second, share no lines.
            if run.first().zip(run.last()).is_some_and(|(first, last)| first.at < covered || last.at == covered) {
                run.retain(|sample| sample.at > covered);
            }
            if samples.is_empty() { samples = run } else { samples.append(&mut run) }
        }
        if interleave && pieces.len() > 1 {
            samples.sort_by_key(|sample| (sample.at, sample.variant, sample.wording));
            samples.dedup_by_key(|sample| (sample.at, sample.variant, sample.wording));
        }
        if interleave {
            drop_repeated_requests(&mut samples);
        }
        if pieces[0].track.shape().action == (Action::Pass { has_id: true }) {
            join_passes(&mut samples);
        }
        if pieces.len() > 1 {
            mark_across_files(&mut samples);
        }
        samples.retain(|sample| !has_clock || (since.0..=until.0).contains(&sample.at));

        let variants_of = |piece: &Piece<'a>| {
            let source = piece.source;
            piece.track.variants.iter().map(move |variant| (source, variant))
        };
        let mut variants: Vec<(&str, &Variant)> = pieces.iter().flat_map(variants_of).collect();
        variants.sort_by_key(|(_, variant)| Reverse((variant.count, variant.last_line)));
        let lag = pieces.iter().map(|piece| piece.track.lag).max().unwrap_or_default();
        Series { shape: pieces[0].track.shape(), count: count(&samples), samples, has_clock, lag, variants }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// The commonest variant.
    pub fn main(&self) -> &'a Variant {
        self.variants[0].1
    }

    /// The samples that are known one by one.
    pub fn detailed(&self) -> impl DoubleEndedIterator<Item = &Sample> + Clone {
        self.samples.iter().filter(|sample| sample.is_detailed())
    }

    pub fn variant(&self, id: u32) -> Option<&'a Variant> {
        self.variants.iter().map(|(_, variant)| *variant).find(|variant| variant.shape.variant == id)
    }

    pub fn select(&self, keep: impl Fn(&Sample) -> bool) -> Vec<Sample> {
        self.samples.iter().copied().filter(keep).collect()
    }

    /// The share of its requests that provably changed nothing: the next one names the same version to replace.
    pub fn idle_share(&self) -> Option<f64> {
        let versions: Vec<u32> = self.detailed().map(|sample| sample.token).filter(|token| *token != 0).collect();
        let idle = versions.array_windows().filter(|[before, after]| before == after).count();
        (versions.len() > 2).then(|| idle as f64 / (versions.len() - 1) as f64)
    }

    /// The samples whose content is seen more than once.
    pub fn recurring(&self) -> Vec<Sample> {
        self.select(|sample| sample.novelty != Novelty::Unique)
    }
}

/// The events of one file, in order. With `is_shared`, those of other files or writers may fall among them.
fn samples_of(piece: &Piece<'_>, has_clock: bool, is_shared: bool, bounds: [Time; 2]) -> Vec<Sample> {
    let timeline = &piece.track.timeline;
    let resolve = |at: i64| (has_clock && at != Sample::NO_TIME).then(|| piece.clock.resolve(Time(at)).0);
    let place = |sample: &Sample| if has_clock { resolve(sample.at) } else { Some(i64::from(sample.line)) };
    // What has no place on the axis came before all that has.
    let backlog = piece.clock.backlog.and_then(|began| resolve(began.0));
    let start = timeline.recent.iter().filter_map(place).chain(backlog).min().unwrap_or_default();
    let mut recent =
        Vec::from_iter(timeline.recent.iter().map(|sample| Sample { at: place(sample).unwrap_or(start), ..*sample }));
    recent.sort_by_key(|sample| sample.at);
    mark_novelty(&mut recent);
    if timeline.past.is_empty() && recent.iter().all(|sample| sample.repeats == 1) {
        return recent;
    }
    if matches!(piece.track.shape().action, Action::Transition(_)) {
        // Those that arrived late are not next to each other in time, so they show no order of states.
        let end = timeline.end_of_past().and_then(resolve).unwrap_or(i64::MIN);
        let late = recent.partition_point(|sample| sample.at < end);
        mark_steps(&mut recent[..late]);
        recent[..late].iter_mut().for_each(|sample| sample.line = 0);
    }

    let past = timeline.past.iter().map(|stretch| {
        let [a, b] = [stretch.first, stretch.last].map(|at| resolve(at).unwrap_or(start));
        (
            Stretch { first: a.min(b), last: a.max(b), ..*stretch },
            Sample { novelty: stretch.novelty, ..Sample::default() },
        )
    });
    let latest = recent
        .iter()
        .map(|sample| (Stretch::of(&Sample { tenths: sample.tenths * u32::from(has_clock), ..*sample }), *sample));
    let mut all = Vec::from_iter(past.chain(latest));
    all.sort_by_key(|(stretch, _)| stretch.first);
    let (mut samples, mut covered) = (Vec::with_capacity(all.len()), i64::MIN);
    for (place, (stretch, model)) in all.iter().enumerate() {
        let overlaps = stretch.first < covered || all.get(place + 1).is_some_and(|(next, _)| next.first < stretch.last);
        let is_cut = bounds.iter().any(|bound| (stretch.first..=stretch.last).contains(&bound.0));
        stretch.spread(*model, is_shared || overlaps, is_cut, &mut samples);
        covered = covered.max(stretch.last);
    }
    samples.sort_by_key(|sample| sample.at);
    samples
}

/// Content that is unique in one file may come back in the next.
fn mark_across_files(samples: &mut [Sample]) {
    let mut detailed: Vec<Sample> = samples.iter().copied().filter(Sample::is_detailed).collect();
    mark_novelty(&mut detailed);
    for (sample, marked) in samples.iter_mut().filter(|sample| sample.is_detailed()).zip(detailed) {
        sample.novelty = marked.novelty;
    }
}

/// A request to an aggregated API is in two servers' logs under one id.
fn drop_repeated_requests(samples: &mut Vec<Sample>) {
    let detailed = |samples: &[Sample]| samples.iter().filter(|sample| sample.is_detailed()).count() as u64;
    let (mut seen, before) = (foldhash::HashMap::default(), detailed(samples));
    // A scrubbed log may have one id for all, so the time must agree too.
    samples.retain(|sample| {
        sample.wording == 0 || seen.insert(sample.wording, sample.at).is_none_or(|at| sample.at - at > TWIN_GAP)
    });
    // Of the older requests only the number is known, so they are taken to be doubled as often. The ids are short,
    // and a few may be equal by chance.
    let (after, mut owed) = (detailed(samples), 0);
    for sample in samples.iter_mut().filter(|sample| !sample.is_detailed() && after * 10 < before * 9) {
        owed += u64::from(sample.repeats) * after;
        (sample.repeats, owed) = ((owed / before) as u32, owed % before);
    }
}
