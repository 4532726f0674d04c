//! Which files tell one history: those of a container, the API servers' audit logs, or the parts of a rotated log.

use std::collections::BTreeMap;

use super::clock::Clock;
use super::source::{Frame, Input};
use crate::model::{Container, MINUTE, SourceType};
use crate::recognize::Action;

/// A log that begins later than this after another ends is not known to continue it, unless it is so quiet that the
/// break is only a few of its usual gaps.
const LONGEST_BREAK: i64 = 10 * MINUTE;
const GAPS_IN_A_BREAK: i64 = 2;
/// So many of the latest histories are tried for a log that may continue one of them.
const MOST_TRIED: usize = 64;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Container(&'a Container),
    /// Each API server logs the requests that it happened to get.
    Audit,
    Log(&'a str),
    Alone(&'a str, usize),
}

pub fn group<'a>(inputs: &[&'a Input<'a>], frame: Frame) -> Vec<Vec<&'a Input<'a>>> {
    let mut groups: BTreeMap<Key<'a>, Vec<&'a Input<'a>>> = BTreeMap::new();
    for (index, input) in inputs.iter().enumerate().filter(|(_, input)| !input.ledger.tracks.is_empty()) {
        let origin = &input.ledger.origin;
        let key = match (input.ledger.facts.source_type, &origin.container) {
            (SourceType::Audit, _) => Key::Audit,
            (SourceType::Log, Some(container)) => Key::Container(container),
            (SourceType::Log, None) => Key::Log(before_rotation(&origin.name)),
            _ => Key::Alone(&origin.name, index),
        };
        groups.entry(key).or_default().push(input);
    }
    let (loose, others): (Vec<_>, Vec<_>) = groups.into_iter().partition(|(key, _)| matches!(key, Key::Log(_)));
    let loose = chained(loose.into_iter().map(|(_, files)| files).collect(), frame);
    others.into_iter().map(|(_, files)| files).chain(loose).collect()
}

/// `a.log` for `a.log.1`, `a.log.2.gz` and `a.log-20260301`.
fn before_rotation(path: &str) -> &str {
    let is_rotation = |ending: &str| {
        let number = ending.strip_suffix(".gz").unwrap_or(ending);
        number.bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'.' | b'-' | b'_'))
    };
    path.rfind(".log").map(|at| at + 4).filter(|end| is_rotation(&path[*end..])).map_or(path, |end| &path[..end])
}

/// Joins logs of any name where one goes on as another ends, and says some of the same things.
fn chained<'a>(mut logs: Vec<Vec<&'a Input<'a>>>, frame: Frame) -> Vec<Vec<&'a Input<'a>>> {
    let extent = |files: &[&Input<'_>]| {
        let extents = files.iter().filter_map(|file| Clock::of(&file.ledger.facts, frame.newest).extent);
        extents.reduce(|(a, b), (c, d)| (a.min(c), b.max(d)))
    };
    logs.sort_by_cached_key(|files| extent(files));
    let mut chains: Vec<(Option<i64>, Vec<&Input<'_>>)> = Vec::new();
    for files in logs {
        let (start, end) = extent(&files).map(|(start, end)| (start.0, end.0)).unzip();
        let gaps = files.iter().map(|file| file.ledger.facts.records as i64).sum::<i64>() - 1;
        let usual_gap = start.zip(end).and_then(|(start, end)| (end - start).checked_div(gaps)).unwrap_or(0);
        let longest_break = LONGEST_BREAK.max(usual_gap * GAPS_IN_A_BREAK);
        let is_continued = |(last, earlier): &&mut (Option<i64>, Vec<&Input<'_>>)| {
            last.zip(start).is_some_and(|(last, start)| (0..=longest_break).contains(&(start - last)))
                && earlier.last().is_some_and(|earlier| share_a_track(earlier, files[0]))
        };
        match chains.iter_mut().rev().take(MOST_TRIED).find(is_continued) {
            Some((last, earlier)) => {
                *last = end;
                earlier.extend(files);
            }
            None => chains.push((end, files)),
        }
    }
    chains.into_iter().map(|(_, files)| files).collect()
}

fn share_a_track(a: &Input<'_>, b: &Input<'_>) -> bool {
    let mut telling = b
        .ledger
        .tracks
        .iter()
        .filter(|(_, track)| track.shape().is_about_object() || matches!(track.shape().action, Action::Cycle(_)));
    telling.any(|(key, _)| a.ledger.tracks.contains_key(key))
}
