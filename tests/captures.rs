//! The files that `hotloop cluster --save` writes.

mod common;

use common::{Scratch, run, sorted_names};
use serde_json::json;

/// Written by a real run. It must never change: a new version of the format gets a file beside it.
const VERSION_1: &str = "tests/captures/version-1.tar.gz";

fn unpacked() -> Scratch {
    let scratch = Scratch::new();
    scratch.shell(&format!("tar -xzf '{}/{VERSION_1}'", common::ROOT)).exits(0);
    scratch
}

#[test]
fn version_1_opens_whole_packed_and_unpacked() {
    let scratch = unpacked();
    for report in [run(&[VERSION_1, "-o", "json"]), scratch.run(&["capture", "-o", "json"])] {
        let report = report.exits(1).prints("broken.example.com does not answer").json();
        let found = sorted_names(&report["findings"]);
        assert_eq!(found, ["cart", "contested", "disputed", "flaky", "reborn", "registry", "rotated"]);
        assert_eq!(json!([report["coverage"]["blockers"], report["cluster"]["version"]]), json!([[], "v1.34.3"]));
    }
}

#[test]
fn a_newer_or_cut_off_capture_is_never_clean() {
    let scratch = unpacked();
    scratch.run(&["capture", "--fail-on", "never"]).exits(0);
    let manifest = scratch.read("capture/manifest.json");
    scratch.write("capture/manifest.json", manifest.replace(r#""hotloop_capture":1"#, r#""hotloop_capture":2"#));
    scratch.run(&["capture", "--fail-on", "never"]).exits(2).prints("capture of version 2").prints("upgrade hotloop");
    scratch.shell(&format!("head -c 9000 '{}/{VERSION_1}' > cut.tar.gz", common::ROOT)).exits(0);
    scratch.run(&["cut.tar.gz", "--fail-on", "never"]).exits(2);
}

#[test]
fn silence_is_clean_only_for_what_was_watched() {
    run(&[VERSION_1, "--kind", "deployments", "-n", "elsewhere"]).exits(0);
    run(&[VERSION_1, "--kind", "Dployment"]).exits(2).prints("matches no object");
    run(&[VERSION_1, "--name", "mistyped"]).exits(2).prints("matches no object");
    let scratch = unpacked();
    let manifest = scratch.read("capture/manifest.json");
    scratch.write("capture/manifest.json", manifest.replace(r#""namespaces":[]"#, r#""namespaces":["shop"]"#));
    scratch.run(&["capture", "-n", "elsewhere"]).exits(2).prints("matches no object");
}
