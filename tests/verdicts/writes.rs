//! Writes, creates and fights, as logs show them.

use serde_json::json;

use crate::{Input, common, has, logged_event, scan, widget};

fn diff(old: &str, new: &str) -> String {
    format!(
        "updated service shop/web:   &v1.Service{{\n  \tSpec: v1.ServiceSpec{{\n- \t\tInternalTrafficPolicy: {old},\n+ \t\tInternalTrafficPolicy: {new},\n  \t}},\n  }}"
    )
}

fn cvo(states: &[&str], message: impl Fn(u32) -> Option<String>) -> Input {
    let count = states.len() as u32;
    let cycles = Input::default().klog(count, 0.0, 200.0, |cycle| {
        format!("apply: 4.16.1 on generation 1 in state {} at attempt 0", states[cycle as usize])
    });
    cycles.klog(count, 5.0, 200.0, |cycle| message(cycle).unwrap_or("Result of work: []".to_owned()))
}

#[test]
fn the_same_diff_coming_back_is_a_loop_at_any_pace() {
    let log = Input::default().klog(6, 0.0, 300.0, |_| diff(r#"&"Cluster""#, "nil"));
    has(
        &log.finding(),
        json!({ "rule": "repeated-update", "cause": "server-defaults", "fields": ["spec.internalTrafficPolicy"], "count": 6 }),
    );
    Input::default()
        .klog(6, 0.0, 300.0, |step| diff(&step.to_string(), &(step + 1).to_string()))
        .lasting(1500.0)
        .is_clean();
}

#[test]
fn a_claimed_write_counts_when_the_neighbours_do_without_it() {
    let reconcile = |log: Input, name: &'static str| {
        log.klog(20, 0.0, 60.0, move |pass| format!(r#""Reconciling" {}"#, widget(name, pass)))
    };
    let write = |log: Input, name: &'static str| {
        log.klog(20, 1.0, 60.0, move |pass| format!(r#""Updated Deployment" {}"#, widget(name, pass)))
    };
    let polled = ["a", "b", "c"].into_iter().fold(Input::default(), reconcile);
    has(
        &write(polled.clone(), "a").finding(),
        json!({ "rule": "repeated-update", "object": { "name": "a" }, "count": 20 }),
    );
    ["a", "b", "c"].into_iter().fold(polled, write).is_clean();
}

#[test]
fn a_denied_write_is_no_write() {
    let log = |message: &'static str| Input::default().klog(40, 0.0, 4.0, move |_| message.to_owned());
    has(&log("Deployment shop/web will be updated").finding(), json!({ "rule": "repeated-update" }));
    log("Deployment shop/web will not be updated").is_clean();
}

#[test]
fn library_go_names_the_real_object_in_the_message() {
    let message = "Updated ConfigMap/trust -n store:\ncause by changes in data.ca.crt";
    let log = |count: u32| {
        Input::default()
            .klog(count, 0.0, 120.0, |_| logged_event("Deployment", "shop-operator", "ConfigMapUpdated", message))
    };
    has(
        &log(12).finding(),
        json!({ "object": { "kind": "ConfigMap", "namespace": "store", "name": "trust" }, "fields": ["data.ca.crt"] }),
    );
    log(4).lasting(400.0).is_clean();
}

#[test]
fn a_merge_patch_names_its_fields() {
    let log = Input::default()
        .klog(30, 0.0, 20.0, |_| r#"Deployment "shop/web" changes: {"spec":{"replicas":2,"paused":null}}"#.to_owned());
    has(&log.finding(), json!({ "object": { "kind": "Deployment", "name": "web" }, "fields": ["spec.replicas"] }));
}

#[test]
fn cvo_needs_two_reconciling_cycles_in_a_row() {
    let update = || "Updating Deployment shop/web with empty diff: possible hotloop after wrong comparison".to_owned();
    has(
        &cvo(&["Reconciling"; 4], |cycle| (cycle >= 2).then(update)).finding(),
        json!({ "cause": "no-op-write", "cycles": { "hit": 2, "total": 4 } }),
    );
    cvo(&["Reconciling"; 4], |cycle| (cycle % 2 == 1).then(update)).is_clean();
    cvo(&["Updating", "Updating", "Reconciling", "Reconciling"], |cycle| (cycle < 2).then(update)).is_clean();
    common::pipe(&[], cvo(&["Initializing", "Reconciling"], |_| None).text()).exits(2).prints("Reconciling cycles");
}

#[test]
fn cvo_creates_what_something_keeps_deleting() {
    let create = || "Service shop/metrics not found, creating".to_owned();
    has(&cvo(&["Reconciling"; 3], |_| Some(create())).finding(), json!({ "rule": "recreate-loop", "count": 3 }));
    cvo(&["Reconciling"; 3], |cycle| (cycle == 2).then(create)).is_clean();
}

#[test]
fn cvo_apply_errors_are_minor_and_waiting_is_nothing() {
    let failing = |error: &'static str| {
        cvo(&["Reconciling"; 3], move |_| {
            Some(format!(r#"error running apply for rolebinding "shop/view" (3 of 9): {error}"#))
        })
    };
    has(
        &failing(r#"RoleBinding "view" is invalid: roleRef"#).finding(),
        json!({ "severity": "low", "cause": "invalid", "object": { "kind": "RoleBinding" } }),
    );
    failing("Cluster operator dns is degraded").is_clean();
}

#[test]
fn a_child_that_is_deleted_and_created_is_reported_once_with_its_owner() {
    let line = |message: &'static str, start: f64| {
        move |log: Input| {
            log.klog(60, start, 2.0, |pass| {
                format!(
                    r#""{message}" {} Service.Namespace="shop" Service.Name="cart-svc""#,
                    widget("cart", pass * 2 + start as u32)
                )
            })
        }
    };
    let found = line("Deleting the Service", 1.0)(line("Creating a new Service", 0.0)(Input::default())).finding();
    has(&found, json!({ "rule": "recreate-loop", "object": { "kind": "Service", "name": "cart-svc" }, "count": 60 }));
    has(&found["related"][0], json!({ "kind": "Widget", "name": "cart" }));
}

#[test]
fn handing_out_work_is_no_recreation() {
    Input::default().klog(100, 0.0, 5.0, |pass| format!(r#""Creating jobs" {}"#, widget("queue", pass))).is_clean();
}

#[test]
fn two_programs_that_log_writes_to_one_object_are_fighting() {
    let side = |pod: &str, start: f64| {
        let text = Input::default().klog(10, start, 60.0, |_| diff("1", "2")).text();
        text.lines().map(|line| format!("[pod/{pod}-7d9f8c6b5d-x2kqn/manager] {line}\n")).collect::<String>()
    };
    let found = scan(side("blue", 0.0) + &side("green", 30.0)).finding();
    has(&found, json!({ "rule": "controller-fight", "writers": ["blue", "green"], "count": 10 }));
    has(&scan(side("blue", 0.0)).finding(), json!({ "rule": "repeated-update" }));
}

#[test]
fn scaling_back_and_forth_is_a_loop_and_a_rollout_is_not() {
    let log = |replicas: fn(u32) -> u32| {
        let message = move |index| format!("Scaled replica set web-5d8f to {}", replicas(index));
        Input::default()
            .klog(40, 0.0, 5.0, move |index| logged_event("Deployment", "web", "ScalingReplicaSet", &message(index)))
    };
    has(&log(|index| 1 + index % 2 * 3).finding(), json!({ "object": { "name": "web" }, "fields": ["spec.replicas"] }));
    log(|index| index).is_clean();
}

#[test]
fn an_observed_config_that_keeps_returning_is_a_loop() {
    let log = |value: fn(u32) -> u32| {
        let message = move |index| {
            format!(
                "Writing updated observed config:   map[string]any{{\n+ \t\"level\": int64({}),\n  }}",
                value(index)
            )
        };
        Input::default().klog(30, 0.0, 4.0, move |index| {
            logged_event("Deployment", "shop-operator", "ObservedConfigChanged", &message(index))
        })
    };
    has(&log(|index| index % 2).finding(), json!({ "fields": ["spec.observedConfig"] }));
    log(|index| index).is_clean();
}

#[test]
fn a_flood_of_pods_is_a_loop_but_a_daemon_set_s_rollout_is_not() {
    let log = |kind: &'static str| {
        let pod = |index: u32| {
            format!("web-bcd{}{}", &"fghjklmnpq"[index as usize / 10..][..1], &"fghjklmnpq"[index as usize % 10..][..1])
        };
        Input::default().klog(100, 0.0, 1.0, move |index| {
            logged_event(kind, "web", "SuccessfulCreate", &format!("Created pod: {}", pod(index)))
        })
    };
    has(
        &log("ReplicaSet").finding(),
        json!({ "rule": "recreate-loop", "object": { "kind": "ReplicaSet" }, "count": 100 }),
    );
    log("DaemonSet").is_clean();
}

#[test]
fn olm_rolling_a_registry_pod_is_a_loop_and_polling_is_not() {
    let log = |message: &'static str| {
        Input::default().repeat(12, 0.0, 30.0, move |_, time| format!(r#"time="{time}" level=info msg="{message}" catalogsource.name=tools catalogsource.namespace=olm id=aB3xY"#)).lasting(330.0)
    };
    has(
        &log("creating desired pod").finding(),
        json!({ "rule": "recreate-loop", "object": { "kind": "CatalogSource", "name": "tools" } }),
    );
    log("requeueing registry server for catalog update check: update pod not yet ready").is_clean();
}

#[test]
fn adding_or_updating_claims_no_write() {
    let log = |message: &'static str| {
        let polled = ["a", "b", "c"].into_iter().fold(Input::default(), |log, name| {
            log.klog(20, 0.0, 60.0, move |pass| format!(r#""Reconciling" {}"#, widget(name, pass)))
        });
        polled.klog(20, 1.0, 60.0, move |pass| format!(r#""{message}" {}"#, widget("a", pass)))
    };
    has(&log("Updating Deployment").finding(), json!({ "rule": "repeated-update" }));
    log("Adding or Updating Deployment").is_clean();
}

#[test]
fn cvo_corrects_an_object_in_every_third_cycle() {
    let update = || "Updating Deployment shop/web with empty diff: possible hotloop after wrong comparison".to_owned();
    has(&cvo(&["Reconciling"; 30], |cycle| (cycle % 3 == 2).then(update)).finding(), json!({ "count": 10 }));
    cvo(&["Reconciling"; 30], |cycle| [3, 17].contains(&cycle).then(update)).is_clean();
}

#[test]
fn cvo_deletes_what_something_keeps_creating() {
    let delete = || r#"Delete requested for service "shop/old"."#.to_owned();
    has(&cvo(&["Reconciling"; 6], |_| Some(delete())).finding(), json!({ "rule": "recreate-loop", "count": 6 }));
    cvo(&["Reconciling"; 6], |cycle| (cycle == 5).then(delete)).is_clean();
}

#[test]
fn olm_reading_a_bundle_s_manifests_is_no_write() {
    let log = |message: &str| {
        Input::default().repeat(600, 0.0, 1.0, |_, time| {
            format!(r#"time="{time}" level=info msg="{message}, Kind=Role" configmap=shop/d6eb key=a.yaml"#)
        })
    };
    assert!(log("added to bundle").findings().is_empty());
    has(&log("added to configmap").finding(), json!({ "count": 600 }));
}

#[test]
fn openshift_s_repairs_are_writes_and_its_chatter_is_not() {
    let log = Input::default()
        .klog(6, 0.0, 180.0, |_| "updating configmap shop/trust with the service signing CA bundle".to_owned());
    has(&log.finding(), json!({ "controller": "service-ca", "object": { "kind": "ConfigMap", "name": "trust" } }));
    for chatter in [
        "add event to workqueue due to *v1.ConfigMap, Namespace=shop, Name=x (update)",
        "updating PackageManifest based on CatalogSource changes: shop/x",
    ] {
        Input::default().klog(200, 0.0, 0.5, |_| chatter.to_owned()).is_clean();
    }
}
