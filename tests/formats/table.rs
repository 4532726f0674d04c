//! The default table.

use crate::common::logs::{Storm, log, storm};
use crate::common::{BINARY, Run, Scratch, command, pipe, run};
use crate::{allowed, burst, distinct_storms};

#[test]
fn the_count_leads_and_prose_wraps_under_the_name() {
    let expected = "\
COUNT  PACE        SEVERITY  LOOP
   24  every 3.6s  high      ClusterServiceVersion lantern-system/lantern.v1.4.0
                             flaps Failed → Pending → InstallReady:";
    let table = run(&["fixtures/csv-flap.log"]).exits(1).prints("1 loop. Read 125 records from 1 log over 1m25s.");
    assert!(table.stdout.starts_with(expected), "{}", table.stdout);
    table.prints("still going; controller olm-operator");
}

#[test]
fn only_a_name_may_pass_80_columns_and_nothing_trails() {
    let name = "a-very-long-name-".repeat(8) + "end";
    let table =
        pipe(&[], log(&[storm(name.clone().leak()), Storm { kind: "Gadget", ..storm("cart") }])).exits(1).stdout;
    let long_lines: Vec<_> = table.lines().filter(|line| line.chars().count() > 80).collect();
    assert!(matches!(long_lines[..], [line] if line.ends_with(&name)), "{table}");
    assert!(table.lines().all(|line| line == line.trim_end()), "{table:?}");
}

#[test]
fn low_findings_are_listed_only_when_nothing_is_worse() {
    let both = log(&[storm("cart"), burst("stock")]);
    pipe(&[], &both).exits(1).prints("1 loop, plus 1 low-severity finding (-o wide lists it).").omits("stock");
    pipe(&["-o", "wide"], &both).exits(1).prints("Gadget shop/stock").omits("lists it");
    let alone = log(&[burst("stock")]);
    pipe(&[], &alone)
        .exits(0)
        .prints("Gadget shop/stock")
        .prints("now over")
        .prints("No loops, only 1 low-severity finding.");
    pipe(&["--fail-on", "low"], &alone).exits(1).prints("Gadget shop/stock").omits("No loops");
}

#[test]
fn only_a_run_with_no_finding_is_green() {
    let is_green = |args: &[&str]| {
        Run::of(command(BINARY).args(args).env("CLICOLOR_FORCE", "1")).exits(0).stdout.contains("\x1b[32m")
    };
    let tolerant = ["--fail-on", "high", "fixtures/cvo-rewrites.log"];
    assert!(is_green(&["fixtures/cvo-rewrites-healthy.log"]) && !is_green(&tolerant));
    run(&tolerant).prints("2 loops below --fail-on.").omits("No loops");
}

#[test]
fn long_output_has_the_verdict_at_both_ends() {
    let input = log(&distinct_storms(12));
    for format in ["table", "wide"] {
        let scratch = Scratch::new();
        let text = scratch.write("in.log", &input).run(&["-o", format, "in.log", "missing.log"]).exits(1).stdout;
        assert!(text.starts_with("12 loops.\n"), "{text}");
        assert!(text.lines().last().unwrap().starts_with("12 loops. Read "), "{text}");
    }
}

#[test]
fn an_allowed_loop_stays_visible() {
    allowed("table").prints("Widget shop/cart").prints("allowed: known").prints("1 allowed").omits("No loops");
}

#[test]
fn a_clean_run_is_one_line() {
    let clean = run(&["fixtures/cvo-rewrites-healthy.log"]).exits(0).stdout;
    assert!(clean.starts_with("No loops. Read ") && clean.lines().count() == 1, "{clean}");
}

#[test]
fn an_inconclusive_run_gives_each_reason_once_and_never_says_no_loops() {
    let blockers = pipe(&["-o", "json"], "").json()["coverage"]["blockers"].clone();
    let reason = blockers[0].as_str().unwrap();
    for format in ["table", "wide", "markdown"] {
        let text = pipe(&["-o", format], "").exits(2).prints("Inconclusive").omits("No loops").omits("Notes");
        text.prints("Why there is no verdict").prints(reason);
    }
}

#[test]
fn damage_beside_a_loop_is_named() {
    run(&["fixtures/csv-flap.log", "missing.log"]).exits(1).prints("There may be more:").prints("missing.log");
    run(&["fixtures/csv-flap.log"]).omits("There may be more");
}

#[test]
fn colour_changes_nothing_but_the_colour() {
    for format in ["table", "wide"] {
        let args = ["-o", format, "fixtures/reordered-message.log"];
        let coloured = Run::of(command(BINARY).args(args).env("CLICOLOR_FORCE", "1")).stdout;
        assert!(coloured.contains('\x1b'));
        assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), run(&args).stdout);
    }
}
