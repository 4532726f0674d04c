//! Logs as log stores and CI systems hand them out, and wrappers that hotloop has never met.

mod common;

use chrono::TimeDelta;
use common::envelopes::{self, Envelope};
use common::exports::{self, Entry, Export, POD};
use common::findings::{assert_all_give, fixture_text, scan};
use common::loggers::{self, Logger, START, Time, ZapTime, stuck};
use common::{Live, Run, api, pipe};
use serde_json::{Value, json};

const LOGGERS: [Logger; 5] = [
    Logger::KlogStructured,
    Logger::KlogText,
    Logger::LogrusText,
    Logger::ZapConsole(ZapTime::Rfc3339),
    Logger::ZapJson(ZapTime::Seconds),
];

fn looping(logger: Logger) -> Vec<(Time, String)> {
    loggers::lines(&loggers::looping(START), &[logger])
}

fn found(run: &Run) -> Value {
    let brief = |found: &Value| {
        let object = &found["object"];
        json!([object["kind"], object["namespace"], object["name"], found["cause"], found["count"], found["ongoing"]])
    };
    let blockers = run.json()["coverage"]["blockers"].take();
    run.loops().iter().map(brief).chain(blockers.as_array().cloned().unwrap_or_default()).collect()
}

fn with_each_logger(run: impl Fn(&Export, Logger) -> Value) -> Vec<(String, Value)> {
    let cases = |export: &Export| LOGGERS.map(|logger| (format!("{} {logger:?}", export.name), run(export, logger)));
    exports::all().iter().flat_map(cases).collect()
}

#[test]
fn every_export_of_every_logger() {
    assert_all_give(&stuck(), with_each_logger(|export, logger| found(&scan(export.wrap(&looping(logger))))));
}

#[test]
fn newest_first_the_lines_of_a_record_come_before_its_header() {
    let reversed = |export: &Export, logger| found(&scan(export.wrap(looping(logger).iter().rev())));
    assert_all_give(&stuck(), with_each_logger(reversed));
}

#[test]
fn a_store_may_keep_the_lines_of_one_instant_in_order_or_sort_nothing() {
    let lines = looping(Logger::KlogStructured);
    let (mut descending, mut unsorted) = (lines.clone(), lines);
    descending.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
    unsorted.sort_by_key(|(time, _)| time.timestamp() * 37 % 101);
    for lines in [descending, unsorted] {
        assert_eq!(found(&scan(exports::named("elasticsearch").wrap(&lines))), stuck());
        assert_eq!(found(&scan(exports::named("azure csv").wrap(&lines))), stuck());
    }
    let reversed = Vec::from_iter(looping(Logger::KlogStructured).into_iter().rev());
    for envelope in [Envelope::Bare, Envelope::Timestamps, Envelope::Journal, Envelope::JournalJson] {
        assert_eq!(found(&scan(envelope.wrap(&reversed))), stuck(), "{envelope:?}");
    }
}

#[test]
fn a_healthy_log_is_clean_in_every_export() {
    let lines = loggers::lines(&loggers::healthy(START), &[Logger::KlogStructured, Logger::ZapJson(ZapTime::Seconds)]);
    let case = |export: Export| (export.name.to_owned(), json!(scan(export.wrap(&lines)).status));
    assert_all_give(&json!(0), exports::all().into_iter().map(case));
}

#[test]
fn diffs_and_mixed_loggers_give_the_same_findings_in_every_export() {
    for name in ["cvo-rewrites.log", "csv-flap.log"] {
        let log = fixture_text(name);
        let lines = envelopes::unwrap(&log);
        let case = |export: Export| (format!("{name} {}", export.name), scan(export.wrap(&lines)).outcome());
        assert_all_give(&scan(&log).outcome(), exports::all().into_iter().map(case));
    }
}

#[test]
fn audit_records_give_the_same_findings_in_every_export_and_order() {
    let audit = api::audit("services", &api::tug_of_war());
    let time = |step: i64| loggers::time(START) + TimeDelta::seconds(step * 5);
    let lines = Vec::from_iter((0..).zip(&audit).map(|(step, line)| (time(step), line.trim_end().to_owned())));
    let cases = |export: Export| {
        [export.wrap(&lines), export.wrap(lines.iter().rev())]
            .map(|text| (export.name.to_owned(), scan(text).outcome()))
    };
    assert_all_give(&scan(audit.concat()).exits(1).outcome(), exports::all().into_iter().flat_map(cases));
}

#[test]
fn the_wrapper_names_the_pod_and_keeps_its_records_whole() {
    let lines = looping(Logger::KlogStructured);
    let others = Vec::from_iter(
        lines.iter().map(|(time, _)| format!("I{}       1 proxy.go:1] ready", time.format("%m%d %T%.6f"))),
    );
    let pairs = lines.iter().zip(&others).flat_map(|((time, line), other)| {
        [Entry { pod: POD, time: *time, line }, Entry { pod: "proxy-0", time: *time, line: other }]
    });
    let entries = Vec::from_iter(pairs);
    let case = |export: Export| {
        let run = pipe(&["-o", "json", "--block-size", "300"], export.write(&entries));
        let pod = run.json()["findings"][0]["pod"].as_str().map(|pod| pod.trim_start_matches("ops/").to_owned());
        (export.name.to_owned(), json!([found(&run), pod]))
    };
    assert_all_give(&json!([stuck(), POD]), exports::all().into_iter().filter(|export| export.names_pods).map(case));
}

#[test]
fn evidence_points_at_the_exports_own_lines() {
    let export = exports::named("gcloud json").wrap(looping(Logger::LogrusText).iter().rev());
    for evidence in scan(&export).finding()["evidence"].as_array().expect("a list") {
        let entry = export.lines().skip(evidence["line"].as_u64().expect("a number") as usize - 1);
        let payload = entry.take_while(|line| *line != "  },").find(|line| line.contains("textPayload"));
        assert!(payload.is_some_and(|line| line.contains(&evidence["text"].to_string())), "{evidence}");
    }
}

#[test]
fn the_wrapper_gives_klog_its_year_and_zone() {
    let lines = loggers::lines(&loggers::looping("2025-03-04T15:30:00+05:30"), &[Logger::KlogStructured]);
    assert_eq!(scan(exports::named("fluent bit").wrap(&lines)).finding()["first_seen"], "2025-03-04T10:00:01Z");
}

#[test]
fn a_log_that_ci_prints_late_and_at_once_keeps_its_own_times() {
    let (start, printed) = (loggers::time(START), loggers::time("2025-03-04T10:41:00Z"));
    let build = (0..900).map(|step| (start, format!("go: downloading example.com/module-{step} v1.0.0")));
    let log = looping(Logger::KlogStructured).into_iter().map(|(_, line)| (printed, line));
    let job = Vec::from_iter(build.chain(log).chain([(printed + TimeDelta::hours(1), "Cleaning up".to_owned())]));
    for name in ["jenkins", "github", "gh run view"] {
        let run = scan(exports::named(name).wrap(&job));
        assert_eq!(found(&run), stuck(), "{name}");
        assert_eq!(run.finding()["last_seen"], "2025-03-04T10:04:56Z");
    }
}

#[test]
fn one_entry_may_hold_a_whole_record() {
    let records = loggers::looping(START);
    let lines = Vec::from_iter(records.iter().rev().map(|record| (record.time, Logger::KlogStructured.write(record))));
    for name in ["cloudwatch csv", "cloudwatch events", "aws logs tail", "grafana text"] {
        assert_eq!(found(&scan(exports::named(name).wrap(&lines))), stuck(), "{name}");
    }
}

#[test]
fn a_cell_may_hold_quotes_backslashes_tabs_and_the_delimiter() {
    let error = "the \"key\" in C:\\new,\tor; \\";
    let line = format!(
        r#"{{"level":"error","msg":"Reconciler error","controller":"w","namespace":"shop","name":"cart","error":{}}}"#,
        json!(error)
    );
    for delimiter in [',', ';', '\t'] {
        let row = |second: u32| {
            format!("{}{delimiter}a\"b{delimiter}\"{}\"\n", common::logs::time(second), line.replace('"', "\"\""))
        };
        let export = format!("timestamp{delimiter}pod{delimiter}message\n{}", (0..200).map(row).collect::<String>());
        let found = scan(&export).finding();
        assert_eq!([&found["error"], &found["count"], &found["pod"]], [&json!(error), &json!(200), &json!("a\"b")]);
        assert_eq!(scan(format!("{export}now{delimiter}a{delimiter}\"open")).damaged(), ["stdin"]);
    }
}

#[test]
fn logcli_trims_each_line() {
    let trimmed =
        Vec::from_iter(looping(Logger::KlogStructured).into_iter().map(|(time, line)| (time, line.trim().to_owned())));
    assert_eq!(found(&scan(exports::named("logcli").wrap(&trimmed))), stuck());
}

#[test]
fn a_shipper_may_have_parsed_the_record() {
    let merged = looping(Logger::ZapJson(ZapTime::Seconds)).into_iter().map(|(_, line)| {
        format!("{{\"kubernetes\":{{\"pod_name\":\"{POD}\",\"namespace_name\":\"ops\"}},{}\n", &line[1..])
    });
    let run = scan(String::from_iter(merged));
    assert_eq!((found(&run), &run.finding()["pod"]), (stuck(), &json!("ops/operator-0")));

    let from_klog = loggers::looping(START).into_iter().map(|record| {
        let line = Logger::KlogStructured.write(&record);
        json!({
            "jsonPayload": { "message": line.split_once("] ").expect("a header").1, "pid": "1" },
            "severity": if record.error.is_some() { "ERROR" } else { "INFO" },
            "sourceLocation": { "file": "widget.go", "line": "88" }, "timestamp": record.time.to_rfc3339(),
        })
    });
    assert_eq!(found(&scan(format!("{:#}", Value::from_iter(from_klog.rev())))), stuck());
}

#[test]
fn a_record_that_quotes_another_is_not_a_wrapper() {
    let quote = r#""output":"I0304 09:00:00.000000       1 job.go:7] done","level""#;
    let log = Envelope::Bare.wrap(&looping(Logger::ZapJson(ZapTime::Seconds))).replace("\"level\"", quote);
    assert_eq!(found(&scan(log)), stuck());
}

#[test]
fn a_long_list_is_read_in_parts() {
    let padding = "x".repeat(40_000);
    let rows = looping(Logger::LogrusText).into_iter().map(|(time, line)| json!([time.to_rfc3339(), line, padding]));
    let table = json!({ "tables": [{ "columns": ["time", "line", "padding"], "rows": Value::from_iter(rows) }] });
    assert_eq!(found(&scan(format!("{table:#}").replacen(&padding, "", 20))), stuck());
}

#[test]
fn an_export_that_is_cut_off_is_never_clean() {
    let lines = loggers::lines(&loggers::healthy(START), &[Logger::LogrusText]);
    for name in ["gcloud json", "elasticsearch", "cloudwatch csv"] {
        let export = exports::named(name).wrap(&lines);
        let cut = export.rfind("Reconciling").expect("a record");
        assert_eq!(scan(&export[..cut]).exits(2).damaged(), ["stdin"], "{name}");
    }
}

#[test]
fn an_export_can_be_followed() {
    let mut live = Live::start(&["--follow"]);
    live.send(&exports::named("docker compose").wrap(&looping(Logger::KlogStructured)));
    live.line_with("stuck");
}

mod cloud_audit {
    use super::*;

    /// Each request of a fight, rewritten.
    fn fight(rewrite: fn(Value) -> Value) -> Vec<Value> {
        api::audit("services", &api::tug_of_war()).iter().map(|line| rewrite(line.parse().expect("JSON"))).collect()
    }

    #[track_caller]
    fn assert_is_the_fight(text: String) {
        let (run, plain) = (scan(text), scan(api::audit("services", &api::tug_of_war()).concat()));
        assert_eq!(run.outcome(), plain.outcome());
        assert_eq!(run.finding()["writers"], plain.finding()["writers"]);
    }

    fn google(event: Value) -> Value {
        let payload = json!({
            "serviceName": "k8s.io", "methodName": "io.k8s.core.v1.services.update", "status": {},
            "resourceName": "core/v1/namespaces/shop/services/tug", "response": event["responseObject"],
            "authenticationInfo": { "principalEmail": event["user"]["username"] },
        });
        json!({ "insertId": event["auditID"], "protoPayload": payload, "timestamp": event["stageTimestamp"] })
    }

    #[test]
    fn gke_has_a_schema_of_its_own() {
        assert_is_the_fight(format!("{:#}", Value::from_iter(fight(google).into_iter().rev())));
        let refused = fight(google).into_iter().map(|mut entry| {
            entry["protoPayload"]["status"] = json!({ "code": 7, "message": "forbidden" });
            format!("{entry}\n")
        });
        assert_eq!(scan(String::from_iter(refused)).finding()["cause"], "forbidden");
    }

    #[test]
    fn aks_has_a_column_for_each_key() {
        let row = |event: Value| {
            json!({
                "AuditId": event["auditID"], "Stage": event["stage"], "Verb": event["verb"], "PodName": "kube-apiserver-1",
                "RequestUri": event["requestURI"], "User": event["user"].to_string(), "ObjectRef": event["objectRef"].to_string(),
                "ResponseStatus": event["responseStatus"].to_string(), "ResponseObject": event["responseObject"].to_string(),
                "StageReceivedTime": event["stageTimestamp"],
            })
        };
        assert_is_the_fight(format!("{:#}", Value::from(fight(row))));
    }

    #[test]
    fn a_webhook_gets_lists() {
        let item = |mut event: Value| {
            event.as_object_mut().expect("an object").retain(|key, _| key != "kind" && key != "apiVersion");
            event
        };
        let list = |items: &[Value]| json!({ "kind": "EventList", "apiVersion": "audit.k8s.io/v1", "metadata": {}, "items": items });
        assert_is_the_fight(fight(item).chunks(7).map(|items| format!("{}\n", list(items))).collect());
        assert_is_the_fight(api::to_json(&[list(&fight(item))]));
    }

    #[test]
    fn v1beta1_may_have_only_a_timestamp() {
        let audit = api::audit("services", &api::tug_of_war()).concat();
        let old = audit.replace("audit.k8s.io/v1", "audit.k8s.io/v1beta1").replace("stageTimestamp", "timestamp");
        assert_eq!(scan(old).finding()["last_seen"], "2025-03-04T10:04:55Z");
    }
}
