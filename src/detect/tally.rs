//! `hotloop count`: every normalised event, with no verdict.

use foldhash::HashMap;

use super::Input;
use super::clock::Clock;
use super::describe::without_hint;
use super::history::Frame;
use super::series::{Part, Series};
use crate::model::{Action, Object, TallyRow};
use crate::normalize::message;

pub fn rows(inputs: &[Input<'_>], frame: Frame) -> Vec<TallyRow> {
    let mut counts: HashMap<(&'static str, &Object, String), u64> = HashMap::default();
    let is_bounded = (frame.since.0, frame.until.0) != (i64::MIN, i64::MAX);
    for ledger in inputs.iter().map(|input| input.ledger) {
        let clock = Clock::of(&ledger.facts, frame.newest);
        for track in ledger.tracks.values().filter(|track| track.shape().action != Action::Outage) {
            let shape = track.shape();
            let in_bounds = if is_bounded {
                Series::new(&[Part { source: "", clock, track }], false, (frame.since, frame.until)).count()
            } else {
                track.count
            };
            let mut add = |text: String, count: u64| {
                *counts.entry((name(shape.action), &shape.object, text)).or_default() +=
                    (count * in_bounds).div_ceil(track.count)
            };
            for variant in &track.variants {
                let label = message::masked(&variant.shape.label);
                add(
                    if shape.action == Action::State { format!("{} is {label}", shape.aspect) } else { label },
                    variant.count,
                );
            }
            add(
                "(rarer messages)".to_owned(),
                track.count - track.variants.iter().map(|variant| variant.count).sum::<u64>(),
            );
        }
    }
    let mut rows: Vec<TallyRow> = counts
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .map(|((action, object, message), count)| TallyRow {
            count,
            action,
            object: (!object.name.is_empty()).then(|| without_hint(object.clone())),
            message,
        })
        .collect();
    rows.sort_unstable_by(|a, b| {
        (b.count, &a.object, a.action, &a.message).cmp(&(a.count, &b.object, b.action, &b.message))
    });
    rows
}

fn name(action: Action) -> &'static str {
    match action {
        Action::Pass => "pass",
        Action::Write => "write",
        Action::Create => "create",
        Action::Delete => "delete",
        Action::State => "state",
        Action::Error => "error",
        Action::PassEnd | Action::Cycle | Action::Mention | Action::Untied | Action::Outage => "other",
    }
}
