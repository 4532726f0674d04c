//! Every envelope around every logger.

mod common;

use common::envelopes::{self, Envelope};
use common::findings::{assert_all_give, fixture_text, scan};
use common::loggers::{self, Logger, START, ZapTime, stuck};
use common::{api, pipe};
use serde_json::{Value, json};

#[test]
fn every_envelope_around_every_logger() {
    let pairs =
        envelopes::ALL.into_iter().flat_map(|envelope| Logger::all().into_iter().map(move |logger| (envelope, logger)));
    let case = |(envelope, logger): (Envelope, Logger)| {
        (format!("{envelope:?} {logger:?}"), scan(envelope.looping(START, &[logger])).briefs())
    };
    assert_all_give(&stuck(), pairs.map(case));
}

#[test]
fn every_logger_can_show_a_healthy_controller() {
    let status = |logger| scan(Envelope::Bare.log(&loggers::healthy(START), &[logger])).status;
    assert_all_give(&json!(0), Logger::all().into_iter().map(|logger| (format!("{logger:?}"), json!(status(logger)))));
}

#[test]
fn loggers_mix_line_by_line() {
    let loggers: Vec<Logger> = Logger::all().into_iter().flat_map(|other| [other, Logger::KlogStructured]).collect();
    let case = |envelope: Envelope| (format!("{envelope:?}"), scan(envelope.looping(START, &loggers)).briefs());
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
        assert_eq!(run.briefs(), stuck(), "{envelope:?}");
        assert!(run.finding()["pod"].as_str().is_some_and(|pod| pod.ends_with("operator-0")), "{envelope:?}");
    }
}

#[test]
fn pieces_of_a_line_are_joined_across_the_other_stream() {
    let stderr = Envelope::CriPartial.looping(START, &[Logger::KlogStructured]);
    let mixed: String = stderr.lines().map(|line| format!("{line}\n{} stdout F tick\n", &line[..30])).collect();
    assert_eq!(scan(mixed).briefs(), stuck());
}

#[test]
fn stern_may_print_notices_first() {
    let notices = "+ operator-0 › manager\n+ proxy-0 › proxy\n";
    assert_eq!(
        scan(format!("{notices}{}", Envelope::Stern.looping(START, &[Logger::KlogStructured]))).briefs(),
        stuck()
    );
}

#[test]
fn json_records_may_have_been_through_jq() {
    let indent = |line: &str| format!("{:#}\n", line.parse::<Value>().unwrap());
    let zap = Envelope::Bare.looping(START, &[Logger::ZapJson(ZapTime::Seconds)]);
    let audit = api::audit("services", &api::tug_of_war()).concat();
    let events = api::list(&api::events()).to_string();
    for compact in [zap, audit, events] {
        assert_eq!(scan(compact.lines().map(indent).collect::<String>()).exits(1).loops(), scan(compact).loops());
    }
}

#[test]
fn a_log_may_open_with_its_configuration() {
    for opening in ["apiVersion: v1\nkind: Config\nmetadata:\n  name: a\n", "{\n    \"port\": 8443\n}\n", "<nil>\n"] {
        let log = Envelope::Bare.looping(START, &[Logger::KlogStructured]);
        assert_eq!(scan(format!("{opening}{log}")).briefs(), stuck(), "{opening}");
    }
}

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
