//! Live streams on a pipe: `--follow`, signals and hints.

mod common;

use std::thread;
use std::time::Duration;

use common::api::to_json;
use common::logs::{Storm, log, log_during, storm};
use common::{Live, Scratch, names};
use serde_json::{Value, json};

fn parse(line: &str) -> Value {
    serde_json::from_str(line).expect("each line is JSON")
}

#[test]
fn a_loop_is_announced_while_the_stream_is_silent_and_again_when_it_ends() {
    let mut live = Live::start(&["--follow"]);
    live.send(&log(&[storm("cart")]));
    assert!(live.line_with(" started ").contains("Widget shop/cart"));
    live.send(&log_during(600..3600, &[]));
    assert!(live.line_with(" ended ").contains("Widget shop/cart"));
    live.close().prints("COUNT").omits(" started ");
}

#[test]
fn json_is_a_line_for_each_change_and_then_the_report() {
    let mut live = Live::start(&["--follow", "-o", "json"]);
    live.send(&log(&[storm("cart")]));
    let started = parse(&live.line_with("cart"));
    assert_eq!((&started["event"], &started["object"]["name"]), (&"started".into(), &"cart".into()));
    let report = live.close().exits(1).last_json();
    assert_eq!((&report["event"], names(&report["findings"])), (&"report".into(), vec!["cart"]));
}

#[test]
fn a_loop_that_speeds_up_changes_severity() {
    let mut live = Live::start(&["--follow", "-o", "json"]);
    live.send(&log_during(0..3600, &[Storm { seconds: 0..3600, period: 60, ..storm("cart") }]));
    assert_ne!(parse(&live.line_with(r#""event":"started""#))["severity"], "high");
    live.send(&log_during(3600..4800, &[Storm { seconds: 3600..4800, ..storm("cart") }]));
    assert_eq!(parse(&live.line_with(r#""severity":"high""#))["event"], "changed");
}

#[test]
fn a_healthy_stream_prints_only_its_verdict() {
    assert_eq!(common::pipe(&["--follow"], log(&[])).exits(0).stdout, common::pipe(&[], log(&[])).stdout);
}

#[test]
fn a_forgotten_follow_gets_a_hint_and_a_signal_prints_the_report_so_far() {
    let streams = [("INT", vec![storm("cart")], 1, "loops"), ("TERM", vec![], 2, "inconclusive")];
    let runs = streams.map(|(signal, storms, status, verdict)| {
        let mut live = Live::start(&["-o", "json"]);
        live.send(&log(&storms));
        (live, signal, status, verdict)
    });
    for (live, signal, status, verdict) in runs {
        live.message_with("--follow");
        let report = live.signal(signal).exits(status).json();
        assert_eq!(report["verdict"], verdict);
        assert_eq!(report["coverage"]["sources"][0]["status"], "interrupted");
    }
}

#[test]
fn a_signal_ends_following_with_the_report_and_the_artifacts() {
    let scratch = Scratch::new();
    let mut live = Live::start(&["--follow", "--artifact-dir", scratch.path("out").to_str().unwrap()]);
    live.send(&log(&[storm("cart")]));
    live.line_with(" started ");
    live.signal("TERM").exits(1).prints("Widget shop/cart");
    assert_eq!(names(&parse(&scratch.read("out/hotloop.json"))["findings"]), ["cart"]);
}

#[test]
fn a_stream_that_opens_with_a_byte_order_mark_is_followed() {
    let mut live = Live::start(&["--follow"]);
    live.send(&format!("\u{feff}{}", log(&[storm("cart")])));
    assert!(live.line_with(" started ").contains("Widget shop/cart"));
}

#[test]
fn a_silent_pipe_does_not_keep_the_others_waiting() {
    let scratch = Scratch::new();
    scratch.shell("mkfifo silent").exits(0);
    let mut live = Live::start(&["--follow", "--threads", "1", scratch.path("silent").to_str().unwrap(), "-"]);
    live.send(&log(&[storm("cart")]));
    assert!(live.line_with(" started ").contains("Widget shop/cart"));
}

/// A revision of a Widget whose condition flips each time. Only the manager's time, if any, tells when.
fn revision(name: &str, step: u32, time: Option<String>) -> String {
    let managers = Vec::from_iter(time.map(|time| json!({ "manager": "shop", "operation": "Update", "time": time })));
    let metadata = json!({ "name": name, "namespace": "shop", "resourceVersion": (step + 1).to_string(), "managedFields": managers });
    let status =
        json!({ "conditions": [{ "type": "Ready", "status": if step.is_multiple_of(2) { "True" } else { "False" } }] });
    to_json(&[json!({ "apiVersion": "shop.example.com/v1", "kind": "Widget", "metadata": metadata, "status": status })])
}

/// Only the feed keeps time. A stall may end the loop for a moment, but never while the finding says that it goes on.
fn follow_five_revisions_a_second(time: fn(u32) -> Option<String>) {
    let mut live = Live::start(&["--follow", "-o", "json"]);
    live.send(&(revision("cart", 0, time(0)) + &revision("cart", 1, time(1))));
    for step in 2..=30 {
        thread::sleep(Duration::from_millis(200));
        live.send(&revision("cart", step, time(step)));
    }
    let mut changes = std::iter::repeat_with(|| parse(&live.line_with("cart")));
    let is_last = |change: &Value| {
        assert_eq!(change["event"] == "ended", change["ongoing"] == false, "{change}");
        change["event"] == "ended" && change["count"] == 30
    };
    assert_eq!(changes.find(is_last).expect("the loop ends")["severity"], "low");

    // Neither news of another object nor the end of the stream brings the loop back.
    live.send(&revision("basket", 0, None));
    let report = live.close().exits(0).json();
    assert_eq!((&report["event"], &report["findings"][0]["ongoing"]), (&"report".into(), &false.into()));
}

#[test]
fn a_watch_with_no_times_loops_for_as_long_as_its_revisions_come() {
    follow_five_revisions_a_second(|_| None);
}

#[test]
fn a_watch_whose_clock_is_not_ours_loops_for_as_long_as_its_revisions_come() {
    follow_five_revisions_a_second(|step| Some(common::logs::time(step / 5)));
}

#[test]
fn a_watch_that_closes_in_the_middle_of_a_loop_leaves_it_going() {
    let watch: String = (0..=30).map(|step| revision("cart", step, None)).collect();
    let run = common::pipe(&["--follow", "-o", "json"], watch).exits(1).omits("ended");
    assert_eq!(run.last_json()["findings"][0]["ongoing"], true);
}

#[test]
fn very_many_quiet_containers_do_not_push_out_one_that_looped() {
    let follow = |storms: &[Storm]| {
        let of_pod =
            |pod: &str, log: String| log.lines().map(|line| format!("[pod/{pod}/c] {line}\n")).collect::<String>();
        let others = (0..20_000).map(|pod| format!("[pod/p{pod}/c] I0301 10:10:00.000000       1 a.go:1] up\n"));
        common::pipe(&["--follow"], [of_pod("first", log(storms)), others.collect(), of_pod("last", log(&[]))].concat())
    };
    follow(&[storm("cart")]).exits(1).prints("cart");
    follow(&[]).exits(0);
}

#[test]
fn a_slow_loop_outlasts_very_many_objects_between_its_turns() {
    let follow = |turns: u32| {
        let turn = |minute: u32| {
            let line = move |text: String| format!("I0301 10:{minute:02}:00.000000       1 a.go:1] {text}\n");
            let others = (0..60_000).map(move |index| line(format!("Syncing Widget shop/w{minute}-{index}")));
            others.chain((minute < turns).then(|| line("Updating Deployment shop/cart with empty diff".to_owned())))
        };
        common::pipe(&["--follow"], (0..4).flat_map(turn).collect::<String>())
    };
    follow(4).exits(1).prints("shop/cart");
    follow(1).omits("shop/cart");
}
