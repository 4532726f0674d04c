//! Arguments, exit statuses and the two output streams.

mod common;

use std::process::Stdio;

use common::findings::{LOOPING, assert_all_give, fixture_text, scan};
use common::logs::{Storm, log, log_during, storm};
use common::{BINARY, Run, Scratch, command, pipe, run};

#[test]
fn the_status_tells_loops_from_clean_from_inconclusive() {
    for (input, status, verdict) in
        [(log(&[storm("cart")]), 1, "loops"), (log(&[]), 0, "clean"), (String::new(), 2, "inconclusive")]
    {
        assert_eq!(pipe(&["-o", "json"], &input).exits(status).json()["verdict"], verdict);
    }
}

#[test]
fn fail_on_never_turns_only_a_loop_into_success() {
    let never = ["--fail-on", "never", "-o", "json"];
    assert_eq!(pipe(&never, log(&[storm("cart")])).exits(0).json()["verdict"], "loops");
    pipe(&never, "").exits(2);
    let scratch = Scratch::new();
    scratch.write("loop.log", log(&[storm("cart")]));
    scratch.run(&["--fail-on", "never", "loop.log", "missing.log"]).exits(2).prints("cart").prints("missing.log");
}

#[test]
fn fail_on_sets_the_severity_that_counts() {
    let burst = log_during(0..3600, &[Storm { seconds: 600..780, ..storm("cart") }]);
    assert_eq!(pipe(&["-o", "json"], &burst).exits(0).json()["findings"][0]["severity"], "low");
    pipe(&["--fail-on", "low"], &burst).exits(1);
    pipe(&["--fail-on", "high"], log(&[storm("cart")])).exits(1);
}

#[test]
fn a_format_for_machines_explains_an_inconclusive_run_on_stderr() {
    for format in ["json", "junit", "html", "markdown"] {
        run(&["-o", format, "missing.log"]).exits(2).says("missing.log");
    }
    assert_eq!(run(&["missing.log"]).exits(2).prints("missing.log").stderr, "");
}

#[test]
fn bad_usage_exits_2_and_says_what_is_expected() {
    let cases: [(&[&str], &str); 7] = [
        (&["--since", "90"], "such as 90s"),
        (&["--since", "5m", "--until", "10m"], "--since is later than --until"),
        (&["--rule", "storm"], "requeue-storm"),
        (&["--name", "a["], "unclosed character class"),
        (&["--threads", "0"], "--threads"),
        (&["compare", "-o", "html", "a", "b"], "table, json, markdown"),
        (&["explain", "nothing-known"], "nothing-known"),
    ];
    for (args, message) in cases {
        assert_eq!(run(args).exits(2).says(message).stdout, "");
    }
}

#[test]
fn a_closed_stdout_is_quiet_and_keeps_the_status() {
    let scratch = Scratch::new();
    for (input, status) in [(log(&[storm("cart")]), 1), (log(&[]), 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut hotloop = scratch.write("in.log", input).command(BINARY);
        assert_eq!(Run::of(hotloop.arg("in.log").stdout(writer)).exits(status).stderr, "");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_not_a_clean_run() {
    let scratch = Scratch::new();
    scratch.write("in.log", log(&[])).shell("hotloop in.log > /dev/full").exits(2).says("cannot write");
}

#[test]
fn a_pipe_gets_colour_only_when_forced() {
    let input = log(&[storm("cart")]);
    let with = |variables: &[(&str, &str)]| Run::fed(command(BINARY).envs(variables.iter().copied()), input.as_bytes());
    with(&[]).omits("\x1b");
    with(&[("CLICOLOR_FORCE", "1")]).prints("\x1b[");
    with(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).omits("\x1b");
}

#[test]
fn error_messages_carry_no_control_characters() {
    let title = "\x1b]0;owned\x07";
    for args in [&["--config", title][..], &["--since", title], &["explain", title], &["fleet", title], &[title]] {
        let mut hotloop = command(BINARY);
        Run::of(hotloop.args(args).env("CLICOLOR_FORCE", "1")).exits(2).omits("\x1b]").omits("\x07");
    }
}

#[test]
fn as_a_plugin_the_usage_shows_what_the_user_typed() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(BINARY, scratch.path("kubectl-hotloop")).unwrap();
    let help = |parent: &str, args: &[&str]| {
        Run::of(command(scratch.path("kubectl-hotloop")).args(args).env("_", parent).stderr(Stdio::null())).exits(0)
    };
    help("/usr/bin/kubectl", &["--help"]).prints("Usage: kubectl hotloop [OPTIONS]");
    help("/usr/bin/oc", &["compare", "--help"]).prints("Usage: oc hotloop compare");
    run(&["--help"]).prints("Usage: hotloop [OPTIONS]").omits("block-size");
}

#[test]
fn a_named_file_that_gave_nothing_is_never_hidden_by_a_good_one() {
    for useless in ["", "Dear all, the weather is fine.\n"] {
        let scratch = Scratch::new();
        scratch.write("logs/loop.log", log(&[storm("cart")])).write("logs/useless.log", useless);
        for command in [&["--fail-on", "never", "-o", "json"][..], &["count"]] {
            scratch.run(&[command, &["logs/loop.log", "logs/useless.log"]].concat()).exits(2).says("useless.log");
            scratch.run(&[command, &["logs"]].concat()).exits(0);
        }
    }
}

#[test]
fn what_is_named_beside_its_folder_is_read_once() {
    let scratch = Scratch::new();
    scratch.write("logs/inner/loop.log", log(&[storm("cart")]));
    let once = scratch.run(&["count", "logs"]).exits(0).stdout;
    scratch.shell("mkdir links; ln -s ../logs/inner/loop.log links/loop.log").exits(0);
    for paths in
        [["logs", "logs/inner/loop.log"], ["logs/inner", "./logs"], ["links", "links/loop.log"], ["links", "logs"]]
    {
        assert_eq!(scratch.run(&["count", paths[0], paths[1]]).exits(0).stdout, once);
    }
}

#[test]
fn a_mistyped_path_says_so() {
    for typed in ["fixtures/csv-falp.log", "fixture/csv-flap.log"] {
        let slip = run(&[typed]).exits(2).prints(&format!("{typed}: there is no such file or folder"));
        slip.says("did you mean fixtures/csv-flap.log?").omits("in full").omits("os error");
    }
    run(&["fixtures/nothing-like-it.log"]).exits(2).prints("no such file").omits("did you mean");
    run(&["fixtures/csv-flap.log"]).omits("did you mean");
}

#[test]
fn files_may_come_twice_and_in_any_order() {
    let scratch = Scratch::new();
    for name in LOOPING {
        scratch.write(name, fixture_text(name));
    }
    let report = |paths: &[&str]| (format!("{paths:?}"), scratch.run(&[&["-o", "json"], paths].concat()).json());
    let reversed: Vec<&str> = LOOPING.into_iter().rev().collect();
    let twice = [&LOOPING[..], &["./csv-flap.log", "registry-pod.yaml"]].concat();
    assert_all_give(&report(&LOOPING).1, [report(&reversed), report(&twice)]);

    scratch.write("copy.log", fixture_text("csv-flap.log"));
    let with_copy = scratch.run(&["-o", "json", "csv-flap.log", "copy.log"]);
    assert_eq!(with_copy.loops(), scan(fixture_text("csv-flap.log")).loops());
}
