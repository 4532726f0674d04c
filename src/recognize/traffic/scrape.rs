//! The counters in Prometheus scrapes that tell of writes and passes.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Deed;
use crate::model::{SECOND, Time, hash, hash_on};
use crate::parse::metrics::Sample;
use crate::parse::{holds_log, lines, stamp};

const API_REQUESTS: &str = "apiserver_request_total";
const RECONCILES: &str = "controller_runtime_reconcile_total";
/// Knative and others put a prefix before it.
const QUEUE_ADDS: &str = "workqueue_adds_total";
/// Prompts, HTTP headers and curl's progress may stand around a scrape.
const STRAY_LINES: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counter {
    Writes(Deed),
    /// With the controller's name.
    Reconciles(String),
    /// With the queue's name.
    QueueAdds(String),
}

/// One process at one moment.
#[derive(Debug, Default)]
pub struct Scrape {
    pub source: String,
    /// How many came before it in its source.
    pub place: usize,
    /// Tells processes apart where Prometheus has gathered several in one text.
    pub instance: String,
    pub samples: u64,
    /// A hash of every sample, so that a copy can be known.
    pub digest: u64,
    pub counters: BTreeMap<Counter, u64>,
    pub started: Option<Time>,
    /// From its samples, or a line that `date` printed above it.
    pub stated: Option<Time>,
    /// The latest garbage collection of a Go program.
    pub collected: Option<Time>,
    /// When its file was last changed, or its pipe ended.
    pub saved: Option<Time>,
}

/// Reads one stream, which may hold several scrapes end to end.
#[derive(Default)]
pub struct Scrapes {
    finished: Vec<Scrape>,
    by_instance: HashMap<String, Scrape>,
    /// The series and declarations of this scrape. One that comes again begins the next.
    seen: HashSet<u64>,
    dated: Option<Time>,
    lines: u64,
    strays: Vec<String>,
    /// The first line that holds something else than metrics, in a form that could hide a loop.
    pub foreign: Option<u64>,
    /// The first line that holds only a part of a counter.
    pub broken: Option<u64>,
}

impl Scrapes {
    /// Takes the next whole lines.
    pub fn read(&mut self, text: &str) {
        for line in lines(text).map(str::trim) {
            self.lines += 1;
            if let Some(sample) = Sample::parse(line) {
                self.take(&sample, line);
            } else if line.starts_with("# TYPE ") {
                self.meet(hash(line));
            } else if let Some(time) = time_of(line.trim_start_matches(['#', ' '])) {
                self.close();
                self.dated = Some(time);
            } else if !line.is_empty() && !line.starts_with('#') {
                self.take_stray(line);
            }
        }
    }

    pub fn finish(mut self, source: &str, saved: Option<Time>) -> Vec<Scrape> {
        self.by_instance.values_mut().for_each(|last| last.saved = saved);
        self.close();
        let placed = self.finished.into_iter().enumerate();
        placed.map(|(place, scrape)| Scrape { source: source.to_owned(), place, ..scrape }).collect()
    }

    fn take(&mut self, sample: &Sample<'_>, line: &str) {
        self.meet(hash((sample.name, &sample.labels)));
        let scrape = self.by_instance.entry(sample.label("instance").to_owned()).or_default();
        scrape.samples += 1;
        scrape.digest = hash_on(scrape.digest, line);
        scrape.stated = scrape.stated.max(sample.time.and_then(since_1970));
        match sample.name {
            "process_start_time_seconds" => scrape.started = since_1970(sample.value),
            "go_memstats_last_gc_time_seconds" => scrape.collected = since_1970(sample.value),
            _ => {
                if let Some(counter) = counter_of(sample).filter(|_| sample.value.is_finite()) {
                    let sum = scrape.counters.entry(counter).or_default();
                    *sum = sum.saturating_add(sample.value as u64);
                }
            }
        }
    }

    fn take_stray(&mut self, line: &str) {
        if [API_REQUESTS, RECONCILES, QUEUE_ADDS].iter().any(|name| line.starts_with(name)) {
            self.broken.get_or_insert(self.lines);
        } else if self.foreign.is_none() {
            self.strays.push(line.to_owned());
            if self.strays.len() > STRAY_LINES || holds_log(&self.strays.join("\n")) {
                self.foreign = Some(self.lines);
            }
        }
    }

    fn meet(&mut self, series: u64) {
        if !self.seen.insert(series) {
            self.close();
            self.seen.insert(series);
        }
    }

    fn close(&mut self) {
        if self.by_instance.is_empty() {
            return;
        }
        let dated = self.dated.take();
        let scrapes = self.by_instance.drain();
        self.finished.extend(scrapes.map(|(instance, scrape)| Scrape {
            instance,
            stated: scrape.stated.or(dated),
            ..scrape
        }));
        self.seen.clear();
        self.strays.clear();
    }
}

fn counter_of(sample: &Sample<'_>) -> Option<Counter> {
    let label = |key: &str| sample.label(key).to_owned();
    match sample.name {
        API_REQUESTS => {
            let verb = match sample.label("verb") {
                "POST" | "CREATE" => "create",
                "PUT" | "UPDATE" => "update",
                "PATCH" | "APPLY" => "patch",
                "DELETE" => "delete",
                "DELETECOLLECTION" => "deletecollection",
                _ => return None,
            };
            let [group, resource, subresource] = ["group", "resource", "subresource"].map(label);
            let deed = Deed { group, resource, subresource, verb: verb.to_owned(), ..Deed::default() };
            (!deed.resource.is_empty()).then_some(Counter::Writes(deed))
        }
        RECONCILES => Some(Counter::Reconciles(label("controller"))),
        name => name.ends_with(QUEUE_ADDS).then(|| Counter::QueueAdds(label("name"))),
    }
}

fn since_1970(seconds: f64) -> Option<Time> {
    (1.0..1e11).contains(&seconds).then(|| Time((seconds * SECOND as f64).round() as i64))
}

/// What `date` prints with `-Is`, with `+%s`, or in UTC with no format: `Tue Mar  4 10:00:00 UTC 2025`.
fn time_of(line: &str) -> Option<Time> {
    stamp::whole(line).or_else(|| stamp::epoch(line)).or_else(|| {
        let (time, length) = stamp::syslog(line.get(4..)?.as_bytes())?;
        time.in_year(line.get(4 + length..)?.strip_prefix(" UTC ")?.parse().ok().filter(|year| *year >= 1970)?)
    })
}
