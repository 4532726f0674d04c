//! The years, zones and clocks that a log leaves out.

mod common;

use common::envelopes::Envelope;
use common::findings::scan;
use common::loggers::{self, Logger, START, ZapTime, stuck};
use common::{Run, Scratch};

#[track_caller]
fn assert_times(run: &Run, first: &str, last: &str) {
    assert_eq!(run.briefs(), stuck());
    assert_eq!([&run.finding()["first_seen"], &run.finding()["last_seen"]], [first, last]);
}

#[test]
fn klog_alone_gets_a_stand_in_year() {
    let run = scan(Envelope::Bare.looping(START, &[Logger::KlogStructured])).prints("\"year_assumed\": true");
    assert_times(&run, "2001-03-04T10:00:01Z", "2001-03-04T10:04:56Z");
}

#[test]
fn klog_runs_through_new_year() {
    let start = "2024-12-31T23:58:00Z";
    let alone = scan(Envelope::Bare.looping(start, &[Logger::KlogStructured]));
    assert_times(&alone, "2000-12-31T23:58:01Z", "2001-01-01T00:02:56Z");
    let mixed = scan(Envelope::Bare.looping(start, &[Logger::LogrusText, Logger::KlogStructured]));
    assert_times(&mixed.prints("\"year_assumed\": false"), "2024-12-31T23:58:01Z", "2025-01-01T00:02:56Z");
}

#[test]
fn new_year_may_fall_between_two_files_of_a_container() {
    let klog = |records: &[loggers::Record]| Envelope::Bare.log(records, &[Logger::KlogStructured]);
    let records = loggers::looping("2024-12-31T23:58:00Z");
    let (previous, current) = records.split_at(48);
    let scratch = Scratch::new();
    scratch.write("pods/ops_a_manager_previous.log", klog(previous)).write("pods/ops_a_manager.log", klog(current));
    assert_times(&scratch.run(&["-o", "json", "pods"]), "2000-12-31T23:58:01Z", "2001-01-01T00:02:56Z");
}

#[test]
fn february_has_a_29th_only_if_the_log_shows_it() {
    let klog = |start| Envelope::Bare.looping(start, &[Logger::KlogStructured]);
    assert_times(&scan(klog("2025-02-28T23:58:00Z")), "2001-02-28T23:58:01Z", "2001-03-01T00:02:56Z");
    let around = |middle: String| format!("I0228 10:00:00.000000       1 a.go:1] up\n{middle}");
    assert_times(&scan(around(klog("2024-02-29T23:58:00Z"))), "2000-02-29T23:58:01Z", "2000-03-01T00:02:56Z");
}

#[test]
fn klog_may_go_on_for_weeks_after_the_only_line_with_a_year() {
    let klog = Envelope::Bare.looping(START, &[Logger::KlogStructured]);
    let opening = "time=\"2025-02-01T08:00:00Z\" level=info msg=up\nI0201 08:00:01.000000       1 a.go:1] up\n";
    assert_times(&scan(format!("{opening}{klog}")), "2025-03-04T10:00:01Z", "2025-03-04T10:04:56Z");
}

#[test]
fn klog_takes_the_zone_of_the_other_loggers_in_its_process() {
    let zap = [Logger::ZapConsole(ZapTime::Iso8601), Logger::ZapJson(ZapTime::Rfc3339)];
    for other in zap.into_iter().chain([Logger::LogrusText, Logger::SlogText]) {
        for start in ["2025-03-04T15:30:00+05:30", "2025-03-04T02:00:00-08:00"] {
            let run = scan(Envelope::Bare.looping(start, &[other, Logger::KlogStructured]));
            assert_times(&run, "2025-03-04T10:00:01Z", "2025-03-04T10:04:56Z");
        }
    }
}

#[test]
fn the_envelopes_time_wins_over_a_local_clock() {
    let run = scan(Envelope::SternColourAndLocalTime.looping("2025-03-04T02:00:00-08:00", &[Logger::KlogStructured]));
    assert_times(&run, "2025-03-04T10:00:01Z", "2025-03-04T10:04:56Z");
}

#[test]
fn a_zoneless_line_never_stretches_the_clock() {
    let looping = Envelope::Bare.looping(START, &[Logger::ZapJson(ZapTime::Rfc3339)]);
    let (first, rest) = looping.split_once('\n').expect("two lines");
    for local in ["2025/03/04 12:00:01 http: TLS handshake error", "I0304 12:00:01.000000       1 lease.go:1] renewed"]
    {
        assert_eq!(scan(format!("{first}\n{local}\n{rest}")).finding()["ongoing"], true, "{local}");
    }
    assert_eq!(scan(format!("{looping}2025/03/04 12:05:01 http: TLS handshake error\n")).finding()["ongoing"], true);
}

#[test]
fn zoneless_lines_are_the_clock_where_there_is_little_else() {
    let started = "time=\"2025-03-04T10:00:00Z\" level=info msg=started\n".to_owned();
    scan(started + &Envelope::Bare.log(&loggers::healthy(START), &[Logger::SlogDefault])).exits(0);
}
