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
fn a_failed_write_keeps_the_old_files_and_leaves_no_half_file() {
    let scratch = Scratch::new();
    scratch.write("in.log", log(&[storm("cart")])).write("out/hotloop.json", "old");
    let with_small_files = "trap '' XFSZ; ulimit -f 4; hotloop in.log --artifact-dir out";
    scratch.shell(with_small_files).exits(2).prints("cart").says("cannot write artifacts");
    assert_eq!(listing(&scratch, "out"), ["hotloop.json"]);
    assert_eq!(scratch.read("out/hotloop.json"), "old");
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
