//! Input that was not understood, or that shows no change, keeps a run from being clean.

mod common;

use common::envelopes::Envelope;
use common::findings::scan;
use common::loggers::{self, Logger, START, ZapTime};
use common::packing::{file, tar};
use common::{Run, Scratch, api};
use serde_json::{Value, json};

const ZAP: Logger = Logger::ZapJson(ZapTime::Rfc3339);

fn healthy() -> String {
    Envelope::Bare.log(&loggers::healthy(START), &[ZAP])
}

/// Runs on an archive that holds a healthy log and this file.
fn beside_a_healthy_log(name: &str, content: impl AsRef<[u8]>) -> Run {
    scan(tar(&[file("logs/healthy.log", healthy()), file(name, content)]))
}

#[track_caller]
fn assert_blocks(name: &str, content: impl AsRef<[u8]>, reason: &str) {
    let blockers = beside_a_healthy_log(name, content).exits(2).json()["coverage"]["blockers"].take();
    let blocker = blockers[0].as_str().expect("a blocker");
    assert!(blocker.contains(name) && blocker.contains(reason), "{blockers}");
}

mod neighbours {
    use super::*;

    fn escaped(log: &str) -> String {
        log.lines().map(|line| format!("<e>{}</e>\n", line.replace('"', "&quot;"))).collect()
    }

    #[test]
    fn a_controllers_records_in_an_unknown_form_block() {
        let log = Envelope::Bare.looping(START, &[ZAP]);
        let audit = api::audit("services", &api::tug_of_war()).concat();
        for text in
            [escaped(&log), log.replace('"', "'"), audit.replace('"', "%22"), healthy() + &escaped(&log).repeat(2)]
        {
            assert_blocks("logs/other.log", text, "not understood");
        }
    }

    #[test]
    fn a_kubectl_error_blocks() {
        let errors = [
            "error: error from server (NotFound): deployments.apps \"op\" not found in namespace \"ops\"\n",
            "Error from server (Forbidden): pods \"op-0\" is forbidden\n",
            "E0304 10:00:00.000000     812 memcache.go:265] no API group list\nUnable to connect to the server: EOF\n",
        ];
        for (name, error) in
            ["logs/op.log", "pods/ops_op-0_manager.log"].into_iter().flat_map(|name| errors.map(|error| (name, error)))
        {
            assert_blocks(name, error, "error from kubectl");
        }
        assert_blocks("logs/op.log", healthy() + "error: unexpected EOF\n", "error from kubectl");
    }

    #[test]
    fn a_missing_previous_log_does_not_block() {
        let error =
            "Error from server (BadRequest): previous terminated container \"manager\" in pod \"op-0\" not found\n";
        beside_a_healthy_log("logs/op.log", error).exits(0);
        Scratch::new().write("a.log", healthy()).write("b.log", error).run(&["a.log", "b.log"]).exits(0);
        scan(error).exits(2);
        beside_a_healthy_log("must-gather/network_logs/policies", "Error from server (NotFound): no such policy\n")
            .exits(0);
    }

    #[test]
    fn an_applications_own_log_does_not_block() {
        let lines = [
            "10.0.0.1 - - [04/Mar/2025:10:00:00 +0000] \"GET /cart HTTP/1.1\" 200 512\n",
            "{\"@t\":\"2025-03-04T10:00:00Z\",\"order\":7,\"state\":\"paid\"}\n",
            "error: the cart is empty\n",
        ];
        for line in lines {
            beside_a_healthy_log("logs/shop.log", line).exits(0);
            beside_a_healthy_log("logs/shop.log", line.repeat(200)).exits(0);
        }
    }

    #[test]
    fn a_report_that_quotes_a_log_does_not_block() {
        let report = scan(Envelope::Bare.looping(START, &[Logger::KlogStructured])).exits(1).stdout;
        beside_a_healthy_log("logs/last-week.json", report).exits(0);
    }

    #[test]
    fn a_huge_line_blocks_only_where_evidence_may_be() {
        let huge = "7,".repeat(33 << 20);
        beside_a_healthy_log("network_logs/nbdb", format!("OVSDB JSON 9 0a1b\n{{\"rows\":[{huge}7]}}\n")).exits(0);
        beside_a_healthy_log("metrics/samples", &huge).exits(0);
        assert_blocks("events.json", format!("{{\"apiVersion\":\"v1\",\"items\":[{huge}7]}}\n"), "over the limit");
    }

    #[test]
    fn a_log_and_a_table_in_one_file_block() {
        let rows = (0..2000).map(|index| format!("w{index:<6}True    Ready\n"));
        let table = "NAME   READY   PHASE\n".to_owned() + &String::from_iter(rows);
        assert_blocks("logs/both.log", healthy() + &table, "objects follow the log");
        assert_blocks("logs/both.log", table + &healthy(), "one kind of input");
    }
}

mod watches {
    use super::*;

    fn wrapped(of_type: &str, object: &Value) -> String {
        format!("{}\n", json!({ "type": of_type, "object": object }))
    }

    #[test]
    fn a_listing_is_no_watch() {
        let rows = String::from_iter((0..30).map(|index| format!("web-{index:<4}1/1     Running   0          3d\n")));
        let header = "NAME    READY   STATUS    RESTARTS   AGE\n";
        scan(format!("{header}{rows}")).exits(2).prints("it is a listing");
        scan(format!("{header}{rows}web-7   1/1     Running   1          3d\n")).exits(0);
        let object =
            |index: u32| json!({ "apiVersion": "v1", "kind": "Service", "metadata": { "name": format!("s{index}") } });
        let objects = Vec::from_iter((0..30).map(object));
        for listing in [api::to_json(&[api::list(&objects)]), format!("{:#}", json!(objects))] {
            scan(listing).exits(2).prints("it is a listing");
        }
    }

    #[test]
    fn one_unchanged_object_is_clean_only_if_it_was_surely_watched() {
        let object = &api::tug_of_war()[..1];
        scan(wrapped("ADDED", &object[0])).exits(0);
        scan(wrapped("ADDED", &object[0]) + &wrapped("MODIFIED", &api::tug_of_war()[1])).exits(2);
        scan(api::to_yaml(object)).exits(2).prints("a watch in which nothing changed");
    }

    #[test]
    fn a_watch_that_ends_in_a_410_says_so() {
        let expired = json!({
            "apiVersion": "v1", "kind": "Status", "metadata": { "resourceVersion": "" }, "code": 410, "status": "Failure",
            "reason": "Expired", "message": "too old resource version: 100 (900)",
        });
        let same = vec![api::tug_of_war().remove(0); 6];
        let events = String::from_iter(same.iter().map(|object| wrapped("ADDED", object)));
        let table = "NAME   READY\n".to_owned() + &"cart   True\n".repeat(6);
        let ends = [
            events.clone() + &wrapped("ERROR", &expired),
            api::to_yaml(&[&same[..], std::slice::from_ref(&expired)].concat()),
            table + "STATUS    REASON    MESSAGE\nFailure   Expired   too old resource version: 100 (900)\n",
        ];
        for watch in ends {
            scan(watch).exits(2).prints("410 Expired: too old resource version");
        }
        scan(events.clone() + &wrapped("ERROR", &expired) + &events).exits(0);
    }
}
