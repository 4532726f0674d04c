//! Conditions and their messages, as logs show them.

use serde_json::json;

use crate::{Input, has, logged_event};

fn status_changes(count: u32, period: f64, clause: impl Fn(u32) -> String) -> Input {
    let message = |index| format!("Status for clusteroperator/dns changed: {}", clause(index));
    Input::default().klog(count, 0.0, period, |index| {
        logged_event("Deployment", "dns-operator", "OperatorStatusChanged", &message(index))
    })
}

fn flip(condition: &'static str) -> impl Fn(u32) -> String {
    move |index| {
        format!(r#"{condition} changed from {} ("a, b")"#, ["False to True", "True to False"][index as usize % 2])
    }
}

#[test]
fn a_condition_that_flips_back_and_forth_flaps() {
    has(
        &status_changes(14, 90.0, flip("Degraded")).finding(),
        json!({ "rule": "flapping-condition", "object": { "kind": "ClusterOperator", "name": "dns" }, "count": 14, "count_unit": "flips" }),
    );
    status_changes(4, 90.0, flip("Degraded")).lasting(300.0).is_clean();
}

#[test]
fn progressing_may_follow_rollouts() {
    status_changes(14, 90.0, flip("Progressing")).lasting(1200.0).is_clean();
    has(&status_changes(14, 5.0, flip("Progressing")).finding(), json!({ "severity": "high" }));
}

#[test]
fn a_message_that_returns_flaps_and_one_that_counts_up_does_not() {
    let change = |old: String, new: String| format!(r#"Degraded message changed from "{old}" to "{new}""#);
    let host = |index: u32| format!("no route for {}", ["console", "downloads"][index as usize % 2]);
    has(
        &status_changes(40, 3.0, |index| change(host(index), host(index + 1))).finding(),
        json!({ "count": 40, "cause": null }),
    );
    status_changes(40, 3.0, |index| change(format!("{index} of 40 nodes"), format!("{} of 40 nodes", index + 1)))
        .is_clean();
}

#[test]
fn a_shuffled_message_names_its_cause() {
    let texts = [r"a is down\nb is down", r"b is down\na is down"];
    let log = status_changes(10, 60.0, |index| {
        format!(
            r#"Degraded message changed from "{}" to "{}""#,
            texts[index as usize % 2],
            texts[1 - index as usize % 2]
        )
    });
    has(&log.finding(), json!({ "cause": "message-reordered" }));
}

#[test]
fn cvo_logs_each_change_twice_and_it_counts_once() {
    let change = |index: u32| {
        format!(
            r#"Cluster operator dns changed Degraded from "{}""#,
            [r#"False" to "True"#, r#"True" to "False"#][index as usize % 2]
        )
    };
    let log = Input::default()
        .klog(20, 0.0, 30.0, |index| format!("Notify the sync worker: {}", change(index)))
        .klog(20, 0.1, 30.0, change);
    has(&log.finding(), json!({ "count": 20 }));
}

#[test]
fn any_operator_s_phase_flaps_when_it_comes_back() {
    let log = |state: fn(u32) -> String| {
        Input::default().klog(30, 0.0, 4.0, |index| {
            format!("Database shop/orders phase changed from {} to {}", state(index), state(index + 1))
        })
    };
    has(
        &log(|step| ["Running", "Failed", "Starting"][step as usize % 3].to_owned()).finding(),
        json!({ "cycle": ["Failed", "Starting", "Running"], "count": 10, "count_unit": "turns" }),
    );
    log(|step| format!("Stage{}", "x".repeat(step as usize))).is_clean();
}
