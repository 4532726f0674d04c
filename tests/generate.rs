//! `hotloop generate`.

mod common;

use std::collections::BTreeSet;

use common::logs::{log, storm};
use common::{Scratch, doc_page, pipe, run};
use serde_json::Value;

fn keys(object: &Value) -> BTreeSet<&str> {
    object.as_object().expect("an object").keys().map(String::as_str).collect()
}

#[test]
fn bash_completes_commands_and_values() {
    let complete = |words: &str, current: &str, previous: &str| {
        let script = format!(
            "source <(hotloop generate completions bash); COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _hotloop hotloop {current} {previous}; echo \"${{COMPREPLY[*]}}\""
        );
        Scratch::new().shell(&script).exits(0).stdout
    };
    assert_eq!(complete("hotloop com", "com", "hotloop"), "compare\n");
    assert_eq!(complete("hotloop --fail-on ne", "ne", "--fail-on"), "never\n");
    run(&["generate", "completions", "zsh"]).exits(0).prints("#compdef hotloop");
    run(&["generate", "completions", "cmd"]).exits(2).says("fish");
}

#[test]
fn the_man_page_covers_the_commands() {
    run(&["generate", "man"]).exits(0).prints(".TH hotloop 1").prints(r"\-\-artifact\-dir").prints("HOTLOOP COMPARE");
}

#[test]
fn the_report_schema_has_the_keys_of_a_real_report() {
    let schema = run(&["generate", "report-schema"]).exits(0).json();
    let report = pipe(&["-o", "json"], log(&[storm("cart")])).json();
    assert_eq!(keys(&schema["properties"]), keys(&report));
    assert_eq!(keys(&schema["$defs"]["Finding"]["properties"]), keys(&report["findings"][0]));
    assert_eq!(keys(&schema["$defs"]["Source"]["properties"]), keys(&report["coverage"]["sources"][0]));
}

#[test]
fn the_config_schema_is_closed_and_its_allow_keys_are_documented() {
    let schema = run(&["generate", "config-schema"]).exits(0).json();
    assert_eq!(keys(&schema["properties"]), ["allow", "rule", "thresholds"].into());
    assert_eq!(schema["additionalProperties"], false);
    for key in keys(&schema["$defs"]["AllowEntry"]["properties"]) {
        assert!(doc_page("docs/config.md").contains(&format!("`{key}`")), "docs/config.md lacks {key}");
    }
}
