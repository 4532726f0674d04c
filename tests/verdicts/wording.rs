//! The words of programs that have no profile, read by class.

use serde_json::json;

use crate::{Input, has, widget};

/// One line in each of 12 passes, ten minutes apart.
fn slowly(message: &str) -> Input {
    Input::default().klog(12, 0.0, 600.0, |pass| format!(r#""{message}" {}"#, widget("cart", pass)))
}

#[track_caller]
fn gates_on(input: &Input, name: &str) {
    let found = input.finding();
    assert_eq!((found["object"]["name"].as_str(), found["severity"] != "low"), (Some(name), true), "{found:#}");
}

#[test]
fn a_disruptive_act_or_an_asserted_difference_is_a_loop_at_any_pace() {
    for message in [
        "Restarting the broker",
        "Drift detected",
        "Spec does not match, updating",
        "running upgrade",
        "Resource is out of sync",
        "Compared it, spec equal: true, annotations equal: false, labels equal: true",
        "Not found, creating it",
        "Certificate is not valid, reissuing",
    ] {
        gates_on(&slowly(message), "cart");
    }
}

#[test]
fn a_denial_covers_its_own_clause_only() {
    gates_on(&slowly("No annotation is set, restarting the broker"), "cart");
    for message in [
        "No restart is needed",
        "No drift detected",
        "Drift detected, skipping",
        "Checking whether to restart the broker",
        "Needs restart: false",
        "running dry-run upgrade",
        "Successfully rolled out",
        "Restarting the watch",
        "Compared it, spec equal: true, labels equal: true",
    ] {
        slowly(message).is_clean();
    }
}

#[test]
fn a_weak_verb_needs_neighbours_that_do_without_it() {
    let fleet = |writers: &'static [&str]| {
        ["cart", "pay", "mail", "ship", "stock"].iter().fold(Input::default(), |log, name| {
            log.klog(20, 0.0, 300.0, |pass| {
                let step = if writers.contains(name) { "Updating the settings" } else { "Looked at the settings" };
                format!(r#""{step}" {}"#, widget(name, pass))
            })
        })
    };
    gates_on(&fleet(&["cart"]), "cart");
    fleet(&["cart", "pay", "mail", "ship", "stock"]).is_clean();
}

#[test]
fn a_verb_that_nothing_settles_is_pointed_out() {
    Input::default()
        .klog(30, 0.0, 120.0, |pass| format!(r#""Updating the settings" {}"#, widget("cart", pass)))
        .is_minor();
}

#[test]
fn what_is_added_and_removed_in_turn_flaps() {
    let log = |second: &'static str| {
        Input::default().klog(30, 0.0, 20.0, |pass| {
            format!(r#""{} finalizer" {}"#, if pass % 2 == 0 { "Adding" } else { second }, widget("cart", pass))
        })
    };
    has(&log("Removing").finding(), json!({ "rule": "flapping-condition" }));
    log("Checking").is_clean();
}

#[test]
fn a_rollout_that_is_awaited_is_not_done_anew_in_each_pass() {
    let rolling = Input::default().klog(30, 0.0, 5.0, |pass| format!(r#""Rolling out" {}"#, widget("cart", pass)));
    gates_on(&rolling, "cart");
    rolling.klog(30, 0.1, 5.0, |pass| format!(r#""Waiting for replicas" {}"#, widget("cart", pass))).is_minor();
}

#[test]
fn a_quoted_name_is_the_object_of_a_failure() {
    let log =
        |period: f64| Input::default().klog(90, 0.0, period, |_| r#"GET failed for "cart-db": denied"#.to_owned());
    gates_on(&log(0.2), "cart-db");
    log(3600.0 / 9.0).is_minor();
}

#[test]
fn a_message_is_found_under_any_key() {
    let lines: [fn(&str, &str) -> String; 3] = [
        |time, message| format!(r#"{{"_ts":"{time}","_message":"{message}","name":"cart","namespace":"shop"}}"#),
        |time, message| format!(r#"ts={time} resource=shop:widget/cart info="{message}""#),
        |time, message| format!("[I {} {} Shop loop:31] {message} shop/cart", &time[..10], &time[11..23]),
    ];
    for line in lines {
        let log = |message: &str| Input::default().repeat(24, 0.0, 600.0, |_, time| line(time, message));
        gates_on(&log("running upgrade of"), "cart");
        assert_eq!(log("no upgrade of").findings().len(), 0);
    }
}

#[test]
fn an_application_s_own_work_does_not_gate() {
    let log = |message: &'static str| {
        Input::default().repeat(300, 0.0, 0.5, |_, time| format!("{time} INFO {message}")).findings()
    };
    assert_eq!(log("Saving order-book")[0]["severity"], "low");
    assert_eq!(log("Saving configmap order-book")[0]["severity"], "high");
}

#[test]
fn what_others_create_once_is_no_line_of_every_pass() {
    let created = |name: &str| format!(r#""resource created" name="{name}" namespace="shop" kind="StatefulSet""#);
    let log = |others: u32| {
        ["pay", "mail"].iter().fold(Input::default().klog(40, 0.0, 50.0, |_| created("cart")), |log, name| {
            log.klog(others, 1.0, 50.0, |_| created(name))
        })
    };
    gates_on(&log(1), "cart");
    log(40).is_clean();
}

#[test]
fn what_is_made_anew_by_the_hour_may_be_a_scheduled_run() {
    let log = |period: f64| {
        Input::default().klog(9, 0.0, period, |pass| {
            format!(r#""Claim reconciled" {} pvc="shop/cart-copy" operation="created""#, widget("cart", pass))
        })
    };
    gates_on(&log(60.0), "cart-copy");
    log(3600.0).is_minor();
}

#[test]
fn what_all_create_is_pointed_out_if_as_much_is_deleted() {
    let creating = ["a-1", "b-1", "c-1"]
        .iter()
        .fold(Input::default(), |log, node| log.klog(30, 0.0, 20.0, |_| format!("Created route for node node-{node}")));
    creating.is_clean();
    creating.klog(30, 10.0, 20.0, |_| "Deleted route 10.0.0.0/24".to_owned()).is_minor();
}

#[test]
fn an_echoed_event_may_give_its_object_as_go_prints_it() {
    let echo = r#""events: Updated it" type="Normal" object={Kind:Work Namespace:shop Name:cart UID:1 APIVersion:shop.example.com/v1 ResourceVersion:7 FieldPath:} reason="Synced""#;
    let found = Input::default().klog(200, 0.0, 0.5, |_| echo.to_owned()).finding();
    has(&found["object"], json!({ "group": "shop.example.com", "kind": "Work", "namespace": "shop", "name": "cart" }));
}

#[test]
fn a_key_may_hold_namespace_and_name_or_the_whole_object() {
    for keys in [
        r#"{"name": "shop/cart"}"#,
        r#"{"new object": {"metadata":{"name":"cart","namespace":"shop"},"spec":{"name":"b"}}}"#,
    ] {
        let log = Input::default()
            .repeat(12, 0.0, 600.0, |_, time| format!("{time}\tINFO\tcontrollers.Widget\tDrift detected\t{keys}"));
        has(&log.finding()["object"], json!({ "namespace": "shop", "name": "cart" }));
    }
}

#[test]
fn a_line_that_one_pass_prints_thrice_counts_once() {
    let log = |passes: u32| {
        (0..3).fold(Input::default(), |log, part| {
            log.klog(passes, f64::from(part), 60.0, |pass| format!(r#""Drift detected" {}"#, widget("cart", pass)))
        })
    };
    has(&log(12).finding(), json!({ "count": 12, "period_seconds": 60.0 }));
    log(4).lasting(200.0).is_clean();
}

#[test]
fn what_is_deleted_in_each_fast_pass_that_creates_something_is_made_anew() {
    let deleting = Input::default().klog(12, 0.0, 0.5, |pass| {
        format!(r#""Deleting the stale DaemonSet" {} daemonset="shop/driver""#, widget("cart", pass))
    });
    assert_eq!(deleting.findings().len(), 0);
    gates_on(&deleting.klog(12, 0.1, 0.5, |pass| format!(r#""Object created" {}"#, widget("cart", pass))), "driver");
}

#[test]
fn the_reason_for_a_write_outranks_the_conflict_that_it_meets() {
    let conflict = r#"Operation cannot be fulfilled on widgets \"cart\": the object has been modified"#;
    let log = Input::default()
        .klog(120, 0.0, 1.0, |pass| format!(r#""Updating the widget" {} reason="WrongIssuer""#, widget("cart", pass)))
        .klog(120, 0.1, 1.0, |pass| format!(r#""Reconciler error" err="{conflict}" {}"#, widget("cart", pass)));
    has(&log.finding(), json!({ "behavior": "is reconciled again and again: WrongIssuer" }));
}
