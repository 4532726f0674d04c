//! Records of operators and API servers. Times are seconds after 2026-03-01T00:00:00Z.

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde_json::{Value, json};

use crate::common::{Run, Scratch, pipe};
use crate::only;

pub const MINUTE: f64 = 60.0;
pub const HOUR: f64 = 60.0 * MINUTE;
pub const DAY: f64 = 24.0 * HOUR;

fn instant(at: f64) -> DateTime<Utc> {
    "2026-03-01T00:00:00Z".parse::<DateTime<Utc>>().unwrap() + TimeDelta::milliseconds((at * 1000.0).round() as i64)
}

/// As a report spells it.
pub fn time(at: f64) -> String {
    instant(at).to_rfc3339_opts(SecondsFormat::Secs, true)
}

fn exact_time(at: f64) -> String {
    instant(at).to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// From `from` to just before `to`.
pub fn every(period: f64, from: f64, to: f64) -> impl Iterator<Item = f64> + Clone {
    (0..).map(move |step| from + f64::from(step) * period).take_while(move |at| *at < to - 1e-6)
}

/// Records in the order of time. One may have several lines.
#[derive(Clone, Default)]
pub struct Records(pub Vec<(f64, String)>);

pub fn records(times: impl IntoIterator<Item = f64>, record: impl Fn(usize, f64) -> String) -> Records {
    Records::default().and(times, record)
}

impl Records {
    /// `record` gets the index and the time.
    pub fn and(mut self, times: impl IntoIterator<Item = f64>, record: impl Fn(usize, f64) -> String) -> Records {
        self.0.extend(times.into_iter().enumerate().map(|(index, at)| (at, record(index, at) + "\n")));
        self.0.sort_by(|a, b| a.0.total_cmp(&b.0));
        self
    }

    /// Keeps an operator's log alive from the start until `end`, with one pass over each of thirty other objects.
    pub fn until(self, end: f64) -> Records {
        self.and((0..30).map(|step| end * f64::from(step) / 29.0), |index, at| pass(at, &format!("order{index}")))
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|(_, record)| record.as_str()).collect()
    }

    pub fn run(&self, args: &[&str]) -> Run {
        pipe(args, self.text())
    }

    pub fn report(&self) -> Value {
        self.run(&["-o", "json"]).json()
    }

    /// The report under this `[thresholds]` table.
    pub fn report_with(&self, thresholds: &str) -> Value {
        let scratch = Scratch::new();
        scratch.write("hotloop.toml", format!("[thresholds]\n{thresholds}\n")).write("input", self.text());
        scratch.run(&["-o", "json", "--config", "hotloop.toml", "input"]).json()
    }

    #[track_caller]
    pub fn finding(&self) -> Value {
        only(&self.report())
    }

    /// Gives the report.
    #[track_caller]
    pub fn is_clean(&self) -> Value {
        let report = self.report();
        assert_eq!((&report["verdict"], &report["findings"]), (&json!("clean"), &json!([])));
        report
    }
}

/// A klog record under `kubectl logs --timestamps`.
pub fn klog(at: f64, message: &str) -> String {
    let time = exact_time(at);
    let record = format!("I{}{} {}000       1 main.go:7] {message}", &time[5..7], &time[8..10], &time[11..23]);
    record.lines().map(|line| format!("{time} {line}")).collect::<Vec<_>>().join("\n")
}

/// controller-runtime's line about a Widget in `shop`, in a pass of its own. `more` are further JSON members.
pub fn said(at: f64, name: &str, message: &str, more: &str) -> String {
    let (time, level) = (exact_time(at), if more.is_empty() { "info" } else { "error" });
    format!(
        r#"{{"level":"{level}","ts":"{time}","msg":"{message}","controllerKind":"Widget","namespace":"shop","name":"{name}","reconcileID":"{:x}"{more}}}"#,
        (at * 1000.0) as u64
    )
}

pub fn pass(at: f64, name: &str) -> String {
    said(at, name, "Reconciling", "")
}

pub fn error(at: f64, name: &str, text: &str) -> String {
    said(at, name, "Reconciler error", &format!(r#","error":{}"#, json!(text)))
}

pub fn transition(at: f64, name: &str, from: &str, to: &str) -> String {
    said(at, name, &format!("phase changed from {from} to {to}"), "")
}

/// The passes over the Widget `cart`.
pub fn passes(times: impl IntoIterator<Item = f64>) -> Records {
    records(times, |_, at| pass(at, "cart"))
}

pub fn errors(times: impl IntoIterator<Item = f64>, text: &str) -> Records {
    records(times, |_, at| error(at, "cart", text))
}

/// The cluster-version-operator begins a sync cycle.
pub fn cycle(at: f64) -> String {
    klog(at, "apply: 4.16.2 on generation 3 in state Reconciling at attempt 0")
}

/// The cluster-version-operator rewrites a ConfigMap.
pub fn correction(at: f64, name: &str) -> String {
    let diff = "&v1.ConfigMap{\n- \tData: map[string]string{\"tier\": \"gold\"},\n+ \tData: map[string]string{\"tier\": \"tin\"},\n  }";
    klog(at, &format!("Updating ConfigMap shop/{name} due to diff:   {diff}"))
}

/// A request in an audit log at the level Metadata.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub user: &'a str,
    pub agent: &'a str,
    pub verb: &'a str,
    /// As kubectl spells it: `configmaps` or `leases.coordination.k8s.io`.
    pub resource: &'a str,
    pub name: &'a str,
    pub code: u16,
    /// The version that it replaces. By default each has a new one.
    pub version: Option<u64>,
}

pub const UPDATE: Request<'static> = Request {
    user: "ops:shop-operator",
    agent: "manager/v0.0.0",
    verb: "update",
    resource: "configmaps",
    name: "cart",
    code: 200,
    version: None,
};

impl Request<'_> {
    pub fn at(self, at: f64) -> String {
        let Request { user, agent, verb, name, code, .. } = self;
        let (resource, group) = self.resource.split_once('.').unwrap_or((self.resource, ""));
        let (time, serial) = (exact_time(at), (at * 1000.0) as u64);
        let version = self.version.unwrap_or(serial);
        format!(
            r#"{{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"{serial:x}","stage":"ResponseComplete","verb":"{verb}","user":{{"username":"system:serviceaccount:{user}"}},"userAgent":"{agent}","objectRef":{{"resource":"{resource}","namespace":"shop","name":"{name}","apiGroup":"{group}","resourceVersion":"{version}"}},"responseStatus":{{"code":{code}}},"stageTimestamp":"{time}"}}"#
        )
    }

    pub fn repeated(self, times: impl IntoIterator<Item = f64>) -> Records {
        records(times, |_, at| self.at(at))
    }
}
