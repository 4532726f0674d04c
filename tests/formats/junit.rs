//! `-o junit`.

use quick_junit::{TestCaseStatus, TestSuite};

use crate::common::logs::{Storm, log, storm};
use crate::common::{Run, pipe, run};
use crate::{allowed, burst};

const INPUT: &str = "the input should be enough to judge";
const STORMS: &str = "no object should be in a requeue-storm";
const FIGHTS: &str = "no object should be in a controller-fight";
const CART: &str = "Widget shop/cart should settle";

fn parse(run: &Run) -> TestSuite {
    let parsed = quick_junit::Report::deserialize_from_str(&run.stdout);
    parsed.unwrap_or_else(|error| panic!("{error}\n{}", run.stdout)).test_suites.remove(0)
}

fn outcomes(suite: &TestSuite, name: &str) -> Vec<&'static str> {
    let outcome = |status: &TestCaseStatus| match status {
        TestCaseStatus::Success { .. } => "pass",
        TestCaseStatus::NonSuccess { .. } => "fail",
        TestCaseStatus::Skipped { .. } => "skip",
    };
    suite.test_cases.iter().filter(|case| case.name.as_str() == name).map(|case| outcome(&case.status)).collect()
}

#[test]
fn a_loop_fails_its_object_and_its_rule_with_the_evidence() {
    let run = pipe(&["-o", "junit", "--junit-suite", "nightly"], log(&[storm("cart")])).exits(1);
    let suite = parse(&run);
    assert_eq!(suite.name.as_str(), "nightly");
    assert_eq!(
        [CART, STORMS, FIGHTS, INPUT].map(|name| outcomes(&suite, name)),
        [["fail"], ["fail"], ["pass"], ["pass"]]
    );
    run.prints("Evidence").prints("Reconciler error").omits("\x1b");
}

#[test]
fn a_clean_run_passes_under_the_same_names() {
    let suite = parse(&pipe(&["-o", "junit"], log(&[])).exits(0));
    assert_eq!([STORMS, INPUT].map(|name| outcomes(&suite, name)), [["pass"], ["pass"]]);
    assert_eq!((suite.failures, suite.errors), (0, 0));
}

#[test]
fn an_inconclusive_run_has_no_passing_case() {
    let suite = parse(&pipe(&["-o", "junit"], "").exits(2));
    assert_eq!([INPUT, STORMS, FIGHTS].map(|name| outcomes(&suite, name)), [["fail"], ["skip"], ["skip"]]);
}

#[test]
fn an_allowed_loop_is_a_flake_and_one_below_the_gate_passes() {
    let suite = parse(&allowed("junit"));
    assert_eq!([CART, STORMS].map(|name| outcomes(&suite, name)), [["fail", "pass"], ["fail", "pass"]]);
    let minor = log(&[Storm { kind: "Widget", ..burst("cart") }]);
    assert_eq!(outcomes(&parse(&pipe(&["-o", "junit"], &minor)), CART), ["pass"]);
    assert_eq!(outcomes(&parse(&pipe(&["-o", "junit", "--fail-on", "low"], &minor)), CART), ["fail"]);
}

#[test]
fn names_hold_no_hash_or_version_and_a_minor_twin_makes_no_flake() {
    let pod = |storm| Storm { kind: "Pod", ..storm };
    let storms = [pod(storm("web-5d9c7bf4d8-x7k2p")), pod(burst("web-6f8b5c9d47-b9wq4"))];
    assert_eq!(outcomes(&parse(&pipe(&["-o", "junit"], log(&storms))), "Pod shop/web should settle"), ["fail"]);
    let suite = parse(&run(&["-o", "junit", "fixtures/csv-flap.log"]));
    assert_eq!(outcomes(&suite, "ClusterServiceVersion lantern-system/lantern should settle"), ["fail"]);
}

#[test]
fn markup_from_the_input_stays_text() {
    let name = "]]></failure>&<x>";
    let suite = parse(&pipe(&["-o", "junit"], log(&[storm(name)])).exits(1));
    assert_eq!(outcomes(&suite, &format!("Widget shop/{name} should settle")), ["fail"]);
}
