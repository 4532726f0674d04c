//! `hotloop why`: the evidence about an object, and what was decided.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use globset::GlobMatcher;
use indexmap::IndexSet;

use super::describe::without_hint;
use super::draft::Draft;
use super::places::Places;
use crate::detect::{self, Case, Court, Miss, Policy, Row, Seen, Windows};
use crate::history::{History, Series};
use crate::model::{Decision, Explanation, Object, Observation, SECOND};
use crate::normalize::name;

const MOST_STATES: usize = 4;

/// What all the histories say about one object.
#[derive(Default)]
struct Dossier {
    evidence: Vec<Observation>,
    /// Each with the count of the series that it is about.
    misses: Vec<(u64, Miss)>,
}

pub fn explain<'a>(
    glob: &GlobMatcher,
    histories: &'a [History<'a>],
    policy: &'a Policy,
    windows: &Windows,
    drafts: &[Draft],
) -> Vec<Explanation> {
    let matches = |object: &Object| {
        let key = format!("{}/{}", object.namespace.as_deref().unwrap_or_default(), object.name);
        !object.name.is_empty() && [&object.name, name::stem(object), &key].iter().any(|text| glob.is_match(text))
    };
    let mut dossiers: BTreeMap<Object, Dossier> = BTreeMap::new();
    for history in histories {
        let court = Court::new(history, policy, windows);
        let subjects = history.subjects(|track| matches(&track.shape().subject().to_object()));
        for case in subjects.iter().filter_map(|keys| Case::of_tracks(&court, keys)) {
            let dossier = dossiers.entry(without_hint(&case.subject.to_object())).or_default();
            for series in &case.all {
                dossier.evidence.push(observation(series));
                let misses = detect::decide(series, &case).into_iter().filter_map(Result::err);
                dossier.misses.extend(misses.map(|miss| (series.count(), miss)));
            }
        }
    }
    for draft in drafts.iter().filter(|draft| matches(&draft.object)) {
        dossiers.entry(without_hint(&draft.object)).or_default();
    }
    let mut parts = Places::default();
    for (place, draft) in drafts.iter().enumerate() {
        for (is_related, object) in
            std::iter::once((false, &draft.object)).chain(draft.related.iter().map(|it| (true, it)))
        {
            parts.add(&object.name, object.namespace.as_deref(), (is_related, place, object));
        }
    }
    let decide = |(object, mut dossier): (Object, Dossier)| {
        dossier.evidence.sort_by_key(|observation| Reverse(observation.count));
        let (decision, reason) = flagged(&object, &parts, drafts).unwrap_or_else(|| missed(&dossier.misses));
        Explanation { object, decision, reason, evidence: dossier.evidence }
    };
    joined(dossiers).into_iter().map(decide).collect()
}

/// An object whose kind or namespace is not given joins the one other that it can be.
fn joined(dossiers: BTreeMap<Object, Dossier>) -> Vec<(Object, Dossier)> {
    let known =
        |object: &Object| [&object.kind, &object.namespace, &object.group].iter().filter(|part| part.is_some()).count();
    let mut all = Vec::from_iter(dossiers);
    all.sort_by(|(a, _), (b, _)| (&a.name, Reverse(known(a))).cmp(&(&b.name, Reverse(known(b)))));
    let (objects, dossiers): (Vec<Object>, Vec<Dossier>) = all.into_iter().unzip();
    let (mut kept, mut places) = (Vec::<(Object, Dossier)>::new(), Places::default());
    for (object, dossier) in objects.iter().zip(dossiers) {
        let mut fitting = places.near(object);
        fitting.retain(|place: &usize| known(object) < 3 && object.scope_fits(&kept[*place].0));
        if let [only] = fitting[..] {
            kept[only].1.evidence.extend(dossier.evidence);
            kept[only].1.misses.extend(dossier.misses);
        } else {
            places.add(&object.name, object.namespace.as_deref(), kept.len());
            kept.push((object.clone(), dossier));
        }
    }
    kept
}

fn observation(series: &Series<'_>) -> Observation {
    let shape = &series.main().shape;
    let seen = Seen::of(&series.samples, series.has_clock);
    Observation {
        source: series.variants[0].0.to_owned(),
        action: shape.action.name(),
        count: seen.repeats,
        period_seconds: seen.pace.map(|(gap, _)| detect::seconds(gap)),
        writer: Some(shape.writer().to_owned()).filter(|writer| !writer.is_empty()),
        message: if shape.topic().is_empty() {
            shape.label().to_owned()
        } else {
            let states = IndexSet::<_>::from_iter(series.variants.iter().map(|(_, variant)| variant.shape.label()));
            let rest = if states.len() > MOST_STATES { " or more" } else { "" };
            format!("{} is {}{rest}", shape.topic(), Vec::from_iter(states.into_iter().take(MOST_STATES)).join(" or "))
        },
    }
}

/// `parts` holds each object of each draft: whether it is only related, and the draft's place.
fn flagged(
    object: &Object,
    parts: &Places<'_, (bool, usize, &Object)>,
    drafts: &[Draft],
) -> Option<(Decision, String)> {
    let (is_related, place, _) =
        parts.near(object).into_iter().filter(|(.., other)| without_hint(other).scope_fits(object)).min()?;
    let Draft { object, ruling, rule, unit, .. } = &drafts[place];
    let whose = if is_related { format!("a part of the loop on {}: ", without_hint(object)) } else { String::new() };
    Some((
        Decision::Flagged,
        format!("{whose}{} {rule}, by the row `{}`: {} {unit}", ruling.severity, ruling.basis, ruling.count),
    ))
}

/// The excuse for the busiest series, or else the row that was nearest to being met.
fn missed(misses: &[(u64, Miss)]) -> (Decision, String) {
    let excuses = misses
        .iter()
        .filter_map(|(count, miss)| if let Miss::Excused(excuse) = miss { Some((*count, *excuse)) } else { None });
    let rows = misses
        .iter()
        .filter_map(|(count, miss)| if let Miss::Below(row, seen) = miss { Some((*count, row, seen)) } else { None });
    let nearest = rows.max_by(|(_, a, a_seen), (_, b, b_seen)| nearness(a, a_seen).total_cmp(&nearness(b, b_seen)));
    match (excuses.max(), nearest) {
        (Some((count, excuse)), _) if nearest.is_none_or(|(other, ..)| count * 2 >= other) => {
            (Decision::Excused, format!("{}: {}", excuse.name(), excuse.meaning()))
        }
        (_, Some((_, row, seen))) => {
            (Decision::Below, format!("the row `{}` needs {}; seen {}", row.name, needed(row, seen), found(seen)))
        }
        _ => (Decision::Below, "nothing about it repeats in a way that any row is about".to_owned()),
    }
}

fn nearness(row: &Row, seen: &Seen) -> f64 {
    let pace = seen.pace.map_or(1.0, |(gap, _)| (row.gap as f64 / gap.max(1) as f64).min(1.0));
    (seen.repeats as f64 / row.repeats as f64).min(1.0) * pace
}

fn needed(row: &Row, seen: &Seen) -> String {
    match row.lasts {
        _ if row.gap < SECOND / 1000 => format!("{} sync cycles in a row", row.repeats),
        _ if seen.pace.is_none() && seen.repeats > 1 && row.unclocked == u64::MAX => "a clock".to_owned(),
        _ if seen.pace.is_none() && seen.repeats > 1 => format!("{} repeats where there is no clock", row.unclocked),
        0 => format!("{} repeats at most {} apart", row.repeats, length(row.gap)),
        lasts => format!("{} repeats at most {} apart, for {}", row.repeats, length(row.gap), length(lasts)),
    }
}

fn found(seen: &Seen) -> String {
    let pace = seen.pace.map_or(String::new(), |(gap, span)| format!(", {} apart, for {}", length(gap), length(span)));
    format!("{}{pace}{}", seen.repeats, if seen.was_hot { ", which was brief or is over" } else { "" })
}

fn length(micros: i64) -> String {
    match micros {
        ..60_000_000 => format!("{}s", (micros as f64 / 1e4).round() / 100.0),
        _ => humantime::format_duration(Duration::from_secs((micros / SECOND) as u64)).to_string().replace(' ', ""),
    }
}
