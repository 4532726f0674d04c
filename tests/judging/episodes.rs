//! A loop keeps its count and its place in time, and gates for how long it ran.

use serde_json::json;

use crate::common::{Scratch, pipe};
use crate::records::*;
use crate::{has, only};

#[test]
fn an_hour_of_writes_stands_out_of_a_day() {
    let day = |period| UPDATE.repeated(every(period, 60.5, DAY));
    let with_hour = |from| day(2.0 * MINUTE).and(every(2.0, from, from + HOUR), |_, at| UPDATE.at(at)).finding();
    // The thirty routine writes of that hour are a part of the loop.
    has(&with_hour(6.0 * HOUR), json!({ "severity": "medium", "count": 1830, "first_seen": time(6.0 * HOUR) }));
    has(&with_hour(23.0 * HOUR), json!({ "severity": "high", "count": 1830, "first_seen": time(23.0 * HOUR) }));
    day(2.0 * MINUTE).is_clean();
}

#[test]
fn a_window_around_an_old_loop_shows_it_and_one_beside_it_does_not() {
    let start = 3.5 * DAY;
    let week = passes(every(20.0 * MINUTE, 10.0 * MINUTE, 7.0 * DAY).chain(every(0.5, start, start + 9.0 * MINUTE)));
    let between = |since, until| week.run(&["-o", "json", "--since", &time(since), "--until", &time(until)]).json();
    has(&only(&between(3.0 * DAY, 4.0 * DAY)), json!({ "count": 1080, "first_seen": time(start), "ongoing": false }));
    has(&only(&between(start, start + 5.0 * MINUTE)), json!({ "count": 601, "severity": "high", "ongoing": true }));
    has(&between(4.0 * DAY, 5.0 * DAY), json!({ "verdict": "clean", "findings": [] }));
}

#[test]
fn one_correction_a_day_is_no_loop_and_a_day_of_them_in_a_month_is() {
    let month = |corrections: Vec<f64>| {
        records(every(200.0, 0.0, 30.0 * DAY), |_, at| cycle(at)).and(corrections, |_, at| correction(at + 1.0, "cart"))
    };
    month(every(DAY, 0.0, 30.0 * DAY).collect()).is_clean();
    has(
        &month(every(200.0, 10.0 * DAY, 11.0 * DAY).collect()).finding(),
        json!({ "count": 432, "cycles": { "hit": 432, "total": 12960 }, "ongoing": false, "basis": "every-cycle" }),
    );
}

#[test]
fn files_of_different_times_add_up_and_a_copy_does_not() {
    let scratch = Scratch::new();
    for (path, from) in [("monday.log", 0.0), ("copy.log", 0.0), ("tuesday.log", DAY)] {
        scratch.write(&format!("audit/{path}"), UPDATE.repeated(every(2.0, from, from + 12.0 * MINUTE)).text());
        scratch.write(&format!("logs/{path}"), passes(every(2.0, from, from + 12.0 * MINUTE)).text());
    }
    for folder in ["audit", "logs"] {
        let found = scratch.run(&["-o", "json", folder]).finding();
        has(&found, json!({ "count": 720, "first_seen": time(0.0), "ongoing": true }));
    }
}

#[test]
fn a_burst_that_a_rotation_cuts_is_over_in_the_next_file() {
    let all = passes(every(0.5, HOUR, HOUR + 3.0 * MINUTE)).until(2.0 * HOUR).0;
    let scratch = Scratch::new();
    scratch.write("logs/a.log.1", Records(all[..300].to_vec()).text());
    has(&scratch.run(&["-o", "json", "logs"]).exits(1).finding(), json!({ "ongoing": true }));
    scratch.write("logs/a.log", Records(all[300..].to_vec()).text());
    has(&scratch.run(&["-o", "json", "logs"]).exits(0).finding(), json!({ "severity": "low", "count": 360 }));
}

#[test]
fn a_quiet_log_goes_on_in_a_file_of_any_name() {
    let going_on_from = |hours: f64| {
        let scratch = Scratch::new();
        scratch.write("logs/first", passes(every(1.0, 0.0, 200.0)).text());
        scratch.write("logs/second", passes(every(30.0 * MINUTE, hours * HOUR, DAY)).text());
        scratch.run(&["-o", "json", "logs"]).finding()
    };
    has(&going_on_from(0.5), json!({ "severity": "low", "ongoing": false }));
    // Hours are missing, so nothing shows how the burst ended.
    has(&going_on_from(5.0), json!({ "severity": "medium", "ongoing": null }));
}

#[test]
fn parts_that_overlap_count_what_they_share_once() {
    let all = passes(every(2.0, 0.0, 20.0 * MINUTE)).until(4.0 * HOUR).0;
    let scratch = Scratch::new();
    scratch.write("logs/morning", Records(all[..500].to_vec()).text());
    scratch.write("logs/evening", Records(all[400..].to_vec()).text());
    let found = scratch.run(&["-o", "json", "logs"]).finding();
    has(&found, json!({ "severity": "medium", "ongoing": false, "count": 600, "last_seen": time(1198.0) }));
}

#[test]
fn the_lines_of_a_pass_count_once_wherever_they_stand() {
    let scattered = |period: f64| {
        let mut lines = Records::default();
        for message in ["Reconciling", "Checking the stock", "Checking the till", "Checking the door", "Done"] {
            lines = lines.and(every(period, 0.0, 180.0 * period), |_, at| said(at, "cart", message, ""));
        }
        // The step shares no factor with the length, so each line comes once.
        Records((0..900).map(|place| lines.0[place * 383 % 900].clone()).collect())
    };
    scattered(10.0).is_clean();
    has(&scattered(2.0).finding(), json!({ "count": 180, "period_seconds": 2.0 }));
}

#[test]
fn a_fast_fight_is_still_one_days_later() {
    let by = |user| Request { user, ..UPDATE };
    let routine = by("ops:blue").repeated(every(10.0 * MINUTE, 20.0 * MINUTE, 3.0 * DAY));
    let fight = routine.clone().and(every(0.4, 0.0, 700.2), |step, at| by(["ops:blue", "ops:green"][step % 2]).at(at));
    has(&fight.finding(), json!({ "rule": "controller-fight", "severity": "medium", "count": 1751 }));
    routine.and(every(8.0 * HOUR, 77.0, 3.0 * DAY), |_, at| by("ops:green").at(at)).is_clean();
}

#[test]
fn a_loop_of_ten_minutes_gates_though_it_has_stopped() {
    let stopped_after = |minutes: f64| passes(every(2.0, 0.0, minutes * MINUTE)).until(HOUR).finding();
    has(&stopped_after(10.5), json!({ "severity": "medium", "ongoing": false, "count": 315 }));
    has(&stopped_after(9.5), json!({ "severity": "low", "ongoing": false, "count": 285 }));
}

#[test]
fn a_shutdown_line_does_not_hide_a_loop_that_took_most_of_a_run() {
    let run = |end| passes(every(1.0, 0.0, 4.0 * MINUTE)).and([end], |_, at| klog(at, "Shutting down")).finding();
    has(&run(6.0 * MINUTE), json!({ "severity": "medium", "ongoing": false, "count": 240 }));
    has(&run(8.0 * MINUTE), json!({ "severity": "low", "ongoing": false, "count": 240 }));
}

#[test]
fn episodes_add_up_and_short_bursts_never_do() {
    let hourly = |times: f64, length: f64| {
        passes(every(HOUR, 0.0, times * HOUR).flat_map(|at| every(1.0, at, at + length))).until(times * HOUR)
    };
    has(&hourly(3.0, 4.0 * MINUTE).finding(), json!({ "severity": "medium", "count": 720, "period_seconds": 1.0 }));
    has(&hourly(2.0, 4.0 * MINUTE).finding(), json!({ "severity": "low", "count": 480 }));
    hourly(24.0, 45.0).is_clean();
}

#[test]
fn a_later_and_larger_burst_does_not_hide_a_loop() {
    let burst = || every(0.1, 4.0 * HOUR, 4.0 * HOUR + MINUTE);
    let both = passes(every(2.0, 0.0, 15.0 * MINUTE).chain(burst())).until(DAY).finding();
    has(&both, json!({ "severity": "medium", "count": 1050, "first_seen": time(0.0) }));
    has(&passes(burst()).until(DAY).finding(), json!({ "severity": "low", "count": 600 }));
}

#[test]
fn the_pace_is_the_present_one() {
    let at_paces = |first: f64, then: f64| {
        let times = every(first, 0.0, 10.0 * MINUTE).chain(every(then, 10.0 * MINUTE, 40.0 * MINUTE));
        records(times, |step, at| Request { user: ["ops:blue", "ops:green"][step % 2], ..UPDATE }.at(at)).finding()
    };
    has(&at_paces(2.0, 60.0), json!({ "period_seconds": 60.0, "severity": "medium", "count": 330 }));
    has(&at_paces(60.0, 5.0), json!({ "period_seconds": 5.0, "severity": "high", "count": 370 }));
}

#[test]
fn a_slow_loop_is_going_for_as_long_as_it_keeps_its_schedule() {
    let silent_for = |minutes: f64| {
        let rewrite = |_, at| said(at, "cart", "Drift detected, updating", "");
        records(every(10.0 * MINUTE, 0.0, 201.0 * MINUTE), rewrite).until((200.0 + minutes) * MINUTE).finding()
    };
    has(&silent_for(9.0), json!({ "ongoing": true, "period_seconds": 600.0, "severity": "medium" }));
    has(&silent_for(40.0), json!({ "ongoing": false }));
}

#[test]
fn one_line_in_local_time_does_not_end_a_loop() {
    let log = passes(every(1.0, 0.0, 5.0 * MINUTE));
    let stray = log.clone().and([20.5], |_, _| "2026/03/01 02:00:20 http: TLS handshake error: EOF".to_owned());
    has(&stray.finding(), json!({ "ongoing": true, "severity": "high" }));
    has(&log.until(2.0 * HOUR).finding(), json!({ "ongoing": false, "severity": "low" }));
}

#[test]
fn a_rollout_excuses_only_its_own_time() {
    let history = json!([
        { "state": "Partial", "startedTime": time(2.0 * DAY), "completionTime": null, "version": "4.16.3" },
        { "state": "Completed", "startedTime": time(0.0), "completionTime": time(HOUR), "version": "4.16.2" },
    ]);
    let version = json!({
        "apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": { "name": "version" },
        "status": { "history": history },
    });
    let looping_from = |from: f64| {
        let scratch = Scratch::new();
        scratch.write("version.json", format!("{version:#}"));
        scratch.write("operator.log", passes(every(2.0, from, from + 15.0 * MINUTE)).until(3.0 * DAY).text());
        scratch.run(&["-o", "json", "operator.log", "version.json"]).json()
    };
    let between = looping_from(DAY);
    has(&only(&between), json!({ "severity": "medium", "count": 450 }));
    let windows = json!([
        { "what": "install", "from": time(0.0), "to": time(HOUR) },
        { "what": "upgrade", "from": time(2.0 * DAY), "to": null },
    ]);
    has(&between, json!({ "verdict": "loops", "windows": windows }));
    has(&only(&looping_from(10.0 * MINUTE)), json!({ "severity": "low" }));
    // Seven of its fifteen minutes are left after the install.
    has(&only(&looping_from(52.0 * MINUTE)), json!({ "severity": "low" }));
}

#[test]
fn a_log_that_is_given_twice_in_one_stream_counts_once() {
    let log = UPDATE.repeated(every(2.0, 0.0, 2.0 * MINUTE)).text();
    has(&pipe(&["-o", "json"], log.repeat(2)).finding(), json!({ "count": 60 }));
}
