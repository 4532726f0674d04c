//! An object is written again and again, and the writes never make it settle.

use crate::detect::draft::Draft;
use crate::detect::judge::{Demand, Judge};
use crate::detect::pace::latest_gaps;
use crate::detect::ruling::Ruling;
use crate::detect::series::{Point, Series, count};
use crate::detect::{claims, cycles};
use crate::model::{Action, Cause, MINUTE, Proof, Rule, SECOND, Severity, SourceType, aspect};
use crate::recognize::BY_HAND;

const UNIT: &str = "writes";

pub fn find(series: &Series<'_>, all: &[Series<'_>], judge: &Judge<'_>) -> Option<Draft> {
    if series.shape.action != Action::Write {
        return None;
    }
    let rule = |points: &[Point], demand: Demand| judge.rule(points, series.has_clock, demand);
    let storm = judge.storm(judge.thresholds.writes_per_minute);
    let ruling = match series.shape.proof {
        Proof::Cyclic => return cycles::find(Rule::REPEATED_UPDATE, UNIT, series, judge),
        Proof::Sent if series.shape.aspect() == aspect::NOISE => return idle_revisions(series, judge),
        Proof::Sent if judge.history.source_type == SourceType::Audit => return audited(series, all, judge),
        // A status follows the world, which may well return to an earlier state now and then.
        Proof::Content if [aspect::STATUS, aspect::FOLLOWING].contains(&series.shape.aspect()) => {
            let same_again = rule(
                &series.recurring(),
                Demand {
                    gap: storm.gap * if series.shape.aspect() == aspect::STATUS { 2 } else { 5 },
                    unclocked: Some(storm.repeats),
                    ..storm
                },
            );
            same_again.or_else(|| rule(&series.points, judge.storm(judge.thresholds.passes_per_minute)))
        }
        Proof::Content => rule(&series.recurring(), judge.proven(1))
            .or_else(|| rule(&series.points, judge.storm(judge.thresholds.passes_per_minute))),
        // Each of these may have had its own reason, unless there are many or they keep a schedule.
        Proof::Sent => {
            rule(&series.points, judge.proven(if is_regular(&series.points) && series.has_clock { 2 } else { 4 }))
        }
        Proof::Claimed => rule(&series.points, claims::demand(series, judge)),
    }?;
    let message = (judge.history.source_type == SourceType::Log && series.shape.template != 0)
        .then(|| series.variants[0].1.shape.label().to_owned());
    Some(Draft { message, ..Draft::new(Rule::REPEATED_UPDATE, UNIT, series, ruling, judge) })
}

/// Revisions that differ in nothing, or in nothing that matters.
fn idle_revisions(series: &Series<'_>, judge: &Judge<'_>) -> Option<Draft> {
    let main = &series.variants[0].1.shape;
    let variants: Vec<_> =
        series.variants.iter().copied().filter(|(_, variant)| variant.shape.cause == main.cause).collect();
    let points = series.select(|point| series.variant(point).is_some_and(|variant| variant.shape.cause == main.cause));
    let storm = judge.storm(judge.thresholds.writes_per_minute);
    let demand = match &main.cause {
        Some(cause) if [Cause::LIST_REORDERED, Cause::MESSAGE_REORDERED].contains(cause) => {
            Demand { span: judge.sustained(), ..judge.proven(1) }
        }
        Some(cause) if *cause == Cause::NO_OP_WRITE && is_corrective(main.writer()) => judge.proven(1),
        // Heartbeats change only a timestamp too, but every ten seconds or more.
        _ => Demand { unclocked: Some(storm.repeats * 3 / 2), ..storm },
    };
    let rapid = Demand { repeats: storm.repeats / 2, gap: storm.gap / 3, ..storm };
    let ruling =
        judge.rule(&points, series.has_clock, demand).or_else(|| judge.rule(&points, series.has_clock, rapid))?;
    Some(Draft::from_variants(Rule::REPEATED_UPDATE, UNIT, &variants, ruling, judge))
}

/// Requests without their bodies, of the busiest writer.
fn audited(series: &Series<'_>, all: &[Series<'_>], judge: &Judge<'_>) -> Option<Draft> {
    let main = series.variants.iter().map(|(_, variant)| *variant).find(|variant| variant.shape.label() != BY_HAND)?;
    let variants: Vec<_> = series.variants.iter().copied().filter(|(_, variant)| variant.id() == main.id()).collect();
    let writes = series.select(|point| point.variant == main.id());
    let recent: Vec<&Point> = series.recent().collect();
    let idle = recent
        .windows(2)
        .filter(|pair| pair[0].variant == main.id() && pair[0].token != 0 && pair[0].token == pair[1].token)
        .count();
    let is_idle = idle >= 2 && idle * 2 >= recent.len();
    let storm = judge.storm(judge.thresholds.writes_per_minute);
    // A status is expected to follow the edits of the spec.
    let is_status = series.shape.aspect() == aspect::STATUS;
    let edits: u64 = all.iter().filter(|other| other.is(Action::Write, aspect::SPEC)).map(Series::count).sum();
    if is_status && edits * 2 >= count(&writes) {
        return None;
    }
    let rule = |demand: Demand| judge.rule(&writes, series.has_clock, demand);
    let ruling = match (is_idle, is_corrective(main.shape.writer()) && !is_status) {
        (true, true) => rule(Demand { repeats: 3, ..judge.proven(1) }),
        (false, true) => rule(judge.proven(2)),
        // Many controllers write on each resync without looking. It is waste, but no loop until it is frequent.
        (true, false) => rule(Demand { gap: 20 * SECOND, span: storm.span.max(2 * MINUTE), ..storm })
            .or_else(|| rule(storm))
            .or_else(|| rule(judge.proven(4)).map(minor)),
        (false, false) => rule(storm),
    }?;
    Some(Draft {
        cause: is_idle.then_some(Cause::NO_OP_WRITE),
        ..Draft::from_variants(Rule::REPEATED_UPDATE, UNIT, &variants, ruling, judge)
    })
}

fn minor(ruling: Ruling) -> Ruling {
    ruling.capped(Severity::Low)
}

/// The cluster-version-operator writes only what it has found to differ.
fn is_corrective(user: &str) -> bool {
    user.starts_with("system:serviceaccount:openshift-cluster-version:")
}

/// The latest gaps are all much the same, as when every resync writes.
fn is_regular(points: &[Point]) -> bool {
    let mut gaps = latest_gaps(points);
    gaps.sort_unstable();
    !points.iter().rev().take(gaps.len()).any(|point| point.is_estimate)
        && gaps.len() > 4
        && gaps[gaps.len() - 2] <= gaps[1] * 2
}
