//! The limits: the band under them, the keys that move them, and what a finding says of its basis and cost.

use serde_json::{Value, json};

use crate::records::*;
use crate::{has, only};

/// The severity and basis of each finding.
fn rulings(report: &Value) -> Vec<String> {
    let ruling =
        |found: &Value| format!("{} {}", found["severity"].as_str().unwrap(), found["basis"].as_str().unwrap());
    report["findings"].as_array().unwrap().iter().map(ruling).collect()
}

const NONE: [&str; 0] = [];

fn flips(count: u32, period: f64) -> Records {
    let states = ["Ready", "Failed"];
    let end = f64::from(count) * period;
    records(every(period, 0.0, end), |step, at| transition(at, "cart", states[step % 2], states[1 - step % 2]))
        .until(end)
}

fn recreations(count: u32) -> Records {
    let end = f64::from(count) * MINUTE;
    Request { verb: "create", code: 201, ..UPDATE }
        .repeated(every(MINUTE, 1.0, end))
        .and(every(MINUTE, 0.0, end), |_, at| Request { verb: "delete", ..UPDATE }.at(at))
}

#[test]
fn under_the_pace_of_a_row_lies_a_low_band_for_what_lasts() {
    let passes_for = |period, minutes: f64| rulings(&passes(every(period, 0.0, minutes * MINUTE)).report());
    assert_eq!(passes_for(2.4, 15.0), ["high pass-storm"]);
    assert_eq!(passes_for(2.7, 15.0), ["low pass-storm"]);
    assert_eq!(passes_for(4.9, 15.0), ["low pass-storm"]);
    assert_eq!(passes_for(5.2, 15.0), NONE);
    assert_eq!(passes_for(2.7, 5.0), NONE);
    passes(every(30.0, 0.0, DAY)).is_clean();
}

#[test]
fn under_the_count_of_a_row_lies_a_low_band() {
    assert_eq!(rulings(&flips(12, 100.0).report()), ["medium flap"]);
    assert_eq!(rulings(&flips(9, 100.0).report()), ["low flap"]);
    assert_eq!(rulings(&flips(8, 100.0).report()), NONE);
}

#[test]
fn errors_just_under_the_pace_of_a_storm_are_still_reported() {
    let every_so_often = |period| errors(every(period, 0.0, 15.0 * MINUTE), "the bucket has no owner").report();
    assert_eq!(rulings(&every_so_often(6.0)), ["high write-storm"]);
    assert_eq!(rulings(&every_so_often(7.0)), ["medium stuck"]);
}

#[test]
fn storm_repeats_is_the_count_that_a_storm_needs() {
    let storm = passes(every(1.0, 0.0, 90.0));
    assert_eq!(rulings(&storm.report_with("storm_repeats = 90")), ["high pass-storm"]);
    assert_eq!(rulings(&storm.report_with("storm_repeats = 91")), ["low pass-storm"]);
    assert_eq!(rulings(&storm.report_with("storm_repeats = 130")), NONE);
}

#[test]
fn storm_repeats_is_also_the_smallest_finished_burst() {
    let burst = flips(30, 1.0).until(HOUR);
    assert_eq!(rulings(&burst.report_with("storm_repeats = 30")), ["low flap"]);
    assert_eq!(rulings(&burst.report_with("storm_repeats = 31")), NONE);
}

#[test]
fn passes_per_minute_is_the_pace_of_passes_alone() {
    let six_a_minute = passes(every(10.0, 0.0, 5.0 * MINUTE));
    assert_eq!(rulings(&six_a_minute.report_with("passes_per_minute = 6")), ["high pass-storm"]);
    assert_eq!(rulings(&six_a_minute.report_with("passes_per_minute = 7")), NONE);
    assert_eq!(rulings(&six_a_minute.report_with("writes_per_minute = 6")), NONE);
}

#[test]
fn writes_per_minute_is_the_pace_of_errors_and_unproven_writes() {
    let times = every(10.0, 0.0, 4.0 * MINUTE);
    for six_a_minute in [UPDATE.repeated(times.clone()), errors(times.clone(), "the bucket has no owner")] {
        assert_eq!(rulings(&six_a_minute.report_with("writes_per_minute = 6")), ["high write-storm"]);
        assert_eq!(rulings(&six_a_minute.report_with("writes_per_minute = 7")), NONE);
    }
    assert_eq!(rulings(&UPDATE.repeated(times).report_with("passes_per_minute = 6")), NONE);
}

#[test]
fn proven_repeats_is_the_count_that_proven_changes_need() {
    assert_eq!(rulings(&recreations(5).report()), ["medium proven"]);
    assert_eq!(rulings(&recreations(3).report()), NONE);
    assert_eq!(rulings(&recreations(3).report_with("proven_repeats = 3")), ["medium proven"]);
    assert_eq!(rulings(&recreations(5).report_with("proven_repeats = 8")), NONE);
}

#[test]
fn flips_is_the_count_that_a_flap_needs() {
    assert_eq!(rulings(&flips(6, 20.0).report()), ["medium fast-flap"]);
    assert_eq!(rulings(&flips(6, 20.0).report_with("flips = 7")), NONE);
    assert_eq!(rulings(&flips(8, 100.0).report()), NONE);
    assert_eq!(rulings(&flips(8, 100.0).report_with("flips = 4")), ["medium flap"]);
}

#[test]
fn the_cost_tells_requests_from_what_was_stored() {
    let times = every(2.0, 0.0, 5.0 * MINUTE);
    let cost = |request: Request<'_>| request.repeated(times.clone()).finding()["cost"].take();
    let rates = |stored: Value| json!({ "requests_per_minute": 30.0, "stored_per_minute": stored });
    assert_eq!(cost(UPDATE), rates(30.0.into()));
    assert_eq!(cost(Request { version: Some(7), ..UPDATE }), rates(0.0.into()));
    assert_eq!(cost(Request { code: 403, ..UPDATE }), rates(0.0.into()));
    // A patch names no version, so nothing tells whether it changed anything.
    assert_eq!(cost(Request { verb: "patch", ..UPDATE }), rates(Value::Null));
    has(&only(&passes(times).report()), json!({ "cost": null }));
}

#[test]
fn a_watch_shows_what_was_stored_and_no_requests() {
    let found = crate::common::findings::scan(crate::common::api::to_json(&crate::common::api::tug_of_war())).finding();
    has(&found, json!({ "cost": { "requests_per_minute": null, "stored_per_minute": 12.0 } }));
}
