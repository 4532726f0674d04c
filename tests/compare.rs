//! `hotloop compare`: "fixed" only when AFTER would have shown the loop.

mod common;

use common::findings::{HEALTHY, LOOPING};
use common::logs::{Storm, log, log_during, storm};
use common::{Run, Scratch, names};
use serde_json::{Value, json};

const AN_HOUR_LATER: std::ops::Range<u32> = 3600..4200;

fn compare(before: &str, after: &str, more_args: &[&str]) -> Run {
    Scratch::new().write("a", before).write("b", after).run(&[&["compare", "a", "b"], more_args].concat())
}

fn report_of(input: &str) -> Value {
    common::pipe(&["-o", "json"], input).json()
}

/// What AFTER lacked, or `None` when the one loop of BEFORE is fixed.
fn missing(before: &str, after: &str) -> Option<String> {
    let run = compare(before, after, &["-o", "json"]);
    let comparison = run.json();
    let what = comparison["not_enough_evidence"][0]["missing"]["what"].as_str().map(str::to_owned);
    assert_eq!(names(&comparison["fixed"]).len(), usize::from(what.is_none()));
    run.exits(if what.is_some() { 2 } else { 0 });
    what
}

#[test]
fn loops_are_fixed_new_or_remaining_in_every_format() {
    let before = log(&[storm("cart"), storm("till")]);
    let after = log(&[Storm { period: 2, ..storm("till") }, storm("door")]);
    let comparison = compare(&before, &after, &["-o", "json"]).exits(1).json();
    let lists = ["fixed", "remaining", "new"].map(|list| names(&comparison[list]));
    assert_eq!(lists, [["cart"], ["till"], ["door"]]);
    let remaining = &comparison["remaining"][0];
    let periods = [&remaining["before"], remaining].map(|finding| finding["period_seconds"].as_f64().unwrap().round());
    assert_eq!(periods, [1.0, 2.0]);

    let table = compare(&before, &after, &[]).exits(1).prints("1 fixed, 1 new, 1 remaining.");
    table.prints("remaining every 1s every 2s Widget shop/till").prints("fixed every 1s - Widget shop/cart");
    compare(&before, &after, &["-o", "markdown"]).exits(1).prints("| new | - | every 1s | `Widget shop/door` |");
}

#[test]
fn a_fix_exits_0_and_its_reverse_exits_1() {
    let (buggy, healthy) = (log(&[storm("cart")]), log_during(AN_HOUR_LATER, &[]));
    compare(&buggy, &healthy, &[]).exits(0).prints("1 fixed.");
    compare(&healthy, &buggy, &[]).exits(1).prints("1 new.");
    compare(&healthy, &buggy, &["--fail-on", "never"]).exits(0);
    compare(&healthy, &healthy, &[]).exits(0).prints("No loops on either side.");
}

#[test]
fn each_bundled_bug_is_fixed_in_its_healthy_twin() {
    for pair in LOOPING.into_iter().zip(HEALTHY) {
        let [buggy, healthy] = [pair.0, pair.1].map(|name| format!("fixtures/{name}"));
        common::run(&["compare", &buggy, &healthy]).exits(0).prints(" fixed.").omits("unknown");
    }
}

#[test]
fn a_healthy_capture_may_be_the_older_one() {
    let buggy = log_during(AN_HOUR_LATER, &[Storm { seconds: AN_HOUR_LATER, ..storm("cart") }]);
    assert_eq!(missing(&buggy, &log(&[])), None);
}

#[test]
fn a_log_is_not_fixed_by_its_own_first_twenty_lines() {
    // The second loop starts so late that those lines cover many of its periods.
    for (seconds, status) in [(0..600, "remaining"), (300..600, "not enough evidence")] {
        let buggy = log(&[Storm { seconds, ..storm("cart") }]);
        let opening: String = buggy.split_inclusive('\n').take(20).collect();
        compare(&buggy, &opening, &[]).exits(2).prints(status).omits("fixed");
    }
}

#[test]
fn a_log_is_not_fixed_by_a_part_that_stops_short_of_enough_repeats() {
    let (buggy, mut opening) = (log(&[storm("cart")]), report_of(&log_during(0..100, &[storm("cart")])));
    opening["findings"] = json!([]);
    assert_eq!(missing(&buggy, &opening.to_string()).as_deref(), Some("later-source"));
    assert_eq!(missing(&buggy, &log_during(3600..3700, &[])), None);
}

#[test]
fn a_short_or_unreadable_after_proves_nothing() {
    let buggy = log(&[storm("cart")]);
    assert_eq!(missing(&buggy, &log_during(3600..3630, &[])).as_deref(), Some("seconds"));
    assert_eq!(missing(&buggy, "").as_deref(), Some("source"));
    let scratch = Scratch::new();
    scratch
        .write("healthy.log", log(&[]))
        .run(&["compare", "missing.log", "healthy.log"])
        .exits(2)
        .prints("missing.log");
}

#[test]
fn after_needs_a_whole_source_with_the_same_point_of_view() {
    let buggy = log(&[storm("cart")]);
    let after_with = |key: &str, value: Value| {
        let mut report = report_of(&log_during(AN_HOUR_LATER, &[]));
        report["coverage"]["sources"][0][key] = value;
        missing(&buggy, &report.to_string())
    };
    assert_eq!(after_with("source", json!("renamed.log")), None);
    assert_eq!(after_with("witnesses", json!(["log:another-operator"])).as_deref(), Some("source"));
    assert_eq!(after_with("status", json!("damaged")).as_deref(), Some("complete-source"));
    assert_eq!(after_with("status", json!("interrupted")).as_deref(), Some("complete-source"));
}

/// A line every `step` seconds of these, an hour after [`log`].
fn chatter(seconds: u32, step: usize, message: &str) -> String {
    let line = |second: u32| {
        let (minute, second) = (second / 60, second % 60);
        format!(
            "2026-03-01T11:{minute:02}:{second:02}Z I0301 11:{minute:02}:{second:02}.000000       1 a.go:1] {message}\n"
        )
    };
    (0..seconds).step_by(step).map(line).collect()
}

#[test]
fn a_silent_controller_is_known_by_its_lease() {
    let lease = "I0301 10:00:00.000000       1 leaderelection.go:1] successfully acquired lease ops/shop\n";
    let buggy = format!("{lease}{}", log(&[storm("cart")]));
    assert_eq!(missing(&buggy, &chatter(900, 2, "successfully renewed lease ops/shop")), None);
    for other in ["successfully renewed lease ops/bank", "failed to acquire lease ops/shop"] {
        assert_eq!(missing(&buggy, &chatter(900, 2, other)).as_deref(), Some("source"));
    }
}

#[test]
fn a_silent_controller_is_known_by_its_container() {
    let scratch = Scratch::new();
    scratch.write("a/pods/ops_shop-x7k2p_1/manager/0.log", log(&[storm("cart")]));
    scratch.write("b/pods/ops_shop-b9zzq_2/manager/0.log", chatter(900, 300, "serving metrics"));
    scratch.write("c/pods/ops_bank-b9zzq_3/manager/0.log", chatter(900, 2, "serving metrics"));
    scratch.run(&["compare", "a", "b"]).exits(0).prints("1 fixed.");
    scratch.run(&["compare", "a", "c"]).exits(2).prints("not enough evidence");
}

#[test]
fn a_container_is_watched_up_to_the_gather_unless_it_restarted() {
    let logs = "namespaces/ops/pods/shop-x7k2p/manager/manager/logs";
    let scratch = Scratch::new();
    scratch.write(&format!("a/{logs}/current.log"), log(&[storm("cart")]));
    scratch.write(&format!("b/{logs}/current.log"), chatter(5, 1, "serving metrics"));
    scratch.run(&["compare", "a", "b"]).exits(2);
    scratch.write("b/timestamp", "2026-03-01 11:30:00.000000000 +0000 UTC m=+0.1\n");
    scratch.run(&["compare", "a", "b"]).exits(0).prints("1 fixed.");
    scratch.write(&format!("b/{logs}/previous.log"), chatter(5, 1, "serving metrics"));
    scratch.run(&["compare", "a", "b"]).exits(2).prints("not enough evidence");
}

#[test]
fn a_loop_in_sync_cycles_needs_as_many_as_it_takes_to_show_twice() {
    let (mut before, mut after) = (report_of(&log(&[storm("cart")])), report_of(&log(&[])));
    for (hit, cycles_after, expected) in [(9, 1, Some("cycles")), (9, 2, None), (3, 5, Some("cycles")), (3, 6, None)] {
        before["findings"][0]["cycles"] = json!({ "hit": hit, "total": 9 });
        after["coverage"]["sources"][0]["cycles"] = json!(cycles_after);
        assert_eq!(missing(&before.to_string(), &after.to_string()).as_deref(), expected);
    }
}

#[test]
fn with_no_clock_records_are_the_measure() {
    let (mut before, mut after) = (report_of(&log(&[storm("cart")])), report_of(&log(&[])));
    for key in ["first_seen", "last_seen", "period_seconds"] {
        before["findings"][0][key] = Value::Null;
    }
    for (records, expected) in [(20, Some("records")), (400, None)] {
        after["coverage"]["sources"][0]["records"] = json!(records);
        assert_eq!(missing(&before.to_string(), &after.to_string()).as_deref(), expected);
    }
}

#[test]
fn a_loop_under_a_new_generated_name_remains() {
    let pod = |name| log(&[Storm { kind: "Pod", ..storm(name) }]);
    compare(&pod("registry-x7k2p"), &pod("registry-b9zzq"), &[]).exits(1).prints("1 remaining.");
    compare(&pod("registry-x7k2p"), &pod("mirror-x7k2p"), &[]).exits(1).prints("1 fixed, 1 new.");
}

#[test]
fn a_report_stands_in_for_its_input() {
    let scratch = Scratch::new();
    scratch.write("a.log", log(&[storm("cart"), storm("till")])).write("b.log", log(&[storm("till")]));
    scratch.shell("hotloop --fail-on never -o json a.log > a.json").exits(0);
    let expected = scratch.run(&["compare", "a.log", "b.log"]).exits(1).stdout;
    for script in ["hotloop compare a.json b.log", "hotloop compare a.json - < b.log"] {
        assert_eq!(scratch.shell(script).exits(1).stdout, expected, "{script}");
    }
    scratch.run(&["compare", "a.json", "a.json", "--name", "cart"]).exits(1).prints("1 remaining.").omits("shop/till");
    scratch.run(&["compare", "a.json", "b.log", "--since", "5m"]).exits(2).says("a.json is a report");
    scratch
        .shell("head -c 900 a.json > cut.json; hotloop compare cut.json b.log")
        .exits(2)
        .says("cut.json: the report is damaged");
}

#[test]
fn an_allowed_loop_may_remain() {
    let scratch = Scratch::new();
    scratch.write("a.log", log(&[storm("cart")])).write("c.toml", "[[allow]]\nname = 'cart'\nreason = 'known'");
    scratch.run(&["compare", "a.log", "a.log", "--config", "c.toml"]).exits(0).prints("allowed: known");
}

#[test]
fn text_from_a_stored_report_is_masked() {
    let mut report = report_of(&log(&[storm("cart")]));
    report["findings"][0]["behavior"] = json!("fails on \u{1b}]0;title\u{7} https://bot:hunter2@example.com/");
    let comparison = compare(&report.to_string(), &log(&[]), &["-o", "json"]).exits(0);
    comparison.prints("fails on").omits("hunter2").omits("\\u001b");
}

#[test]
fn a_loop_that_a_filter_hid_is_not_fixed() {
    let still_looping = log_during(AN_HOUR_LATER, &[Storm { seconds: AN_HOUR_LATER, ..storm("cart") }]);
    let filtered = common::pipe(&["-o", "json", "--name", "till"], still_looping).json();
    assert_eq!(missing(&log(&[storm("cart")]), &filtered.to_string()).as_deref(), Some("unfiltered-report"));
}

#[test]
fn a_stored_loop_that_only_changed_its_rule_is_not_fixed() {
    let mut after = report_of(&log_during(AN_HOUR_LATER, &[Storm { seconds: AN_HOUR_LATER, ..storm("cart") }]));
    after["findings"][0]["rule"] = json!("repeated-update");
    compare(&log(&[storm("cart")]), &after.to_string(), &["--rule", "requeue-storm"]).exits(2).prints("with a filter");
}

#[test]
fn a_filter_on_stored_reports_says_what_it_hides() {
    let (healthy, buggy) = (report_of(&log(&[])).to_string(), report_of(&log(&[storm("cart")])).to_string());
    compare(&healthy, &buggy, &["-n", "shpo"]).prints("The filter hides 1 of the findings.");
    compare(&healthy, &buggy, &["-n", "shop"]).exits(1).omits("The filter hides");
}
