//! `hotloop explain`, and the manual page that it reads from.

mod common;

use common::run;
use hotloop::model::{Cause, Rule};

const MANUAL: &str = include_str!("../docs/rules.md");
const HEADINGS: [&str; 4] = ["What it finds", "Why it hurts", "Example", "Usual fix"];

fn names() -> Vec<&'static str> {
    Rule::ALL.iter().map(Rule::as_str).chain(Cause::ALL.iter().map(Cause::as_str)).collect()
}

#[test]
fn the_manual_covers_exactly_the_rules_and_causes_in_their_order() {
    let topics: Vec<_> = MANUAL.lines().filter_map(|line| line.strip_prefix("### ")).collect();
    assert_eq!(topics, names());
}

#[test]
fn every_rule_and_cause_has_text_under_each_heading() {
    for name in names() {
        let text = run(&["explain", name]).exits(0).omits("```").omits("##").stdout;
        assert!(text.starts_with(&format!("{name}: ")), "{text}");
        for heading in HEADINGS {
            assert!(text.contains(&format!("\n\n{heading}\n  ")), "{name} lacks {heading:?}:\n{text}");
        }
        let is_example = |line: &str| line.starts_with("    ");
        assert!(text.lines().all(|line| is_example(line) || line.chars().count() <= 80), "{text}");
    }
}

#[test]
fn a_topic_holds_its_own_text_and_not_its_neighbours() {
    run(&["explain", "not-found"]).prints("client.IgnoreNotFound(err)").omits("Forbidden");
    run(&["explain", "requeue-storm"]).prints("GenerationChangedPredicate").omits("no cause");
}

#[test]
fn no_name_lists_them_all() {
    let index = run(&["explain"]).exits(0).stdout;
    for name in names() {
        assert!(index.contains(&format!("\n  {name}  ")), "{name} is missing:\n{index}");
    }
}

#[test]
fn case_and_underscores_are_forgiven() {
    run(&["explain", "No_Op_Write"]).exits(0).prints("no-op-write: ");
}

#[test]
fn an_unknown_name_is_bad_usage_and_lists_the_known_ones() {
    let refusal = run(&["explain", "storm"]).exits(2).says("\"storm\"").says("requeue-storm");
    assert_eq!(refusal.stdout, "");
}
