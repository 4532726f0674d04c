//! `--controller`, `--require`, short names for `--kind`, and what is said about a slip in a path or a rule.

mod common;

use common::findings::fixture_text;
use common::logs::{Storm, log, log_during, storm};
use common::{Scratch, names, pipe, run};
use serde_json::json;

fn two_controllers() -> String {
    log(&[storm("cart"), Storm { kind: "Gadget", ..storm("probe") }])
}

/// Two service accounts take turns on one field, while a third user makes one change.
fn fight() -> String {
    let write = |turn: usize, user: &str, name: &str| {
        let time = format!("2026-03-01T10:{:02}:{:02}Z", turn / 12, turn % 12 * 5);
        let object = json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "spec": { "replicas": 1 + turn % 2 },
            "metadata": { "name": name, "namespace": "shop", "resourceVersion": turn.to_string() },
        });
        let event = json!({
            "kind": "Event", "apiVersion": "audit.k8s.io/v1", "level": "RequestResponse", "stage": "ResponseComplete",
            "auditID": format!("{name}-{turn}"), "verb": "update",
            "user": { "username": format!("system:serviceaccount:tools:{user}") },
            "objectRef": { "resource": "deployments", "apiGroup": "apps", "namespace": "shop", "name": name },
            "responseStatus": { "code": 200 }, "requestObject": object, "responseObject": object,
            "requestReceivedTimestamp": time, "stageTimestamp": time,
        });
        format!("{event}\n")
    };
    write(0, "bystander", "db")
        + &write(1, "bystander", "db")
        + &String::from_iter((0..60).map(|turn| write(turn, ["gitops", "scaler"][turn % 2], "web")))
}

#[test]
fn controller_keeps_the_loops_that_it_takes_part_in() {
    let report = pipe(&["-o", "json", "--controller", "gad*"], two_controllers()).exits(1).json();
    assert_eq!(names(&report["findings"]), ["probe"]);
    assert_eq!(report["coverage"]["filtered_out"][0]["name"], "cart");
    for party in ["gitops", "tools:scaler", "system:serviceaccount:tools:*"] {
        pipe(&["--controller", party], fight()).exits(1).prints("Deployment shop/web");
    }
}

#[test]
fn a_quiet_controller_is_clean_and_an_unknown_one_is_not() {
    pipe(&["--controller", "bystander"], fight()).exits(0).prints("The filter hides 1 of the findings.");
    pipe(&["--controller", "widget"], log(&[])).exits(0);
    for stranger in ["gitop", "tools"] {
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
    scratch.write("report.json", pipe(&["-o", "json"], two_controllers()).stdout);
    scratch.run(&["fleet", "report.json", "--controller", "gadget"]).prints("shop/probe").omits("shop/cart");
}

#[test]
fn require_fails_a_run_whose_collection_failed() {
    let scratch = Scratch::new();
    scratch.write("logs/shop/widget.log", log(&[])).write("logs/gadget.log", "");
    scratch.write("logs/brief.log", log_during(0..10, &[])).write("logs/notes.txt", "Dear all, it is fine.\n");
    let require = |globs| scratch.run(&["logs", "--require", globs]);
    for met in ["widget", "widget.log", "shop/*.log", "logs/shop", "logs/shop/widget.log", "widget,logs"] {
        require(met).exits(0).prints("No loops");
    }
    for unmet in ["gadget", "gadget.log", "notes.txt", "idget.log", "shop"] {
        require(unmet).exits(2).prints(&format!("--require {unmet} is not met")).omits("No loops");
    }
    require("widget,gadget").exits(2).omits("--require widget");
    require("brief.log").exits(2).prints("too short to judge");
    scratch.run(&["logs", "--require", "gadget", "-o", "junit"]).exits(2).prints("<failure").says("--require gadget");
}

#[test]
fn neither_a_loop_nor_an_audit_log_makes_up_for_a_required_log() {
    for level in ["medium", "never"] {
        pipe(&["--require", "gadget", "--fail-on", level], log(&[storm("cart")])).exits(2).prints("shop/cart");
    }
    pipe(&["--require", "widget"], log(&[storm("cart")])).exits(1);
    pipe(&["--require", "gitops"], fight()).exits(2);
}

#[test]
fn kind_takes_kubectls_short_names() {
    let kinds = [("ConfigMap", "a"), ("Deployment", "b"), ("DaemonSet", "c"), ("ImageStream", "d"), ("DS", "e")];
    let input = log(&kinds.map(|(kind, name)| Storm { kind, ..storm(name) }));
    for (word, expected) in [("cm", "a"), ("deploy", "b"), ("deployments", "b"), ("IS,cm", "a d"), ("ds", "c e")] {
        let report = pipe(&["-o", "json", "--kind", word], &input).exits(1).json();
        let mut found = names(&report["findings"]);
        found.sort_unstable();
        assert_eq!(found.join(" "), expected, "{word}");
    }
    pipe(&["--kind", "sts"], &input).exits(2);
}

#[test]
fn a_mistyped_path_says_so() {
    for typed in ["fixtures/csv-falp.log", "fixture/csv-flap.log"] {
        let slip = run(&[typed]).exits(2).prints(&format!("{typed}: there is no such file or folder"));
        slip.says("did you mean fixtures/csv-flap.log?").omits("in full").omits("os error");
    }
    run(&["fixtures/nothing-like-it.log"]).exits(2).prints("no such file").omits("did you mean");
    run(&["fixtures/csv-flap.log"]).omits("did you mean");
}

#[test]
fn a_rule_that_taught_nothing_says_so() {
    let rule = |pattern: &str| format!("[[rule]]\npattern = '{pattern}'\naction = 'pass'\n");
    let scratch = Scratch::new();
    scratch.write("rules.toml", ["^Reconciling$", "^Reconcilling$", "^tick$"].map(rule).concat());
    scratch.write("in.log", log(&[]) + "{\"level\":\"info\",\"ts\":\"2026-03-01T10:10:00Z\",\"msg\":\"tick\"}\n");
    let (unmatched, nameless) =
        ("on line 4 of the config matched no line", "on line 7 of the config matched only lines that name no object");
    scratch.run(&["--config", "rules.toml", "in.log"]).exits(0).prints(unmatched).prints(nameless).omits("line 1 ");
    scratch.run(&["count", "--config", "rules.toml", "in.log"]).exits(0).says(unmatched).omits("line 1 ");
}
