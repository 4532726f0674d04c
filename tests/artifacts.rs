//! `--artifact-dir`, and the CI steps that use it.

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use common::logs::{log, storm};
use common::{Live, Scratch, doc_block};

const FILES: [&str; 3] = ["hotloop-summary.html", "hotloop.json", "junit_hotloop.xml"];

fn listing(scratch: &Scratch, dir: &str) -> Vec<String> {
    scratch.shell(&format!("LC_ALL=C ls -A {dir}")).exits(0).stdout.lines().map(str::to_owned).collect()
}

#[test]
fn three_files_are_written_beside_the_normal_output() {
    let scratch = Scratch::new();
    scratch.write("in.log", log(&[storm("cart")]));
    scratch.run(&["in.log", "--artifact-dir", "out/new", "--junit-suite", "nightly"]).exits(1).prints("COUNT");
    assert_eq!(listing(&scratch, "out/new"), FILES);
    assert_eq!(scratch.read("out/new/hotloop.json"), scratch.run(&["in.log", "-o", "json"]).stdout);
    assert!(scratch.read("out/new/junit_hotloop.xml").contains(r#"<testsuite name="nightly""#));
    assert!(scratch.read("out/new/hotloop-summary.html").contains("cart"));
    let mode = |name| fs::metadata(scratch.path(name)).unwrap().permissions().mode();
    assert_eq!(mode("out/new/hotloop.json"), mode("in.log"));
}

#[test]
fn a_bad_path_fails_before_any_input_is_read() {
    let scratch = Scratch::new();
    scratch.write("file", "").write("taken/hotloop.json/inside", "");
    for dir in ["file/below", "taken"] {
        let live = Live::start(&["--artifact-dir", scratch.path(dir).to_str().unwrap()]);
        live.message_with("cannot write artifacts");
        assert_eq!(live.close().exits(2).stdout, "");
    }
}

#[test]
fn a_failed_run_leaves_no_old_file_and_no_half_file() {
    let scratch = Scratch::new();
    scratch.write("in.log", log(&[storm("cart")])).write("out/other.xml", "kept");
    for (failing, message) in [
        ("trap '' XFSZ; ulimit -f 4; hotloop in.log --artifact-dir out", "cannot write artifacts"),
        ("hotloop in.log --artifact-dir out --config absent.toml", "absent.toml"),
    ] {
        scratch.run(&["in.log", "--artifact-dir", "out"]).exits(1);
        scratch.shell(failing).exits(2).says(message);
        assert_eq!(listing(&scratch, "out"), ["other.xml"]);
    }
}

#[test]
fn junit_can_skip_an_allowed_loop_and_still_fails_another() {
    let scratch = Scratch::new();
    scratch.write("c.toml", "[[allow]]\nname = 'cart'\nreason = 'known'");
    let args = ["in.log", "--config", "c.toml", "-o", "junit", "--junit-allowed", "skip"];
    scratch.write("in.log", log(&[storm("cart")])).run(&args).exits(0).prints("<skipped").omits("<failure");
    scratch.write("in.log", log(&[storm("cart"), storm("till")])).run(&args).exits(1).prints("<failure");
}

#[test]
fn junit_holds_no_character_that_xml_forbids() {
    let odd = "a\u{1}\u{b}\u{fffe}\u{ffff}]]>z";
    let run =
        common::pipe(&["-o", "junit", "--junit-suite", odd], log(&[storm("a\u{1}\u{fffe}\u{ffff}]]>z")])).exits(1);
    assert!(!run.stdout.contains(['\u{1}', '\u{b}', '\u{fffe}', '\u{ffff}']) && !run.stdout.contains("]]>"));
}

#[test]
fn the_documented_gate_passes_after_its_baseline_until_a_new_loop() {
    let scratch = Scratch::new();
    let gate = doc_block("docs/ci.md", "sh", "--artifact-dir");
    scratch.write("logs/operator.log", log(&[storm("cart")]));
    scratch.shell(&doc_block("docs/ci.md", "sh", "hotloop baseline")).exits(0);
    scratch.shell(&gate).exits(0).prints("allowed");
    scratch.write("logs/operator.log", log(&[storm("cart"), storm("till")])).shell(&gate).exits(1);
    assert_eq!(listing(&scratch, "artifacts"), FILES);
}
