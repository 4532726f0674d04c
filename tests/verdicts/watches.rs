//! `kubectl get -w`, as documents and as tables.

use serde_json::{Value, json};

use crate::{Input, common, has, only, table};

/// A watch of one Widget, whose revisions hold what `content` gives.
fn watch(count: u32, period: f64, content: impl Fn(u32, &str) -> Value) -> Input {
    Input::default().repeat(count, 0.0, period, |index, time| {
        let mut object = json!({ "apiVersion": "shop.example.com/v1", "kind": "Widget" });
        object.as_object_mut().unwrap().extend(content(index, time).as_object().unwrap().clone());
        for (key, value) in [
            ("name", "cart".to_owned()),
            ("namespace", "shop".to_owned()),
            ("resourceVersion", (100 + index).to_string()),
        ] {
            object["metadata"][key] = value.into();
        }
        json!({ "type": "MODIFIED", "object": object }).to_string()
    })
}

#[test]
fn a_timestamp_that_changes_fast_is_a_loop_and_a_heartbeat_is_not() {
    let stamped = |period: f64| watch(80, period, |_, time| json!({ "status": { "lastSync": time } }));
    has(&stamped(1.0).finding(), json!({ "cause": "timestamp-only", "fields": ["status.lastSync"], "count": 79 }));
    stamped(30.0).is_clean();
}

#[test]
fn values_that_move_between_items_are_no_reordering() {
    let ports = |first: u32| json!({ "spec": { "ports": [{ "name": "a", "port": first }, { "name": "b", "port": 1 - first }] } });
    has(
        &watch(10, 1.0, |index, _| ports(index % 2)).finding(),
        json!({ "cause": null, "fields": ["spec.ports[].port"] }),
    );
}

#[test]
fn the_same_value_in_other_yaml_is_no_change() {
    let scan = |spellings: &[&str]| {
        let revision = |(version, spec): (u32, &&str)| {
            format!(
                "---\napiVersion: a.io/v1\nkind: Widget\nmetadata:\n  name: cart\n  resourceVersion: \"{version}\"\n{spec}\n"
            )
        };
        common::pipe(&["-o", "json"], (1..15).zip(spellings.iter().cycle()).map(revision).collect::<String>())
            .findings()
    };
    let plain = "spec:\n  args:\n  - --to=a:1\n  - b: 'c d'\n    e: {}\n  note: it's \"x\"\n  size: 2";
    for other in [
        "spec: {size: 2, note: 'it''s \"x\"', args: [\"--to=a:1\", {b: c d, e: {}}]}",
        "spec:\n    args:\n        - --to=a:1 # why\n        -   b: c\n               d\n            e: {}\n    \"note\": |-\n      it's \"x\"\n    size: 2",
        "spec:\n  # why\n  args:\n  - --to=a:1\n  - b: &one c d\n    e: {}\n  note: \"it's \\\"x\\\"\"\n  size: 2",
    ] {
        assert_eq!(scan(&[plain, other]), Vec::<Value>::new(), "{other}");
    }
    let long =
        "spec:\n  a: one two\n    - three\n  b: 'it''s: #1\n    of 2'\n  c: |\n    x\n\n     y\n\n  d: |-\n    z";
    let quoted = r#"spec: {a: "one two - three", b: "it's: #1 of 2", c: "x\n\n y\n", d: "z"}"#;
    assert_eq!(scan(&[long, quoted]), Vec::<Value>::new());
    has(&only(scan(&[long, &quoted.replace(r#""z""#, r#""z z""#)])), json!({ "fields": ["spec.d"] }));
    has(&only(scan(&[plain, &plain.replace("size: 2", "size: \"2\"")])), json!({ "fields": ["spec.size"] }));
}

#[test]
fn a_shuffled_list_is_a_loop_and_a_growing_one_is_not() {
    let shuffled = watch(
        10,
        1.0,
        |index, _| json!({ "status": { "refs": if index % 2 == 0 { ["a", "b"] } else { ["b", "a"] } } }),
    );
    has(&shuffled.finding(), json!({ "cause": "list-reordered", "fields": ["status.refs"] }));
    watch(40, 1.0, |index, _| json!({ "status": { "refs": Vec::from_iter(0..index) } })).is_clean();
}

#[test]
fn two_revisions_with_a_shuffled_message_are_a_thin_sign() {
    let pair = watch(
        2,
        1.0,
        |index, _| json!({ "status": { "conditions": [{ "type": "Ready", "status": "False", "message": if index == 0 { "a\nb" } else { "b\na" } }] } }),
    );
    has(
        &pair.finding(),
        json!({ "rule": "flapping-condition", "cause": "message-reordered", "severity": "low", "samples": ["a\nb", "b\na"] }),
    );
}

#[test]
fn managed_fields_name_both_sides_of_a_fight() {
    let fight = |level: fn(u32) -> u32| {
        watch(20, 3.0, move |index, time| {
            let manager = ["gitops", "scaler"][index as usize % 2];
            json!({ "metadata": { "managedFields": [{ "manager": manager, "time": time }] }, "spec": { "level": level(index) } })
        })
    };
    let found = fight(|index| index % 2).finding();
    has(&found, json!({ "rule": "controller-fight", "fields": ["spec.level"], "writers": ["scaler", "gitops"] }));
    fight(|index| index).is_clean();
}

#[test]
fn a_status_that_follows_edits_is_no_loop() {
    watch(
        80,
        3.0,
        |index, _| json!({ "spec": { "size": index.div_ceil(2) }, "status": { "observedGeneration": index / 2 } }),
    )
    .is_clean();
}

#[test]
fn flips_within_one_second_all_count() {
    let flapping = watch(
        200,
        0.4,
        |index, time| json!({ "status": { "conditions": [{ "type": "Ready", "status": if index % 2 == 0 { "True" } else { "False" }, "lastTransitionTime": format!("{}Z", &time[..19]) }] } }),
    );
    has(&flapping.finding(), json!({ "count": 199, "count_unit": "flips" }));
}

#[test]
fn a_new_uid_under_one_name_is_a_recreation() {
    let born = |uid: fn(u32) -> u32| {
        watch(10, 20.0, |index, _| {
            let created = crate::time(f64::from(uid(index)) * 20.0);
            json!({ "metadata": { "uid": uid(index).to_string(), "creationTimestamp": created } })
        })
    };
    has(&born(|index| index).finding(), json!({ "rule": "recreate-loop", "count": 9 }));
    born(|_| 0).is_clean();
}

#[test]
fn leases_are_renewed_by_design() {
    let renewed = |kind: &str| watch(80, 1.0, |_, time| json!({ "kind": kind, "spec": { "renewTime": time } }));
    renewed("Lease").is_clean();
    has(&renewed("Widget").finding(), json!({ "cause": "timestamp-only" }));
}

#[test]
fn a_table_shows_a_phase_going_round_and_folds_the_copies() {
    let header = "NAMESPACE   NAME   DISPLAY   VERSION   REPLACES   PHASE";
    let row = |namespace: &str, index: usize| {
        format!(
            "{namespace}   oven.v1.0.0   Big Oven   1.0.0      {}",
            ["Pending", "InstallReady", "Failed"][index % 3]
        )
    };
    let found = only(table(
        header,
        (0..31).flat_map(|index| [Some(row("shop", index)), (index % 4 != 3).then(|| row("default", index))]).flatten(),
    ));
    has(
        &found,
        json!({ "object": { "kind": "ClusterServiceVersion", "namespace": "shop" }, "cycle": ["Failed", "Pending", "InstallReady"], "count": 10 }),
    );
}

#[test]
fn a_table_tells_a_fight_over_replicas_from_a_rollout() {
    let header = "NAME   READY   UP-TO-DATE   AVAILABLE   AGE";
    has(
        &only(table(header, (0..12).map(|index| format!("web   2/{}   2   2   5m", 2 + index % 2 * 2)))),
        json!({ "fields": ["spec.replicas"] }),
    );
    assert!(
        table(header, (0..60).map(|index| format!("web   {}/9   {}   8   5m", 8 + index % 2, index / 6))).is_empty()
    );
}

#[test]
fn a_table_of_rising_resource_versions_is_a_loop() {
    let rising = |rows: u32| table("NAME   RV", (0..rows).map(|index| format!("cart   {}", 73_000 + index * 7)));
    has(&only(rising(40)), json!({ "rule": "repeated-update", "count": 39 }));
    assert!(rising(10).is_empty());
}

#[test]
fn copies_fold_into_their_original_and_separate_installs_do_not() {
    let going_round = |reason_elsewhere: &str| {
        let revision = |index: usize, namespace: &str, reason: &str| {
            let phase = ["Pending", "InstallReady", "Failed"][index % 3];
            let metadata =
                json!({ "name": "oven.v1.0.0", "namespace": namespace, "resourceVersion": index.to_string() });
            let status = json!({ "phase": phase, "reason": reason, "message": "install failed" });
            format!(
                "{}\n",
                json!({ "apiVersion": "operators.coreos.com/v1alpha1", "kind": "ClusterServiceVersion", "metadata": metadata, "status": status })
            )
        };
        let watch: String =
            (0..20).map(|index| revision(index, "shop", "Own") + &revision(index, "store", reason_elsewhere)).collect();
        common::pipe(&["-o", "json"], watch).findings()
    };
    let found = only(going_round("Copied"));
    assert_eq!((&found["object"]["namespace"], &found["related"][0]["namespace"]), (&json!("shop"), &json!("store")));
    assert_eq!(going_round("Own").len(), 2);
}

#[test]
fn a_value_that_is_cut_in_the_evidence_is_marked() {
    let evidence = |words: usize| {
        let message =
            |index: u32| format!("{}{}", "the oven is cold ".repeat(words), ["still", "again"][index as usize % 2]);
        let finding = watch(60, 1.0, |index, _| json!({ "status": { "message": message(index) } })).finding();
        finding["evidence"][0]["text"].as_str().unwrap().to_owned()
    };
    assert!(evidence(9).contains("cold the oven is … to the oven"), "{}", evidence(9));
    assert!(!evidence(1).contains('…'));
}

#[test]
fn an_endpoint_list_loops_only_if_the_same_pods_come_back() {
    let watch = |pod_of: fn(u32) -> u32| {
        let revision = |second: u32| {
            let manager = json!({ "manager": "kube-controller-manager", "time": common::logs::time(second) });
            let metadata = json!({
                "name": "web", "namespace": "shop", "uid": "u1", "resourceVersion": second.to_string(),
                "managedFields": [manager],
            });
            let pod = json!({ "hostname": "x".repeat(pod_of(second) as usize), "ready": second % 3 == 1, "going": second % 3 == 2 });
            let slice = json!({ "apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "metadata": metadata, "endpoints": [pod] });
            format!("{slice}\n")
        };
        common::pipe(&[], String::from_iter((3..200).map(revision)))
    };
    watch(|second| second / 3).exits(0);
    watch(|_| 1).exits(1);
}
