//! Reconciles and errors that do not slow down.

use serde_json::json;

use crate::{Input, common, has, only, scan, widget};

fn passes(count: u32, start: f64, period: f64) -> Input {
    Input::default().klog(count, start, period, |pass| format!(r#""Reconciling" {}"#, widget("cart", pass)))
}

fn errors(times: impl Iterator<Item = f64>, error: impl Fn(usize) -> String) -> Input {
    times.enumerate().fold(Input::default(), |log, (index, time)| {
        log.klog(1, time, 0.0, |_| {
            format!(r#""Reconciler error" err="{}" {}"#, error(index), widget("cart", index as u32))
        })
    })
}

#[test]
fn passes_are_counted_by_id_and_not_by_line() {
    let log = passes(120, 0.0, 1.0)
        .klog(120, 0.1, 1.0, |pass| format!(r#""Checking the database" {}"#, widget("cart", pass)));
    has(
        &log.finding(),
        json!({ "rule": "requeue-storm", "count": 120, "count_unit": "passes", "severity": "high", "period_seconds": 1.0 }),
    );
}

#[test]
fn the_count_is_exact_past_what_is_kept_one_by_one() {
    has(&passes(3000, 0.0, 0.1).finding(), json!({ "count": 3000, "first_seen": "2026-03-01T10:00:00Z" }));
}

#[test]
fn polling_is_no_storm() {
    passes(120, 0.0, 10.0).is_clean();
}

#[test]
fn a_burst_is_minor_once_it_is_over_and_unreported_if_small() {
    has(&passes(200, 0.0, 0.2).lasting(900.0).finding(), json!({ "severity": "low", "ongoing": false }));
    passes(60, 0.0, 0.2).lasting(900.0).is_clean();
}

#[test]
fn a_burst_at_the_end_of_a_long_log_must_last() {
    passes(60, 888.0, 0.2).lasting(900.0).is_clean();
    has(&passes(450, 810.0, 0.2).lasting(900.0).finding(), json!({ "severity": "high" }));
}

#[test]
fn a_storm_that_ran_for_long_still_gates() {
    has(&passes(2400, 0.0, 1.0).lasting(4000.0).finding(), json!({ "severity": "medium", "ongoing": false }));
}

#[test]
fn a_controller_that_is_never_idle_loops_at_any_pace() {
    let busy_for = |seconds: f64| {
        passes(15, 0.0, 20.0).klog(15, seconds, 20.0, |pass| format!(r#""Done" {}"#, widget("cart", pass)))
    };
    has(&busy_for(19.9).finding(), json!({ "rule": "requeue-storm", "count": 15 }));
    busy_for(5.0).is_clean();
}

#[test]
fn slow_passes_without_ids_are_paired_with_their_ends() {
    let busy_for = |seconds: f64| {
        let log = Input::default().klog(40, 0.0, 90.0, |_| "Syncing Widget shop/cart".to_owned());
        log.klog(40, seconds, 90.0, |_| "Finished syncing Widget shop/cart".to_owned())
    };
    has(&busy_for(89.0).finding(), json!({ "rule": "requeue-storm", "count": 40 }));
    busy_for(60.0).is_clean();
}

#[test]
fn a_burst_stays_exact_among_any_number_of_resyncs() {
    let with_burst = |count: u32| {
        let resync = |pass: u32| format!(r#""Reconciling" {}"#, widget("cart", 1000 + pass));
        passes(count, 3050.0, 0.2).klog(30, 0.0, 100.0, resync).klog(400, 3200.0, 100.0, |pass| resync(30 + pass))
    };
    has(&with_burst(200).finding(), json!({ "count": 200, "period_seconds": 0.2, "ongoing": false }));
    with_burst(100).is_clean();
}

#[test]
fn a_storm_is_found_in_an_unsorted_export() {
    let shuffled = |period: f64| {
        let text = passes(200, 0.0, period).text();
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        scan((0..200).map(|index| lines[index * 77 % 200]).collect::<String>()).findings()
    };
    has(&only(shuffled(2.0)), json!({ "rule": "requeue-storm", "severity": "high" }));
    assert!(shuffled(30.0).is_empty());
}

#[test]
fn a_window_sees_slow_passes_however_those_before_it_were_spread() {
    let with_passes = |log: Input, count: u32, start: f64, period: f64, length: f64| {
        let log = log.klog(count, start, period, |_| "Syncing Widget shop/cart".to_owned());
        log.klog(count, start + length, period, |_| "Finished syncing Widget shop/cart".to_owned())
    };
    let log = with_passes(with_passes(Input::default(), 200, 0.0, 30.0, 0.1), 60, 10_000.0, 60.0, 59.0);
    has(&common::pipe(&["-o", "json", "--since", "2h"], log.text()).finding(), json!({ "count": 60 }));
}

#[test]
fn one_of_many_messages_about_an_object_can_be_a_storm() {
    let with_period = |period: f64| {
        let others = Input::default()
            .klog(20, 0.0, 1.0, |index| format!("Widget shop/cart has {}", "x".repeat(index as usize + 1)));
        others.klog(200, 30.0, period, |_| "Widget shop/cart is late".to_owned())
    };
    has(&with_period(0.5).finding(), json!({ "rule": "requeue-storm", "count": 200 }));
    with_period(30.0).is_clean();
}

#[test]
fn flat_gaps_are_a_loop_and_doubling_ones_are_back_off() {
    let flat = errors((0..60).map(|pass| f64::from(pass) * 2.0), |_| r#"secrets \"tls\" is forbidden: no"#.to_owned());
    has(&flat.finding(), json!({ "cause": "forbidden", "error": "secrets \"tls\" is forbidden: no" }));
    errors((0..16).map(|pass| 0.005 * 2f64.powi(pass)), |_| "no".to_owned()).lasting(170.0).is_clean();
}

#[test]
fn an_error_stuck_under_back_off_is_minor() {
    let times = (0..18).map(|pass| 0.005 * 2f64.powi(pass)).chain((1..8).map(|pass| 655.0 + f64::from(pass) * 1000.0));
    has(&errors(times, |_| "quota exceeded".to_owned()).finding(), json!({ "severity": "low", "ongoing": true }));
}

#[test]
fn a_fresh_id_in_each_error_is_the_cause() {
    let log = |id: fn(usize) -> usize| {
        errors((0..60).map(f64::from), |pass| {
            format!("denied, request id: 7c1e{:04x}-aaaa-4bbb-8ccc-0123456789ab", id(pass))
        })
    };
    has(&log(|pass| pass).finding(), json!({ "cause": "volatile-message" }));
    has(&log(|_| 7).finding(), json!({ "cause": null }));
}

#[test]
fn one_error_for_many_objects_is_no_loop() {
    let log = |objects: u32| {
        Input::default().klog(200, 0.0, 0.2, |index| {
            format!(r#""Reconciler error" err="no" {}"#, widget(&format!("w{}", index % objects), index))
        })
    };
    log(200).is_clean();
    has(&log(1).finding(), json!({ "count": 200 }));
}

#[test]
fn leader_election_is_no_loop() {
    let log = |kind: &str| Input::default().klog(200, 0.0, 1.0, |_| format!("updating {kind} shop/shop-operator"));
    log("lease").is_clean();
    has(&log("service").finding(), json!({ "rule": "repeated-update" }));
}

#[test]
fn an_error_at_a_flat_pace_is_a_loop_once_back_off_should_have_slowed_it() {
    let flat = |count: u32| errors((0..count).map(|index| f64::from(index) * 10.0), |_| "no quota".to_owned());
    has(&flat(120).finding(), json!({ "rule": "requeue-storm", "severity": "medium" }));
    flat(4).lasting(1200.0).is_clean();
}

#[test]
fn a_storm_among_very_many_quiet_objects_is_counted_from_its_first_pass() {
    let crowd = Input::default().klog(15_000, 0.0, 0.01, |index| format!("Syncing Widget shop/w{index}"));
    let with_passes = |period: f64| {
        // Each pass has two lines.
        crowd.clone().klog(400, 200.0, period / 2.0, |line| format!(r#""Reconciling" {}"#, widget("cart", line / 2)))
    };
    has(&with_passes(1.0).finding(), json!({ "rule": "requeue-storm", "count": 200 }));
    with_passes(30.0).is_clean();
    let late = crowd.klog(200, 200.0, 0.5, |_| "Widget shop/cart is late".to_owned());
    has(&late.finding(), json!({ "object": { "name": "cart" }, "count": 200 }));
}
