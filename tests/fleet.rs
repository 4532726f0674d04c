//! `hotloop fleet`, and the commands that spread the scans.

mod common;

use common::logs::{Storm, log, log_during, storm};
use common::{Scratch, doc_block, names};
use serde_json::{Value, json};

fn report(input: &str, version: &str) -> Value {
    let mut report = common::pipe(&["-o", "json"], input).json();
    report["cluster"]["version"] = json!(version);
    report
}

fn fleet_of(reports: &[Value]) -> Scratch {
    let scratch = Scratch::new();
    for (run, report) in reports.iter().enumerate() {
        scratch.write(&format!("runs/{run}/hotloop.json"), report.to_string());
    }
    scratch
}

/// `cart` loops in two runs and `till` in one. Of the six, one is too short and one watched something else.
fn mixed_fleet() -> Scratch {
    let mut elsewhere = report(&log(&[]), "4.18.0");
    elsewhere["coverage"]["sources"][0]["witnesses"] = json!(["log:another-operator"]);
    fleet_of(&[
        report(&log(&[storm("till"), storm("cart")]), "4.18.0"),
        report(&log(&[storm("cart")]), "4.18.0"),
        report(&log(&[]), "4.18.0"),
        report(&log(&[]), "4.17.0"),
        report(&log_during(0..20, &[]), "4.18.0"),
        elsewhere,
    ])
}

#[test]
fn loops_are_ranked_among_the_runs_that_watched_them() {
    let scratch = mixed_fleet();
    let ranking = scratch.run(&["fleet", "runs", "-o", "json"]).exits(0).json();
    assert_eq!((names(&ranking["loops"]), &ranking["runs"]), (vec!["cart", "till"], &json!(6)));
    assert_eq!(ranking["loops"][0]["versions"], json!([{ "version": "4.18.0", "runs": 2, "watched": 3 }]));
    assert_eq!(ranking["loops"][0]["reports"], json!(["runs/0/hotloop.json", "runs/1/hotloop.json"]));

    scratch.run(&["fleet", "runs"]).prints("in 2 of 4 runs high Widget shop/cart").prints("on 4.18.0 (2 of 3)");
    scratch.run(&["fleet", "runs", "-o", "markdown"]).prints("| in 1 of 4 runs | high | `Widget shop/till` |");
    scratch.run(&["fleet", "runs", "--name", "till"]).prints("1 loop in 6 reports.");
}

#[test]
fn the_ranking_is_the_same_on_any_number_of_threads_and_counts_a_file_once() {
    let scratch = mixed_fleet();
    let one = scratch.run(&["fleet", "-o", "json", "--threads", "1", "runs"]).stdout;
    assert_eq!(one, scratch.run(&["fleet", "-o", "json", "--threads", "8", "runs", "runs/0/hotloop.json"]).stdout);
}

#[test]
fn a_run_whose_filter_hid_a_loop_did_not_watch_for_it() {
    let filtered = |input: String| common::pipe(&["-o", "json", "--name", "till"], input).json();
    let looping = report(&log(&[storm("cart")]), "4.18.0");
    fleet_of(&[looping.clone(), filtered(log(&[storm("cart"), storm("till")]))])
        .run(&["fleet", "runs", "--name", "cart"])
        .prints("in 1 of 1 run");
    fleet_of(&[looping, filtered(log(&[storm("till")]))])
        .run(&["fleet", "runs", "--name", "cart"])
        .prints("in 1 of 2 runs");
}

#[test]
fn a_fleet_gates_only_when_asked() {
    let scratch = mixed_fleet();
    scratch.run(&["fleet", "runs", "--fail-on", "high"]).exits(1);
    scratch.write("c.toml", "[[allow]]\nkind = 'Widget'\nreason = 'known'");
    scratch.run(&["fleet", "runs", "--fail-on", "high", "--config", "c.toml"]).exits(0).prints("allowed: known");
}

#[test]
fn generated_names_and_unknown_parts_fold_into_the_one_loop_that_fits() {
    let pod = |namespace, name| report(&log(&[Storm { kind: "Pod", namespace, ..storm(name) }]), "4.18.0");
    let mut vague = pod("shop", "registry-qq5zd");
    vague["findings"][0]["object"]["namespace"] = Value::Null;
    let mut reports = vec![vague, pod("shop", "registry-x7k2p"), pod("shop", "registry-b9zzq")];
    fleet_of(&reports).run(&["fleet", "runs"]).prints("in 3 of 3 runs high Pod shop/registry").prints("1 loop in");
    reports.push(pod("lab", "registry-x7k2p"));
    fleet_of(&reports).run(&["fleet", "runs"]).prints("in 2 of 4 runs high Pod shop/registry").prints("3 loops in");
}

#[test]
fn damaged_reports_are_named_and_other_json_is_passed_over() {
    let scratch = mixed_fleet();
    scratch.write("runs/0/prowjob.json", r#"{"kind": "ProwJob"}"#);
    scratch.shell("hotloop fleet runs -o json > ranking.json; mv ranking.json runs; hotloop fleet runs").exits(0);
    scratch.run(&["fleet", "runs/0/prowjob.json"]).exits(2).prints("not a report");

    let mut from_the_future = report(&log(&[]), "9.0.0");
    from_the_future["schema"] = json!(2);
    scratch.write("runs/future.json", from_the_future.to_string()).write("runs/empty.json", "");
    scratch.write("runs/cut.json", &scratch.read("runs/0/hotloop.json")[..900]);
    let run = scratch.run(&["fleet", "runs"]).exits(2).prints("in 2 of 4 runs");
    run.prints("runs/cut.json: the report is damaged").prints("runs/empty.json: the file is empty").prints("schema 2");
    Scratch::new().run(&["fleet", "."]).exits(2).prints("Found no report");
}

#[test]
fn rules_of_a_later_release_are_ranked_and_their_text_is_masked() {
    let mut later = report(&log(&[storm("cart")]), "4.18.0\u{1b}[2J");
    later["findings"][0]["rule"] = json!("brand-new-rule");
    later["findings"][0]["behavior"] = json!("calls https://bot:hunter2@example.com/");
    fleet_of(&[later]).run(&["fleet", "runs", "-o", "json"]).prints("brand-new-rule").omits("hunter2").omits("\\u001b");
}

#[test]
fn markdown_fits_a_tracker_however_many_loops_there_are() {
    let mut crowded = report(&log(&[storm("cart")]), "4.18.0");
    let finding = crowded["findings"][0].clone();
    let renamed = |index| {
        let mut finding = finding.clone();
        finding["object"]["name"] = json!(format!("cart{index}"));
        finding
    };
    crowded["findings"] = (0..1000).map(renamed).collect();
    let run = fleet_of(&[crowded]).run(&["fleet", "runs", "-o", "markdown"]).exits(0).prints("more loops");
    assert!(run.stdout.len() <= 32_767);
}

fn three_archives() -> Scratch {
    let scratch = Scratch::new();
    for (run, storms) in [("1", vec![storm("cart")]), ("run 2", vec![storm("cart")]), ("3", vec![])] {
        scratch.write("operator.log", log(&storms));
        scratch
            .shell(&format!("mkdir -p 'runs/{run}'; tar -czf 'runs/{run}/must-gather.tar.gz' operator.log"))
            .exits(0);
    }
    // As Prow uploads it.
    scratch.shell("mv runs/1/must-gather.tar.gz runs/1/must-gather.tar").exits(0);
    scratch
}

#[test]
#[ignore = "needs GNU parallel"]
fn the_documented_parallel_command_ranks_a_folder_of_archives() {
    let script = format!("export PARALLEL_HOME=$PWD\n{}", doc_block("docs/fleet.md", "sh", "parallel"));
    three_archives().shell(&script).exits(0).prints("in 2 of 3 runs high Widget shop/cart");
}

#[test]
fn the_documented_jobs_script_shares_out_the_archives() {
    let job = doc_block("docs/fleet.md", "yaml", "kind: Job");
    let (_, from_script) = job.split_once("- |\n").unwrap();
    let script: String =
        from_script.split_inclusive('\n').take_while(|line| line.starts_with(&" ".repeat(14))).collect();
    let scratch = three_archives();
    scratch.shell(&format!("ln -s {} hotloop", common::BINARY)).exits(0);
    for (index, ranked) in [(0, "in 2 reports"), (1, "in 3 reports")] {
        scratch.shell(&format!("JOB_COMPLETION_INDEX={index} SHARDS=2\n{script}")).exits(0);
        scratch.run(&["fleet", "runs"]).exits(0).prints(ranked);
    }
}

#[test]
fn a_linked_run_counts_and_only_once() {
    let scratch = fleet_of(&[report(&log(&[storm("cart")]), "4.18.0")]);
    scratch.shell("cp -r runs/0 elsewhere; ln -s ../elsewhere runs/1; ln -s 0 runs/latest").exits(0);
    scratch.shell("ln -s .. runs/0/up; ln -s gone runs/build.log").exits(0);
    scratch.run(&["fleet", "runs"]).exits(0).prints("in 2 of 2 runs");
    scratch.shell("ln -s gone runs/2; hotloop fleet runs").exits(2).prints("runs/2");
}
