//! The options that narrow a run to some objects, controllers, rules or times.

mod common;

use common::api::{audit, audit_line, request, tug_of_war};
use common::findings::fixture_text;
use common::logs::{Storm, log, log_during, storm};
use common::{Scratch, names, pipe, run, sorted_names};

/// Two service accounts take turns on one field, while a third user makes one change.
fn fight() -> String {
    let once = request("2025-03-04T10:00:00Z", "system:serviceaccount:ops:bystander", "update", "services", "db");
    audit_line(once) + &audit("services", &tug_of_war()).concat()
}

fn two_namespaces() -> String {
    log(&[storm("cart"), Storm { kind: "Gadget", namespace: "lab", ..storm("probe") }])
}

#[test]
fn filters_narrow_the_findings() {
    let cases: [(&[&str], &[&str]); 9] = [
        (&["-n", "lab"], &["probe"]),
        (&["-n", "sh*"], &["cart"]),
        (&["-n", "shop,lab"], &["cart", "probe"]),
        (&["-n", "{shop,other}"], &["cart"]),
        (&["-n", "lab,{a,b}"], &["probe"]),
        (&["-n", "c,{a,shop}"], &["cart"]),
        (&["--kind", "gadget"], &["probe"]),
        (&["--name", "c*", "--name", "nothing"], &["cart"]),
        (&["--rule", "controller-fight"], &[]),
    ];
    for (filter, expected) in cases {
        let report = pipe(&[&["-o", "json"], filter].concat(), two_namespaces()).json();
        assert_eq!(sorted_names(&report["findings"]), expected, "{filter:?}");
    }
    pipe(&["-n", "shpo"], two_namespaces()).exits(2);
}

#[test]
fn since_and_until_take_times_and_lengths() {
    let input = log_during(0..3600, &[Storm { seconds: 0..1200, ..storm("cart") }]);
    for since in ["2026-03-01T10:30:00Z", "2026-03-01T11:30:00+01:00", "2026-03-01 10:30", "20m"] {
        pipe(&["--since", since], &input).exits(0).omits("cart");
    }
    pipe(&["--since", "2026-03-01"], &input).prints("shop/cart");
    for until in ["2026-03-01T10:15:00Z", "45m"] {
        pipe(&["--until", until], &input).exits(1).prints("still going");
    }
}

#[test]
fn options_may_come_before_the_command() {
    let before = pipe(&["-n", "lab", "count"], two_namespaces()).exits(0).prints("lab/probe").omits("cart");
    assert_eq!(before.stdout, pipe(&["count", "-n", "lab"], two_namespaces()).stdout);
    run(&["--follow", "count"]).exits(2).says("--follow");
}

#[test]
fn controller_keeps_the_loops_that_it_takes_part_in() {
    let report = pipe(&["-o", "json", "--controller", "gad*"], two_namespaces()).exits(1).json();
    assert_eq!(names(&report["findings"]), ["probe"]);
    assert_eq!(report["coverage"]["filtered_out"][0]["name"], "cart");
    for party in ["writer-0", "ops:writer-1", "system:serviceaccount:ops:*"] {
        pipe(&["--controller", party], fight()).exits(1).prints("Service shop/tug");
    }
}

#[test]
fn a_quiet_controller_is_clean_and_an_unknown_one_is_not() {
    pipe(&["--controller", "bystander"], fight()).exits(0).prints("The filter hides 1 of the findings.");
    pipe(&["--controller", "widget"], log(&[])).exits(0);
    for stranger in ["writer", "ops"] {
        pipe(&["--controller", stranger], fight()).exits(2).prints("--controller matches no controller");
    }
}

#[test]
fn a_note_follows_the_filter_and_other_logs_do_not_vouch_for_a_controller() {
    let scratch = Scratch::new();
    let installing = String::from_iter(fixture_text("cvo-rewrites.log").split_inclusive('\n').take(5));
    scratch.write("logs/cvo.log", installing).write("logs/widget.log", log(&[]));
    scratch.run(&["logs"]).exits(0).prints("Reconciling cycles");
    scratch.run(&["logs", "--controller", "widget"]).exits(0).omits("Notes");
    scratch.run(&["logs", "--controller", "cluster-version-*"]).exits(2).prints("Reconciling cycles");
}

#[test]
fn controller_narrows_a_stored_report() {
    let scratch = Scratch::new();
    scratch.write("report.json", pipe(&["-o", "json"], two_namespaces()).stdout);
    scratch.run(&["fleet", "report.json", "--controller", "gadget"]).prints("lab/probe").omits("shop/cart");
}

#[test]
fn kind_takes_kubectls_short_names() {
    let kinds = [("ConfigMap", "a"), ("Deployment", "b"), ("DaemonSet", "c"), ("ImageStream", "d"), ("DS", "e")];
    let input = log(&kinds.map(|(kind, name)| Storm { kind, ..storm(name) }));
    for (word, expected) in [("cm", "a"), ("deploy", "b"), ("deployments", "b"), ("IS,cm", "a d"), ("ds", "c e")] {
        let report = pipe(&["-o", "json", "--kind", word], &input).exits(1).json();
        assert_eq!(sorted_names(&report["findings"]).join(" "), expected, "{word}");
    }
    pipe(&["--kind", "sts"], &input).exits(2);
}
