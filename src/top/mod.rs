//! Ranks who writes most, from the one kind of source that knows most.

mod audit;
mod counts;
mod coverage;
mod loops;
mod scrapes;

use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::HashMap;
use serde::Serialize;

use self::loops::{Loop, Loops};
use crate::analysis::{Counted, mask};
use crate::model::{Coverage, Report, SCHEMA, Source};
use crate::recognize::traffic::{Counter, Deed, Target};

/// The groups in which a review asks a question and stores nothing.
const REVIEW_GROUPS: [&str; 6] = [
    "authentication.k8s.io",
    "authorization.k8s.io",
    "authorization.openshift.io",
    "oauth.openshift.io",
    "security.openshift.io",
    "",
];

/// The API server's own queues that a timer fills, on any cluster.
const POLLING_QUEUES: [&str; 5] = [
    "AvailableConditionController",
    "LocalAvailabilityController",
    "RemoteAvailabilityController",
    "open_api_aggregation_controller",
    "open_api_v3_aggregation_controller",
];

pub struct Selection {
    pub most_rows: usize,
    pub keeps_routine: bool,
    /// The time from one scrape to the next, for scrapes that do not state theirs.
    pub interval: Option<Duration>,
}

/// The JSON output, so its keys are a promise to users.
#[derive(Serialize)]
pub struct Ranking {
    pub schema: u32,
    /// Busiest first.
    pub rows: Vec<Row>,
    pub left_out: usize,
    pub coverage: Coverage,
}

#[derive(Serialize)]
pub struct Row {
    pub writer: Option<String>,
    /// With its subresource, as in `deployments/status`.
    pub resource: Option<String>,
    pub group: Option<String>,
    pub verb: String,
    pub count: u64,
    pub per_minute: Option<f64>,
    pub loops: Vec<Loop>,
    /// How many of `count` went to the objects of `loops`. Only an audit log tells.
    pub in_loops: Option<u64>,
}

/// How much of one thing was done.
struct Amount {
    count: u64,
    per_minute: Option<f64>,
    /// The count by object, where the source names them.
    targets: HashMap<Target, u64>,
}

/// What one kind of source tells.
#[derive(Default)]
struct Measure {
    amounts: BTreeMap<Counter, Amount>,
    sources: Vec<Source>,
    /// How the counts and rates were taken.
    notes: Vec<String>,
}

impl Measure {
    /// Adds what no earlier call has counted, over a stretch of so many seconds.
    fn add(&mut self, counter: Counter, count: u64, seconds: Option<f64>) -> &mut Amount {
        let nothing = || Amount { count: 0, per_minute: Some(0.0), targets: HashMap::default() };
        let amount = self.amounts.entry(counter).or_insert_with(nothing);
        amount.count = amount.count.saturating_add(count);
        if count > 0 {
            amount.per_minute =
                amount.per_minute.zip(seconds).map(|(sum, seconds)| sum + count as f64 * 60.0 / seconds);
        }
        amount
    }

    fn has_writes(&self) -> bool {
        self.amounts.keys().any(|counter| matches!(counter, Counter::Writes(_)))
    }

    fn drop_writes(&mut self) {
        self.amounts.retain(|counter, _| !matches!(counter, Counter::Writes(_)));
    }
}

pub fn rank(mut counted: Counted, report: Report, selection: &Selection) -> Ranking {
    let measures = [
        ("audit log", audit::measure(&mut counted.streams)),
        ("APIRequestCounts", counts::measure(&counted)),
        ("API server's metrics", scrapes::measure(&counted.scrapes, selection.interval)),
    ];
    let mut all = Measure::default();
    let mut best = None;
    for (name, mut measure) in measures {
        if let Some(best) = best.filter(|_| measure.has_writes()) {
            measure.drop_writes();
            measure.notes.retain(|_| !measure.amounts.is_empty());
            measure
                .notes
                .push(format!("The writes in the {name} are left out, as the {best} may count the same ones."));
        }
        best = best.or(measure.has_writes().then_some(name));
        all.amounts.append(&mut measure.amounts);
        all.sources.append(&mut measure.sources);
        all.notes.append(&mut measure.notes);
    }
    let can_tell = !all.amounts.is_empty() || counted.streams.iter().any(|(_, traffic)| traffic.audited > 0);
    all.amounts.retain(|_, amount| amount.count > 0);
    if can_tell && all.amounts.is_empty() {
        all.notes.push("Nothing was written or reconciled in that time.".to_owned());
    }
    if !selection.keeps_routine {
        set_routine_aside(&mut all);
    }

    let loops = Loops::of(&report.findings);
    let mut rows: Vec<Row> = all.amounts.iter().map(|(counter, amount)| row(counter, amount, &loops)).collect();
    // Counts over stretches of different lengths compare only by their rates.
    let has_rates = rows.iter().all(|row| row.per_minute.is_some());
    let rate = |row: &Row| row.per_minute.filter(|_| has_rates).unwrap_or(0.0);
    rows.sort_by(|a, b| rate(b).total_cmp(&rate(a)).then(b.count.cmp(&a.count)));
    let left_out = rows.len().saturating_sub(selection.most_rows);
    rows.truncate(selection.most_rows);
    Ranking { schema: SCHEMA, rows, left_out, coverage: coverage::describe(report.coverage, all, can_tell) }
}

fn set_routine_aside(measure: &mut Measure) {
    let mut totals: BTreeMap<&str, u64> = BTreeMap::new();
    measure.amounts.retain(|counter, amount| {
        let total = routine(counter).map(|what| totals.entry(what).or_default());
        total.map(|total| *total = total.saturating_add(amount.count)).is_none()
    });
    if !totals.is_empty() {
        let parts: Vec<String> = totals.iter().map(|(what, total)| format!("{what} ({total})")).collect();
        measure.notes.push(format!("Set aside as routine: {}. --all lists them.", parts.join(", ")));
    }
}

/// What it is, if a healthy cluster does it all the time.
fn routine(counter: &Counter) -> Option<&'static str> {
    match counter {
        Counter::Writes(Deed { is_lock: true, .. }) => Some("leases"),
        Counter::Writes(Deed { resource, group, .. }) => match (resource.as_str(), group.as_str()) {
            ("leases", "coordination.k8s.io" | "") => Some("leases"),
            (resource, group) => (resource.ends_with("reviews") && REVIEW_GROUPS.contains(&group)).then_some("reviews"),
        },
        Counter::QueueAdds(name) => POLLING_QUEUES.contains(&name.as_str()).then_some("the API server's polling"),
        Counter::Reconciles(_) => None,
    }
}

fn row(counter: &Counter, amount: &Amount, loops: &Loops<'_>) -> Row {
    let shown = |text: &str| {
        let mut text = text.to_owned();
        mask::sentence(&mut text);
        text
    };
    let (writer, verb, deed) = match counter {
        Counter::Writes(deed) => (&deed.writer, &*deed.verb, Some(deed)),
        Counter::Reconciles(controller) => (controller, "reconcile", None),
        Counter::QueueAdds(queue) => (queue, "enqueue", None),
    };
    let path = |deed: &Deed| shown([&*deed.resource, &deed.subresource].join("/").trim_end_matches('/'));
    let (loops, in_loops) = loops.explain(counter, &amount.targets);
    Row {
        writer: (!writer.is_empty()).then(|| shown(writer)),
        resource: deed.map(path),
        group: deed.map(|deed| shown(&deed.group)),
        verb: verb.to_owned(),
        count: amount.count,
        per_minute: amount.per_minute.map(|rate| (rate * 1000.0).round() / 1000.0),
        loops,
        in_loops,
    }
}

/// A length for a note, in whole seconds.
fn length(seconds: f64) -> String {
    humantime::format_duration(Duration::from_secs(seconds.round() as u64)).to_string().replace(' ', "")
}
