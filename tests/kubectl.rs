//! What kubectl and the API server really write, read from pipes and files.

mod common;
mod servers;

use std::time::Duration;

use common::{BINARY, Live, Run, doc_block, names};
use serde_json::Value;
use servers::{Cluster, Process};

fn set(cluster: &Cluster, user: &str, config_map: &str, colour: &str) {
    let patch = format!(r#"{{"data":{{"colour":"{colour}"}}}}"#);
    cluster.run(user, &format!("patch configmap {config_map} --field-manager={user} --type=merge -p {patch}"));
}

#[track_caller]
fn assert_only_the_fight(report: &Value) {
    assert_eq!(names(&report["findings"]), ["contested"], "{report:#}");
    let fight = &report["findings"][0];
    assert_eq!([&fight["rule"], &fight["object"]["kind"]], ["controller-fight", "ConfigMap"], "{fight:#}");
    let mut writers: Vec<String> = serde_json::from_value(fight["writers"].clone()).expect("a list of names");
    writers.sort();
    assert_eq!(writers, ["blue-operator", "green-operator"]);
    assert!(fight["fields"].to_string().contains("colour"), "{fight:#}");
}

#[test]
#[ignore = "needs etcd, kube-apiserver and kubectl in KUBEBUILDER_ASSETS"]
fn a_fight_shows_in_a_real_watch_and_a_real_audit_log() {
    let cluster = Cluster::start();
    for name in ["contested", "quiet"] {
        cluster.run("admin", &format!("create configmap {name} --from-literal=colour=none"));
    }
    let mut live = Live::start(&["--follow", "-o", "json"]);
    let mut watch = cluster.kubectl("admin", "get configmaps -w -o yaml --show-managed-fields");
    let watcher = Process(watch.stdout(live.take_stdin()).spawn().unwrap());
    // The command holds a copy of the pipe, which would keep it open after kubectl has gone.
    drop(watch);

    for round in 0..30 {
        set(&cluster, "blue-operator", "contested", "blue");
        set(&cluster, "green-operator", "contested", "green");
        // On a fast machine, the whole fight would otherwise be a burst of three seconds.
        std::thread::sleep(Duration::from_millis(500));
        if round % 10 == 0 {
            set(&cluster, "admin", "quiet", &format!("shade-{round}"));
        }
    }
    assert!(live.line_with(r#""event":"started""#).contains("contested"));
    drop(watcher);
    assert_only_the_fight(&live.close().exits(1).last_json());

    // A copy, because the server goes on writing.
    cluster.scratch.write("copy.log", cluster.scratch.read("audit.log"));
    assert_only_the_fight(&cluster.scratch.run(&["copy.log", "-o", "json"]).exits(1).json());
    cluster.scratch.run(&["copy.log", "--name", "quiet"]).prints("Read ").omits("shop/quiet");
}

#[test]
#[ignore = "needs etcd, kube-apiserver and kubectl in KUBEBUILDER_ASSETS"]
fn the_api_server_accepts_the_documented_job_and_kubectl_runs_the_plugin() {
    let cluster = Cluster::start();
    let job = doc_block("docs/fleet.md", "yaml", "kind: Job");
    let create = |job: &str| {
        let mut kubectl = cluster.kubectl("admin", "create -f - --validate=strict --dry-run=server -o json");
        Run::fed(&mut kubectl, job.as_bytes())
    };
    let spec = create(&job).exits(0).json()["spec"].take();
    assert_eq!(spec["completionMode"], "Indexed");
    assert_eq!(spec["template"]["spec"]["containers"][0]["env"][0]["value"], spec["completions"].to_string());
    create(&job.replace("completionMode", "completionStyle")).exits(1).says("unknown field");

    std::os::unix::fs::symlink(BINARY, cluster.scratch.path("kubectl-hotloop")).unwrap();
    let plugin = |args: &[&str]| Run::of(cluster.asset("kubectl").env("PATH", cluster.scratch.path("")).args(args));
    plugin(&["hotloop", "--help"]).exits(0).prints("Usage: kubectl hotloop");
    cluster.scratch.write("in.log", common::logs::log(&[common::logs::storm("cart")]));
    plugin(&["hotloop", "in.log"]).exits(1).prints("Widget shop/cart");
}
