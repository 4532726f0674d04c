//! `-o junit`. CI systems join results across runs by test name, so names hold nothing that varies.

use clap::ValueEnum;
use indexmap::IndexMap;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::layout::without_colour;
use super::story::Setting;
use super::words::counted;
use super::{overview, wide};
use crate::gate::group::Bug;
use crate::model::{Finding, Object, Report, Rule, Severity};
use crate::normalize::name::{stem, telling_group};

const CLASS: &str = "hotloop";

/// How an allowed loop is shown.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Allowed {
    /// A failure and a pass of one name
    Flake,
    /// A skipped case
    Skip,
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub suite: &'a str,
    pub gate: Severity,
    pub allowed: Allowed,
}

/// One case for the input, one for each rule, and one for each object with a finding.
pub fn render(report: &Report, options: Options<'_>) -> String {
    let Options { suite, gate, .. } = options;
    let mut cases = TestSuite::new(suite);
    cases.add_test_case(input_case(report));

    for rule in Rule::ALL {
        let name = format!("no object should be in a {rule}");
        let findings: Vec<_> = report.findings.iter().filter(|finding| finding.rule == *rule).collect();
        if report.coverage.blockers.is_empty() || findings.iter().any(|finding| finding.gates(gate)) {
            cases.add_test_cases(judge(&name, &findings, options, |finding| format!("{}\n", finding.summary)));
        } else {
            let mut unproven = TestCaseStatus::skipped();
            unproven.set_message("the input is not enough to tell");
            cases.add_test_case(case(&name, unproven));
        }
    }

    // Findings that share a name share a case: a pass beside a failure would read as a flake.
    let mut by_name: IndexMap<String, Vec<&Finding>> = IndexMap::new();
    for finding in &report.findings {
        by_name.entry(test_name(&finding.object)).or_default().push(finding);
    }
    let setting = Setting::of(report);
    for (name, findings) in &by_name {
        for mut case in
            judge(name, findings, options, |finding| without_colour(&wide::tell(&Bug::alone(finding), setting)))
        {
            case.add_properties(findings[0].group.as_deref().map(|group| ("group", group)));
            cases.add_test_case(case);
        }
    }

    let mut document = quick_junit::Report::new(suite);
    document.add_test_suite(cases);
    let xml = document.to_string().expect("XML is written to memory, from valid strings");
    // XML forbids these two, and the writer drops only control characters.
    xml.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn test_name(object: &Object) -> String {
    let group = telling_group(object).map(|group| format!(".{group}")).unwrap_or_default();
    let kind = object.kind.as_ref().map(|kind| format!("{kind}{group}"));
    let stable = Object { kind, name: stem(object).to_owned(), ..object.clone() };
    format!("{stable} should settle")
}

fn input_case(report: &Report) -> TestCase {
    let status = match report.coverage.blockers.as_slice() {
        [] => TestCaseStatus::success(),
        blockers => failure(&blockers[0], &blockers.join("\n")),
    };
    let mut case = case("the input should be enough to judge", status);
    case.set_system_out([&[overview::scope(report)], report.coverage.notes.as_slice()].concat().join("\n"));
    case
}

/// Prow reads a failure and a pass of one name as a flake, which suits an allowed loop. Others see the failure.
fn judge(
    name: &str,
    findings: &[&Finding],
    options: Options<'_>,
    describe: impl Fn(&Finding) -> String,
) -> Vec<TestCase> {
    let gate = options.gate;
    let details: String = findings.iter().map(|finding| describe(finding)).collect();
    let serious: Vec<_> = findings.iter().filter(|finding| finding.severity >= gate).collect();
    let message = match serious.as_slice() {
        [only] => only.summary.clone(),
        _ => counted(serious.len(), "loop"),
    };
    let passes = !findings.iter().any(|finding| finding.gates(gate));
    if passes && !serious.is_empty() && options.allowed == Allowed::Skip {
        let mut skipped = TestCaseStatus::skipped();
        skipped.set_message(format!("allowed: {message}")).set_description(details);
        return vec![case(name, skipped)];
    }
    let mut cases = Vec::new();
    if !serious.is_empty() {
        cases.push(case(name, failure(&message, &details)));
    }
    if passes {
        let mut pass = case(name, TestCaseStatus::success());
        if serious.is_empty() && !details.is_empty() {
            pass.set_system_out(details);
        }
        cases.push(pass);
    }
    cases
}

fn failure(message: &str, details: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_message(message).set_description(details);
    status
}

fn case(name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(name, status);
    case.set_classname(CLASS);
    case
}
