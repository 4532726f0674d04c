//! Scans, and what tests ask of their findings.

use serde_json::{Value, json};

use super::{Run, Scratch, fixture, pipe};

/// The five bugs, and their healthy twins.
pub const LOOPING: [&str; 5] =
    ["csv-flap.log", "cvo-rewrites.log", "deleted-object.log", "registry-pod.yaml", "reordered-message.log"];
pub const HEALTHY: [&str; 5] = [
    "csv-flap-healthy.log",
    "cvo-rewrites-healthy.log",
    "deleted-object-healthy.log",
    "registry-pod-healthy.yaml",
    "reordered-message-healthy.log",
];

pub fn fixture_text(name: &str) -> String {
    String::from_utf8(fixture(name)).expect("fixtures are UTF-8")
}

/// The run of `hotloop -o json` on a pipe.
pub fn scan(input: impl AsRef<[u8]>) -> Run {
    pipe(&["-o", "json"], input)
}

/// The same on a folder of these files.
pub fn scan_folder(files: &[(String, Vec<u8>)]) -> Run {
    Scratch::new().write_all("bundle", files).run(&["-o", "json", "bundle"])
}

impl Run {
    #[track_caller]
    pub fn findings(&self) -> Vec<Value> {
        self.json()["findings"].as_array().expect("a list of findings").clone()
    }

    /// Each finding without its times and the place where it was seen.
    #[track_caller]
    pub fn loops(&self) -> Vec<Value> {
        let keys = ["object", "rule", "severity", "count", "cycles", "ongoing", "cause", "fields", "cycle"];
        let essence = |finding: &Value| Value::from_iter(keys.map(|key| (key, finding[key].clone())));
        self.findings().iter().map(essence).collect()
    }

    #[track_caller]
    pub fn outcome(&self) -> Value {
        json!({ "status": self.status, "loops": self.loops() })
    }

    /// The one finding.
    #[track_caller]
    pub fn finding(&self) -> Value {
        only(self.findings())
    }

    /// Each finding by what every logger can tell, and then any blockers.
    #[track_caller]
    pub fn briefs(&self) -> Value {
        let brief = |found: &Value| {
            let object = &found["object"];
            json!([
                object["kind"],
                object["namespace"],
                object["name"],
                found["cause"],
                found["count"],
                found["ongoing"]
            ])
        };
        let blockers = self.json()["coverage"]["blockers"].as_array().expect("a list of blockers").clone();
        self.findings().iter().map(brief).chain(blockers).collect()
    }

    /// The names of the sources that coverage calls damaged.
    pub fn damaged(&self) -> Vec<String> {
        let report = self.json();
        let sources = report["coverage"]["sources"].as_array().expect("a list of sources").iter();
        let damaged = sources.filter(|source| source["status"] == "damaged");
        damaged.map(|source| source["source"].as_str().expect("a name").to_owned()).collect()
    }
}

#[track_caller]
pub fn only(mut findings: Vec<Value>) -> Value {
    assert_eq!(findings.len(), 1, "{:?}", Vec::from_iter(findings.iter().map(|finding| &finding["summary"])));
    findings.remove(0)
}

/// Every key of `expected` is in `actual` with that value, at any depth.
#[track_caller]
pub fn has(actual: &Value, expected: Value) {
    for (key, value) in expected.as_object().expect("an object") {
        match value {
            Value::Object(members) if !members.is_empty() => has(&actual[key], value.clone()),
            _ => assert_eq!(actual.get(key), Some(value), "{key} in {actual:#}"),
        }
    }
}

/// Fails with the names of all the cases that gave something else, and what the first of them gave.
#[track_caller]
pub fn assert_all_give(expected: &Value, cases: impl IntoIterator<Item = (String, Value)>) {
    let cases = Vec::from_iter(cases);
    assert!(!cases.is_empty(), "there is no case");
    let (names, outcomes): (Vec<String>, Vec<Value>) = cases.into_iter().filter(|(_, found)| found != expected).unzip();
    assert!(names.is_empty(), "{names:?}\nexpected {expected}\nfound    {}", outcomes[0]);
}
