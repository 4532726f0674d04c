//! What must stay the same when the same evidence comes in another form.

use serde_json::{Value, json};

use super::{Run, fixture, pipe};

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

impl Run {
    /// Each finding without its times and the place where it was seen.
    #[track_caller]
    pub fn loops(&self) -> Vec<Value> {
        let keys = ["object", "rule", "severity", "count", "cycles", "ongoing", "cause", "fields", "cycle"];
        let essence = |finding: &Value| Value::from_iter(keys.map(|key| (key, finding[key].clone())));
        self.json()["findings"].as_array().expect("a list of findings").iter().map(essence).collect()
    }

    #[track_caller]
    pub fn outcome(&self) -> Value {
        json!({ "status": self.status, "loops": self.loops() })
    }

    /// The one finding.
    #[track_caller]
    pub fn finding(&self) -> Value {
        assert_eq!(self.loops().len(), 1, "{}", self.stdout);
        self.json()["findings"][0].take()
    }

    /// The names of the sources that coverage calls damaged.
    pub fn damaged(&self) -> Vec<String> {
        let report = self.json();
        let sources = report["coverage"]["sources"].as_array().expect("a list of sources").iter();
        let damaged = sources.filter(|source| source["status"] == "damaged");
        damaged.map(|source| source["source"].as_str().expect("a name").to_owned()).collect()
    }
}

/// Fails with the names of all the cases that gave something else, and what the first of them gave.
#[track_caller]
pub fn assert_all_give(expected: &Value, cases: impl IntoIterator<Item = (String, Value)>) {
    let (names, outcomes): (Vec<String>, Vec<Value>) = cases.into_iter().filter(|(_, found)| found != expected).unzip();
    assert!(names.is_empty(), "{names:?}\nexpected {expected}\nfound    {}", outcomes[0]);
}
