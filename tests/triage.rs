//! Runs the walk-through in `docs/triage.md`, and holds it to the output that it shows.

mod common;

use std::os::unix::fs::symlink;
use std::path::Path;

use common::{ROOT, Scratch, doc_blocks};

/// True when `output` is `shown`, where a line `...` stands for any lines.
fn agrees(shown: &[&str], output: &[&str]) -> bool {
    match shown {
        [] => output.is_empty(),
        ["...", rest @ ..] => (0..=output.len()).any(|skipped| agrees(rest, &output[skipped..])),
        [line, rest @ ..] => output.first() == Some(line) && agrees(rest, &output[1..]),
    }
}

#[test]
fn every_command_prints_what_the_page_shows() {
    let scratch = Scratch::new();
    symlink(Path::new(ROOT).join("fixtures"), scratch.path("fixtures")).unwrap();
    let session = format!("\n{}", doc_blocks("docs/triage.md", "console").concat());
    let mut status = 0;
    for step in session.split("\n$ ").skip(1) {
        let lines: Vec<_> = step.lines().collect();
        let run = scratch.shell(&lines[0].replace("$?", &status.to_string()));
        let output: Vec<_> = run.stdout.lines().collect();
        assert!(agrees(&lines[1..], &output), "the page shows:\n{step}\nbut it prints:\n{}{}", run.stdout, run.stderr);
        status = run.status;
    }
    assert!(scratch.read("bug.md").contains("Probably lantern-operator undoes"));
    assert!(scratch.read("loops.html").contains("lanterns.example.com"));
}
