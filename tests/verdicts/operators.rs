//! The many ways in which operators name an object.

use serde_json::json;

use crate::{Input, common, has};

/// A line with `TIME` for its time, and the kind and namespace that it gives.
const LINES: [(&str, Option<&str>, Option<&str>); 19] = [
    ("TIME INF Syncing ingress=cart namespace=shop", Some("Ingress"), Some("shop")),
    (r#"time="TIME" level=info msg="Reconciling Jaeger" name=cart namespace=shop"#, Some("Jaeger"), Some("shop")),
    (r#"time=TIME level=INFO msg=Reconciling controllerKind=Widget Widget=shop/cart"#, Some("Widget"), Some("shop")),
    (r#"{"level":"info","ts":"TIME","msg":"Reconciling","request":"shop/cart"}"#, None, Some("shop")),
    (
        r#"{"level":"info","ts":"TIME","msg":"Reconciling","Request.Namespace":"shop","Request.Name":"cart"}"#,
        None,
        Some("shop"),
    ),
    (
        r#"{"level":"info","ts":"TIME","msg":"Reconciling","reconciler kind":"Widget","name":"cart","namespace":"shop"}"#,
        Some("Widget"),
        Some("shop"),
    ),
    (
        r#"{"level":"info","ts":"TIME","msg":"Reconciling","controller":"w","object":{"name":"cart"},"reconcileID":"TIME"}"#,
        None,
        Some(""),
    ),
    (
        r#"{"severity":"info","timestamp":"TIME","message":"Reconcile succeeded","knative.dev/key":"shop/cart"}"#,
        None,
        Some("shop"),
    ),
    (
        r#"{"controller":"ServiceReconciler","level":"info","start reconcile":"shop/cart","ts":"TIME"}"#,
        None,
        Some("shop"),
    ),
    (r#"time="TIME" level=info msg="Refreshing app status" application=shop/cart"#, Some("Application"), Some("shop")),
    (r#"time="TIME" level=info msg="syncing of the cluster started" cluster-name=shop/cart"#, None, Some("shop")),
    (r#"time="TIME" level=info msg="Validating" backup-location=cart controller=backup-location"#, None, None),
    ("TIME\tINFO\tcontrollers.widget\treconciling\t{\"Widget\": \"shop/cart\"}", Some("Widget"), Some("shop")),
    ("TIME INFO  Operator:264 - Reconciliation #3(watch) Kafka(shop/cart): checking", Some("Kafka"), Some("shop")),
    (
        "TIME DEBUG [io.Processor] (pool-1) Reconciling Keycloak: cart in namespace: shop",
        Some("Keycloak"),
        Some("shop"),
    ),
    ("[TIME] kopf.objects [INFO    ] [shop/cart] Handler 'on_create' succeeded.", None, Some("shop")),
    (
        "TIME  INFO controller: Reconciled object object=Widget.v1.shop.example.com/cart.shop",
        Some("Widget"),
        Some("shop"),
    ),
    ("TIME Syncing *v1.ConfigMap, Namespace=shop, Name=cart", Some("ConfigMap"), Some("shop")),
    ("TIME reconciling (apps/v1, Kind=Deployment) shop/cart", Some("Deployment"), Some("shop")),
];

#[test]
fn each_spelling_is_found_in_a_storm_and_quiet_when_polled() {
    for (line, kind, namespace) in LINES {
        let log = |period: f64| Input::default().repeat(200, 0.0, period, |_, time| line.replace("TIME", time));
        let found = log(0.5).findings();
        assert_eq!(found.len(), 1, "{line}");
        has(
            &found[0],
            json!({ "rule": "requeue-storm", "count": 200, "object": { "kind": kind, "namespace": namespace, "name": "cart" } }),
        );
        log(30.0).is_clean();
    }
}

#[test]
fn paths_versions_and_prose_are_no_objects() {
    let log = |message: &str| Input::default().klog(200, 0.0, 0.5, |_| message.to_owned());
    has(&log("Syncing shop/cart").finding(), json!({ "object": { "name": "cart" } }));
    for message in [
        "Syncing /etc/kubernetes/manifests",
        "Refreshing discovery of apps/v1",
        "Processing reads and/or writes",
        "updating top APIRequest counts",
    ] {
        let found = log(message).findings();
        assert!(found.iter().all(|finding| finding["object"]["name"] == "stdin"), "{message}");
    }
}

#[test]
fn an_apply_s_outcomes_name_the_object_that_drifts() {
    let log = |outcome: &str| {
        let outcomes = json!({ "ConfigMap/shop/prices": "unchanged", "Deployment/shop/web": outcome });
        Input::default().repeat(12, 0.0, 300.0, |_, time| {
            format!(r#"{{"level":"info","ts":"{time}","msg":"server-side apply completed","controller":"k","name":"apps","namespace":"flux","output":{outcomes}}}"#)
        })
    };
    has(&log("configured").finding(), json!({ "object": { "kind": "Deployment", "name": "web" }, "count": 12 }));
    log("unchanged").is_clean();
}

#[test]
fn a_storm_of_one_line_about_no_object_is_its_controller_s_loop() {
    let log = |period: f64| Input::default().klog(200, 0.0, period, |_| "updated the service".to_owned()).text();
    common::pipe(&[], log(0.5)).exits(1).prints("names no object: updated the service");
    common::pipe(&["count", "--all"], log(0.5)).prints("200").prints("updated the service");
    common::pipe(&[], log(60.0)).exits(0).prints("only 1 low-severity finding");
}

#[test]
fn a_diff_in_any_format_shows_the_same_change_coming_back() {
    let log = |size: fn(u32) -> u32| {
        Input::default().repeat(30, 0.0, 90.0, move |index, time| {
            let diff = json!([{ "Path": "Spec.Size", "A": null, "B": size(index) }]);
            format!(r#"{{"level":"info","ts":"{time}","msg":"state has changed","kind":"Database","namespace":"shop","name":"cart","diff":{diff}}}"#)
        })
    };
    has(&log(|_| 1).finding(), json!({ "rule": "repeated-update", "object": { "kind": "Database" }, "count": 30 }));
    log(|index| index).is_clean();
}

#[test]
fn a_conflict_names_its_object_when_nothing_else_does() {
    let error = r#"Operation cannot be fulfilled on clusterroles.rbac.authorization.k8s.io \"view\": the object has been modified"#;
    let log = |period: f64| Input::default().klog(100, 0.0, period, |_| format!(r#""Retrying" err="{error}""#));
    has(&log(0.5).finding(), json!({ "cause": "conflict", "object": { "kind": "ClusterRole", "name": "view" } }));
    log(20.0).is_clean();
}
