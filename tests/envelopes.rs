//! Every envelope around every logger, and the times that they give.

mod common;

use common::envelopes::{self, Envelope};
use common::findings::{assert_all_give, fixture_text, scan};
use common::loggers::{self, Logger, RETRIES, START, ZapTime};
use common::{Scratch, pipe};
use serde_json::{Value, json};

fn log(start: &str, loggers: &[Logger], envelope: Envelope) -> String {
    envelope.wrap(&loggers::lines(&loggers::looping(start), loggers))
}

/// The loop in [`loggers::looping`], by what every logger can tell.
fn stuck() -> Value {
    json!([["Widget", "shop", "stuck", "already-exists", RETRIES, true]])
}

fn found(run: &common::Run) -> Value {
    let brief = |found: &Value| {
        let object = &found["object"];
        json!([object["kind"], object["namespace"], object["name"], found["cause"], found["count"], found["ongoing"]])
    };
    run.loops().iter().map(brief).collect()
}

#[test]
fn every_envelope_around_every_logger() {
    let pairs =
        envelopes::ALL.into_iter().flat_map(|envelope| Logger::all().into_iter().map(move |logger| (envelope, logger)));
    let case = |(envelope, logger)| (format!("{envelope:?} {logger:?}"), found(&scan(log(START, &[logger], envelope))));
    assert_all_give(&stuck(), pairs.map(case));
}

#[test]
fn every_logger_can_show_a_healthy_controller() {
    let status = |logger| scan(Envelope::Bare.wrap(&loggers::lines(&loggers::healthy(START), &[logger]))).status;
    assert_all_give(&json!(0), Logger::all().into_iter().map(|logger| (format!("{logger:?}"), json!(status(logger)))));
}

#[test]
fn loggers_mix_line_by_line() {
    let loggers: Vec<Logger> = Logger::all().into_iter().flat_map(|other| [other, Logger::KlogStructured]).collect();
    let case = |envelope| (format!("{envelope:?}"), found(&scan(log(START, &loggers, envelope))));
    assert_all_give(&stuck(), envelopes::ALL.map(case));
}

#[test]
fn the_fixtures_give_the_same_findings_in_every_envelope() {
    for name in ["csv-flap.log", "cvo-rewrites.log", "reordered-message.log", "cvo-rewrites-healthy.log"] {
        let log = fixture_text(name);
        let case = |envelope: Envelope| {
            (format!("{name} {envelope:?}"), scan(envelope.wrap(&envelopes::unwrap(&log))).outcome())
        };
        assert_all_give(&scan(&log).outcome(), envelopes::ALL.map(case));
    }
}

#[test]
fn records_stay_whole_between_the_lines_of_another_pod() {
    let looping = loggers::lines(&loggers::looping(START), &[Logger::KlogStructured]);
    for envelope in envelopes::ALL.into_iter().filter(|envelope| envelope.names_pods()) {
        let with_neighbour = |(time, line): &(loggers::Time, String)| {
            let other = format!("I{}       1 proxy.go:1] ready", time.format("%m%d %T%.6f"));
            envelope.wrap_line("operator-0", time, line) + &envelope.wrap_line("proxy-0", time, &other)
        };
        let run = pipe(&["-o", "json", "--block-size", "300"], looping.iter().map(with_neighbour).collect::<String>());
        assert_eq!(found(&run), stuck(), "{envelope:?}");
        assert!(run.finding()["pod"].as_str().is_some_and(|pod| pod.ends_with("operator-0")), "{envelope:?}");
    }
}

#[test]
fn pieces_of_a_line_are_joined_across_the_other_stream() {
    let stderr = log(START, &[Logger::KlogStructured], Envelope::CriPartial);
    let mixed: String = stderr.lines().map(|line| format!("{line}\n{} stdout F tick\n", &line[..30])).collect();
    assert_eq!(found(&scan(mixed)), stuck());
}

#[test]
fn stern_may_print_notices_first() {
    let notices = "+ operator-0 › manager\n+ proxy-0 › proxy\n";
    assert_eq!(found(&scan(format!("{notices}{}", log(START, &[Logger::KlogStructured], Envelope::Stern)))), stuck());
}

#[test]
fn json_records_may_have_been_through_jq() {
    let indent = |line: &str| format!("{:#}\n", line.parse::<Value>().unwrap());
    let zap = log(START, &[Logger::ZapJson(ZapTime::Seconds)], Envelope::Bare);
    let audit = common::api::audit("services", &common::api::tug_of_war()).concat();
    let events = common::api::list(&common::api::events()).to_string();
    for compact in [zap, audit, events] {
        assert_eq!(scan(compact.lines().map(indent).collect::<String>()).exits(1).loops(), scan(compact).loops());
    }
}

#[test]
fn a_log_may_open_with_its_configuration() {
    for opening in ["apiVersion: v1\nkind: Config\nmetadata:\n  name: a\n", "{\n    \"port\": 8443\n}\n", "<nil>\n"] {
        let log = log(START, &[Logger::KlogStructured], Envelope::Bare);
        assert_eq!(found(&scan(format!("{opening}{log}"))), stuck(), "{opening}");
    }
}

#[track_caller]
fn assert_times(run: &common::Run, first: &str, last: &str) {
    assert_eq!(found(run), stuck());
    assert_eq!([&run.finding()["first_seen"], &run.finding()["last_seen"]], [first, last]);
}

#[test]
fn klog_alone_gets_a_stand_in_year() {
    let run = scan(log(START, &[Logger::KlogStructured], Envelope::Bare)).prints("\"year_assumed\": true");
    assert_times(&run, "2001-03-04T10:00:01Z", "2001-03-04T10:04:56Z");
}

#[test]
fn klog_runs_through_new_year() {
    let start = "2024-12-31T23:58:00Z";
    let alone = scan(log(start, &[Logger::KlogStructured], Envelope::Bare));
    assert_times(&alone, "2000-12-31T23:58:01Z", "2001-01-01T00:02:56Z");
    let mixed = scan(log(start, &[Logger::LogrusText, Logger::KlogStructured], Envelope::Bare));
    assert_times(&mixed.prints("\"year_assumed\": false"), "2024-12-31T23:58:01Z", "2025-01-01T00:02:56Z");
}

#[test]
fn new_year_may_fall_between_two_files_of_a_container() {
    let klog = |records: &[loggers::Record]| Envelope::Bare.wrap(&loggers::lines(records, &[Logger::KlogStructured]));
    let records = loggers::looping("2024-12-31T23:58:00Z");
    let (previous, current) = records.split_at(48);
    let scratch = Scratch::new();
    scratch.write("pods/ops_a_manager_previous.log", klog(previous)).write("pods/ops_a_manager.log", klog(current));
    assert_times(&scratch.run(&["-o", "json", "pods"]), "2000-12-31T23:58:01Z", "2001-01-01T00:02:56Z");
}

#[test]
fn february_has_a_29th_only_if_the_log_shows_it() {
    let klog = |start| log(start, &[Logger::KlogStructured], Envelope::Bare);
    assert_times(&scan(klog("2025-02-28T23:58:00Z")), "2001-02-28T23:58:01Z", "2001-03-01T00:02:56Z");
    let around = |middle: String| format!("I0228 10:00:00.000000       1 a.go:1] up\n{middle}");
    assert_times(&scan(around(klog("2024-02-29T23:58:00Z"))), "2000-02-29T23:58:01Z", "2000-03-01T00:02:56Z");
}

#[test]
fn klog_may_go_on_for_weeks_after_the_only_line_with_a_year() {
    let klog = log(START, &[Logger::KlogStructured], Envelope::Bare);
    let opening = "time=\"2025-02-01T08:00:00Z\" level=info msg=up\nI0201 08:00:01.000000       1 a.go:1] up\n";
    assert_times(&scan(format!("{opening}{klog}")), "2025-03-04T10:00:01Z", "2025-03-04T10:04:56Z");
}

#[test]
fn klog_takes_the_zone_of_the_other_loggers_in_its_process() {
    let zap = [Logger::ZapConsole(ZapTime::Iso8601), Logger::ZapJson(ZapTime::Rfc3339)];
    for other in zap.into_iter().chain([Logger::LogrusText, Logger::SlogText]) {
        for start in ["2025-03-04T15:30:00+05:30", "2025-03-04T02:00:00-08:00"] {
            let run = scan(log(start, &[other, Logger::KlogStructured], Envelope::Bare));
            assert_times(&run, "2025-03-04T10:00:01Z", "2025-03-04T10:04:56Z");
        }
    }
}

#[test]
fn the_envelopes_time_wins_over_a_local_clock() {
    let run = scan(log("2025-03-04T02:00:00-08:00", &[Logger::KlogStructured], Envelope::SternColourAndLocalTime));
    assert_times(&run, "2025-03-04T10:00:01Z", "2025-03-04T10:04:56Z");
}
