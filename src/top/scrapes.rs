//! Writes by resource, and passes by controller, from what the counters of each process gained.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Measure, coverage, length};
use crate::model::{MINUTE, SECOND, SourceType, Time};
use crate::recognize::traffic::{Counter, Scrape};

/// Go collects garbage at least every two minutes. The rest is for a slow collection and for clocks that differ.
const COLLECTION_LAG: i64 = 3 * MINUTE;
const CLOCK_SKEW: i64 = 5 * SECOND;
/// Files that were written closer together were likelier copied than scraped.
const LEAST_FILE_GAP: f64 = 20.0;
/// Over a shorter time, the lag of a collection would distort a rate by more than a fifth.
const LEAST_COLLECTION_GAP: f64 = 600.0;
const MOST_NOTES: usize = 6;

/// The oldest and the newest scrape of one process.
struct Process<'a> {
    first: &'a Scrape,
    last: &'a Scrape,
    /// The gaps between its scrapes.
    gaps: u32,
}

pub fn measure(scrapes: &[Scrape], interval: Option<Duration>) -> Measure {
    let mut measure = Measure::default();
    for of_source in scrapes.chunk_by(|a, b| a.source == b.source) {
        let samples = of_source.iter().map(|scrape| scrape.samples).sum();
        let times = || of_source.iter().filter_map(|scrape| scrape.stated);
        let extent = times().min().zip(times().max());
        measure.sources.push(coverage::source(&of_source[0].source, SourceType::Snapshot, samples, extent));
    }
    let processes = processes(scrapes, interval.is_some());
    for process in &processes {
        if let Some(later) = processes.iter().find(|other| other.replaces(process)) {
            let (old, new) = (&process.last.source, &later.first.source);
            measure.notes.push(format!("{old} is left out: {new} is of a later process, whose counters began anew."));
            continue;
        }
        let span = process.span(interval);
        for (counter, count) in process.gains() {
            measure.add(counter.clone(), count, span.map(|(seconds, _)| seconds));
        }
        measure.notes.push(process.describe(span));
    }
    if measure.notes.len() > MOST_NOTES + 1 {
        let more = measure.notes.split_off(MOST_NOTES).len();
        measure.notes.push(format!("{more} more processes were scraped."));
    }
    measure
}

fn processes(scrapes: &[Scrape], has_interval: bool) -> Vec<Process<'_>> {
    let mut scrapes: Vec<&Scrape> = scrapes.iter().filter(|scrape| !scrape.counters.is_empty()).collect();
    // Counters only grow, so they put the scrapes of a process in order whatever their files are called.
    let total = |scrape: &Scrape| scrape.counters.values().map(|count| u128::from(*count)).sum::<u128>();
    scrapes.sort_by_cached_key(|scrape| (total(scrape), scrape.stated, scrape.saved));
    let mut processes: Vec<Process<'_>> = Vec::new();
    for scrape in scrapes {
        match processes.iter_mut().find(|process| continues(process.last, scrape)) {
            // An idle process may give the same text twice, but a copy is likelier unless the user says otherwise.
            Some(known)
                if (known.last.digest, known.last.stated) == (scrape.digest, scrape.stated) && !has_interval => {}
            Some(known) => (known.last, known.gaps) = (scrape, known.gaps + 1),
            None => processes.push(Process { first: scrape, last: scrape, gaps: 0 }),
        }
    }
    processes.sort_by_key(|process| (&process.first.source, &process.first.instance));
    processes
}

fn continues(earlier: &Scrape, later: &Scrape) -> bool {
    // The start is worked out from the time of boot, which moves as the clock is set.
    let is_same_start = earlier.started.zip(later.started).is_none_or(|(a, b)| a.seconds_since(b).abs() <= 1.0);
    let is_in_order = (earlier.started.is_some() && earlier.stated.is_none()) || !is_before(later, earlier);
    let has_grown =
        || earlier.counters.iter().all(|(key, before)| later.counters.get(key).is_none_or(|now| now >= before));
    is_same_start && is_in_order && is_same_program(earlier, later) && has_grown()
}

/// False when nothing but their counters tells.
fn is_before(a: &Scrape, b: &Scrape) -> bool {
    match a.stated.zip(b.stated) {
        Some((a, b)) => a < b,
        None if a.source == b.source => a.place < b.place,
        None => gap(a.saved, b.saved, 1.0).is_some(),
    }
}

fn is_same_program(a: &Scrape, b: &Scrape) -> bool {
    let shared = || a.counters.keys().filter(|counter| b.counters.contains_key(counter)).count();
    a.instance == b.instance && shared() * 2 > a.counters.len().min(b.counters.len())
}

/// When the scrape was surely taken. Copying a file changes its time, so the program's own clock must confirm that.
fn time_of(scrape: &Scrape) -> Option<Time> {
    let is_confirmed =
        |saved: &Time| scrape.collected.is_some_and(|at| (-CLOCK_SKEW..=COLLECTION_LAG).contains(&(saved.0 - at.0)));
    scrape.stated.or(scrape.saved.filter(is_confirmed))
}

fn gap(from: Option<Time>, to: Option<Time>, least: f64) -> Option<f64> {
    Some(to?.seconds_since(from?)).filter(|gap| *gap >= least)
}

/// For files whose times nothing confirms: their distance is believed unless the program's clock contradicts it.
fn file_gap(first: &Scrape, last: &Scrape) -> Option<f64> {
    let by_clock = gap(first.collected, last.collected, 0.0);
    let fits = |gap: &f64| by_clock.is_none_or(|by_clock| (gap - by_clock).abs() <= (COLLECTION_LAG / SECOND) as f64);
    gap(first.saved, last.saved, LEAST_FILE_GAP).filter(fits)
}

impl Process<'_> {
    /// True if this is `other` after a restart, and not a replica that ran beside it.
    fn replaces(&self, other: &Process<'_>) -> bool {
        let last_alive = time_of(other.last).or(other.last.collected);
        let is_later = match self.first.started.zip(other.last.started) {
            Some((start, other_start)) => {
                start > other_start && last_alive.map_or(other.gaps == 0, |alive| alive <= start)
            }
            None => other.gaps == 0 && is_before(other.last, self.first),
        };
        is_later && is_same_program(self.first, other.last)
    }

    fn gains(&self) -> BTreeMap<&Counter, u64> {
        let counters = &self.last.counters;
        // Each reconcile is an item of the controller's queue.
        let is_counted_twice = |counter: &Counter| matches!(counter, Counter::QueueAdds(name) if counters.contains_key(&Counter::Reconciles(name.clone())));
        let before = |counter| self.first.counters.get(counter).copied().filter(|_| self.gaps > 0).unwrap_or(0);
        let once = counters.iter().filter(|(counter, _)| !is_counted_twice(counter));
        once.map(|(counter, count)| (counter, count.saturating_sub(before(counter)))).collect()
    }

    /// The seconds that the gains took, and how that is known.
    fn span(&self, interval: Option<Duration>) -> Option<(f64, &'static str)> {
        let (first, last) = (self.first, self.last);
        let by_collection = ", going by the latest garbage collection";
        let ways = if self.gaps == 0 {
            vec![
                (gap(last.started, last.stated, 1.0), ""),
                (gap(last.started, time_of(last), 1.0), ", going by when it was saved"),
                (gap(last.started, last.collected, LEAST_COLLECTION_GAP), by_collection),
            ]
        } else {
            let saved = gap(time_of(first), time_of(last), 1.0).or_else(|| file_gap(first, last));
            vec![
                (gap(first.stated, last.stated, 1.0), ""),
                (interval.map(|interval| interval.as_secs_f64() * f64::from(self.gaps)), ", going by --interval"),
                (saved, ", going by when they were saved"),
                (gap(first.collected, last.collected, LEAST_COLLECTION_GAP), by_collection),
            ]
        };
        ways.into_iter().find_map(|(seconds, basis)| Some((seconds?, basis)))
    }

    fn describe(&self, span: Option<(f64, &str)>) -> String {
        let (first, last) = (&self.first.source, &self.last.source);
        let names = if first == last { last.clone() } else { format!("{first} to {last}") };
        let span = span.map(|(seconds, basis)| format!("{}{basis}", length(seconds)));
        match (self.gaps, span) {
            (0, Some(span)) => {
                format!("{names}: one scrape, so counts and mean rates are since the process started: {span}.")
            }
            (0, None) => format!(
                "{names}: one scrape, so counts are since the process started. It does not tell how long ago that was; a second scrape gives a rate."
            ),
            (_, Some(span)) => format!("{names}: counts are what was added in {span}."),
            (_, None) => format!(
                "{names}: counts are what was added between the scrapes. They do not tell how far apart they are; --interval gives a rate."
            ),
        }
    }
}
