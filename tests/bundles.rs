//! Folders and archives, as the tools that gather a cluster lay them out.

mod common;

use std::io::Write;

use common::envelopes::Envelope;
use common::findings::{assert_all_give, fixture_text, scan, scan_folder};
use common::loggers::{self, Logger, RETRIES, Record, START, ZapTime};
use common::packing::{Files, file, gzip, tar, xz, zip, zstd};
use common::{Run, Scratch, api, fixture, names};
use serde_json::{Value, json};

const LOGS: &str = "image/namespaces/ops/pods/shop-operator-x7k2p/manager/manager/logs";
const POD_FOLDER: &str = "ops_shop-operator-x7k2p_0d6c2f9a-41b7-4c1e-8a35-7e9f0b2d4c68/manager";

fn log(envelope: Envelope, records: &[Record]) -> String {
    envelope.log(records, &[Logger::KlogStructured])
}

fn cluster_version(id: &str, version: &str) -> Value {
    json!({
        "apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": { "name": "version" },
        "spec": { "clusterID": id }, "status": { "desired": { "version": version } },
    })
}

/// One container's history in five files that overlap, and Events with a second loop.
fn must_gather(cluster_id: &str) -> Files {
    let records = loggers::looping(START);
    let version = api::to_yaml(&[cluster_version(cluster_id, "4.16.3")]);
    vec![
        file("image/cluster-scoped-resources/config.openshift.io/clusterversions/version.yaml", version),
        file("image/namespaces/ops/core/events.yaml", api::to_yaml(&[api::list(&api::events())])),
        file(&format!("{LOGS}/current.insecure.log"), log(Envelope::Timestamps, &records[80..])),
        file(&format!("{LOGS}/current.log"), log(Envelope::Timestamps, &records[80..100])),
        file(&format!("{LOGS}/previous.insecure.log"), ""),
        file(&format!("{LOGS}/previous.log"), log(Envelope::Timestamps, &records[30..80])),
        file(&format!("{LOGS}/rotated/0.log.20250304-100140"), log(Envelope::Cri, &records[..40])),
        file(&format!("{LOGS}/rotated/0.log.20250304-100140.gz"), gzip(log(Envelope::Cri, &records[..40]))),
        file("event-filter.html", "<html>\n<body>Events</body>\n</html>\n"),
        file("timestamp", "2025-03-04 10:05:00.12 +0000 UTC m=+0.1\n"),
    ]
}

/// Asserts that the looping Widget is found once, whole, and in its pod.
#[track_caller]
fn assert_stuck(run: &Run) -> Value {
    let report = run.json();
    let findings = report["findings"].as_array().expect("a list of findings");
    let stuck: Vec<&Value> = findings.iter().filter(|finding| finding["object"]["name"] == "stuck").collect();
    let facts = stuck.iter().map(|found| json!([found["count"], found["ongoing"], found["pod"], found["controller"]]));
    assert_eq!(
        Value::from_iter(facts),
        json!([[RETRIES, true, "ops/shop-operator-x7k2p", "shop-operator"]]),
        "{report:#}"
    );
    assert_eq!(report["coverage"]["blockers"], json!([]));
    stuck[0].clone()
}

#[test]
fn a_must_gathers_logs_are_one_history_with_overlaps_counted_once() {
    let run = scan_folder(&must_gather("one")).exits(1);
    assert_eq!(assert_stuck(&run)["first_seen"], "2025-03-04T10:00:01Z");
    assert_eq!(run.json()["cluster"], json!({ "id": "one", "version": "4.16.3" }));
    assert_eq!(run.loops().len(), 2);
}

#[test]
fn count_takes_overlapping_logs_once() {
    let scratch = Scratch::new();
    scratch.write_all("bundle", &must_gather("one"));
    let run = scratch.run(&["count", "bundle"]);
    let row = run.stdout.lines().find(|row| row.contains("stuck") && row.contains("error"));
    assert_eq!(row.and_then(|row| row.split_whitespace().next()), Some(&*RETRIES.to_string()), "{}", run.stdout);
}

#[test]
fn a_loop_that_stopped_long_before_the_gather_is_over() {
    let mut files = must_gather("one");
    files.push(file("timestamp", "2025-03-04 13:00:00.12 +0000 UTC m=+0.1\n"));
    assert_eq!(Vec::from_iter(scan_folder(&files).findings().iter().map(|found| &found["ongoing"])), [false, false]);
}

#[test]
fn every_archive_format_gives_the_findings_of_the_folder() {
    let files = must_gather("one");
    let (plain, (first, second)) = (tar(&files), files.split_at(4));
    let reversed: Files = files.iter().rev().cloned().collect();
    let from_windows: Files = files.iter().map(|(path, content)| file(&path.replace('/', "\\"), content)).collect();
    let archives = [
        ("tar", plain.clone()),
        ("tar.gz", gzip(&plain)),
        ("tar.xz", xz(&plain)),
        ("tar.zst", zstd(&plain)),
        ("zip", zip(&files)),
        ("zip from Windows", zip(&from_windows)),
        ("reversed", tar(&reversed)),
        ("gzip twice", gzip(gzip(&plain))),
        ("gzip in two members", [gzip(&plain[..5000]), gzip(&plain[5000..])].concat()),
        ("gzip padded by BSD tar", [gzip(&plain), vec![0; 7000]].concat()),
        ("two tars joined", [tar(first), tar(second)].concat()),
        ("tar in zip", zip(&[file("case/upload.tgz", gzip(&plain))])),
        ("zip in tar", xz(tar(&[file("case/upload.zip", zip(&files))]))),
    ];
    let scratch = Scratch::new();
    let cases = archives.iter().flat_map(|(name, bytes)| {
        let misnamed = scratch.write("upload.log", bytes).run(&["-o", "json", "upload.log"]);
        [(name.to_string(), misnamed), (format!("{name} on stdin"), scan(bytes))]
    });
    let essence = |run: Run| json!([run.outcome(), run.json()["cluster"], run.damaged(), assert_stuck(&run)["id"]]);
    assert_all_give(&essence(scan_folder(&files)), cases.map(|(name, run)| (name, essence(run))));
}

#[test]
fn evidence_names_the_file_inside_the_archive() {
    let inside = tar(&[file("./logs/olm.log", fixture_text("csv-flap.log"))]);
    let run = Scratch::new().write("case.zip", zip(&[file("a.tgz", gzip(inside))])).run(&["-o", "json", "case.zip"]);
    assert_eq!(run.finding()["evidence"][0]["source"], "case.zip/a.tgz/logs/olm.log");
}

#[test]
fn gather_extra_takes_the_year_from_its_lists() {
    let records = loggers::looping(START);
    let run = scan_folder(&[
        file("clusterversion.json", api::to_json(&[api::list(&[cluster_version("one", "4.17.0")])])),
        file("events.json", api::to_json(&[api::list(&api::events())])),
        file("pods/ops_shop-operator-x7k2p_manager.log.gz", gzip(log(Envelope::Bare, &records[60..]))),
        file("pods/ops_shop-operator-x7k2p_manager_previous.log", gzip(log(Envelope::Bare, &records[..60]))),
        file("nodes/n1/audit.gz", gzip("type=SERVICE_START msg=audit(1741082400.120:77): pid=1 uid=0\n")),
    ]);
    assert_eq!(assert_stuck(&run)["last_seen"], "2025-03-04T10:04:56Z");
    assert_eq!(run.json()["cluster"]["version"], "4.17.0");
}

#[test]
fn the_audit_logs_of_all_servers_are_one_history() {
    let mut lines = api::audit("services", &api::tug_of_war());
    lines.iter_mut().for_each(|line| *line = line.replace("responseObject", "unlogged"));
    let share = |server: usize| gzip(lines.iter().skip(server).step_by(2).cloned().collect::<String>());
    let archive = gzip(tar(&[
        file("./audit_logs/kube-apiserver/n1-audit.log.gz", share(0)),
        file("./audit_logs/kube-apiserver/n2-audit.log.gz", share(1)),
        file("./audit_logs/kube-apiserver.audit_logs_listing", "n1 audit.log\nn2 audit.log\n"),
    ]));
    let run = scan(archive).exits(1);
    assert_eq!(run.loops(), scan(lines.concat()).loops());
    assert_eq!(run.finding()["rule"], "controller-fight");
}

/// The files of `kubectl cluster-info dump`, in the order in which it prints them. Its lists are typed, so the items
/// have no kind, and in JSON the keys come in the order of Go's structs.
fn cluster_info_dump(is_yaml: bool) -> Files {
    let typed_list = |kind: &str, mut items: Vec<Value>| {
        for item in &mut items {
            item.as_object_mut().expect("an object").retain(|key, _| key != "kind" && key != "apiVersion");
        }
        if is_yaml {
            let list =
                json!({ "apiVersion": "v1", "items": items, "kind": kind, "metadata": { "resourceVersion": "9" } });
            return format!("{}{}", if kind == "NodeList" { "" } else { "---\n" }, api::to_yaml(&[list]));
        }
        // The keys get a prefix that sorts them as Go prints them.
        for item in items.iter_mut().filter_map(Value::as_object_mut) {
            let metadata = item.remove("metadata").expect("metadata");
            item.insert("1.metadata".into(), metadata);
        }
        api::to_json(&[json!({ "1.kind": kind, "2.apiVersion": "v1", "items": items })])
            .replace("\"1.", "\"")
            .replace("\"2.", "\"")
    };
    let node = json!({ "metadata": { "name": "n1" }, "status": { "nodeInfo": { "kubeletVersion": "v1.31.2" } } });
    let section = |container: &str, log: &str| {
        let marker = |word| format!("==== {word} logs for container {container} of pod ops/shop-operator-x7k2p ====\n");
        marker("START") + log + &marker("END")
    };
    let logs = section("init", "apiVersion: v1\nkind: [a template")
        + &section("manager", &log(Envelope::Bare, &loggers::looping(START)));
    vec![
        file("nodes.out", typed_list("NodeList", vec![node])),
        file("ops/events.out", typed_list("EventList", api::events())),
        file("ops/services.out", typed_list("ServiceList", Vec::new())),
        file("ops/pods.out", typed_list("PodList", vec![json!({ "metadata": { "name": "shop-operator-x7k2p" } })])),
        file("ops/shop-operator-x7k2p/logs.txt", logs),
        file("shop/events.out", typed_list("EventList", Vec::new())),
    ]
}

#[test]
fn a_cluster_info_dump_is_read_as_a_folder_and_as_one_stream() {
    let expected = scan_folder(&must_gather("one")).loops();
    for is_yaml in [false, true] {
        let files = cluster_info_dump(is_yaml);
        let stream: String = files.iter().map(|(_, content)| String::from_utf8_lossy(content)).collect();
        let from_windows = format!("> kubectl cluster-info dump\n{stream}").replace('\n', "\r\n");
        for run in [scan_folder(&files), scan(&stream), scan(from_windows)] {
            assert_eq!(assert_stuck(&run)["last_seen"], "2025-03-04T10:04:56Z");
            assert_eq!(run.loops(), expected, "YAML: {is_yaml}");
            assert_eq!(run.json()["cluster"], json!({ "id": null, "version": "v1.31.2" }));
        }
    }
}

#[test]
fn a_nodes_log_folder_is_read_once_despite_its_links() {
    let records = loggers::looping(START);
    let scratch = Scratch::new();
    scratch.write(&format!("log/pods/{POD_FOLDER}/0.log.20250304-100230.gz"), gzip(log(Envelope::Cri, &records[..60])));
    scratch.write(&format!("log/pods/{POD_FOLDER}/1.log"), log(Envelope::CriPartial, &records[60..]));
    let link = format!(
        "mkdir log/containers; ln -s ../pods/{POD_FOLDER}/1.log log/containers/shop-operator-x7k2p_ops_manager-0a1b.log"
    );
    scratch.shell(&link).exits(0);
    assert_stuck(&scratch.run(&["-o", "json", "log"]).omits("log/containers"));
    assert_eq!(scratch.run(&["-o", "json", "log/containers"]).finding()["pod"], "ops/shop-operator-x7k2p");
}

fn kind_export() -> Files {
    let log = log(Envelope::Cri, &loggers::looping(START));
    vec![
        file("kind-version.txt", "kind v0.24.0 go1.22.6 linux/amd64\n"),
        file("kind-control-plane/kubernetes-version.txt", "v1.31.0"),
        file("kind-worker/kubernetes-version.txt", "v1.31.0"),
        file("kind-worker/inspect.json", "[\n    {\n        \"Id\": \"0a1b\"\n    }\n]\n"),
        file("kind-worker/containers/shop-operator-x7k2p_ops_manager-0a1b.log", &log),
        file(&format!("kind-worker/pods/{POD_FOLDER}/0.log"), &log),
    ]
}

#[test]
fn the_two_copies_of_a_log_in_a_kind_export_count_once() {
    let run = scan_folder(&kind_export());
    assert_stuck(&run);
    assert_eq!(run.json()["cluster"]["version"], "v1.31.0");
}

#[test]
fn two_clusters_never_merge() {
    let pairs = [
        (must_gather("one"), must_gather("two")),
        (kind_export(), kind_export()),
        (cluster_info_dump(false), cluster_info_dump(true)),
    ];
    for (east, west) in pairs {
        let scratch = Scratch::new();
        scratch.write_all("east", &east).write("west.tgz", gzip(tar(&west)));
        let report = scratch.run(&["-o", "json", "east", "west.tgz"]).prints("2 clusters").json();
        assert_eq!(names(&report["findings"]).into_iter().filter(|name| *name == "stuck").count(), 2);
    }
}

#[test]
fn two_gathers_of_one_cluster_merge() {
    let scratch = Scratch::new();
    scratch.write_all("first", &must_gather("one")).write_all("second", &must_gather("one"));
    assert_stuck(&scratch.run(&["-o", "json", "first", "second"]));
}

#[test]
fn its_own_artifacts_are_not_read_back() {
    let scratch = Scratch::new();
    scratch.write_all("bundle", &must_gather("one"));
    let before = scratch.run(&["-o", "json", "--artifact-dir", "bundle/out", "bundle"]).exits(1);
    assert!(scratch.path("bundle/out/hotloop.json").exists());
    let after = scratch.run(&["-o", "json", "bundle"]).omits("bundle/out");
    assert_eq!(after.json()["findings"], before.json()["findings"]);
}

#[test]
fn a_nodes_hardware_dumps_are_skipped_and_its_journal_is_read() {
    let looping = log(Envelope::Bare, &loggers::looping(START));
    scan_folder(&[file("nodes/n1/dmesg", looping.clone())]).exits(2);
    scan_folder(&[file("nodes/n1/n1_logs_kubelet", looping.clone())]).exits(1);
}

#[test]
fn an_old_dump_has_lists_without_kinds() {
    let nodes = format!("{{\n    \"selfLink\": \"/api/v1/nodes\",\n    \"Items\": [\"{}\"]\n}}\n", "x".repeat(40_000));
    let marker = |word: &str| format!("==== {word} logs for container manager of pod ops/op-0 ====\n");
    let dump = nodes
        + &marker("START")
        + &Envelope::Bare.looping(START, &[Logger::ZapJson(ZapTime::Rfc3339)])
        + &marker("END");
    assert_eq!(scan(dump).finding()["pod"], "ops/op-0");
}

#[test]
fn an_insights_archive_names_pods_and_the_cluster() {
    let version = json!({
        "metadata": { "name": "version", "ownerReferences": [{ "apiVersion": "v1", "name": "a" }] },
        "spec": { "clusterID": "c1" }, "status": { "desired": { "version": "4.16.2" } },
    });
    for path in [
        "config/pod/ops/logs/op-0/manager_current.log",
        "conditional/namespaces/ops/pods/op-0/containers/manager/logs/last.log",
    ] {
        let files = [
            file("config/version.json", format!("{version:#}")),
            file(path, Envelope::Bare.looping(START, &[Logger::ZapJson(ZapTime::Rfc3339)])),
        ];
        let run = scan(tar(&files));
        assert_eq!([&run.finding()["pod"], &run.json()["cluster"]["version"]], ["ops/op-0", "4.16.2"]);
        assert_eq!(run.finding()["controller"], "op-0");
    }
}

#[test]
fn zstd_may_have_a_long_window() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).expect("an encoder");
    encoder.window_log(28).and_then(|()| encoder.write_all(&fixture("csv-flap-healthy.log"))).expect("room in memory");
    scan(encoder.finish().expect("room in memory")).exits(0);
}
