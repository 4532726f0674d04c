//! Scrapes the API server's request counters, which alone show the writes that store nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::api::{Api, Failure};
use super::discovery::full_name;
use super::sight::in_words;
use crate::parse::metrics::Sample;

const REQUESTS: &str = "apiserver_request_total";
const STARTED: &str = "process_start_time_seconds";
const WRITE_VERBS: [&str; 5] = ["POST", "PUT", "PATCH", "APPLY", "DELETE"];
/// Each restart makes one more.
const MOST_SERVERS: usize = 16;

/// Healthy controllers lose a race now and then, and write without looking when they start.
const LEAST_IN_VAIN: f64 = 20.0;
const LEAST_IN_VAIN_A_MINUTE: f64 = 30.0;
const LEAST_REQUESTS_A_REVISION: f64 = 3.0;
const MOST_NOTES: usize = 5;

/// Stored writes so far, by the resource's full name.
pub type Stored = BTreeMap<String, u64>;

struct Scrape {
    text: String,
    stored: Stored,
}

/// Behind a load balancer, each scrape may reach another server.
#[derive(Default)]
pub struct Counters {
    /// The first and the latest scrape of each server, by when that started.
    servers: BTreeMap<u64, Vec<Scrape>>,
    pub failure: Option<Failure>,
}

/// The few counters that matter, out of megabytes, each with the time.
pub async fn scrape(api: &Api) -> Result<String, Failure> {
    let mut answer = api.open("/metrics", "text/plain", None).await?;
    let (mut text, milliseconds) = (String::new(), api.now().0 / 1000);
    while let Some(line) = answer.line().await? {
        let sample = line.strip_prefix("# TYPE ").unwrap_or(&line);
        if [REQUESTS, STARTED].contains(&sample.split(['{', ' ']).next().unwrap_or_default()) {
            text += &if line.starts_with('#') { format!("{line}\n") } else { format!("{line} {milliseconds}\n") };
        }
    }
    Ok(text)
}

impl Scrape {
    fn samples(&self) -> impl Iterator<Item = Sample<'_>> {
        self.text.lines().filter_map(Sample::parse)
    }

    fn seconds(&self) -> f64 {
        self.samples().find_map(|sample| sample.time).unwrap_or_default()
    }

    /// The requests that could have stored a revision, by resource. A 429 or a 5xx says more about the server.
    fn writes(&self) -> BTreeMap<String, f64> {
        let is_write = |sample: &Sample<'_>| {
            WRITE_VERBS.contains(&sample.label("verb"))
                && ["", "status", "scale"].contains(&sample.label("subresource"))
                && sample.label("dry_run").is_empty()
                && sample.label("code").starts_with(['2', '4'])
                && sample.label("code") != "429"
        };
        let mut writes = BTreeMap::new();
        for sample in self.samples().filter(is_write) {
            *writes.entry(full_name(sample.label("group"), sample.label("resource"))).or_default() += sample.value;
        }
        writes
    }
}

impl Counters {
    pub fn add(&mut self, text: String, stored: Stored) {
        let scrape = Scrape { text, stored };
        let start = scrape.samples().find(|sample| sample.name == STARTED).map_or(0, |it| (it.value * 1e3) as u64);
        let scrapes = self.servers.entry(start).or_default();
        scrapes.truncate(1);
        scrapes.push(scrape);
        if self.servers.len() > MOST_SERVERS {
            self.servers.pop_first();
        }
    }

    pub fn files(&self) -> Vec<(String, String)> {
        let mut files = Vec::new();
        for (server, scrapes) in (1..).zip(self.servers.values()) {
            let named = (1..).zip(scrapes).map(|(at, it)| (format!("metrics/{server}-{at}.prom"), it.text.clone()));
            files.extend(named);
        }
        files
    }

    pub fn notes(&self) -> Vec<String> {
        let pairs = self.servers.values().filter_map(|scrapes| Some((scrapes.first()?, scrapes.get(1)?)));
        let mut in_vain: Vec<InVain> = pairs.clone().flat_map(|(first, last)| in_vain(first, last)).collect();
        in_vain.sort_by(|a, b| b.a_minute().total_cmp(&a.a_minute()));
        let mut named = BTreeSet::new();
        let worst = in_vain.iter().filter(|it| named.insert(&it.resource)).take(MOST_NOTES);
        let mut notes: Vec<String> = worst.map(InVain::note).collect();
        let cause = match &self.failure {
            Some(failure) => Some(failure.to_string()),
            None => (self.servers.len() > 1).then(|| "no server was reached twice".to_owned()),
        };
        notes.extend(cause.filter(|_| pairs.count() == 0).map(|cause| {
            format!("Could not use the API server's counters, which show the writes that store nothing: {cause}.")
        }));
        notes
    }
}

/// One server's requests, against the revisions of the whole cluster, so the difference is never overstated.
struct InVain {
    resource: String,
    requests: f64,
    stored: f64,
    seconds: f64,
}

fn in_vain(first: &Scrape, last: &Scrape) -> Vec<InVain> {
    let (before, seconds) = (first.writes(), (last.seconds() - first.seconds()).max(1.0));
    let compared = last.writes().into_iter().filter_map(|(resource, total)| {
        let stored = last.stored.get(&resource)?.checked_sub(*first.stored.get(&resource)?)? as f64;
        Some(InVain { requests: total - before.get(&resource).unwrap_or(&0.0), resource, stored, seconds })
    });
    compared.filter(InVain::stands_out).collect()
}

impl InVain {
    fn a_minute(&self) -> f64 {
        (self.requests - self.stored) * 60.0 / self.seconds
    }

    fn stands_out(&self) -> bool {
        self.requests - self.stored >= LEAST_IN_VAIN
            && self.a_minute() >= LEAST_IN_VAIN_A_MINUTE
            && self.requests >= self.stored * LEAST_REQUESTS_A_REVISION
    }

    fn note(&self) -> String {
        let InVain { resource, requests, stored, seconds } = self;
        format!(
            "The API server got {requests} write requests for {resource} in {}, and stored {stored}. The rest changed \
             nothing or were refused, which may be a loop; only an audit log names the object and the writer.",
            in_words(Duration::from_secs_f64(*seconds))
        )
    }
}
