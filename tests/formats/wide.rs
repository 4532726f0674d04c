//! `-o wide`.

use serde_json::json;

use crate::common::findings::fixture_text;
use crate::common::logs::{log, log_during, storm, time};
use crate::common::{Scratch, doc_page, fixture, pipe, run};

/// A Widget that is reconciled once a second with no error, so that the log does not show why.
fn unexplained(namespace: &str, name: &str) -> String {
    let pass = |second: u32| {
        let line = json!({
            "level": "info", "ts": time(second),
            "msg": "Reconciling", "controller": "widget", "controllerKind": "Widget",
            "controllerGroup": "shop.example.com", "namespace": namespace, "name": name,
            "reconcileID": format!("{second:08x}-0000-4000-8000-000000000000"),
        });
        format!("{line}\n")
    };
    (0..600).map(pass).collect()
}

#[test]
fn a_flap_shows_its_cycle_error_and_evidence() {
    run(&["-o", "wide", "fixtures/csv-flap.log"])
        .prints("Rule flapping-condition, cause already-exists")
        .prints("Repeats 24 turns, every 3.6s")
        .prints("Seen 2025-03-04 10:00:00 to 10:01:25 UTC (1m25s)")
        .prints("Cycle Failed → Pending → InstallReady → Failed")
        .prints("\"lantern-service-auth-reader\" already exists Evidence fixtures/csv-flap.log:")
        .omits("Difference")
        .omits("kubectl");
}

#[test]
fn the_difference_is_marked_without_colour() {
    let story = run(&["-o", "wide", "fixtures/reordered-message.log"]);
    story.prints("Difference - upgrade is unsafe: field \"[-^.spec.").prints("+ upgrade is unsafe: field \"{+^.spec.");
}

#[test]
fn the_fix_is_the_manuals_for_the_cause_or_else_for_the_rule() {
    let manual = doc_page("docs/rules.md");
    let fix = |name: &str| {
        let topic = manual.split_once(&format!("### {name}\n")).unwrap().1;
        topic.split_once("#### Usual fix\n\n").unwrap().1.split_once("\n\n").unwrap().0
    };
    run(&["-o", "wide", "fixtures/deleted-object.log"]).prints(fix("not-found")).omits(fix("requeue-storm"));
    pipe(&["-o", "wide"], unexplained("shop", "cart")).prints(fix("requeue-storm"));
}

#[test]
fn the_next_command_passes_any_name_to_kubectl_as_one_operand() {
    for (namespace, name) in [("shop", "cart"), ("-A", "--raw=/"), ("a;b", "it's$(touch${IFS}ran)`id`*")] {
        let story = pipe(&["-o", "wide"], unexplained(namespace, name)).exits(1).stdout;
        let next = story.lines().find(|line| line.contains("kubectl")).unwrap_or_else(|| panic!("{story}"));
        let scratch = Scratch::new();
        let shell = scratch.shell(&format!("kubectl() {{ printf '%s\\n' \"$@\"; }}; hotloop() {{ cat; }}; {next}"));
        let flags = format!("--namespace={namespace}\n-w\n-o\nyaml\n--show-managed-fields");
        assert_eq!(shell.exits(0).stdout, format!("get\n{flags}\n--\nwidget.shop.example.com\n{name}\n"));
        assert!(!scratch.path("ran").exists());
    }
}

#[test]
fn the_next_command_follows_a_pod_with_more_than_five_containers() {
    // The log ends hours before its neighbour, so whether the loop goes on is not known.
    let scratch = Scratch::new();
    scratch.write("pods/ops_operator-0_manager.log", log(&[storm("cart")]));
    scratch.write("pods/ops_other-0_manager.log", log_during(10_000..10_600, &[]));
    scratch.shell("hotloop -o wide pods/*").prints("--all-containers --prefix --max-log-requests=50 -- operator-0");
}

#[test]
fn with_a_must_gather_next_is_the_file_to_open_and_the_audit_logs_to_ask_for() {
    const ASK: &str = "oc adm must-gather -- /usr/bin/gather_audit_logs";
    let gather = |group: &str, kind: &str, namespace: &str| {
        let log = unexplained(namespace, "cart").replace("shop.example.com", group).replace("Widget", kind);
        let scratch = Scratch::new();
        scratch.write("gather/namespaces/shop/pods/operator-1/operator/operator/logs/current.log", log);
        scratch
    };
    for (group, kind, namespace, file) in [
        ("apps", "DaemonSet", "shop", "namespaces/shop/apps/daemonsets.yaml"),
        ("", "Endpoints", "shop", "namespaces/shop/core/endpoints.yaml"),
        ("shop.example.com", "Policy", "shop", "namespaces/shop/shop.example.com/policies/cart.yaml"),
        ("storage.k8s.io", "StorageClass", "", "cluster-scoped-resources/storage.k8s.io/storageclasses/cart.yaml"),
    ] {
        for format in ["wide", "markdown", "html"] {
            let story = gather(group, kind, namespace).run(&["-o", format, "gather"]).exits(1).stdout;
            let places = [&format!("less {file}"), ASK, "kubectl get"].map(|step| story.find(step));
            assert!(places[0].is_some() && places.is_sorted(), "{story}");
        }
    }
    let audit = json!({
        "kind": "Event", "apiVersion": "audit.k8s.io/v1", "level": "Metadata", "auditID": "1", "verb": "get",
        "stage": "ResponseComplete", "requestReceivedTimestamp": "2026-03-01T10:00:00Z",
    });
    let both = gather("apps", "DaemonSet", "shop");
    both.write("gather/audit_logs/kube-apiserver/a-audit.log", format!("{audit}\n"));
    both.run(&["-o", "wide", "gather"]).prints("less namespaces/").omits(ASK);
    pipe(&["-o", "wide"], unexplained("shop", "cart")).prints("kubectl get").omits("less ").omits("must-gather");
}

#[test]
fn a_long_quote_ends_with_a_whole_word_and_a_mark() {
    let long = log(&[storm("cart")]).replace("cannot get resource", &"cannot get this resource ".repeat(40));
    for (args, lead) in [(&["-o", "wide"][..], "| {"), (&["count"], "error")] {
        let last_words = |input: &str| {
            let text = pipe(args, input).stdout;
            let line = text.lines().find(|line| line.contains(lead)).unwrap().to_owned();
            Vec::from_iter(line.rsplit(' ').take(2).map(str::to_owned))
        };
        let cut = last_words(&long);
        assert!(cut[0] == "…" && ["cannot", "get", "this", "resource"].contains(&&*cut[1]), "{cut:?}");
        assert!(!last_words(&log(&[storm("cart")]))[0].contains('…'));
    }
}

#[test]
fn a_year_that_the_input_does_not_give_is_not_shown() {
    let dated = fixture_text("cvo-rewrites.log");
    let bare: String = dated.lines().map(|line| format!("{}\n", line.split_once("Z ").unwrap().1)).collect();
    pipe(&["-o", "wide"], bare).exits(1).prints("Seen 03-04 10:03:21 to").omits("Notes");
}

#[test]
fn a_long_shared_folder_is_spelled_out_once() {
    let scratch = Scratch::new();
    let long = "image-sha256-".repeat(6);
    for folder in ["short", &long] {
        scratch.write(&format!("{folder}/a.log"), fixture("cvo-rewrites.log"));
        scratch.write(&format!("{folder}/b.log"), fixture("cvo-rewrites-healthy.log"));
    }
    let story = scratch.run(&["-o", "wide", &long]).prints("…/a.log:").prints(&format!("…/ stands for {long}/"));
    assert_eq!(story.stdout.matches(&long).count(), 1);
    let evidence = scratch.run(&["why", "*", &long]).prints("in …/a.log");
    assert_eq!(evidence.stdout.matches(&long).count(), 1);
    scratch.run(&["-o", "wide", "short"]).prints("short/a.log:").omits("stands for");
}
