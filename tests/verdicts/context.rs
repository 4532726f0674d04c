//! Installs, upgrades and outages, and the time that the user asks about.

use serde_json::{Value, json};

use crate::{Input, common, has, only, time, widget};

fn writes(count: u32, period: f64) -> Input {
    Input::default()
        .klog(count, 0.0, period, |_| "updating configmap shop/trust with the service signing CA bundle".to_owned())
}

/// Scans `log` in a bundle whose cluster was installed from the start until `installed`, and gathered at `gathered`.
fn in_bundle(log: &Input, installed: Option<f64>, gathered: f64) -> Vec<Value> {
    let end = installed.map_or("null".to_owned(), |end| format!("\"{}\"", time(end)));
    let version = format!(
        "apiVersion: config.openshift.io/v1\nkind: ClusterVersion\nmetadata:\n  name: version\nstatus:\n  history:\n  - completionTime: {end}\n    startedTime: \"{}\"\n",
        time(0.0)
    );
    let scratch = common::Scratch::new();
    scratch.write("gather/cluster-scoped-resources/config.openshift.io/clusterversions/version.yaml", version);
    scratch.write("gather/timestamp", time(gathered).replace('T', " ").replace('Z', " +0000 UTC\n"));
    scratch.write("gather/namespaces/shop/pods/ca-1/ca/ca/logs/current.log", log.text());
    scratch.run(&["-o", "json", "gather"]).findings()
}

#[test]
fn a_loop_must_outlive_the_install() {
    assert!(in_bundle(&writes(10, 180.0), Some(1600.0), 1700.0).is_empty());
    has(
        &only(in_bundle(&writes(10, 180.0), Some(900.0), 1700.0)),
        json!({ "severity": "medium", "count": 10, "pod": "shop/ca-1" }),
    );
}

#[test]
fn an_unfinished_install_excuses_only_a_short_loop() {
    assert!(in_bundle(&writes(10, 20.0), None, 190.0).is_empty());
    has(&only(in_bundle(&writes(60, 20.0), None, 1190.0)), json!({ "severity": "medium" }));
}

#[test]
fn a_container_that_fell_silent_before_the_gather_has_stopped_looping() {
    has(&only(in_bundle(&writes(30, 20.0), Some(1.0), 3000.0)), json!({ "severity": "low", "ongoing": false }));
}

#[test]
fn an_api_outage_is_nobody_s_loop() {
    let failing = |error: &'static str| {
        Input::default().klog(100, 0.0, 1.0, move |_| format!(r#"sync "shop/cart" failed: {error}"#))
    };
    failing(r#"Get "https://172.30.0.1:443/apis/apps/v1": dial tcp 172.30.0.1:443: connect: connection refused"#)
        .is_clean();
    has(&failing("dial tcp 10.0.0.7:5432: connect: connection refused").finding(), json!({ "severity": "high" }));
}

#[test]
fn a_source_that_ended_long_before_the_rest_cannot_say_whether_it_goes_on() {
    let scratch = common::Scratch::new();
    scratch.write("old.log", writes(10, 60.0).text()).write("new.log", Input::default().lasting(20_000.0).text());
    has(
        &scratch.run(&["-o", "json", "old.log", "new.log"]).finding(),
        json!({ "severity": "medium", "ongoing": null }),
    );
}

#[test]
fn since_and_until_count_from_the_input() {
    let log = Input::default()
        .klog(300, 0.0, 1.0, |pass| format!(r#""Reconciling" {}"#, widget("cart", pass)))
        .lasting(1000.0)
        .text();
    has(
        &common::pipe(&["-o", "json", "--until", &time(299.0)], &log).finding(),
        json!({ "ongoing": true, "count": 300 }),
    );
    assert!(common::pipe(&["-o", "json", "--since", "10m"], &log).exits(0).findings().is_empty());
}

#[test]
fn namesakes_of_other_kinds_keep_their_own_loops() {
    let keys =
        |kind: &str, pass: u32| format!(r#"controllerKind="{kind}" name="cluster" namespace="" reconcileID="{pass}""#);
    let log = Input::default().klog(100, 0.0, 1.0, |pass| format!(r#""Reconciling" {}"#, keys("Console", pass))).klog(
        100,
        0.0,
        1.0,
        |pass| format!(r#""Updated" {}"#, keys("Network", pass)),
    );
    assert_eq!(log.findings().len(), 2);
}
