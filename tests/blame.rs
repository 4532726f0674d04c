//! Whom a finding is filed against, for what reason, and what a bundle's objects add to it.

mod common;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use common::api::{self, list, to_json, to_yaml};
use common::findings::{scan, scan_folder};
use common::logs::time;
use common::packing::{Files, file, gzip, tar, zip};
use common::{ROOT, Scratch};

const WEBHOOK: &str = "lanterns.example.com.yaml";
const COUNTS: &str = ".v1.admissionregistration.k8s.io.yaml";

/// Ten minutes of these lines.
fn every(seconds: usize, lines: impl Fn(u32) -> String) -> String {
    (0..600).step_by(seconds).map(lines).collect()
}

#[track_caller]
fn says(finding: &Value, key: &str, text: &str) -> bool {
    finding.get(key).unwrap_or_else(|| panic!("no {key} in {finding}")).to_string().contains(text)
}

fn must_gather() -> Files {
    let root = Path::new(ROOT).join("fixtures/must-gather");
    let files = walkdir::WalkDir::new(&root).into_iter().flatten().filter(|found| found.file_type().is_file());
    let read = |path: &Path| Some(file(path.strip_prefix(&root).ok()?.to_str()?, fs::read(path).ok()?));
    files.map(|found| read(found.path()).expect("a fixture")).collect()
}

/// The bundled must-gather, with a change in the file whose path ends so.
fn edited(ending: &str, from: &str, to: &str) -> Files {
    let mut files = must_gather();
    let (_, content) = files.iter_mut().find(|(path, _)| path.ends_with(ending)).expect("such a file");
    let text = String::from_utf8_lossy(content).into_owned();
    assert!(text.contains(from), "{ending} lacks {from}");
    *content = text.replace(from, to).into_bytes();
    files
}

/// A line of a controller-runtime operator about an object in `shop`.
fn logged(second: u32, kind: &str, name: &str, message: &str, more: Value) -> String {
    let line = json!({
        "level": if more.get("error").is_some() { "error" } else { "info" }, "ts": time(second), "msg": message,
        "controller": kind.to_lowercase(), "controllerKind": kind, "namespace": "shop", "name": name,
        "reconcileID": format!("{second:08x}-0000-4000-8000-000000000000"),
    });
    format!("{}\n", with(line, more))
}

/// `target` is `resource/name` in `shop`, and perhaps a subresource. `account` is `namespace:name`.
fn request(second: u32, account: &str, verb: &str, target: &str, more: Value) -> String {
    let parts = Vec::from_iter(target.split('/').chain([""]));
    let user = if account.starts_with("system:") { account.into() } else { format!("system:serviceaccount:{account}") };
    let group = if ["deployments", "replicasets"].contains(&parts[0]) { "apps" } else { "" };
    let event = api::request(&time(second), &user, verb, &format!("{}.{group}/{}", parts[0], parts[2]), parts[1]);
    api::audit_line(with(event, more))
}

fn with(mut object: Value, more: Value) -> Value {
    more.as_object().into_iter().flatten().for_each(|(key, value)| object[key] = value.clone());
    object
}

fn object(kind: &str, name: &str, metadata: Value, status: Value) -> Value {
    let mut object = json!({
        "apiVersion": "example.com/v1", "kind": kind, "metadata": metadata, "spec": { "size": 1 }, "status": status,
    });
    (object["metadata"]["name"], object["metadata"]["namespace"]) = (json!(name), json!("shop"));
    object
}

#[test]
fn request_counts_name_a_silent_rival_in_a_folder_and_in_any_archive() {
    let scratch = Scratch::new();
    let files = must_gather();
    scratch.write_all("folder", &files).write("a.tgz", gzip(tar(&files))).write("a.zip", zip(&files));
    for input in ["folder", "a.tgz", "a.zip"] {
        let finding = scratch.run(&["-o", "json", input]).exits(1).finding();
        assert_eq!(finding["rule"], "controller-fight", "{input}");
        assert_eq!(finding["controller"], "lantern-operator");
        assert_eq!(finding["controller_version"], "lantern.v1.4.0");
        assert!(says(&finding, "controller_image", "registry.example/lantern/operator@sha256:3f1c"), "{finding}");
        assert!(says(&finding, "summary", "probably") && says(&finding, "inferences", "LanternConfig cluster"));
    }
}

#[test]
fn a_rival_is_named_only_when_the_generation_and_one_user_fit() {
    let unclear = scan_folder(&edited(COUNTS, "requestCount: 2\n", "requestCount: 18\n")).finding();
    assert_eq!(unclear["rule"], "repeated-update");
    assert!(says(&unclear, "inferences", "Probably another writer undoes"), "{unclear}");

    for files in [edited(WEBHOOK, "generation: 40", "generation: 21"), edited(WEBHOOK, "metadata:", "metadata: [")] {
        let alone = scan_folder(&files).exits(1).finding();
        assert_eq!((&alone["rule"], &alone["inferences"]), (&json!("repeated-update"), &json!([])));
        assert_eq!(alone["controller_image"], "registry.example/openshift/service-ca:4.16.9");
    }
}

#[test]
fn an_archive_with_more_objects_than_fit_says_so() {
    let filler = |index: u64| {
        let noise = String::from_iter(
            (0..65_536).map(|at| format!("{:x}", xxhash_rust::xxh3::xxh3_64(&(index << 32 | at).to_le_bytes()))),
        );
        file(&format!("namespaces/shop/example.com/widgets/{index}.yaml"), noise)
    };
    let with_filler_first =
        |megabytes| scan(tar(&[Vec::from_iter((0..megabytes).map(filler)), must_gather()].concat()));
    let packed = with_filler_first(13).omits("fit in memory").finding();
    assert_eq!(packed["controller"], "lantern-operator");
    assert_eq!(with_filler_first(36).exits(1).prints("fit in memory").finding()["rule"], "repeated-update");
}

#[test]
fn a_snapshot_alone_is_no_loop() {
    let mut files = edited(WEBHOOK, "generation: 40", "generation: 400000");
    files.retain(|(path, _)| !path.contains("service-ca-controller"));
    assert_eq!(scan_folder(&files).loops(), Vec::<Value>::new());
}

#[test]
fn another_cluster_s_objects_explain_nothing() {
    let mut other = edited("version.yaml", "clusterID: 5f", "clusterID: 6f");
    other.retain(|(path, _)| !path.ends_with(".log"));
    let mut own = must_gather();
    own.retain(|(path, _)| !path.ends_with(WEBHOOK));
    let run = Scratch::new().write_all("one", &own).write_all("two", &other).run(&["-o", "json", "one", "two"]);
    assert_eq!(run.finding()["inferences"], json!([]));
}

#[test]
fn a_generation_that_fits_the_pace_dates_the_loop() {
    let old = |generation: u32| {
        let now = "\"2026-03-01T10:02:00Z\"\n  generation: 40";
        scan_folder(&edited(WEBHOOK, now, &format!("\"2026-02-19T10:02:00Z\"\n  generation: {generation}"))).finding()
    };
    assert!(says(&old(9600), "inferences", "began long before the input does: 9600 generations since 2026-02-19"));
    assert_eq!(old(90)["inferences"], json!([]));
}

#[test]
fn managed_fields_name_a_writer_that_keeps_up_with_the_loop() {
    let with_rival_at = |at: &str| {
        let entry = |name, at| format!("  - manager: {name}\n    operation: Update\n    time: \"{at}\"\n");
        let entries = entry("service-ca", "2026-03-01T10:59:00Z") + &entry("gitops", at);
        let mut files =
            edited(WEBHOOK, "  generation: 40\n", &format!("  generation: 40\n  managedFields:\n{entries}"));
        files.retain(|(path, _)| !path.ends_with(COUNTS));
        scan_folder(&files).finding()
    };
    assert_eq!(with_rival_at("2026-03-01T10:58:59Z")["writers"], json!(["gitops", "service-ca-controller"]));
    assert_eq!(with_rival_at("2026-03-01T10:02:00Z")["rule"], "repeated-update");
}

#[test]
fn a_failing_condition_is_the_reason_for_a_storm() {
    let log = file("operator.log", every(1, |second| logged(second, "Widget", "cart", "Reconciling", json!({}))));
    let widgets = |ready: &str| {
        let condition = json!({ "type": "Ready", "status": ready, "reason": "Quota", "message": "no room for it" });
        let widget = |name| object("Widget", name, json!({}), json!({ "conditions": [condition] }));
        [list(&[widget("other"), widget("cart")])]
    };
    let listings = [
        file("widgets.yaml", to_yaml(&widgets("False"))),
        file("widgets.json", to_json(&widgets("False"))),
        file("namespaces/shop/example.com/widgets.yaml", to_yaml(&widgets("False"))),
    ];
    for listing in listings {
        let finding = scan(tar(&[log.clone(), listing])).finding();
        assert!(says(&finding, "summary", "probably because of this: no room for it"), "{finding}");
        assert!(says(&finding, "inferences", "Ready is False (Quota)"));
    }
    let healthy = scan_folder(&[log, file("widgets.yaml", to_yaml(&widgets("True")))]).finding();
    assert!(!says(&healthy, "summary", "no room"), "{healthy}");
}

#[test]
fn a_failed_install_plan_is_the_reason_for_its_own_operator() {
    let line = |second| {
        let keys = format!("csv=lantern.v1.4.0 id=a{second} namespace=shop phase=Installing");
        format!("time=\"{}\" level=info msg=\"install strategy successful\" {keys}\n", time(second))
    };
    let with_plan = |csv: &str| {
        let plan = format!(
            "apiVersion: operators.coreos.com/v1alpha1\nkind: InstallPlan\nmetadata:\n  name: install-x2kqp\n  namespace: shop\n\
             spec:\n  clusterServiceVersionNames:\n  - {csv}\nstatus:\n  conditions:\n  - message: the role is invalid\n    \
             status: \"False\"\n    type: Installed\n  phase: Failed\n"
        );
        let plan = file("namespaces/shop/operators.coreos.com/installplans/install-x2kqp.yaml", plan);
        scan(tar(&[file("olm.log", every(1, line)), plan])).finding()
    };
    assert!(says(&with_plan("lantern.v1.4.0"), "summary", "probably because of this: the role is invalid"));
    assert_eq!(with_plan("other.v1.0.0")["inferences"], json!([]));
}

#[test]
fn an_owner_folds_into_a_child_whose_loop_it_follows() {
    let findings = |owner: &str, owner_starts: u32| {
        let audit = every(2, |second| {
            let status = request(second, "ops:shop", "update", "widgets/cart/status", json!({}));
            request(second, "ops:shop", "update", "configmaps/settings", json!({}))
                + &request(second + 1, "ops:gitops", "patch", "configmaps/settings", json!({}))
                + if second >= owner_starts { &status } else { "" }
        });
        let owners = json!({ "ownerReferences": [{ "apiVersion": "v1", "kind": "Widget", "name": owner }] });
        let mut child = object("ConfigMap", "settings", owners, json!({ "size": 1 }));
        child["apiVersion"] = json!("v1");
        scan_folder(&[file("audit.log", audit), file("objects.yaml", to_yaml(&[list(&[child])]))]).loops().len()
    };
    assert_eq!([findings("cart", 0), findings("other", 0), findings("cart", 300)], [1, 2, 2]);
}

#[test]
fn a_namesake_folds_only_when_it_keeps_step() {
    let findings = |name: &str, period: usize| {
        let fight = every(2, |second| {
            request(second, "ops:shop", "update", "services/cart", json!({}))
                + &request(second + 1, "ops:gitops", "patch", "services/cart", json!({}))
        });
        let status =
            every(period, |second| request(second, "ops:shop", "update", &format!("widgets/{name}/status"), json!({})));
        scan_folder(&[file("a.log", fight), file("b.log", status)]).loops().len()
    };
    assert_eq!([findings("cart", 1), findings("cart", 3), findings("till", 1)], [1, 2, 2]);
}

#[test]
fn a_replica_set_whose_pods_keep_coming_replaces_them() {
    let finding = |arrival: fn(u32) -> u32, is_scaled: bool| {
        let audit = every(3, |second| {
            let letters =
                [second % 20, second / 20 % 20, second / 400].map(|at| b"bcdfghjklmnpqrstvwxz"[at as usize] as char);
            let pod = format!("pods/cart-6bb5b87d6c-zz{}/status", String::from_iter(letters));
            let write =
                |user, part| request(second, user, "update", &format!("replicasets/cart-6bb5b87d6c{part}"), json!({}));
            let scaling = if is_scaled && second % 24 == 0 {
                write("kube-system:deployment-controller", "")
            } else {
                String::new()
            };
            request(arrival(second), "system:node:a", "patch", &pod, json!({}))
                + &write("kube-system:replicaset-controller", "/status")
                + &scaling
        });
        scan(audit).finding()
    };
    let replaced = finding(|second| second, false);
    assert_eq!((&replaced["rule"], &replaced["count"]), (&json!("recreate-loop"), &json!(200)));
    assert!(says(&replaced, "summary", "probably") && says(&replaced, "inferences", "200 new ones"));
    assert_eq!(finding(|second| second / 30, false)["rule"], "repeated-update", "a scale-up");
    assert_eq!(finding(|second| second, true)["rule"], "repeated-update", "a rollout");
}

#[test]
fn the_one_who_creates_is_filed_against_when_the_collector_deletes() {
    let deleted_by = |deleter: &str| {
        let turn = |second| {
            request(second, "ops:copier", "create", "configmaps/copy", json!({}))
                + &request(second + 1, deleter, "delete", "configmaps/copy", json!({}))
        };
        scan(every(2, turn)).finding()
    };
    let collected = deleted_by("kube-system:generic-garbage-collector");
    assert_eq!(collected["controller"], "copier");
    assert!(says(&collected, "summary", "; kube-system:generic-garbage-collector deletes it"));
    let pruned = deleted_by("ops:pruner");
    assert!(pruned["controller"].is_null() && says(&pruned, "summary", "; ops:pruner deletes it"), "{pruned}");
}

#[test]
fn a_fight_through_scale_or_over_status_names_both_sides_with_a_log_too() {
    let log = every(2, |second| logged(second, "Deployment", "cart", "Updating status", json!({})));
    let fight = |ours: &str, rival: &str, theirs: &str| {
        let audit = every(2, |second| {
            request(second, "ops:gitops", "update", &format!("deployments/cart{ours}"), json!({}))
                + &request(second + 1, rival, "update", &format!("deployments/cart{theirs}"), json!({}))
        });
        scan_folder(&[file("audit.log", audit), file("operator.log", &log)]).finding()
    };
    let scaled = fight("", "kube-system:horizontal-pod-autoscaler", "/scale");
    assert_eq!((&scaled["rule"], &scaled["controller"]), (&json!("controller-fight"), &json!("gitops")));
    let status = fight("/status", "ops:other", "/status");
    assert!(says(&status, "summary", "fought over by ops:other and ops:gitops: its status"), "{status}");
}

#[test]
fn a_webhook_that_mutates_each_write_is_named() {
    let finding = |mutated: bool| {
        let note = json!({ "configuration": "c", "webhook": "mirror.example.com", "mutated": mutated }).to_string();
        let more = json!({ "annotations": { "mutation.webhook.admission.k8s.io/round_0_index_1": note } });
        scan(every(2, |second| request(second, "ops:shop", "update", "deployments/cart", more.clone()))).finding()
    };
    let undone = finding(true);
    assert!(
        says(&undone, "summary", "mutated by mirror.example.com") && says(&undone, "inferences", "Probably a webhook")
    );
    assert!(!finding(false).to_string().contains("mirror.example.com"));
}

#[test]
fn writes_that_the_server_refuses_are_not_rewrites() {
    let finding = |code: u32| {
        let status = json!({ "responseStatus": { "code": code, "message": "spec.selector: field is immutable" } });
        let audit = every(2, |second| request(second, "ops:shop", "update", "deployments/cart", status.clone()));
        let log = every(2, |second| logged(second, "Deployment", "cart", "Updating Deployment", json!({})));
        scan_folder(&[file("audit.log", audit), file("operator.log", log)]).finding()
    };
    assert!(says(&finding(422), "summary", "fails again and again: spec.selector: field is immutable"));
    assert!(says(&finding(200), "summary", "is rewritten"));
}

#[test]
fn ids_that_take_turns_are_a_fight_and_new_ones_are_volatile() {
    let finding = |id: fn(u32) -> u32| {
        let revision = |second: u32| {
            let manager = json!({ "manager": format!("writer-{}", second / 3 % 2), "time": time(second) });
            let value = format!("{:08x}-52aa-4f0e-8d27-6a9b3c4d5e6f", 0x0b7e_6c1d + id(second / 3));
            let metadata = json!({
                "uid": "u", "resourceVersion": second.to_string(), "managedFields": [manager], "annotations": { "owner": value },
            });
            format!("{}\n", object("Widget", "cart", metadata, json!({})))
        };
        scan(every(3, revision)).finding()
    };
    let (turns, fresh) = (finding(|step| step % 2), finding(|step| step));
    assert_eq!((&turns["rule"], &turns["cause"]), (&json!("controller-fight"), &Value::Null));
    assert_eq!((&fresh["rule"], &fresh["cause"]), (&json!("repeated-update"), &json!("volatile-message")));
}

#[test]
fn a_field_that_is_dropped_is_not_one_that_is_defaulted() {
    let cause = |field: &str, live: &str, wanted: &str| {
        let diff = format!(
            "  &v1.Service{{\n  \tSpec: v1.ServiceSpec{{\n- \t\t{field}: {live},\n+ \t\t{field}: {wanted},\n  \t}},\n  }}"
        );
        let line = |second| {
            let message = json!(format!("updated service shop/cart: {diff}"));
            format!("time=\"{}\" level=info msg={message}\n", time(second))
        };
        scan(every(10, line)).finding()["cause"].take()
    };
    assert_eq!(cause("TrafficDistribution", "nil", "&\"PreferClose\""), "dropped-field");
    assert_eq!(cause("SessionAffinity", "\"None\"", "\"\""), "server-defaults");
    assert_eq!(cause("SessionAffinity", "\"\"", "\"None\""), "server-defaults", "sides in the other order");
    assert_eq!(cause("PublishNotReadyAddresses", "false", "true"), Value::Null, "somebody sets it back");
}

#[test]
fn the_logged_reason_stays_in_the_headline_when_a_watch_shows_only_timestamps() {
    let log =
        every(2, |second| logged(second, "Widget", "cart", "Updating status", json!({ "reason": "WrongIssuer" })));
    let watch = every(2, |second| {
        let metadata = json!({ "uid": "u", "resourceVersion": second.to_string() });
        format!("{}\n", object("Widget", "cart", metadata, json!({ "issuedAt": time(second) })))
    });
    for files in [&[file("a.log", &log)][..], &[file("a.log", &log), file("b.json", watch)]] {
        let finding = scan_folder(files).finding();
        assert!(says(&finding, "summary", "WrongIssuer"), "{finding}");
    }
}
