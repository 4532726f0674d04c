//! What hotloop calls a loop and what it lets pass, with a near miss beside each hit.

#![allow(clippy::unwrap_used)]

mod audit;
mod bugs;
#[path = "../common/mod.rs"]
mod common;
mod context;
mod events;
mod flaps;
mod metadata;
mod operators;
mod own_rules;
mod storms;
mod structure;
mod watches;
mod wording;
mod writes;

use common::findings::{has, only, scan};
use serde_json::Value;

/// The time this many seconds after 2026-03-01T10:00:00Z.
fn time(seconds: f64) -> String {
    let millis = (seconds * 1000.0).round() as u64;
    let whole = millis / 1000;
    format!("2026-03-01T{:02}:{:02}:{:02}.{:03}Z", 10 + whole / 3600, whole / 60 % 60, whole % 60, millis % 1000)
}

/// A log, an audit log or a watch, built in any order and printed in the order of time.
#[derive(Clone, Default)]
struct Input(Vec<(f64, String)>);

impl Input {
    /// Adds `count` records, one every `period` seconds from `start`. `record` gets the index and the time.
    fn repeat(mut self, count: u32, start: f64, period: f64, record: impl Fn(u32, &str) -> String) -> Input {
        for index in 0..count {
            let seconds = start + f64::from(index) * period;
            self.0.push((seconds, record(index, &time(seconds))));
        }
        self
    }

    /// Adds klog lines with these messages, in a `--timestamps` envelope.
    fn klog(self, count: u32, start: f64, period: f64, message: impl Fn(u32) -> String) -> Input {
        self.repeat(count, start, period, |index, time| {
            let record = format!("I0301 {}000       1 main.go:7] {}", &time[11..23], message(index));
            record.lines().map(|line| format!("{time} {line}")).collect::<Vec<_>>().join("\n")
        })
    }

    /// Keeps a log alive, with nothing to judge, from the start until `seconds`.
    fn lasting(self, seconds: f64) -> Input {
        self.klog(21, 0.0, seconds / 20.0, |_| "Serving metrics".to_owned())
    }

    fn text(&self) -> String {
        let mut records = self.0.clone();
        records.sort_by(|a, b| a.0.total_cmp(&b.0));
        records.into_iter().map(|(_, record)| record + "\n").collect()
    }

    fn findings(&self) -> Vec<Value> {
        scan(self.text()).findings()
    }

    #[track_caller]
    fn finding(&self) -> Value {
        only(self.findings())
    }

    /// Nothing gates, and something is pointed out.
    #[track_caller]
    fn is_minor(&self) {
        let found = self.findings();
        assert!(!found.is_empty() && found.iter().all(|finding| finding["severity"] == "low"), "{found:#?}");
    }

    #[track_caller]
    fn is_clean(&self) {
        let run = scan(self.text());
        assert_eq!(run.findings(), Vec::<Value>::new());
        run.exits(0);
    }
}

/// The findings in a table as kubectl prints it.
fn table(header: &str, rows: impl Iterator<Item = String>) -> Vec<Value> {
    scan(rows.fold(format!("{header}\n"), |text, row| text + &row + "\n")).findings()
}

/// The keys that controller-runtime gives every line of one pass over a Widget.
fn widget(name: &str, pass: u32) -> String {
    format!(
        r#"controller="widget" controllerGroup="shop.example.com" controllerKind="Widget" Widget="shop/{name}" namespace="shop" name="{name}" reconcileID="{name}-{pass}""#
    )
}

/// An Event as client-go logs it.
fn logged_event(kind: &str, name: &str, reason: &str, message: &str) -> String {
    format!(
        r#"Event(v1.ObjectReference{{Kind:"{kind}", Namespace:"shop", Name:"{name}", UID:"1", APIVersion:"apps/v1", ResourceVersion:"", FieldPath:""}}): type: 'Normal' reason: '{reason}' {message}"#
    )
}
