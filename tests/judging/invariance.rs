//! The same facts give the same finding: under other names, in any order or split, and among any healthy history.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestCaseResult, TestRunner};
use serde_json::Value;

use crate::common::{Run, Scratch};
use crate::records::Records;
use crate::scene::{Kind, Scene, misleading_names, scenes};

/// Seeded, so that every run tries the same cases.
fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value) -> TestCaseResult) {
    let config = ProptestConfig {
        cases,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    TestRunner::new(config).run(&strategy, test).unwrap_or_else(|failure| panic!("{failure}"));
}

fn is_found(scene: &Scene, run: &Run) -> TestCaseResult {
    let (expected, mut report) = (scene.expected(), run.json());
    let essence = |finding: &mut Value| {
        finding["name"] = finding["object"]["name"].take();
        Value::from_iter(expected.as_object().unwrap().keys().map(|key| (key, finding[key].take()))).to_string()
    };
    let found: Vec<String> = report["findings"].as_array_mut().unwrap().iter_mut().map(essence).collect();
    prop_assert_eq!((found.join(" "), run.status), (expected.to_string(), 1));
    Ok(())
}

fn scan(records: &Records) -> Run {
    records.run(&["-o", "json"])
}

fn renamed(kind: Kind) {
    check(6, (scenes(kind, 0), misleading_names()), |(scene, names)| {
        let scene = Scene { names, ..scene };
        is_found(&scene, &scan(&scene.records()))
    });
}

fn among_healthy_days(kind: Kind) {
    check(6, scenes(kind, 6), |scene| is_found(&scene, &scan(&scene.records())));
}

fn healthy(kind: Kind) {
    check(1, (scenes(kind, 0), 5..30u32), |(scene, days_before)| {
        let run = scan(&Scene { repeats: 0, days_before, ..scene }.records());
        prop_assert_eq!((run.loops(), run.status), (Vec::new(), 0));
        Ok(())
    });
}

/// `place` gets a record's index and a random number, and gives a key to sort by.
fn reordered(kind: Kind, place: fn(i64, u32) -> i64) {
    check(3, (scenes(kind, 2), Just(()).prop_perturb(|(), dice| dice).no_shrink()), |(scene, mut dice)| {
        let mut placed = Vec::from_iter((0..).map(|index| place(index, dice.next_u32())).zip(scene.records().0));
        placed.sort_by_key(|(place, _)| *place);
        is_found(&scene, &scan(&Records(placed.into_iter().map(|(_, record)| record).collect())))
    });
}

fn scan_files(paths: [&str; 3], parts: [&[(f64, String)]; 3]) -> Run {
    let scratch = Scratch::new();
    for (path, part) in paths.into_iter().zip(parts).filter(|(_, part)| !part.is_empty()) {
        scratch.write(&format!("input/{path}"), Records(part.to_vec()).text());
    }
    scratch.run(&["-o", "json", "input"])
}

/// One cut is inside the loop, and the other anywhere.
fn split(kind: Kind) {
    let layouts = vec![
        ["manager.log.2", "manager.log.1", "manager.log"],
        ["0.log.20260301-100000", "0.log.20260302-100000", "0.log"],
        ["xaa", "xab", "xac"],
        ["monday/operator.txt", "copy/of/it.txt", "last.log"],
    ];
    check(6, (scenes(kind, 2), select(layouts), 0.0..1.0, any::<Index>()), |(scene, paths, share, anywhere)| {
        let all = scene.records().0;
        let inside = all.partition_point(|(at, _)| *at < scene.start() + (scene.end() - scene.start()) * share);
        let (first, second) = (inside.min(anywhere.index(all.len())), inside.max(anywhere.index(all.len())));
        is_found(&scene, &scan_files(paths, [&all[..first], &all[first..second], &all[second..]]))
    });
}

/// Three API servers each log the requests that they happened to get.
fn dealt_to_servers(kind: Kind) {
    assert!(kind.is_audited());
    check(3, (scenes(kind, 2), Just(()).prop_perturb(|(), dice| dice).no_shrink()), |(scene, mut dice)| {
        let mut logs: [Vec<_>; 3] = Default::default();
        scene.records().0.into_iter().for_each(|record| logs[dice.next_u32() as usize % 3].push(record));
        is_found(&scene, &scan_files(["a/audit.log", "b/audit.log", "c/audit.log"], logs.each_ref().map(Vec::as_slice)))
    });
}

macro_rules! properties {
    ($($module:ident: $kind:ident $(+ $more:ident)?,)*) => {$(
        mod $module {
            use super::Kind;

            properties!(@each $kind: renamed among_healthy_days healthy split $($more)?);

            #[test]
            fn newest_first() {
                super::reordered(Kind::$kind, |index, _| -index);
            }

            #[test]
            fn shuffled() {
                super::reordered(Kind::$kind, |_, random| random.into());
            }

            #[test]
            fn servers_concatenated() {
                super::reordered(Kind::$kind, |_, random| (random % 3).into());
            }
        }
    )*};
    (@each $kind:ident: $($property:ident)*) => {$(
        #[test]
        fn $property() {
            super::$property(Kind::$kind);
        }
    )*};
}

properties! {
    passes: Passes,
    errors: Errors,
    writes: Writes + dealt_to_servers,
    fight: Fight + dealt_to_servers,
    flap: Flap,
    recreation: Recreation + dealt_to_servers,
    cycles: Cycles,
}
