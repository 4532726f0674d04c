//! `hotloop why`.

use serde_json::{Value, json};

use crate::common::{Scratch, run};
use crate::has;
use crate::records::*;

/// `cart` loops, `basket` is polled, and `till` fails under back-off.
fn operator() -> Records {
    let retries = every(40.0, 0.0, 5.0 * MINUTE).flat_map(|at| (0..12).map(move |step| at + 0.005 * 2f64.powi(step)));
    passes(every(1.0, 0.0, 5.0 * MINUTE))
        .and(every(10.0, 0.0, 5.0 * MINUTE), |_, at| pass(at, "basket"))
        .and(retries, |_, at| error(at, "till", "the bucket has no owner"))
}

fn objects(records: &Records, name: &str) -> Vec<Value> {
    records.run(&["why", name, "-o", "json"]).exits(0).json()["objects"].as_array().unwrap().clone()
}

fn decisions(records: &Records, name: &str) -> Vec<String> {
    let decision = |found: &Value| format!("{} {}", found["object"]["name"], found["decision"]).replace('"', "");
    objects(records, name).iter().map(decision).collect()
}

#[test]
fn a_flagged_object_has_its_row_and_its_evidence() {
    let object = json!({
        "object": { "group": null, "kind": "Widget", "namespace": "shop", "name": "cart" },
        "decision": "flagged",
        "reason": "high requeue-storm, by the row `pass-storm`: 300 passes",
        "evidence": [
            { "source": "stdin", "action": "pass", "count": 300, "period_seconds": 1.0, "writer": null, "message": "reconcile" },
        ],
    });
    assert_eq!(
        operator().run(&["why", "cart", "-o", "json"]).exits(0).json(),
        json!({ "schema": 1, "objects": [object] })
    );
}

#[test]
fn an_object_below_a_row_has_what_was_needed_and_what_was_seen() {
    let reason = "the row `pass-storm` needs 20 repeats at most 2.5s apart, for 1m; seen 30, 10s apart, for 4m50s";
    has(&objects(&operator(), "basket")[0], json!({ "decision": "below", "reason": reason }));
    let burst = passes(every(1.0, 0.0, 30.0)).until(HOUR);
    burst
        .run(&["why", "cart"])
        .exits(0)
        .prints("below:")
        .prints("seen 30, 1s apart, for 29s, which was brief or is over");
}

#[test]
fn an_excused_object_has_the_name_of_its_excuse() {
    let reason = "back-off: the gaps between the retries double";
    has(&objects(&operator(), "till")[0], json!({ "decision": "excused", "reason": reason }));
    let lease = Request { resource: "leases.coordination.k8s.io", ..UPDATE }.repeated(every(2.0, 0.0, MINUTE));
    lease.run(&["why", "cart"]).exits(0).prints("Lease shop/cart excused: lock:");
}

#[test]
fn the_name_is_a_glob_with_or_without_the_namespace() {
    assert_eq!(decisions(&operator(), "shop/*"), ["basket below", "cart flagged", "till excused"]);
    assert_eq!(decisions(&operator(), "ba*"), ["basket below"]);
    for name in ["car", "ops/cart"] {
        operator().run(&["why", name]).exits(2).says(&format!("nothing about an object named {name}"));
    }
    operator().run(&["why", "cart", "--kind", "Secret"]).exits(2);
    run(&["why", "cart[", "fixtures"]).exits(2).says("unclosed character class");
}

#[test]
fn the_window_and_the_thresholds_count_as_in_a_scan() {
    let log = passes(every(1.0, 0.0, 3.0 * MINUTE).chain(every(MINUTE, 4.0 * MINUTE, HOUR)));
    log.run(&["why", "cart"]).prints("flagged: low");
    log.run(&["why", "cart", "--since", "30m"]).prints("below:").prints("seen 31, 1m apart");
    let scratch = Scratch::new();
    scratch.write("log", log.text()).write("hotloop.toml", "[thresholds]\npasses_per_minute = 120\n");
    scratch.run(&["why", "cart", "log", "--config", "hotloop.toml"]).prints("below:").prints("at most 0.5s apart");
}

#[test]
fn input_that_was_not_read_in_full_is_said_to_be() {
    let scratch = Scratch::new();
    scratch.write("log", operator().text());
    scratch.run(&["why", "basket", "log", "missing"]).exits(2).prints("below:").says("missing");
}

#[test]
fn secrets_and_control_characters_are_masked() {
    let text = "login to the bucket failed: password=Hunter2Hunter2 \u{7}\u{202e} again";
    let scratch = Scratch::new();
    scratch.write("logs/a\u{7}.log", errors(every(1.0, 0.0, MINUTE), text).text());
    let writes = Request { user: "ops:bell\u{202e}", name: "cart\u{202e}", ..UPDATE }.repeated(every(1.0, 0.0, MINUTE));
    scratch.write("logs/audit.log", writes.text());
    let secret = |_, at| klog(at, r#"Updating Secret shop/cart-keys with {"pin":"Hunter2"}"#);
    scratch.write("logs/b.log", records(every(1.0, 0.0, MINUTE), secret).text());
    for format in ["table", "json"] {
        let run = scratch.run(&["why", "cart*", "logs", "-o", format]).exits(0);
        let run = run.prints("login to the bucket failed").prints("ops:bell").prints("cart-keys");
        ["Hunter2", "\u{7}", "\\u0007", "\u{202e}"].into_iter().fold(run, |run, text| run.omits(text));
    }
}

#[test]
fn a_count_of_changes_lists_every_state_that_it_counts() {
    let evidence =
        run(&["why", "lantern", "-o", "json", "fixtures/csv-flap.log"]).json()["objects"][0]["evidence"].take();
    let message = evidence[0]["message"].as_str().unwrap();
    assert!(["Pending", "InstallReady", "Failed"].iter().all(|phase| message.contains(phase)), "{message}");
    assert_eq!(evidence[0]["count"], 72);
}
