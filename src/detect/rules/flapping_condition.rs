//! A phase, a condition or a condition's message keeps coming back to where it was.

use foldhash::HashMap;

use crate::detect::draft::Draft;
use crate::detect::judge::{Demand, Judge};
use crate::detect::ruling::Ruling;
use crate::detect::series::{Point, Series, count};
use crate::model::{Action, Cause, MINUTE, Rule, SECOND, Severity, aspect};
use crate::normalize::error;

pub fn find(series: &Series<'_>, all: &[Series<'_>], judge: &Judge<'_>) -> Option<Draft> {
    match series.shape.action {
        Action::State => idle_message(series, all, judge).or_else(|| flap(series, judge)),
        Action::Write if series.shape.aspect() == aspect::NOISE => idle_message(series, all, judge),
        _ => None,
    }
}

/// A condition's message changes and says the same.
fn idle_message(series: &Series<'_>, all: &[Series<'_>], judge: &Judge<'_>) -> Option<Draft> {
    let is_idle =
        |cause: &Option<Cause>| [Some(Cause::MESSAGE_REORDERED), Some(Cause::VOLATILE_MESSAGE)].contains(cause);
    let variants: Vec<_> = series
        .variants
        .iter()
        .copied()
        .filter(|(_, variant)| is_idle(&variant.shape.cause) && variant.shape.fields().contains("status"))
        .collect();
    let cause = &variants.first()?.1.shape.cause;
    let points = series.select(|point| series.variant(point).is_some_and(|variant| variant.shape.cause == *cause));
    let ruling = if *cause == Some(Cause::MESSAGE_REORDERED) {
        // No healthy controller shuffles a message, so in an excerpt that shows nothing else, one change is a sign.
        let is_excerpt = series.shape.action == Action::Write && judge.objects.all().len() == 1 && all.len() == 1;
        let thin =
            || (is_excerpt && !points.is_empty()).then(|| Ruling::of(&points, series.has_clock, Severity::Low, None));
        judge.rule(&points, series.has_clock, Demand { span: judge.sustained(), ..judge.proven(1) }).or_else(thin)
    } else {
        // Under working back-off the message changes too, but ever more slowly.
        let storm = judge.storm(judge.thresholds.writes_per_minute);
        judge.rule(&points, series.has_clock, Demand { unclocked: Some(storm.repeats * 3 / 2), ..storm })
    };
    Some(Draft::from_variants(Rule::FLAPPING_CONDITION, "writes", &variants, ruling?, judge))
}

fn flap(series: &Series<'_>, judge: &Judge<'_>) -> Option<Draft> {
    // A stale read can log one transition twice. An Event's count stands for as many visits.
    let mut previous = None;
    let changes = series.select(|point| previous.replace(point.variant) != Some(point.variant) || point.repeats > 1);
    let cycle = cycle_in(&changes)?;
    let label =
        |id: &u32| series.variant(&Point { variant: *id, ..Point::default() }).map(|variant| variant.shape.label());
    let mut states: Vec<&str> = cycle.iter().map(label).collect::<Option<_>>()?;
    let failed = states.iter().position(|state| *state == "Failed");
    states.rotate_left(failed.unwrap_or(0));

    let on_cycle: Vec<Point> =
        changes.iter().filter(|point| point.is_retired || cycle.contains(&point.variant)).copied().collect();
    let is_message = series.shape.aspect().ends_with(" message");
    let rule = |repeats: u64, gap: i64| {
        let demand =
            Demand { repeats, gap, unclocked: Some(repeats), finished: judge.storm_repeats(), span: 5 * SECOND };
        judge.rule(&on_cycle, series.has_clock, demand)
    };
    let flips = u64::from(judge.thresholds.flips.get()) * (states.len() as u64).min(4) / 2;
    let mut ruling = if failed.is_some() && states.len() > 2 && !states.contains(&"Succeeded") {
        // A healthy install never comes back to Failed without having succeeded in between.
        let turn = states.len() as u64 + 1;
        let demand = Demand {
            repeats: turn,
            gap: 5 * MINUTE,
            span: 0,
            finished: judge.storm_repeats() * 3,
            unclocked: Some(turn),
        };
        let is_thin = count(&on_cycle) <= 2 * turn;
        let has_recovered = changes.last().and_then(|point| label(&point.variant)) == Some("Succeeded");
        let ruling = judge.rule(&on_cycle, series.has_clock, demand).filter(|_| !(is_thin && has_recovered));
        ruling.map(|ruling| ruling.capped(if is_thin { Severity::Medium } else { Severity::High }))
    } else if is_message {
        rule(flips * 2, 30 * SECOND)
    } else if series.shape.aspect().eq_ignore_ascii_case("Progressing") {
        // Every rollout turns this on and off.
        rule(if series.has_clock { flips * 3 / 2 } else { flips * 3 }, 30 * SECOND)
    } else {
        [rule(flips * 2, 5 * MINUTE), rule(flips, 40 * SECOND)]
            .into_iter()
            .flatten()
            .rev()
            .max_by_key(|ruling| ruling.severity)
    }?;

    let unit = if states.len() > 2 && !is_message { "turns" } else { "flips" };
    if unit == "turns" {
        ruling.count = (ruling.count / states.len() as u64).max(1);
        ruling.period = ruling.period.map(|period| (period * states.len() as f64 * 1000.0).round() / 1000.0);
    }
    let variants: Vec<_> =
        series.variants.iter().copied().filter(|(_, variant)| cycle.contains(&variant.id())).collect();
    let draft = Draft::from_variants(Rule::FLAPPING_CONDITION, unit, &variants, ruling, judge);
    if is_message {
        return Some(Draft { cause: None, ..draft });
    }
    let quotes = variants.iter().flat_map(|(_, variant)| variant.quotes().iter().rev());
    let mut details = quotes.map(|quote| quote.detail()).filter(|detail| !detail.is_empty());
    let error = if failed.is_some() { details.next() } else { details.find(|detail| error::cause(detail).is_some()) };
    let cycle = states.into_iter().map(str::to_owned).collect();
    Some(Draft {
        cycle,
        cause: error.and_then(error::cause),
        error: error.map(str::to_owned),
        samples: Vec::new(),
        ..draft
    })
}

/// The closed walk along the commonest transitions, from the commonest state.
fn cycle_in(changes: &[Point]) -> Option<Vec<u32>> {
    let visits: Vec<u32> = changes.iter().filter(|point| !point.is_retired).map(|point| point.variant).collect();
    // Ties go to what came last, since that is what is still going on.
    let mut steps: HashMap<(u32, u32), (usize, usize)> = HashMap::default();
    for (position, pair) in visits.windows(2).enumerate().filter(|(_, pair)| pair[0] != pair[1]) {
        let step = steps.entry((pair[0], pair[1])).or_default();
        *step = (step.0 + 1, position);
    }
    let commonest = |from: Option<u32>| {
        let options = steps.iter().filter(|((start, _), _)| from.is_none_or(|from| from == *start));
        options.max_by_key(|(_, weight)| **weight).map(|(step, _)| *step)
    };
    let mut walk = vec![commonest(None)?.0];
    loop {
        let (_, next) = commonest(walk.last().copied())?;
        if let Some(start) = walk.iter().position(|state| *state == next) {
            return Some(walk.split_off(start));
        }
        walk.push(next);
    }
}
