//! Loops that show in the shape of the repetition, and the progress that looks like them.

use serde_json::json;

use crate::{Input, common, has, only, scan, table, widget};

#[test]
fn the_same_step_again_means_that_something_undoes_it() {
    let log = |step: fn(u32) -> String| {
        Input::default().klog(20, 0.0, 300.0, |pass| format!(r#""Updated {}" {}"#, step(pass), widget("cart", pass)))
    };
    has(&log(|_| "workers from 18 to 40".to_owned()).finding(), json!({ "rule": "repeated-update", "count": 20 }));
    has(&log(|_| "image shop/cart:v1.2 to shop/cart:v1.2.0".to_owned()).finding(), json!({ "severity": "medium" }));
    log(|pass| format!("workers from {pass} to {}", pass + 1)).is_clean();
    log(|pass| format!("image shop/cart:v1.{pass}.0 to shop/cart:v1.{}.0", pass + 1)).is_clean();
}

#[test]
fn a_new_revision_each_time_is_progress() {
    let log = |revision: fn(u32) -> u32| {
        Input::default().klog(12, 0.0, 400.0, |pass| {
            format!(r#""Upgrading the release" {} revision="main@sha1:{:040x}""#, widget("cart", pass), revision(pass))
        })
    };
    has(&log(|_| 0xabc).finding(), json!({ "count": 12 }));
    log(|pass| 0xabc + pass).is_clean();
}

#[test]
fn passes_back_to_back_need_no_more_than_an_excerpt() {
    let log = |length: f64| {
        Input::default()
            .klog(18, 0.0, 0.8, |_| "Syncing Gateway shop/edge".to_owned())
            .klog(18, length, 0.8, |_| "Finished syncing Gateway shop/edge".to_owned())
    };
    has(&log(0.75).finding(), json!({ "basis": "never-idle", "severity": "high" }));
    log(0.02).is_minor();
}

#[test]
fn retries_that_end_well_are_no_loop() {
    let failing = Input::default()
        .klog(40, 0.0, 2.0, |_| r#""Sync failed" err="role is not bound" widget="shop/cart""#.to_owned())
        .lasting(85.0);
    has(&failing.finding(), json!({ "rule": "requeue-storm" }));
    failing.klog(1, 81.0, 1.0, |_| r#""Updated the role" widget="shop/cart""#.to_owned()).is_clean();
}

#[test]
fn what_a_pass_names_on_its_way_is_a_part_of_its_storm() {
    let passes = Input::default().klog(200, 0.0, 0.5, |_| "Reconciling Widget shop/cart".to_owned());
    let mentions = |count: u32, period: f64| {
        passes.clone().klog(count, 0.1, period, |_| "Read the address of Ingress shop/edge".to_owned())
    };
    has(&mentions(200, 0.5).finding(), json!({ "object": { "name": "cart" } }));
    assert_eq!(mentions(500, 0.2).findings().len(), 2);
}

#[test]
fn a_pod_that_keeps_its_name_loops_when_its_lives_are_short() {
    let lives = |age: &'static str| {
        let rows = (0..9).flat_map(|_| [("Running", age), ("Terminating", age), ("Pending", "0s")]);
        table(
            "NAME    READY   STATUS        RESTARTS   AGE",
            rows.map(|(status, age)| format!("db-0    1/1     {status:13} 0          {age}"))
                .chain(["db-0    1/1     Running       0          9s".to_owned()]),
        )
    };
    has(&only(lives("95s")), json!({ "rule": "recreate-loop", "severity": "medium", "count": 9 }));
    assert!(lives("2d").iter().all(|finding| finding["severity"] == "low"));
}

#[test]
fn a_column_that_alternates_is_a_flap_unless_each_turn_brings_a_new_digest() {
    let builds = |digest: fn(u32) -> u32| {
        let row = |turn: u32| {
            format!(
                "cart   shop/cart@sha256:{:064x}   {}",
                0xabc + digest(turn / 2),
                ["True", "Unknown"][turn as usize % 2]
            )
        };
        table(&format!("NAME   {:84}READY", "IMAGE"), (0..30).map(row))
    };
    has(&only(builds(|_| 0)), json!({ "rule": "flapping-condition" }));
    assert_eq!(builds(|build| build).len(), 0);
}

#[test]
fn an_events_table_is_timed_by_its_ages() {
    let seen = |length: &str| {
        let age = format!("2s (x41 over {length})");
        let row = format!("{age:20}Normal   Updated   widget/cart   Settings were updated");
        table(&format!("{:20}TYPE     REASON    OBJECT        MESSAGE", "LAST SEEN"), [row].into_iter())
    };
    has(&only(seen("82s")), json!({ "object": { "name": "cart" }, "period_seconds": 2.0 }));
    assert_eq!(seen("41d").len(), 0);
}

#[test]
fn one_event_with_a_large_count_is_no_progress() {
    let row =
        |count: u32| format!("4s (x{count} over 22m)   Normal   Updated   widget/cart   Spec has drifted, updating");
    let seen = |count: u32| {
        table(
            &format!(
                "{:width$}TYPE     REASON    OBJECT        MESSAGE",
                "LAST SEEN",
                width = row(count).find("Normal").unwrap()
            ),
            [row(count)].into_iter(),
        )
    };
    has(&only(seen(1184)), json!({ "count": 1184 }));
    assert_eq!(seen(2).len(), 0);
}

#[test]
fn members_that_come_and_go_with_the_size_of_their_set_are_no_loop() {
    let seen = |is_scaled: bool| {
        let rows = (0..30).flat_map(|turn: usize| {
            let member = format!("arena-blue-x{}{}kz", &"bcdfgh"[turn / 5..][..1], &"24567"[turn % 5..][..1]);
            let scaled = format!(
                "Scaling   fleet/shop   Scaling GameSet arena-blue from {} to {}",
                9 + turn % 17,
                8 + turn % 17
            );
            let [created, deleted] =
                ["Created", "Deleted"].map(|verb| format!("{verb}   fleet/shop   {verb} pod: {member}"));
            [Some(created), Some(deleted), is_scaled.then_some(scaled)]
        });
        table(
            "LAST SEEN   TYPE     REASON    OBJECT       MESSAGE",
            rows.flatten().map(|row| format!("5m          Normal   {row}")),
        )
    };
    has(&only(seen(false)), json!({ "rule": "recreate-loop" }));
    assert_eq!(seen(true), Vec::<serde_json::Value>::new());
}

#[test]
fn a_row_that_comes_again_and_again_is_pointed_out_before_it_gates() {
    let revisions = |count: u32| {
        table(
            "NAME   PORT(S)          AGE",
            (0..=count).map(|turn| format!("cart   80:{}/TCP     16m", 30000 + turn * 7)),
        )
    };
    assert_eq!(revisions(12).len(), 0);
    has(&only(revisions(22)), json!({ "severity": "low" }));
    has(&only(revisions(40)), json!({ "severity": "medium" }));
}

#[test]
fn an_object_that_was_quiet_among_very_many_keeps_its_count() {
    let pass = |name: &str| format!("Reconciling Widget shop/{name}");
    let log = Input::default()
        .klog(3, 0.0, 0.5, |_| pass("cart"))
        .klog(160_000, 1.1, 0.000_001, |other| pass(&format!("w{other}x")))
        .klog(200, 1.5, 0.5, |_| pass("cart"));
    has(&log.finding(), json!({ "count": 203, "first_seen": "2026-03-01T10:00:00Z" }));
}

#[test]
fn a_deployment_that_gets_one_replica_set_after_another_loops() {
    let seen = |sets: usize| {
        let row = |pod: usize| {
            let set = format!("cart-5d8f7c6b{}{}", &"456789"[pod % sets / 6..][..1], &"456789"[pod % sets % 6..][..1]);
            format!("5m          Normal   SuccessfulCreate   replicaset/{set}   Created pod: {set}-x7k2p")
        };
        table(&format!("LAST SEEN   TYPE     REASON             {:29}MESSAGE", "OBJECT"), (0..30).map(row))
    };
    has(
        &only(seen(30)),
        json!({ "object": { "kind": "Deployment", "name": "cart" }, "count": 30, "severity": "medium" }),
    );
    assert_eq!(seen(5).len(), 0);
}

#[test]
fn a_loop_is_found_among_many_objects_that_appear_once() {
    let once = |index: u32| {
        format!("2025-03-04T10:00:01Z\tINFO\tReconciling\t{{\"namespace\": \"shop\", \"name\": \"order-{index}\"}}\n")
    };
    let [before, after] = [0..10_000, 10_000..20_000].map(|indexes| String::from_iter(indexes.map(once)));
    let log = before + &common::findings::fixture_text("deleted-object.log") + &after;
    has(&scan(log).exits(1).finding(), json!({ "object": { "name": "lantern.v1.4.0" } }));
}
