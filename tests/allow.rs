//! Known loops: `[[allow]]` entries.

mod common;

use common::logs::{Storm, log, storm};
use common::{Run, Scratch, names};
use serde_json::{Value, json};

const GATE: [&str; 3] = ["--config", "hotloop.toml", "in.log"];

fn scan(storms: &[Storm], keys: &str, more_args: &[&str]) -> Run {
    let scratch = Scratch::new();
    scratch.write("in.log", log(storms)).write("hotloop.toml", format!("[[allow]]\nreason = 'known'\n{keys}\n"));
    scratch.run(&[&GATE, more_args].concat())
}

#[test]
fn an_entry_covers_a_loop_only_when_all_its_keys_match() {
    let cases = [
        ("name = 'cart'", "name = 'car'"),
        ("name = 'c*'", "name = 'b*'"),
        ("kind = 'widget'", "kind = 'Gadget'"),
        ("namespace = '{shop,lab}'", "namespace = ''"),
        ("group = '*.example.com'", "group = 'apps'"),
        ("rule = 'requeue-storm'", "rule = 'controller-fight'"),
        ("cause = 'forbidden'", "cause = 'conflict'"),
        ("name = 'cart'\nnamespace = 'shop'", "name = 'cart'\nnamespace = 'lab'"),
    ];
    for (hit, near_miss) in cases {
        scan(&[storm("cart")], hit, &[]).exits(0).prints("Widget shop/cart").prints("allowed: known").omits("Stale");
        scan(&[storm("cart")], near_miss, &[]).exits(1).omits("allowed: known").prints("Stale allow-list entries");
    }
}

#[test]
fn a_name_matches_whatever_suffix_or_version_this_run_gave_it() {
    let pod = [Storm { kind: "Pod", ..storm("registry-x7k2p") }];
    let csv = [Storm { kind: "ClusterServiceVersion", ..storm("che.v7.80.0") }];
    for (storms, name, status) in [
        (&pod, "registry", 0),
        (&pod, "registry-b9zzq", 0),
        (&pod, "registry-cache", 1),
        (&csv, "che", 0),
        (&csv, "che.v7.79.1", 0),
        (&csv, "cheetah.v7.80.0", 1),
    ] {
        scan(storms, &format!("name = '{name}'"), &[]).exits(status);
    }
}

#[test]
fn an_unknown_part_is_a_wildcard_but_cannot_match_alone() {
    let scratch = Scratch::new();
    let mut report = scratch.write("in.log", log(&[storm("cart")])).run(&["-o", "json", "in.log"]).json();
    report["findings"][0]["object"]["kind"] = Value::Null;
    scratch.write("report.json", report.to_string());
    for (keys, status) in [("kind = 'Widget'\nname = 'cart'", 0), ("kind = 'Widget'", 1)] {
        scratch.write("hotloop.toml", format!("[[allow]]\nreason = 'known'\n{keys}"));
        scratch.run(&["compare", "--config", "hotloop.toml", "in.log", "report.json"]).exits(status);
    }
}

#[test]
fn a_loop_past_its_cap_fails() {
    scan(&[storm("cart")], "name = 'cart'\nmax_per_minute = 61", &[]).exits(0);
    scan(&[storm("cart")], "name = 'cart'\nmax_per_minute = 30", &[]).exits(1).prints("cap of 30 a minute");
}

#[test]
fn an_expired_entry_stops_counting() {
    scan(&[storm("cart")], "name = 'cart'\nexpires = 9999-01-31", &[]).exits(0);
    for date in ["2020-01-31", "'2020-01-31'"] {
        scan(&[storm("cart")], &format!("name = 'cart'\nexpires = {date}"), &[])
            .exits(1)
            .prints("expired on 2020-01-31");
    }
}

#[test]
fn a_new_loop_fails_and_is_listed_above_the_allowed_one() {
    let storms = [storm("cart"), Storm { period: 2, ..storm("till") }];
    let report = scan(&storms, "name = 'cart'\nlink = 'BUG-1'", &["-o", "json"]).exits(1).json();
    assert_eq!(names(&report["findings"]), ["till", "cart"]);
    assert_eq!(
        json!([report["findings"][0]["allowed"], report["findings"][1]["allowed"]]),
        json!([null, "known BUG-1"])
    );
}

#[test]
fn an_entry_is_not_stale_just_because_its_loop_was_filtered_out_or_not_read() {
    scan(&[], "name = 'cart'", &[]).exits(0).prints("line 1 (cart)");
    scan(&[storm("cart"), storm("till")], "name = 'cart'", &["--name", "till"]).exits(1).omits("Stale");
    let scratch = Scratch::new();
    scratch.write("in.log", "").write("hotloop.toml", "[[allow]]\nname = 'cart'\nreason = 'known'");
    scratch.run(&GATE).exits(2).omits("Stale");
}

#[test]
fn an_entry_sets_only_the_limits_that_it_names() {
    scan(&[storm("cart")], "name = 'cart'", &[]).exits(0);
    scan(&[storm("cart")], "name = 'cart'\nmust_end = false\nmax_severity = 'high'\nmax_count = 600", &[]).exits(0);
    scan(&[storm("cart")], "name = 'cart'\nmust_end = true", &[]).exits(1).prints("this one is still going");
}

#[test]
fn the_first_of_many_entries_that_covers_a_loop_gives_the_reason() {
    let entry = |keys: &str, reason: &str| format!("[[allow]]\n{keys}\nreason = '{reason}'\n");
    let others: String = (0..2000).map(|n| entry(&format!("name = 'cart'\nnamespace = 'shop{n}'"), "other")).collect();
    let (exact, glob) = (entry("name = 'CART'\nnamespace = 'Shop'", "exact"), entry("name = 'c*'", "glob"));
    let scratch = Scratch::new();
    scratch.write("in.log", log(&[storm("cart")]));
    scratch.write("hotloop.toml", format!("{others}{exact}{glob}")).run(&GATE).exits(0).prints("allowed: exact");
    scratch.write("hotloop.toml", format!("{others}{glob}{exact}")).run(&GATE).exits(0).prints("allowed: glob");
    scratch.write("hotloop.toml", others).run(&GATE).exits(1);
}

#[test]
fn an_expired_entry_takes_back_what_a_stored_report_allowed() {
    let entry = |expiry: &str| format!("[[allow]]\nreason = 'known'\nname = 'cart'\nexpires = {expiry}\n");
    let scratch = Scratch::new();
    scratch.write("report.json", scan(&[storm("cart")], "name = 'cart'", &["-o", "json"]).stdout);
    scratch.write("valid.toml", entry("2999-01-01")).write("expired.toml", entry("2020-01-01"));
    for command in [&["compare", "report.json", "report.json"][..], &["fleet", "report.json", "--fail-on", "high"]] {
        scratch.run(command).exits(0);
        scratch.run(&[command, &["--config", "valid.toml"]].concat()).exits(0);
        scratch.run(&[command, &["--config", "expired.toml"]].concat()).exits(1);
    }
}
