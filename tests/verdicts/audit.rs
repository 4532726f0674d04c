//! Audit logs.

use serde_json::{Value, json};

use crate::{Input, common, has};

/// A successful update of a ConfigMap by `user`, changed by `edit`.
fn request(user: &str, time: &str, version: u32, edit: impl Fn(&mut Value)) -> String {
    let mut event = json!({
        "kind": "Event", "apiVersion": "audit.k8s.io/v1", "stage": "ResponseComplete", "verb": "update", "stageTimestamp": time,
        "requestURI": "/api/v1/namespaces/shop/configmaps/prices", "user": { "username": user }, "responseStatus": { "code": 200 },
        "objectRef": { "resource": "configmaps", "namespace": "shop", "name": "prices", "resourceVersion": version.to_string() },
    });
    edit(&mut event);
    event.to_string()
}

fn storm(edit: impl Fn(u32, &mut Value)) -> Input {
    Input::default().repeat(60, 0.0, 2.0, |index, time| request("shop", time, index, |event| edit(index, event)))
}

#[test]
fn the_same_resource_version_twice_proves_an_idle_write() {
    let idle = storm(|_, event| event["objectRef"]["resourceVersion"] = "7".into());
    has(
        &idle.finding(),
        json!({ "cause": "no-op-write", "object": { "kind": "ConfigMap", "group": "" }, "writers": ["shop"], "count": 60 }),
    );
    has(&storm(|_, _| {}).finding(), json!({ "cause": null }));
}

#[test]
fn a_scrubbed_id_is_no_sign_of_one_request() {
    has(&storm(|_, event| event["auditID"] = "scrubbed".into()).finding(), json!({ "count": 60 }));
}

#[test]
fn routine_requests_stay_quiet() {
    let edits: [fn(&mut Value); 8] = [
        |event| event["objectRef"]["resource"] = "leases".into(),
        // An account that writes in its own namespace every two seconds renews a lock.
        |event| event["user"]["username"] = "system:serviceaccount:shop:operator".into(),
        |event| {
            (event["objectRef"]["resource"], event["objectRef"]["apiGroup"]) =
                ("subjectaccessreviews".into(), "authorization.k8s.io".into())
        },
        |event| event["requestURI"] = "/api/v1/namespaces/shop/configmaps/prices?dryRun=All".into(),
        |event| event["stage"] = "RequestReceived".into(),
        |event| event["userAgent"] = "kubectl/v1.34.0".into(),
        |event| (event["verb"], event["responseStatus"]["code"]) = ("create".into(), 409.into()),
        |event| (event["verb"], event["responseStatus"]["code"]) = ("delete".into(), 404.into()),
    ];
    for edit in edits {
        storm(|_, event| edit(event)).is_clean();
    }
}

#[test]
fn a_config_map_with_a_lease_of_its_name_is_a_lock() {
    let leases = |event: &mut Value| {
        (event["objectRef"]["resource"], event["objectRef"]["apiGroup"]) =
            ("leases".into(), "coordination.k8s.io".into())
    };
    storm(|_, _| {}).repeat(60, 0.1, 2.0, |index, time| request("shop", time, index, leases)).is_clean();
}

#[test]
fn a_fight_is_found_across_api_servers_and_spares_the_status_writer() {
    let side = |user: &'static str, start: f64, subresource: &'static str| {
        Input::default()
            .repeat(10, start, 60.0, |index, time| {
                request(user, time, index, |event| event["objectRef"]["subresource"] = subresource.into())
            })
            .text()
    };
    let scratch = common::Scratch::new();
    scratch
        .write("a.log", side("gitops", 0.0, ""))
        .write("b.log", side("scaler", 30.0, "scale"))
        .write("c.log", side("reporter", 15.0, "status"));
    let found = scratch.run(&["-o", "json", "a.log", "b.log", "c.log"]).finding();
    has(
        &found,
        json!({ "rule": "controller-fight", "writers": ["gitops", "scaler"], "fields": ["spec.replicas"], "count": 20 }),
    );
    assert!(scratch.run(&["-o", "json", "a.log", "c.log"]).findings().is_empty());
}

#[test]
fn delete_and_create_churn_names_both_users() {
    let verb = |verb: &'static str| move |event: &mut Value| event["verb"] = verb.into();
    let churn = |count: u32| {
        let creates = Input::default().repeat(count, 0.0, 100.0, |_, time| request("shop", time, 0, verb("create")));
        creates.repeat(count, 50.0, 100.0, |_, time| request("janitor", time, 0, verb("delete")))
    };
    has(&churn(8).finding(), json!({ "rule": "recreate-loop", "writers": ["shop", "janitor"], "count": 8 }));
    assert!(churn(3).findings().is_empty());
}

#[test]
fn bodies_give_the_kind_and_the_field() {
    let with_bodies = storm(|index, event| {
        (event["objectRef"]["resource"], event["objectRef"]["apiGroup"]) =
            ("widgets".into(), "shop.example.com".into());
        let metadata = json!({ "name": "prices", "namespace": "shop", "resourceVersion": (index + 1).to_string() });
        event["responseObject"] = json!({ "apiVersion": "shop.example.com/v1", "kind": "Widget", "metadata": metadata, "status": { "seen": event["stageTimestamp"] } });
    });
    has(
        &with_bodies.finding(),
        json!({ "object": { "kind": "Widget" }, "cause": "timestamp-only", "fields": ["status.seen"] }),
    );
    has(
        &storm(|_, event| event["objectRef"]["resource"] = "widgets".into()).finding(),
        json!({ "object": { "kind": null } }),
    );
}

#[test]
fn a_log_and_an_audit_log_make_one_finding_with_one_count() {
    let log = Input::default().klog(58, 0.0, 2.0, |_| "Updating ConfigMap shop/prices".to_owned());
    let scratch = common::Scratch::new();
    scratch.write("audit.log", storm(|_, _| {}).text()).write("operator.log", log.text());
    let found = scratch.run(&["-o", "json", "audit.log", "operator.log"]).finding();
    assert_eq!(found["count"], 60);
    assert!(
        found["evidence"].to_string().contains("audit.log") && found["evidence"].to_string().contains("operator.log")
    );
}

#[test]
fn a_request_that_two_servers_logged_counts_once() {
    let with_second_server = |ids: &'static str| {
        let log = |start: f64, ids: &'static str| {
            Input::default().repeat(60, start, 2.0, |index, time| {
                request("shop", time, index, |event| event["auditID"] = format!("{ids}{index}").into())
            })
        };
        let scratch = common::Scratch::new();
        scratch.write("first.log", log(0.0, "a").text()).write("second.log", log(0.01, ids).text());
        let apart = scratch.run(&["-o", "json", "first.log", "second.log"]).finding();
        assert_eq!(scratch.shell("cat first.log second.log | hotloop -o json").finding()["count"], apart["count"]);
        apart
    };
    has(&with_second_server("a"), json!({ "count": 60 }));
    has(&with_second_server("b"), json!({ "count": 120 }));
}
