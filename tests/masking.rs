//! No credential and no control character reaches any output.

mod common;

use common::envelopes::Envelope;
use common::loggers::{self, Logger, START, ZapTime};
use common::{Run, Scratch, api, pipe};
use serde_json::json;

/// Every secret in these tests holds this.
const CANARY: &str = "Tr0ub4dor";

/// Every format and command, and the files that `--artifact-dir` writes, as one text.
fn every_output(input: &str) -> String {
    let script = "
        hotloop --artifact-dir out input || test $? = 1
        for format in wide json markdown junit html; do hotloop -o $format input || test $? = 1; done
        cat out/*
        hotloop count input
        hotloop baseline input || test $? = 2
        hotloop compare input out/hotloop.json || test $? = 1
        hotloop fleet out/hotloop.json
        hotloop --follow < input || test $? = 1";
    let Run { stdout, stderr, .. } = Scratch::new().write("input", input).shell(script).exits(0);
    stdout + &stderr
}

#[track_caller]
fn assert_hidden(output: &str) {
    let leaks: Vec<&str> = output.lines().filter(|line| line.contains(CANARY)).collect();
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}

/// One Widget for each error, failing again and again.
fn failing_with(errors: &[String], logger: Logger) -> String {
    let failures = loggers::healthy(START).into_iter().flat_map(|record| {
        let failure = move |(index, error): (usize, &String)| loggers::Record {
            name: format!("stuck{index}"),
            error: Some(error.clone()),
            time: record.time,
        };
        errors.iter().enumerate().map(failure)
    });
    Envelope::Timestamps.wrap(&loggers::lines(&failures.collect::<Vec<_>>(), &[logger]))
}

#[test]
fn credentials_in_error_messages() {
    let key_label = "RSA PRIVATE KEY";
    let errors = [
        format!("request failed: Authorization: Bearer {CANARY}"),
        format!("refused bearer {CANARY}-x1"),
        format!("header map[Authorization:[Basic {CANARY}==]] refused"),
        format!("bad token eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.{CANARY}"),
        format!("session sha256~{CANARY}abcdef is over"),
        format!("clone https://robot:{CANARY}@git.example.com/repo failed"),
        format!("open postgres://app:p/a@ss{CANARY}@db.example.com:5432/shop failed"),
        format!("clone https://{CANARY}0123456789abcdef@git.example.com/repo failed"),
        format!("GET https://example.com/a?x=1&access_token={CANARY}&y=2 failed"),
        format!("connect host=db password={CANARY} failed"),
        format!("run migrate --db-password {CANARY} failed"),
        format!("bad config {{User:app Password:{CANARY} Port:1}}"),
        format!("bad config {{\"clientSecret\": \"two \\\" {CANARY}\"}}"),
        format!("bad env AWS_SECRET_ACCESS_KEY={CANARY}"),
        format!("bad env {{\"name\":\"DB_PASSWORD\",\"value\":\"{CANARY}\"}}"),
        format!("bad key -----BEGIN {key_label}-----\n{CANARY}\n-----END {key_label}-----"),
        format!("bad blob QUJDREVGR0hJSktMTU5PUFFSU1{CANARY}YWJjZGVmZw=="),
        format!("cannot patch with {{\"data\":{{\"anything\":\"{CANARY}\"}}}}"),
        format!("cannot patch with [{{\"op\":\"add\",\"path\":\"/data/anything\",\"value\":\"{CANARY}\"}}]"),
        format!("cannot apply:\nkind: Secret\nstringData:\n  anything: {CANARY}\n"),
        format!("cannot save &Secret{{Data:map[string][]byte{{anything: {CANARY}}}}}"),
        format!("Secret \"tls\" is invalid: data[anything]: Invalid value: \"{CANARY}\""),
        // Long enough that the summary keeps only its end, and that the evidence is clipped inside the URL.
        format!("{}password: {CANARY} was refused by the database server", "step failed: ".repeat(12)),
        format!("{} https://robot:{CANARY}{}@example.com", "word ".repeat(40), "x".repeat(900)),
    ];
    for logger in [Logger::KlogText, Logger::LogrusText, Logger::ZapJson(ZapTime::Seconds)] {
        let output = every_output(&failing_with(&errors, logger));
        assert!(output.contains("git.example.com/repo") && output.contains("<redacted>"));
        assert_hidden(&output);
    }
}

#[test]
fn ordinary_errors_are_left_alone() {
    let errors = [
        "failed to get token: permission denied",
        "secret \"cart-auth\" is forbidden",
        "Get \"https://shop.example.com:8443/apis/v1/ClusterRoleBindings/CustomResourceDefinitions\": bad status",
        "pull docker://registry.example.com/shop@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822c denied",
        "metadata: {name: a} is invalid",
        "no bearer token in the request",
        "role lantern.v1.4.0-7hQ2kLmZpR4xTbN8cVwY3dFgJ6sKaE9uBnMqXz is stale",
        "AWSEBSCSIDriverOperatorCRDegradedForTheAPI is true",
    ];
    let log = failing_with(&errors.map(str::to_owned), Logger::KlogStructured);
    let run = pipe(&["-o", "wide"], log).exits(1).omits("<redacted>");
    errors.into_iter().fold(run, Run::prints);
}

#[test]
fn secret_values_in_watches_and_audit_bodies() {
    let values = |key: &str| ["a", "b"].map(|end| json!({ key: format!("{CANARY}{end}") }));
    let secret = api::revisions("Secret", "data", values("anything"));
    let custom = api::revisions("Database", "spec", values("adminPassword"));
    for input in [api::to_yaml(&secret), api::to_json(&custom), api::audit("secrets", &secret).concat()] {
        let output = every_output(&input);
        assert!(output.contains("data.anything") || output.contains("spec.adminPassword"));
        assert_hidden(&output);
    }
}

#[test]
fn secret_values_in_diffs_patches_and_log_fields() {
    let diff = format!(
        "  &v1.Secret{{\n  \tStringData: map[string]string{{\n- \t\t\"a\": \"{CANARY}\",\n+ \t\t\"a\": \"{CANARY}2\",\n  \t}},\n  }}"
    );
    for message in [
        format!("Updating Secret shop/tug due to diff: {diff}"),
        format!("\"Updating Secret\" Secret=\"shop/tug\" diff={}", json!(diff)),
        format!("Secret \"shop/tug\" changes: {{\"data\":{{\"a\":\"{CANARY}\"}}}}"),
        format!("\"Updated Secret\" Secret=\"shop/tug\" content=\"{CANARY}\""),
        format!("\"Updated Secret\" content=\"{CANARY}\" Secret=\"shop/tug\""),
        format!("Updated Secret shop/tug with map[a:{CANARY}]"),
    ] {
        let line = |step: u32| format!("I0304 10:{:02}:{:02}.000000       1 a.go:1] {message}\n", step / 60, step % 60);
        let output = every_output(&(0..300).map(line).collect::<String>());
        assert!(output.contains("shop/tug"), "{message}");
        assert_hidden(&output);
    }
}

#[test]
fn unrecognised_input_is_masked_when_it_is_quoted() {
    pipe(&[], format!("export API_TOKEN={CANARY}\n")).exits(2).prints("API_TOKEN=<redacted>").omits(CANARY);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let error = "bad \x1b]0;title\x07 \x1b[2J \u{9b}31m \u{202e}txet \x08\x7f\r end".to_owned();
    let log = failing_with(&[error], Logger::ZapJson(ZapTime::Seconds)).replace("stuck0", "stuck\\u001b[2J");
    let is_unsafe = |c: char| (c.is_control() && c != '\n' && c != '\t') || c == '\u{202e}';
    let output = every_output(&log);
    assert!(output.contains("txet") && !output.contains(is_unsafe), "{output:?}");

    let run = Scratch::new().run(&["absent\x1b[2J.log"]).exits(2).prints("absent");
    assert!(!(run.stdout + &run.stderr).contains(is_unsafe));
}
