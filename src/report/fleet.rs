//! `hotloop fleet`, as a table and as Markdown.

use super::layout::{DIM, Row, paint};
use super::markup::{code, text};
use super::words::{counted, number};
use super::{listing, table};
use crate::gate::fleet::{FleetLoop, Ranking};

/// Nightly builds make a version a run; the JSON lists them all.
const VERSIONS_SHOWN: usize = 5;

pub fn table(ranking: &Ranking) -> String {
    let row = |ranked: &FleetLoop| {
        let mut prose = vec![ranked.worst.behavior.clone()];
        prose.extend(versions(ranked).map(|versions| paint(DIM, &format!("on {versions}"))));
        prose.extend(ranked.worst.allowed.iter().map(|reason| format!("allowed: {reason}")));
        Row {
            cells: vec![share(ranked), ranked.worst.severity.to_string()],
            style: table::finding_style(&ranked.worst),
            title: ranked.worst.object.to_string(),
            prose,
        }
    };
    let rows: Vec<Row> = ranking.loops.iter().map(row).collect();
    listing::table(&["SEEN", "WORST", "LOOP"], &rows, &headline(ranking), &ranking.notes)
}

pub fn markdown(ranking: &Ranking) -> String {
    let row = |ranked: &FleetLoop| {
        let allowed = if ranked.worst.allowed.is_some() { ", allowed" } else { "" };
        vec![
            share(ranked),
            format!("{}{allowed}", ranked.worst.severity),
            code(&ranked.worst.object.to_string()),
            text(&ranked.worst.behavior),
            text(&versions(ranked).unwrap_or_default()),
        ]
    };
    let rows: Vec<_> = ranking.loops.iter().map(row).collect();
    let headline = format!("hotloop fleet: {}", headline(ranking));
    listing::markdown(&["Seen", "Worst", "Object", "Loop", "Versions"], &rows, &headline, &ranking.notes)
}

fn share(ranked: &FleetLoop) -> String {
    format!("in {} of {}", number(ranked.runs as u64), counted(ranked.watched, "run"))
}

/// `4.18.3 (30 of 40), 4.17.9 (7 of 160)`, unless no report tells its version.
fn versions(ranked: &FleetLoop) -> Option<String> {
    let shown = ranked.versions.iter().take(VERSIONS_SHOWN).map(|share| {
        format!("{} ({} of {})", share.version.as_deref().unwrap_or("unknown"), share.runs, share.watched)
    });
    let mut parts: Vec<String> = shown.collect();
    if let rest @ 1.. = ranked.versions.len() - parts.len() {
        parts.push(counted(rest, "more version"));
    }
    ranked.versions.iter().any(|share| share.version.is_some()).then(|| parts.join(", "))
}

fn headline(ranking: &Ranking) -> String {
    let loops = if ranking.loops.is_empty() { "No loops".to_owned() } else { counted(ranking.loops.len(), "loop") };
    format!("{loops} in {}", counted(ranking.runs, "report"))
}
