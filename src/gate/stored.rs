//! JSON reports of earlier runs.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use super::watched::{Reach, Views};
use crate::analysis::mask;
use crate::input::decoded;
use crate::model::{Cluster, Finding, Object, Report, SCHEMA, SourceStatus, Time};

/// Enough of a file to tell a report from other JSON.
const HEAD_BYTES: u64 = 1024;
const USUAL_BYTES: usize = 64 << 10;

pub fn is_report_file(path: &Path) -> io::Result<bool> {
    let mut head = Vec::with_capacity(HEAD_BYTES as usize);
    File::open(path)?.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(looks_like_report(&head))
}

pub fn looks_like_report(head: &[u8]) -> bool {
    let mut text = Vec::new();
    let is_decoded = decoded(head).take(HEAD_BYTES).read_to_end(&mut text).is_ok();
    let text = String::from_utf8_lossy(&text);
    let has_keys = |keys: &[&str]| keys.iter().all(|key| text.contains(&format!("\"{key}\":")));
    // The second set of keys comes first once a tool has sorted them.
    is_decoded
        && text.trim_start().starts_with('{')
        && (has_keys(&["schema", "tool_version", "verdict", "cluster"])
            || has_keys(&["cluster", "coverage", "blockers"]))
}

pub fn read(file: impl Read) -> io::Result<Vec<u8>> {
    let mut text = Vec::with_capacity(USUAL_BYTES);
    decoded(file).read_to_end(&mut text)?;
    Ok(text)
}

pub fn parse_report(text: &[u8]) -> Result<Report> {
    parse(text, |report: &Report| report.schema)
}

fn parse<'a, T: Deserialize<'a>>(text: &'a [u8], schema_of: impl Fn(&T) -> u32) -> Result<T> {
    let text = simdutf8::basic::from_utf8(text).context("the report is not UTF-8")?;
    let report = serde_json::from_str(text).map_err(|error| {
        // It quotes the value that it could not read.
        let mut cause = error.to_string();
        mask::sentence(&mut cause);
        anyhow!("the report is damaged: {cause}")
    })?;
    let schema = schema_of(&report);
    ensure!(schema == SCHEMA, "the report has schema {schema}, and this hotloop reads schema {SCHEMA}");
    Ok(report)
}

/// The parts of a report that a ranking needs. Sources are most of its bytes, so their text stays borrowed.
#[derive(Deserialize)]
pub struct Run<'a> {
    schema: u32,
    pub cluster: Cluster,
    pub findings: Vec<Finding>,
    #[serde(borrow)]
    coverage: RunCoverage<'a>,
}

#[derive(Deserialize)]
struct RunCoverage<'a> {
    #[serde(borrow)]
    sources: Vec<RunSource<'a>>,
    #[serde(default)]
    filtered_out: Vec<Object>,
}

#[derive(Deserialize)]
struct RunSource<'a> {
    status: SourceStatus,
    records: u64,
    first_seen: Option<Time>,
    last_seen: Option<Time>,
    cycles: Option<u64>,
    #[serde(borrow)]
    witnesses: Vec<Witness<'a>>,
}

#[derive(Deserialize)]
struct Witness<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Run<'a> {
    pub fn parse(text: &'a [u8]) -> Result<Run<'a>> {
        parse(text, |run: &Run| run.schema)
    }

    pub(super) fn filtered_out(&self) -> &[Object] {
        &self.coverage.filtered_out
    }

    pub(super) fn views(&self) -> Views<'_> {
        let mut views = Views::default();
        for source in &self.coverage.sources {
            let span = source.first_seen.zip(source.last_seen);
            let reach = Reach::of(source.status, span, source.records, source.cycles);
            source.witnesses.iter().for_each(|witness| views.add(&witness.0, reach));
        }
        views
    }
}
