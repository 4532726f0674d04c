//! Rules from the config file, as `docs/own-operator.md` shows them.

use serde_json::json;

use crate::{Input, common, has, widget};

fn scan(config: &str, log: &Input) -> common::Run {
    let scratch = common::Scratch::new();
    scratch.write("hotloop.toml", config).write("operator.log", log.text());
    scratch.run(&["--config", "hotloop.toml", "-o", "json", "operator.log"])
}

fn documented() -> String {
    common::doc_block("docs/own-operator.md", "toml", "[[rule]]")
}

#[test]
fn a_rule_teaches_a_write() {
    let log = Input::default()
        .klog(6, 0.0, 120.0, |_| "pushed settings for bakery 'rye' (tenant shop)".to_owned())
        .lasting(600.0);
    log.is_clean();
    let found = scan(&documented(), &log).exits(1).finding();
    has(
        &found,
        json!({ "rule": "repeated-update", "object": { "kind": "Bakery", "namespace": "shop", "name": "rye" }, "count": 6 }),
    );
}

#[test]
fn a_rule_teaches_a_state_and_takes_the_object_from_the_keys() {
    let log = Input::default().klog(12, 0.0, 10.0, |pass| {
        format!(r#""oven is now {}" {}"#, ["hot", "cold"][pass as usize % 2], widget("rye", pass))
    });
    has(
        &scan(&documented(), &log).finding(),
        json!({ "rule": "flapping-condition", "object": { "name": "rye" }, "count": 12 }),
    );
}

#[test]
fn the_first_rule_that_matches_wins_however_its_pattern_begins() {
    let log = Input::default().klog(6, 0.0, 120.0, |_| "Now: SHIPPED shop/rye".to_owned()).lasting(600.0);
    let rule = |pattern: &str, action: &str| format!("[[rule]]\npattern = '{pattern}'\naction = '{action}'\n");
    for pattern in [r"(?i)shipped (?<name>\S+)", r"[A-Z]+ (?<name>\S+)$", r"(SENT|SHIPPED) (?<name>\S+)"] {
        scan(&(rule(pattern, "write") + &rule("^Now", "ignore")), &log).exits(1);
        scan(&(rule("^Now", "ignore") + &rule(pattern, "write")), &log).exits(0);
    }
    scan(&rule(r"^SHIPPED (?<name>\S+)", "write"), &log).exits(0);
}

#[test]
fn a_rule_is_found_wherever_its_text_begins() {
    let config = "[[rule]]\npattern = '(?:shipped|sent) (?<name>[a-z]+/[a-z]+)'\naction = 'write'\n";
    let long_only = config.replace("(?:shipped|sent)", "shipped");
    for indent in 1..6 {
        let log = |verb: &str| {
            Input::default().klog(6, 0.0, 120.0, |_| format!("{}{verb} a/b", "*".repeat(indent))).lasting(600.0)
        };
        scan(config, &log("sent")).exits(1);
        scan(&long_only, &log("shipped")).exits(1);
        scan(&long_only, &log("shipper")).exits(0);
    }
}

#[test]
fn a_rule_silences_chatter() {
    let log = Input::default().klog(100, 0.0, 1.0, |_| "Updating in-memory index for shop/rye".to_owned());
    scan("", &log).exits(1);
    scan(&documented(), &log).exits(0);
}

#[test]
fn every_rule_is_tried_whose_words_overlap_or_begin_another_s() {
    let rule =
        |start: &str| format!("[[rule]]\npattern = '{start} (?<name>rye)$'\naction = 'write'\nkind = 'Bakery'\n");
    let log = Input::default().klog(6, 0.0, 120.0, |_| "baked bread rye".to_owned()).lasting(600.0);
    let others = ["baked bread ry", "baked bread rye or", "aked bread ry"].map(rule).concat();
    scan(&others, &log).exits(0);
    for start in [r"bake\w+ \w+", r"ked b\w+", r"\w+ bread"] {
        has(&scan(&(others.clone() + &rule(start)), &log).finding(), json!({ "count": 6 }));
    }
}
