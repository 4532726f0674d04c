//! Things are excused for what they are and never for their names, and each excuse is counted.

use serde_json::json;

use crate::has;
use crate::records::*;

const NO_OWNER: &str = "the bucket has no owner";

fn storm(request: Request<'_>) -> Records {
    request.repeated(every(2.0, 0.0, 3.0 * MINUTE))
}

#[track_caller]
fn is_excused(records: &Records, excuse: &str) {
    assert_eq!(records.is_clean()["coverage"]["excused"], json!({ excuse: 1 }));
}

#[test]
fn a_lock_is_known_by_its_resource_or_its_client() {
    is_excused(&storm(Request { resource: "leases.coordination.k8s.io", ..UPDATE }), "lock");
    is_excused(&storm(Request { agent: "manager/v0.0.0 (linux/amd64) leader-election", ..UPDATE }), "lock");
    for name in ["node-selection", "leaderboard", "package-lock", "shop-leader-election"] {
        let report = storm(Request { name, ..UPDATE }).report();
        assert_eq!((&report["verdict"], &report["coverage"]["excused"]), (&json!("loops"), &json!({})), "{name}");
    }
}

#[test]
fn another_group_s_leases_and_events_are_ordinary_objects() {
    storm(Request { resource: "events.events.k8s.io", ..UPDATE }).is_clean();
    for resource in ["leases.dhcp.example.com", "events.calendar.example.com"] {
        has(&storm(Request { resource, ..UPDATE }).finding(), json!({ "severity": "high", "count": 90 }));
    }
}

#[test]
fn previews_are_not_reviews() {
    let created = |resource| storm(Request { verb: "create", code: 201, resource, ..UPDATE });
    created("subjectaccessreviews.authorization.k8s.io").is_clean();
    for resource in ["previews.shop.example.com", "reviews.shop.example.com"] {
        has(&created(resource).finding(), json!({ "rule": "recreate-loop", "count": 90 }));
    }
}

#[test]
fn only_the_job_controller_replaces_pods_by_design() {
    let replaced_by = |user| {
        let pod = Request { user, resource: "pods", ..UPDATE };
        storm(Request { verb: "create", code: 201, ..pod })
            .and(every(2.0, 1.0, 3.0 * MINUTE), |_, at| Request { verb: "delete", ..pod }.at(at))
    };
    is_excused(&replaced_by("kube-system:job-controller"), "workload");
    for user in ["ci:spark-job-operator", "ci:job-controller"] {
        has(&replaced_by(user).finding(), json!({ "rule": "recreate-loop", "count": 90 }));
    }
}

#[test]
fn only_the_api_server_has_outages() {
    let failing = |text| errors(every(2.0, 0.0, 5.0 * MINUTE), text).until(7.0 * MINUTE);
    failing(r#"Get "https://10.96.0.1:443/api/v1/namespaces/shop/pods": dial tcp 10.96.0.1:443: connect: connection refused"#)
        .is_clean();
    failing("etcdserver: leader changed").is_clean();
    for text in [
        r#"Get "https://grafana.shop:8443/api/dashboards": dial tcp 10.0.0.9:8443: connect: connection refused"#,
        "etcdserver: request is too large",
    ] {
        let report = failing(text).report();
        has(&report, json!({ "verdict": "loops", "windows": [] }));
        has(&report["findings"][0], json!({ "count": 150, "error": text }));
    }
}

#[test]
fn an_outage_that_three_controllers_saw_is_a_window() {
    let seen_by = |controllers: u32| {
        let scratch = crate::common::Scratch::new();
        let log = errors(every(1.0, 10.0 * MINUTE, 11.0 * MINUTE + 1.0), "etcdserver: leader changed").until(HOUR);
        for index in 0..controllers {
            scratch.write(&format!("logs/{index}.log"), log.text());
        }
        scratch.run(&["-o", "json", "logs"]).exits(0).json()["windows"].take()
    };
    // It takes in a minute of catching up.
    assert_eq!(seen_by(3), json!([{ "what": "outage", "from": time(10.0 * MINUTE), "to": time(12.0 * MINUTE) }]));
    assert_eq!(seen_by(2), json!([]));
}

#[test]
fn a_failure_state_is_known_in_any_spelling() {
    let turns = |last: &'static str| {
        let states = ["Pending", "Running", last];
        records(every(MINUTE, 0.0, 15.0 * MINUTE), |step, at| {
            transition(at, "cart", states[(step + 2) % 3], states[step % 3])
        })
        .until(14.0 * MINUTE)
    };
    for state in ["Failed", "Error", "Degraded", "SyncFailed"] {
        has(
            &turns(state).finding(),
            json!({ "cycle": [state, "Pending", "Running"], "count": 5, "severity": "medium" }),
        );
    }
    turns("Succeeded").run(&[]).exits(0);
}

/// client-go's back-off, which doubles from 5 ms. The object recovers after so many tries, and soon fails again.
fn spells(tries: i32, period: f64) -> impl Iterator<Item = f64> {
    every(period, 0.0, 30.0 * MINUTE).flat_map(move |start| (0..tries).map(move |step| start + 0.005 * 2f64.powi(step)))
}

#[test]
fn back_off_that_starts_again_after_each_recovery_is_working() {
    is_excused(&errors(spells(12, 40.0), NO_OWNER), "back-off");
    // As many errors, at an even pace.
    has(
        &errors(every(40.0 / 12.0, 0.0, 30.0 * MINUTE), NO_OWNER).finding(),
        json!({ "severity": "high", "count": 540 }),
    );
    // It starts again before it has slowed anything.
    has(&errors(spells(8, 1.0).take(800), NO_OWNER).finding(), json!({ "severity": "high", "count": 800 }));
}

#[test]
fn refused_creates_are_not_recreations() {
    let answered = |code| storm(Request { verb: "create", code, ..UPDATE });
    has(&answered(201).finding(), json!({ "rule": "recreate-loop" }));
    has(&answered(403).finding(), json!({ "rule": "requeue-storm", "cause": "forbidden", "count": 90 }));
    is_excused(&answered(409), "expected-refusal");
}

#[test]
fn a_create_that_a_log_announces_and_that_then_fails_is_no_recreation() {
    let announced = records(every(2.0, 0.0, 3.0 * MINUTE), |_, at| said(at, "cart", "Creating Service shop/till", ""));
    has(&announced.finding(), json!({ "rule": "recreate-loop" }));
    let refused =
        announced.and(every(2.0, 0.0, 3.0 * MINUTE), |_, at| error(at, "cart", r#"services "till" is forbidden"#));
    has(&refused.finding(), json!({ "rule": "requeue-storm", "cause": "forbidden", "count": 90 }));
}

#[test]
fn coverage_counts_objects_for_each_excuse() {
    let lease = |name| Request { resource: "leases.coordination.k8s.io", name, ..UPDATE };
    let times = every(2.0, 0.5, 3.0 * MINUTE);
    let log = storm(lease("scheduler"))
        .and(times.clone(), |_, at| lease("shop").at(at))
        .and(times, |_, at| Request { agent: "kubectl/v1.34.0", ..UPDATE }.at(at));
    assert_eq!(log.is_clean()["coverage"]["excused"], json!({ "lock": 2, "by-hand": 1 }));
}

#[test]
fn copies_in_many_namespaces_are_one_loop() {
    let csv = Request { resource: "clusterserviceversions.operators.coreos.com", name: "lantern.v1.4.0", ..UPDATE };
    let written =
        |at: f64, namespace: &str| csv.at(at).replace(r#""shop""#, &format!(r#""{namespace}","subresource":"status""#));
    let original = records(every(1.5, 0.0, 2.0 * MINUTE), |_, at| written(at, "operators"));
    let with_copies =
        original.and(every(0.125, 0.01, 2.0 * MINUTE), |step, at| written(at, &format!("team{}", step % 36)));
    let found = with_copies.finding();
    assert_eq!((&found["object"]["namespace"], found["related"].as_array().unwrap().len()), (&json!("operators"), 36));
}
