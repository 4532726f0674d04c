//! Findings depend on what happened, and on nothing else. Seeded, so that every run tries the same cases.

mod common;

use chrono::TimeDelta;
use common::envelopes::{self, Envelope};
use common::findings::{HEALTHY, LOOPING, fixture_text, scan};
use common::loggers::{self, Logger, Record, START};
use common::packing::{file, gzip, tar, xz, zip, zstd};
use common::{names, pipe};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// Up to four Widgets that fail at their own pace, for all or part of five healthy minutes.
fn history() -> impl Strategy<Value = Vec<Record>> {
    prop::collection::vec((0..200i64, 1..300i64, 1..20usize), 0..4).prop_map(|failures| {
        let mut records = loggers::healthy(START);
        for (index, (start, length, period)) in failures.into_iter().enumerate() {
            records.extend((start..(start + length).min(295)).step_by(period).map(|second| Record {
                time: loggers::time(START) + TimeDelta::seconds(second),
                name: format!("stuck{index}"),
                error: Some(loggers::ERROR.to_owned()),
            }));
        }
        records.sort_by_key(|record| record.time);
        records
    })
}

fn packed(log: &str, layers: &[usize]) -> Vec<u8> {
    layers.iter().fold(log.as_bytes().to_vec(), |inner, layer| match layer {
        0 => gzip(inner),
        1 => xz(inner),
        2 => zstd(inner),
        3 => tar(&[file("inner", inner)]),
        _ => zip(&[file("inner", inner)]),
    })
}

fn structured_loggers() -> impl Strategy<Value = Logger> {
    select(Logger::all()).prop_filter("free text names no group", |logger| !matches!(logger, Logger::KlogText))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        max_shrink_iters: 50,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn block_size_and_threads(
        records in history(),
        mix in prop::collection::vec(select(Logger::all()), 1..4),
        envelope in select(&envelopes::ALL[..]),
        block_size in 1..3000usize,
        threads in 1..6usize,
    ) {
        let log = envelope.log(&records, &mix);
        let args = ["-o", "json", "--block-size", &block_size.to_string(), "--threads", &threads.to_string()];
        prop_assert_eq!(pipe(&args, &log).json(), scan(&log).json());
    }

    #[test]
    fn logger_envelope_and_archive(
        records in history(),
        logger in structured_loggers(),
        envelope in select(&envelopes::ALL[..]),
        layers in prop::collection::vec(0..5usize, 0..4),
    ) {
        let plain = Envelope::Timestamps.log(&records, &[Logger::KlogStructured]);
        let other = packed(&envelope.log(&records, &[logger]), &layers);
        prop_assert_eq!(scan(other).outcome(), scan(plain).outcome());
    }

    #[test]
    fn the_order_of_lines_in_a_message(
        orders in prop::collection::vec(Just(vec!["size is odd", "owner is gone", "tier is new"]).prop_shuffle(), 60),
        logger in structured_loggers(),
    ) {
        let mut records = loggers::looping(START);
        for (error, order) in records.iter_mut().filter_map(|record| record.error.as_mut()).zip(orders) {
            *error = format!("unsafe: {}", order.join("\n"));
        }
        let finding = scan(Envelope::Bare.log(&records, &[logger])).finding();
        prop_assert_eq!(&finding["object"]["name"], "stuck");
        prop_assert_eq!(&finding["cause"], "message-reordered");
    }

    #[test]
    fn healthy_traffic_about_other_objects(
        name in select([LOOPING, HEALTHY].concat()).prop_filter("logs only", |name| name.ends_with(".log")),
        places in prop::collection::vec(any::<prop::sample::Index>(), 1..200),
        logger in structured_loggers(),
    ) {
        let log = fixture_text(name);
        let mut lines: Vec<String> = log.lines().map(|line| format!("{line}\n")).collect();
        let is_record = |line: &&String| ["Z I0", "Z E0", "Z time=", "Z\t"].iter().any(|header| line.contains(header));
        let starts: Vec<usize> = (0..lines.len()).filter(|index| is_record(&&lines[*index])).collect();
        let times: Vec<_> = starts.iter().map(|start| loggers::time(lines[*start].split([' ', '\t']).next().unwrap())).collect();
        for (index, place) in places.iter().enumerate() {
            let record = Record { time: *place.get(&times), name: format!("order-{index}"), error: None };
            lines[*place.get(&starts)].insert_str(0, &Envelope::Timestamps.log(&[record], &[logger]));
        }
        let (busy, quiet) = (scan(lines.concat()), scan(log));
        prop_assert_eq!(busy.outcome(), quiet.outcome());
        prop_assert_eq!(names(&busy.json()["findings"]).is_empty(), HEALTHY.contains(&name));
    }
}
