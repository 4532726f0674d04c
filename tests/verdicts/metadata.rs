//! Watches that hold metadata alone, as `hotloop cluster` makes them.

use serde_json::{Value, json};

use crate::common::logs::time;
use crate::common::{self, Run};
use crate::scan;

/// A manager's entry, for one field under `data`.
fn entry(manager: &str, field: &str, second: u32) -> Value {
    let fields = json!({ "f:data": { ".": {}, format!("f:{field}"): {} } });
    json!({ "manager": manager, "operation": "Update", "time": time(second), "fieldsV1": fields })
}

fn line(verb: &str, second: u32, object: Value) -> String {
    format!("{{\"type\":\"{verb}\",\"observedAt\":\"{}\",\"metadataOnly\":true,\"object\":{object}}}\n", time(second))
}

/// Five minutes of a watch, in which one object is written at these seconds.
fn judge(kind: &str, seconds: impl Iterator<Item = u32>, managers: impl Fn(u32) -> Value) -> Run {
    let writes = seconds.map(|second| {
        let metadata = json!({
            "name": "it", "namespace": "shop", "uid": "u1", "resourceVersion": (100 + second).to_string(),
            "generation": 1, "managedFields": managers(second),
        });
        line("MODIFIED", second, json!({ "apiVersion": "v1", "kind": kind, "metadata": metadata }))
    });
    let [start, end] = [0, 300].map(|second| line("BOOKMARK", second, json!({ "metadata": {} })));
    scan(start + &String::from_iter(writes) + &end)
}

#[test]
fn a_write_without_content_is_judged_by_its_rate_and_is_not_called_idle() {
    let by_one = |second| json!([entry("rotator", "key", second)]);
    let report = judge("Secret", (0..300).step_by(2), by_one).exits(1).omits("only the resourceVersion").json();
    let found = &report["findings"][0];
    let told = json!([found["rule"], found["cause"], found["fields"], found["writers"]]);
    assert_eq!(told, json!(["repeated-update", null, ["data.key"], ["rotator"]]));

    assert_eq!(judge("Secret", (0..300).step_by(10), by_one).exits(0).json()["findings"], json!([]));
    judge("Secret", (0..100).step_by(2), by_one).exits(0);
}

#[test]
fn a_watch_that_was_open_and_saw_nothing_is_clean() {
    let marks = (0..10).map(|second| line("BOOKMARK", second, json!({ "kind": "Secret", "metadata": {} })));
    scan(String::from_iter(marks)).exits(0).prints("watch:Secret");
}

#[test]
fn managers_fight_only_if_they_take_a_field_from_each_other() {
    let turns = || (0..300).step_by(15);
    let taking = |second| json!([entry(["blue", "pink"][second as usize % 2], "colour", second)]);
    let report = judge("Secret", turns(), taking).exits(1).json();
    let found = &report["findings"][0];
    assert_eq!(json!([found["rule"], found["fields"]]), json!(["controller-fight", ["data.colour"]]));

    let sharing = |second: u32| {
        let [blue, pink] = if second.is_multiple_of(2) { [second, second.max(15) - 15] } else { [second - 15, second] };
        json!([entry("blue", "colour", blue), entry("pink", "size", pink)])
    };
    judge("Secret", turns(), sharing).exits(0);
}

#[test]
fn a_workloads_status_follows_its_pods_even_when_it_cannot_be_read() {
    let status = |second| {
        let fields = json!({ "f:status": { "f:readyReplicas": {} } });
        json!([{ "manager": "kcm", "operation": "Update", "subresource": "status", "time": time(second), "fieldsV1": fields }])
    };
    judge("Deployment", 0..300, status).exits(0);
    judge("Widget", 0..300, status).exits(1);
}

/// A pod is created every two seconds, and its ReplicaSet is scaled up for each or never.
#[test]
fn pods_that_a_scale_up_asks_for_are_no_loop() {
    let growth = |is_asked_for: bool| {
        let step = |step: u32| {
            let (version, owner) =
                (step.to_string(), json!({ "apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web" }));
            let set = json!({ "name": "web", "namespace": "shop", "uid": "set", "resourceVersion": version, "generation": step });
            let pod = json!({
                "name": format!("web-{step:05}"), "generateName": "web-", "namespace": "shop", "uid": version,
                "ownerReferences": [owner],
            });
            let set =
                line("MODIFIED", step * 2, json!({ "apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": set }));
            let pod = line("ADDED", step * 2, json!({ "apiVersion": "v1", "kind": "Pod", "metadata": pod }));
            if is_asked_for { set + &pod } else { pod }
        };
        common::pipe(&[], String::from_iter((1..100).map(step)))
    };
    growth(true).exits(0);
    growth(false).exits(1).prints("ReplicaSet shop/web");
}

/// A CronJob's hour, in which each Job is deleted as the next one starts.
#[test]
fn jobs_that_have_a_completion_time_are_no_loop() {
    let hour = |status_field: &str| {
        let job = |verb: &str, minute: u32, second: u32| {
            let status = json!({ "manager": "kcm", "fieldsV1": { "f:status": { format!("f:{status_field}"): {} } } });
            let metadata = json!({
                "name": format!("run-{minute:05}"), "generateName": "run-", "namespace": "shop", "uid": minute.to_string(),
                "resourceVersion": second.to_string(), "creationTimestamp": time(minute * 60),
                "managedFields": if verb == "ADDED" { json!([]) } else { json!([status]) },
            });
            line(verb, second, json!({ "apiVersion": "batch/v1", "kind": "Job", "metadata": metadata }))
        };
        let run = |minute| job("ADDED", minute, minute * 60) + &job("DELETED", minute, minute * 60 + 50);
        common::pipe(&[], String::from_iter((0..59).map(run)))
    };
    hour("completionTime").exits(0);
    hour("active").exits(1);
}
