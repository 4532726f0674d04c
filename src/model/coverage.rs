//! What a run read, and what it could not judge.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Object, Time};

/// What is said of a path that leads nowhere, in place of the system's error.
pub const NO_SUCH_PATH: &str = "there is no such file or folder";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    /// Every source that held records, was damaged, or was named on the command line.
    pub sources: Vec<Source>,
    /// What could not be judged, in words.
    pub notes: Vec<String>,
    /// The reasons why "clean" would be a guess. Each is in `notes` too.
    pub blockers: Vec<String>,
    /// Files in folders and archives that were empty or cannot hold evidence.
    pub skipped_files: u64,
    /// The objects whose loops a filter left out of `findings`. Their absence is no fix.
    #[serde(default)]
    pub filtered_out: Vec<Object>,
    /// For each excuse, the number of objects whose repeats it explained.
    #[serde(default)]
    pub excused: BTreeMap<String, u64>,
}

impl Coverage {
    /// True when some input was damaged or still being read, or was named and held nothing that could be read.
    pub fn lacks_input(&self) -> bool {
        self.sources.iter().any(|source| !matches!(source.status, SourceStatus::Read | SourceStatus::TooShort))
    }

    /// Notes the objects whose loops a filter left out.
    pub fn hide(&mut self, objects: Vec<Object>) {
        if objects.is_empty() {
            return;
        }
        let note = |hidden: &[Object]| format!("The filter hides {} of the findings.", hidden.len());
        let outdated = note(&self.filtered_out);
        self.notes.retain(|known| *known != outdated);
        self.filtered_out.extend(objects);
        self.notes.push(note(&self.filtered_out));
    }

    /// Adds a reason why "clean" would be a guess.
    pub fn block(&mut self, reason: String) {
        self.notes.insert(self.blockers.len().min(self.notes.len()), reason.clone());
        self.blockers.push(reason);
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    /// The file, with the path inside an archive.
    pub source: String,
    #[serde(rename = "type")]
    pub source_type: SourceType,
    /// The program that wrote the log.
    pub controller: Option<String>,
    pub status: SourceStatus,
    pub records: u64,
    pub first_seen: Option<Time>,
    pub last_seen: Option<Time>,
    /// When the bundle that holds this container's log was gathered. Up to then, silence means an idle container.
    #[serde(default)]
    pub gathered_at: Option<Time>,
    /// Sync cycles in the Reconciling state, for a controller that works in cycles.
    pub cycles: Option<u64>,
    /// Nothing in the input gave the year, so the one in the times is a stand-in.
    pub year_assumed: bool,
    /// The points of view that this source has, as in a finding's `witnesses`.
    pub witnesses: Vec<String>,
}

impl Source {
    /// The program and the controllers whose log this is.
    pub fn authors(&self) -> impl Iterator<Item = &str> {
        self.controller.as_deref().into_iter().chain(self.witnessed("log:"))
    }

    /// Its authors, and the users whose requests it records.
    pub fn parties(&self) -> impl Iterator<Item = &str> {
        self.authors().chain(self.witnessed("audit:"))
    }

    fn witnessed(&self, view: &'static str) -> impl Iterator<Item = &str> {
        self.witnesses.iter().filter_map(move |witness| witness.strip_prefix(view)).filter(|name| !name.is_empty())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SourceType {
    #[default]
    Log,
    Audit,
    Watch,
    Events,
    Snapshot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SourceStatus {
    /// Read to its end, and long enough to show a loop.
    Read,
    /// Read to its end, but too short to show a loop, or about no object.
    TooShort,
    Empty,
    Unrecognized,
    /// Unreadable in whole or in part, or past a limit.
    Damaged,
    /// Still being read when the report was made.
    Interrupted,
}

impl SourceStatus {
    /// The source was not read to its end.
    pub fn is_partial(self) -> bool {
        matches!(self, SourceStatus::Damaged | SourceStatus::Interrupted)
    }
}
