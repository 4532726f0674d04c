//! What was not understood keeps a run from being clean, and the rarer formats that are understood.

mod common;

use std::io::Write;

use common::envelopes::Envelope;
use common::findings::scan;
use common::loggers::{self, Logger, START, ZapTime};
use common::packing::{file, tar, zip};
use common::{BINARY, Run, Scratch, api, command};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

const ZAP: Logger = Logger::ZapJson(ZapTime::Rfc3339);

fn log(records: &[loggers::Record], logger: Logger) -> String {
    Envelope::Bare.wrap(&loggers::lines(records, &[logger]))
}

fn healthy() -> String {
    log(&loggers::healthy(START), ZAP)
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
        let log = log(&loggers::looping(START), ZAP);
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
    fn a_missing_previous_log_does_not() {
        let error =
            "Error from server (BadRequest): previous terminated container \"manager\" in pod \"op-0\" not found\n";
        beside_a_healthy_log("logs/op.log", error).exits(0);
        Scratch::new().write("a.log", healthy()).write("b.log", error).run(&["a.log", "b.log"]).exits(0);
        scan(error).exits(2);
        beside_a_healthy_log("must-gather/network_logs/policies", "Error from server (NotFound): no such policy\n")
            .exits(0);
    }

    #[test]
    fn an_applications_own_log_does_not() {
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
    fn nor_does_a_report_that_quotes_a_log() {
        let report = scan(log(&loggers::looping(START), Logger::KlogStructured)).exits(1).stdout;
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

    #[test]
    fn json_may_have_any_indent() {
        let owner = json!({ "apiVersion": "v1", "kind": "Shop", "name": "main" });
        let mut watch = api::tug_of_war();
        watch.iter_mut().for_each(|object| object["status"] = json!({ "config": { "sources": [owner, owner] } }));
        for values in [watch.clone(), vec![api::list(&api::events())], vec![json!(watch)]] {
            let expected = scan(api::to_json(&values)).exits(1).outcome();
            for indent in ["", " ", "  ", "   ", "\t", "        "] {
                let mut text = Vec::new();
                for value in &values {
                    let formatter = PrettyFormatter::with_indent(indent.as_bytes());
                    value.serialize(&mut Serializer::with_formatter(&mut text, formatter)).expect("JSON in memory");
                    text.push(b'\n');
                }
                let run = scan(text);
                assert_eq!((run.outcome(), run.damaged()), (expected.clone(), vec![]), "{indent:?}");
            }
        }
    }

    #[test]
    fn json_inside_yaml_is_no_export() {
        let examples = "    examples: |-\n      [\n        {\"apiVersion\": \"v1\", \"kind\": \"Shop\", \"metadata\": {\"name\": \"a\"}}\n      ]\n";
        let yaml =
            api::to_yaml(&api::tug_of_war()).replace("metadata:\n", &format!("metadata:\n  annotations:\n{examples}"));
        assert_eq!(scan(yaml).finding()["object"]["name"], "tug");
    }

    #[test]
    fn kyaml_is_read() {
        let unquoted = regex::Regex::new(r#""(\w+)":"#).expect("a pattern");
        let document = |object: &Value| format!("---\n{}\n", unquoted.replace_all(&format!("{object:#}"), "$1:"));
        let expected = scan(api::to_json(&api::tug_of_war())).exits(1).outcome();
        assert_eq!(scan(String::from_iter(api::tug_of_war().iter().map(document))).outcome(), expected);
    }

    #[test]
    fn a_blank_cell_moves_no_other() {
        let row = |step: usize| format!("cart                {:<8}vm-7    3d\n", ["True", "False"][step % 2]);
        let table = "NAME   PROVIDERID   READY   NODE    AGE\n".to_owned() + &String::from_iter((0..40).map(row));
        assert_eq!(scan(table).finding()["rule"], "flapping-condition");
    }

    #[test]
    fn describe_ends_with_events() {
        let description = |age: &str| {
            format!(
                "Name:         cart\nNamespace:    shop\nLabels:       <none>\nAPI Version:  shop.example.com/v1\nKind:         Widget\n\
                 Events:\n  Type    Reason   Age  From  Message\n  ----    ------   ---  ----  -------\n  \
                 Normal  Updated  {age}  widget-controller  Updated the remote settings\n"
            )
        };
        let object = json!({ "group": "shop.example.com", "kind": "Widget", "namespace": "shop", "name": "cart" });
        assert_eq!(scan(description("3s (x900 over 20m)")).finding()["object"], object);
        assert!(scan(description("3s (x90 over 20d)")).loops().is_empty());
    }
}

mod logs {
    use super::*;

    /// A line a second for five minutes, in which `@` stands for minutes and seconds and `#` for epoch milliseconds.
    fn every_second(line: &str) -> String {
        let at = |second: i64| {
            let clock = format!("{:02}:{:02}", second / 60, second % 60);
            line.replace('@', &clock).replace('#', &(1_741_082_400_000 + second * 1000).to_string()) + "\n"
        };
        (0..300).map(at).collect()
    }

    #[test]
    fn rarer_headers_are_read() {
        let lines = [
            "2025-03-04T10:@.000Z error HelmRelease/cart.shop - Reconciler error chart is invalid ",
            "2025/03/04 10:@ [ERROR] error syncing 'cart': chart is invalid, requeuing",
            "ERROR: logging before flag.Parse: E0304 10:@.000000       1 sync.go:8] Error syncing Widget shop/cart: invalid",
            r#"{"timestamp":"03-04-2025T10:@","level":"SEVERE","timeInMillis":#,"message":"Failed to reconcile Widget shop/cart"}"#,
        ];
        for line in lines {
            let finding = scan(every_second(line)).finding();
            assert_eq!(json!([finding["object"]["name"], finding["count"]]), json!(["cart", 300]), "{line}");
            assert!(finding["last_seen"].as_str().is_some_and(|time| time.ends_with("03-04T10:04:59Z")), "{line}");
        }
    }

    #[test]
    fn a_zoneless_line_never_stretches_the_clock() {
        let looping = log(&loggers::looping(START), ZAP);
        let (first, rest) = looping.split_once('\n').expect("two lines");
        for local in
            ["2025/03/04 12:00:01 http: TLS handshake error", "I0304 12:00:01.000000       1 lease.go:1] renewed"]
        {
            assert_eq!(scan(format!("{first}\n{local}\n{rest}")).finding()["ongoing"], true, "{local}");
        }
        assert_eq!(
            scan(format!("{looping}2025/03/04 12:05:01 http: TLS handshake error\n")).finding()["ongoing"],
            true
        );
    }

    #[test]
    fn zoneless_lines_are_the_clock_where_there_is_little_else() {
        let started = "time=\"2025-03-04T10:00:00Z\" level=info msg=started\n".to_owned();
        scan(started + &log(&loggers::healthy(START), Logger::SlogDefault)).exits(0);
    }

    #[test]
    fn an_old_dump_has_lists_without_kinds() {
        let nodes =
            format!("{{\n    \"selfLink\": \"/api/v1/nodes\",\n    \"Items\": [\"{}\"]\n}}\n", "x".repeat(40_000));
        let marker = |word: &str| format!("==== {word} logs for container manager of pod ops/op-0 ====\n");
        let dump = nodes + &marker("START") + &log(&loggers::looping(START), ZAP) + &marker("END");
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
            let files =
                [file("config/version.json", format!("{version:#}")), file(path, log(&loggers::looping(START), ZAP))];
            let run = scan(tar(&files));
            assert_eq!([&run.finding()["pod"], &run.json()["cluster"]["version"]], ["ops/op-0", "4.16.2"]);
            assert_eq!(run.finding()["controller"], "op-0");
        }
    }

    #[test]
    fn zstd_may_have_a_long_window() {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).expect("an encoder");
        encoder.window_log(28).and_then(|()| encoder.write_all(healthy().as_bytes())).expect("room in memory");
        scan(encoder.finish().expect("room in memory")).exits(0);
    }
}

#[test]
fn a_missing_temporary_folder_is_named() {
    let packed = zip(&[file("a.log", healthy())]);
    Run::fed(command(BINARY).env("TMPDIR", "/no/such/folder"), &packed)
        .exits(2)
        .prints("temporary folder /no/such/folder");
}

#[test]
fn a_limit_on_threads_is_named() {
    // No system has room for such a stack, so starting a thread fails as it does at a limit.
    let mut hotloop = command(BINARY);
    hotloop.env("RUST_MIN_STACK", (1u64 << 60).to_string()).arg("fixtures/csv-flap.log");
    Run::of(&mut hotloop).exits(2).prints("raise the limit on threads");
}
