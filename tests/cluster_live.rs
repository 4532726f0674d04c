//! `hotloop cluster` against a real etcd, kube-apiserver and kube-controller-manager.

mod common;
mod servers;

use std::collections::BTreeSet;
use std::time::Duration;

use common::{Live, Run, doc_block, eventually, names};
use serde_json::{Value, json};
use servers::actors;
use servers::{Cluster, kubelet};

/// Its length is a multiple of three, so that each value begins with the same base64.
const SECRET: &str = "open-sesame!";
const SECRET_IN_BASE64: &str = "b3Blbi1zZXNhbWUh";

/// Its Service does not exist, so the API server has no address to try.
const BROKEN_API: &str = "
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.broken.example.com}
spec:
  group: broken.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {namespace: shop, name: missing}
";

const WORKLOADS: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 24
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {nodeName: beating, terminationGracePeriodSeconds: 0, containers: [{name: web, image: 'web:0'}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 3
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: 'db:0'}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{port: 80}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: '* * * * *'
  successfulJobsHistoryLimit: 0
  jobTemplate:
    spec:
      completions: 3
      template:
        spec: {restartPolicy: Never, containers: [{name: report, image: report}]}
";

/// Reads `--follow -o json` until each of these objects has a loop that is going on.
#[track_caller]
fn await_loops(live: &Live, objects: &[&str]) {
    let mut missing: BTreeSet<&str> = objects.iter().copied().collect();
    while !missing.is_empty() {
        let line = live.line_with(r#""severity":"high""#);
        missing.retain(|name| !line.contains(&format!(r#""name":"{name}""#)));
    }
}

#[track_caller]
fn await_watch(cluster: &Cluster, user: &str) {
    let is_watch = |request: &Value| request["verb"] == "watch" && request["objectRef"]["resource"] == "configmaps";
    eventually(|| cluster.requests_of(user).iter().any(is_watch).then_some(()).ok_or("no watch".into()));
}

/// `rule Kind name` of each finding.
fn loops(report: &Value) -> BTreeSet<String> {
    let findings = report["findings"].as_array().expect("a list of findings");
    let words = |it: &Value| format!("{} {} {}", it["rule"], it["object"]["kind"], it["object"]["name"]);
    findings.iter().map(|finding| words(finding).replace('"', "")).collect()
}

fn finding<'a>(report: &'a Value, name: &str) -> &'a Value {
    &report["findings"][names(&report["findings"]).iter().position(|found| *found == name).expect("it was found")]
}

#[track_caller]
fn assert_noted(report: &Value, text: &str) {
    assert!(report["coverage"]["notes"].to_string().contains(text), "{text:?} in {:#}", report["coverage"]);
}

#[test]
#[ignore = "needs etcd, kube-apiserver and kubectl in KUBEBUILDER_ASSETS"]
fn one_run_finds_loops_of_every_rule_with_the_documented_rights_and_only_reads() {
    let cluster = Cluster::start();
    cluster.apply(&doc_block("docs/cluster.md", "yaml", "kind: ClusterRole"));
    cluster.run("admin", "create clusterrolebinding auditor --clusterrole=hotloop --user=auditor");
    cluster.apply(BROKEN_API);
    let client = cluster.client();
    let _healthy = (actors::heartbeats(&client), actors::replace_pods(&client, "runner", "Succeeded"));
    let _planted = [
        actors::fight(&client, "configmaps", "contested"),
        actors::fight(&client, "secrets", "disputed"),
        actors::rotate(&client, "rotated", SECRET),
        actors::recreate(&client, "reborn"),
        actors::replace_pods(&client, "registry", "Running"),
        kubelet::start(&cluster),
        actors::lead(&client, "shop-operator", kubelet::POD),
    ];
    let live = Live::of(&mut cluster.hotloop("auditor", "--follow -o json --save capture.tar.gz"));
    await_watch(&cluster, "auditor");
    let _late = actors::flap(&client, "Gadget", "flaky");
    await_loops(&live, &["contested", "disputed", "rotated", "reborn", "registry", "cart", "flaky"]);
    let report = live.signal("INT").exits(1).omits(SECRET).last_json();

    let expected = [
        "controller-fight ConfigMap contested",
        "controller-fight Secret disputed",
        "flapping-condition Gadget flaky",
        "recreate-loop Pod registry",
        "recreate-loop ServiceAccount reborn",
        "repeated-update Secret rotated",
        "requeue-storm Widget cart",
    ];
    assert_eq!(Vec::from_iter(loops(&report)), expected, "{report:#}");
    for fight in ["contested", "disputed"].map(|name| finding(&report, name)) {
        assert_eq!(fight["fields"], json!(["data.colour"]), "{fight:#}");
        assert!(
            ["blue-operator", "pink-operator"].iter().all(|it| fight["writers"].to_string().contains(it)),
            "{fight:#}"
        );
    }
    let rotated = finding(&report, "rotated");
    let told = json!([rotated["writers"], rotated["fields"], rotated["cause"]]);
    assert_eq!(told, json!([["key-operator"], ["data.key"], null]), "{rotated:#}");
    assert_eq!(finding(&report, "cart")["pod"], format!("shop/{}", kubelet::POD));
    assert_eq!(report["coverage"]["blockers"], json!([]));
    assert_noted(&report, "broken.example.com");
    assert!(!report["coverage"]["notes"].to_string().contains("may not"), "{:#}", report["coverage"]["notes"]);
    assert!(report["cluster"]["version"].as_str().is_some_and(|version| version.starts_with("v1.")));

    let replayed = cluster.scratch.run(&["capture.tar.gz", "-o", "json"]).exits(1).json();
    for part in ["/findings", "/cluster", "/coverage/notes"] {
        assert_eq!(replayed.pointer(part), report.pointer(part));
    }
    let saved = cluster.scratch.shell("tar -xzOf capture.tar.gz").exits(0).prints("apiserver_request_total{");
    saved.prints("rotated").omits(SECRET).omits(SECRET_IN_BASE64).omits("last-applied-configuration\":\"");

    let requests = cluster.requests_of("auditor");
    let verbs: BTreeSet<&str> = requests.iter().filter_map(|request| request["verb"].as_str()).collect();
    assert_eq!(Vec::from_iter(verbs), ["get", "list", "watch"]);
    let uris = || requests.iter().map(|it| (it["verb"].as_str().unwrap(), it["requestURI"].as_str().unwrap()));
    assert_eq!(uris().find(|(verb, uri)| *verb == "list" && !uri.contains("limit=1")), None);
    let for_secrets = uris().filter(|(_, uri)| uri.contains("/secrets")).map(|(verb, _)| verb);
    assert_eq!(Vec::from_iter(for_secrets), ["list", "watch"]);
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kube-controller-manager and kubectl in KUBEBUILDER_ASSETS"]
fn rollouts_cron_jobs_and_heartbeats_are_clean() {
    let mut cluster = Cluster::start();
    let client = cluster.client();
    let _healthy = (actors::heartbeats(&client), actors::run_pods(&client), actors::lead(&client, "idle", "gone"));
    let live = Live::of(&mut cluster.hotloop("observer", "--follow -o json --save capture.tar.gz"));
    await_watch(&cluster, "observer");
    cluster.start_controllers();
    cluster.apply(WORKLOADS);
    for round in 1..=3 {
        std::thread::sleep(Duration::from_secs(8));
        for (kind, name) in [("deployment", "web"), ("statefulset", "db")] {
            cluster.run("admin", &format!("set image {kind}/{name} {name}={name}:{round}"));
            cluster.run("admin", &format!("rollout status {kind}/{name} --timeout=2m"));
        }
    }
    cluster.run("admin", "wait cronjob/report --for=jsonpath={.status.lastSuccessfulTime} --timeout=3m");
    let report = live.signal("INT").exits(0).last_json();
    assert_eq!(json!([report["verdict"], report["findings"]]), json!(["clean", []]));
    assert_noted(&report, "Lease shop/idle");
    assert!(!report["coverage"]["notes"].to_string().contains("write requests"), "{:#}", report["coverage"]);

    let saved = cluster.scratch.shell("tar -xzOf capture.tar.gz").exits(0);
    saved
        .prints(r#""image":"web:2""#)
        .prints("ScalingReplicaSet")
        .prints(r#""name":"report-"#)
        .prints("lastHeartbeatTime");
    cluster.scratch.run(&["capture.tar.gz"]).exits(0);
}

#[test]
#[ignore = "needs etcd, kube-apiserver and kubectl in KUBEBUILDER_ASSETS"]
fn it_reads_what_it_may_and_survives_a_restart() {
    let mut cluster = Cluster::start();
    cluster.run("admin", "create namespace quiet");
    for namespace in ["shop", "quiet"] {
        cluster.run("admin", &format!("create role reader -n {namespace} --verb=list,watch --resource=configmaps"));
        cluster.run("admin", &format!("create rolebinding reader -n {namespace} --role=reader --user=tenant"));
    }
    let client = cluster.client();
    let fight = actors::fight(&client, "configmaps", "contested");
    let [looping, quiet] = ["-n shop --follow", "-n quiet --for 10s"]
        .map(|args| Live::of(&mut cluster.hotloop("tenant", &format!("{args} -o json"))));
    await_loops(&looping, &["contested"]);
    assert_noted(&looping.signal("INT").exits(1).last_json(), "secrets");
    assert_noted(&quiet.close().exits(0).json(), "may not list and watch");
    drop(fight);

    let idler = actors::write_in_vain(&client);
    Run::of(&mut cluster.hotloop("blue-operator", "--for 10s"))
        .exits(0)
        .prints("write requests for limitranges in")
        .prints("and stored 0");
    drop(idler);

    Run::of(&mut cluster.hotloop("nobody", "")).exits(2).prints("may not list and watch any");
    Run::of(&mut cluster.hotloop("tenant", "")).exits(2).prints("name it with -n");
    Run::of(&mut cluster.hotloop("observer", "-n shpo")).exits(2).says("has no namespace \"shpo\"");
    let kubeconfig = cluster.scratch.read("kubeconfig");
    cluster.scratch.write("expired", kubeconfig.replace(&cluster.token("observer"), "stale"));
    Run::of(&mut cluster.hotloop("observer", "--kubeconfig expired")).exits(2).says("does not accept the credentials");
    cluster.scratch.write("misnamed", kubeconfig.replace("{server:", "{tls-server-name: other.example.com, server:"));
    Run::of(&mut cluster.hotloop("observer", "--kubeconfig misnamed")).exits(2).says("invalid peer certificate");

    let live = Live::of(&mut cluster.hotloop("observer", "--follow -o json"));
    let abandoned = Live::of(&mut cluster.hotloop("admin", "--for 10s"));
    abandoned.message_with("watching");
    await_watch(&cluster, "observer");
    cluster.stop_api_server();
    abandoned.close().exits(2).prints("Connection refused");
    cluster.start_api_server();
    let _fight = actors::fight(&client, "configmaps", "afterwards");
    await_loops(&live, &["afterwards"]);
    let report = live.signal("INT").exits(1).last_json();
    assert_eq!(names(&report["findings"]), ["afterwards"]);
    assert_noted(&report, "changes may be missing");
}
