//! No credential and no control character reaches any output.

mod common;

use common::envelopes::Envelope;
use common::loggers::{self, Logger, START, ZapTime};
use common::{Run, Scratch, api, pipe};
use serde_json::{Value, json};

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
fn credentials_that_a_name_or_a_command_marks() {
    let forms = [
        "Authorization: token @",
        "Authorization: SSWS @",
        "Authorization: Digest username=a, response=@",
        "Cookie: theme=dark; sid=@",
        "X-Api-Key: @",
        "connectionString=@",
        "ConnectionStrings__Default=@",
        "password=two @",
        "host=db password=one two @ dbname=shop",
        "Server=db;Password=two @;Encrypt=true",
        "{User:app Password:two @ Port:1}",
        "login: password: two @",
        r#"password=a"@"#,
        r"password=a\@",
        "open root:@§tcp(db:3306)/app",
        r#"run ["mongo","--password","@"]"#,
        "run ['mongo', '--password', '@']",
        "aws_secret_access_key = @",
        "password = @",
        "password := `@`",
        "'secret_key' => '@'",
        "CREATE USER a IDENTIFIED BY '@'",
        "ALTER USER a IDENTIFIED WITH mysql_native_password BY 'it''s @'",
        "ALTER ROLE a WITH PASSWORD '@'",
        "SET PASSWORD = PASSWORD('@')",
        "mysql -uroot -p@",
        "podman login -u robot -p @ registry.example.com",
        "redis-cli -a @ ping",
        "curl -u admin:@",
        "curl -uadmin:@",
        "dial app:@§db.example.com:5432",
        "the password is @",
        "create secret generic a --from-literal=b=@",
        "bad YAML: password:\n  @",
        "curl --user 'admin:two @'",
        r#"{"webhookSecret":"@"}"#,
        "encryptionKey=@",
        "client_id=a secret=@",
        "DB_PASSWORD_1=@",
        "DB_PASSWORD_PROD=@",
        "dbPass=@",
        "secret_id=@",
        "datadog: @x",
        r#"Config { password: Some("@") }"#,
        "{'password': b'@'}",
        r#"Config{Tokens:1, Token:[]string{"a b", "@"}}"#,
        r#"invalid password "@""#,
        "machine a login b password @",
        "cannot use password: @: refused",
        "<password>@</password>",
        r#"<add key="ClearTextPassword" value="@" />"#,
        r#"[{"value":"@","name":"DB_PASSWORD"}]"#,
        "body user%3Da%26password%3D@",
        "file data:,%7B%22x%22%3A%22@%22%7D",
        "bad YAML:\n  password: two @\n",
        r#"Get "https://b.example.com/k?X-Amz-Signature=@""#,
        r#"Get "https://maps.example.com/k?key=@x""#,
        r#"Post "https://hooks.slack.com/services/T0/B0/@""#,
        r#"Post "https://api.telegram.org/bot1:@/sendMessage""#,
    ];
    let errors = forms.map(|form| format!("failed: {}", form.replace('@', CANARY).replace('§', "@")));
    for logger in [Logger::KlogStructured, Logger::ZapJson(ZapTime::Seconds)] {
        assert_hidden(&every_output(&failing_with(&errors, logger)));
    }
}

#[test]
fn a_passphrase_is_hidden_to_its_end_whatever_its_words() {
    let forms = [
        "password=open the @",
        "password=gone with the @",
        "passphrase=singing in a @ is fun",
        "passphrase: the quick brown @",
        "password: open @: connection refused",
        "password=correct horse @: connection refused",
        "password=one two three four five six seven eight nine ten @",
        "host=db password=the wrong @ dbname=shop",
        "Server=db;Password=do not tell @;Encrypt=true",
        "{User:app Password:over the @ Port:1}",
        "password=two of @ (attempt 3)",
    ];
    let errors = forms.map(|form| format!("failed: {}", form.replace('@', CANARY)));
    for logger in [Logger::KlogStructured, Logger::ZapJson(ZapTime::Seconds)] {
        let output = every_output(&failing_with(&errors, logger));
        assert_hidden(&output);
        for kept in ["dbname=shop", ";Encrypt=true", "Port:1", ": connection refused", "(attempt 3)"] {
            assert!(output.contains(&format!("<redacted>{kept}")) || output.contains(&format!("<redacted> {kept}")));
        }
    }
}

#[test]
fn a_plain_word_after_the_secret_flag_of_a_login() {
    let errors = [
        "run login --client-id shop --secret hunter2",
        "run login --secret=hunter2 --access-key AKIA1",
        r#"run ["login","--user","ann","--secret","hunter2"]"#,
    ];
    let output = every_output(&failing_with(&errors.map(str::to_owned), Logger::KlogStructured));
    assert!(output.contains("--secret <redacted>") && !output.contains("hunter2"), "{output}");
}

#[test]
fn only_a_value_that_a_field_had_before_is_said_to_be_back() {
    let rounds = (0..60).map(|round| json!({ "motd": format!("{CANARY}{round}") }));
    let mut revisions = api::revisions("ConfigMap", "data", [json!({}), json!({})]);
    revisions.iter_mut().zip(rounds).for_each(|(revision, data)| revision["data"] = data);
    pipe(&["-o", "json"], api::to_json(&revisions)).prints("to <hidden value 2>").omits("back to");
}

#[test]
fn tokens_that_their_service_marks() {
    let (mixed, hex) = (format!("{CANARY}x9Yq2Zw7Lk3Mn"), "0a1b2c3d".repeat(4));
    let prefixes = ["hvs.", "AIza", "glrt-", "sk-ant-api03-", "sk_live_", "SG.", "npm_", "hf_", "xapp-1-", "ya29."];
    let mut tokens = Vec::from(prefixes.map(|prefix| format!("{prefix}{mixed}")));
    tokens.extend(["dop_v1_", "shpat_", "pul-", "dapi", "SK"].map(|prefix| format!("{prefix}{hex}")));
    tokens.extend([format!("s.{mixed}Ab"), format!("abc8Q~{mixed}.abcdefghi"), format!("{mixed}.atlasv1.abcdefgh")]);
    let errors = Vec::from_iter(tokens.iter().map(|token| format!("the server refused {token} again")));
    let output = every_output(&failing_with(&errors, Logger::KlogStructured));
    assert!(output.contains("refused <redacted> again") && !output.contains(&hex));
    assert_hidden(&output);
}

#[test]
fn manifests_and_diffs_inside_errors() {
    let errors = [
        format!("cannot apply {{\"kind\":\"Thing\",\"spec\":{{\"anything\":\"{CANARY}\"}}}}"),
        format!("cannot save &Thing{{Spec:v1.ThingSpec{{Anything:\"{CANARY}\"}}}}"),
        format!("may not change:\n  core.PodSpec{{\n  \tArgs: {{\"{CANARY}\"}},\n- \tA: 1,\n+ \tA: 2,\n  }}"),
        format!("may not change:\n@@ -1,2 +1,2 @@\n-a: {CANARY}\n+a: b"),
        format!("rejected patch=\"a: {CANARY}\""),
        format!("rejected [{{\"op\":\"replace\",\"path\":\"/spec/a\",\"value\":\"{CANARY}\"}}]"),
        format!("Invalid value: []core.EnvVar{{core.EnvVar{{Name:\"DSN\", Value:\"{CANARY}\"}}}}"),
    ];
    for logger in [Logger::KlogStructured, Logger::ZapJson(ZapTime::Seconds)] {
        assert_hidden(&every_output(&failing_with(&errors, logger)));
    }
}

#[test]
fn the_cause_after_a_secret_stays() {
    let cases = [
        (r#"cannot patch {"data":{"a":"@"}}: the request was denied"#, ": the request was denied"),
        (r#"data[key]: Invalid value: "@": field is immutable"#, ": field is immutable"),
        ("login with password=@ failed: connection refused", "failed: connection refused"),
        ("password=@ rejected by the server", "<redacted> rejected by the server"),
        ("password=@ 401 Unauthorized", "<redacted> 401 Unauthorized"),
        ("password=two of @: lookup db: timeout", "<redacted>: lookup db: timeout"),
        ("password=over the @ refused by the server", "<redacted> refused by the server"),
        ("password=two @ host=db: access denied", "<redacted> host=db: access denied"),
        ("run PGPASSWORD=@ psql -h db", "<redacted> psql -h db"),
        ("run migrate --password @ up", "<redacted> up"),
        ("sent Authorization: Bearer @ and got 401", "and got 401"),
    ];
    for (error, cause) in cases {
        let log = failing_with(&[error.replace('@', CANARY)], Logger::KlogStructured);
        let report = pipe(&["-o", "json"], log).omits(CANARY).json();
        assert!(report["findings"][0]["error"].as_str().unwrap().ends_with(cause), "{report:#}");
    }
}

#[test]
fn ordinary_errors_are_left_alone() {
    let errors = [
        "failed to get token: permission denied",
        "secret \"cart-auth\" is forbidden",
        "Get \"https://shop.example.com:8443/apis/v1/ClusterRoleBindings/CustomResourceDefinitions\": bad status",
        "pull docker://registry.example.com/shop@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822c denied",
        "failed to fetch oauth token: 403 Forbidden",
        "failed to retrieve credentials: NoCredentialProviders: no valid providers",
        "failed to get password: secret \"db-creds\" not found",
        "failed to get password: context deadline exceeded",
        "failed to get password: the server has asked for the client to provide credentials",
        "failed to get password: open /etc/db/password: no such file or directory",
        "failed to get password: get secret: forbidden",
        "failed to get password: key does not exist",
        "failed to get password: operation timed out",
        "cannot get secret \"db-password\": secrets \"db-password\" not found",
        "key \"password\" not found",
        "cannot refresh token: oauth2: server response missing access_token",
        "cannot get token: AADSTS7000215: bad client",
        "cannot get token: Post \"https://login.example.com/token\": EOF",
        "failed authorization: token expired",
        "spec.password: Required value",
        "run mount --secret tls2 --key password --namespace shop",
        "run sync --user ann --secret db-creds",
        "bad connectionString: missing port",
        "connectionStringSecretName=db is unknown",
        "the password is empty for user:ann@example.com: denied",
        "pull shop:v1@sha256:9f86d081884c7d65 denied",
        "User \"system:serviceaccount:cloud-credentials:operator\" cannot list",
        "secret=shop/tls2 key=shop/web-7d9f8c6b5d pullSecret=quay automountServiceAccountToken=false",
        "pull registry.example.com/shop/api:0a1b2c3d0a1b2c3d0a1b2c3d denied",
        "pods sk-learn-worker-0 and hf_loader call s.ensureClusterRoleBindingV1",
        "run with --user 1000:1000 and mkdir -p /data",
        "spec.replicas: Invalid value: -1: must be positive",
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

/// Each as a top-level key and its content.
fn placements(value: &str) -> Vec<(&'static str, Value)> {
    let pod = |container: Value| json!({ "template": { "spec": { "containers": [container] } } });
    let specs = [
        pod(json!({ "args": ["--password", value] })),
        pod(json!({ "env": [{ "name": "A", "value": value }] })),
        pod(json!({ "livenessProbe": { "httpGet": { "httpHeaders": [{ "name": "X", "value": value }] } } })),
        json!({ "helm": { "parameters": [{ "name": "a", "value": value }] } }),
        json!({ "credentials": { "name": value } }),
        json!({ "storage": { "files": [{ "contents": { "source": format!("data:,{value}") } }] } }),
        json!({ "image": format!("robot:{value}@registry.example.com/a") }),
        json!({ "message": value }),
        json!({ "usersCsv": format!("admin:{value}") }),
        json!({ "anything": format!("one\n{value}\u{fdd1}{value}{}", "x".repeat(5000)) }),
    ];
    specs.into_iter().map(|spec| ("spec", spec)).chain([("secret", json!(value))]).collect()
}

fn watch_of(kind: &str, key: &str, values: [Value; 2]) -> String {
    api::to_json(&api::revisions(kind, key, values))
}

#[test]
fn a_value_is_hidden_wherever_it_stands_until_it_is_asked_for() {
    let [first, second] = ["a", "b"].map(|end| placements(&format!("{CANARY}{end}")));
    for ((key, a), (_, b)) in first.into_iter().zip(second) {
        let revisions = api::revisions("Thing", key, [a, b]);
        assert_hidden(&every_output(&api::to_json(&revisions)));
        pipe(&["-o", "json"], api::audit("things", &revisions).concat()).exits(1).omits(CANARY);
    }
    let watch = watch_of("ConfigMap", "data", ["a", "b"].map(|end| json!({ "motd": format!("{CANARY}{end}") })));
    let run = pipe(&["-o", "json"], &watch).prints("data.motd changed from <hidden value 1> to <hidden value 2>");
    run.prints("data.motd changed from <hidden value 2> back to <hidden value 1>");
    pipe(&["-o", "json", "--show-values"], &watch).prints(&format!("from {CANARY}a back to {CANARY}b"));
}

#[test]
fn a_number_is_hidden_where_it_may_be_a_pin() {
    for spec in [|pin| json!({ "password": pin }), |pin| json!({ "env": [{ "name": "A", "value": pin }] })] {
        pipe(&["-o", "json"], watch_of("Thing", "spec", [481_516, 481_517].map(spec))).exits(1).omits("48151");
    }
}

#[test]
fn a_secrets_values_are_never_shown() {
    let values = |wrap: fn(String) -> Value| ["a", "b"].map(|end| wrap(format!("{CANARY}{end}")));
    for watch in [
        watch_of("Secret", "data", values(|value| json!({ "a": value }))),
        watch_of("Thing", "spec", values(|value| json!({ "manifest": { "kind": "Secret", "data": { "a": value } } }))),
        watch_of("Thing", "spec", values(|value| json!({ "text": format!("x: {value}\nkind: Secret") }))),
    ] {
        pipe(&["-o", "json", "--show-values"], watch).exits(1).omits(CANARY);
    }
}

#[test]
fn values_that_are_known_to_be_safe_are_shown() {
    let cases = [
        ("spec", "replicas", "2", "5"),
        ("spec", "paused", "true", "false"),
        ("spec", "memory", "512Mi", "1Gi"),
        ("spec", "image", "registry.example.com:5000/shop:v1", "shop:RC1"),
        ("spec", "imagePullPolicy", "Always", "IfNotPresent"),
        ("spec", "secretName", "cart-tls", "till-tls"),
        ("spec", "revision", "main@sha1:0a1b2c3d", "v2"),
        ("spec", "clusterIP", "10.0.0.1", "10.0.0.2"),
        ("status", "message", "Waiting for the cart", "All is well"),
    ];
    for (part, key, a, b) in cases {
        let report = pipe(&["-o", "json"], watch_of("Thing", part, [a, b].map(|value| json!({ key: value })))).json();
        let samples = &report["findings"][0]["samples"];
        assert!([json!([a, b]), json!([b, a])].contains(samples), "{key}: {samples}");
    }
}

#[test]
fn a_tables_cell_is_hidden_unless_it_is_known_to_be_safe() {
    let row = |step: usize| format!("tug    {}   {CANARY}{}   7   5m\n", ["True ", "False"][step % 2], step % 2);
    let table = format!("NAME   READY   JOIN-CODE    SIZE   AGE\n{}", (0..60).map(row).collect::<String>());
    let output = every_output(&table);
    assert!(output.contains("tug   True   <hidden value 1>   7"), "{output}");
    assert_hidden(&output);
    pipe(&["-o", "json", "--show-values"], &table).prints(CANARY);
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

/// Every format of both commands that read a stored report.
fn from_stored(report: &str) -> String {
    let script = "for format in table json markdown; do
            hotloop compare -o $format a.json a.json || test $? -le 2
            hotloop fleet -o $format a.json || test $? = 2
        done";
    let Run { stdout, stderr, .. } = Scratch::new().write("a.json", report).shell(script).exits(0);
    stdout + &stderr
}

#[test]
fn values_that_a_stored_report_shows_are_hidden_until_they_are_asked_for() {
    let revisions = api::revisions("Thing", "spec", ["a", "b"].map(|end| json!({ "motd": format!("{CANARY}{end}") })));
    let row = |step: usize| format!("tug    {}   {CANARY}{}   5m\n", ["True ", "False"][step % 2], step % 2);
    let table = format!("NAME   READY   JOIN-CODE    AGE\n{}", (0..60).map(row).collect::<String>());
    let diff = |step: u32| {
        format!(
            "I0304 10:{:02}:{:02}.000000       1 a.go:1] Updating ConfigMap shop/tug due to diff:   &v1.ConfigMap{{\n  \
             \tData: map[string]string{{\n- \t\t\"motd\": \"{CANARY}\",\n+ \t\t\"motd\": \"b\",\n  \t}},\n  }}\n",
            step / 60,
            step % 60
        )
    };
    for input in
        [api::to_json(&revisions), api::audit("things", &revisions).concat(), table, (0..300).map(diff).collect()]
    {
        assert!(
            from_stored(&pipe(&["-o", "json"], &input).stdout).contains("<hidden value 1>"),
            "the usual report is whole"
        );
        let report = pipe(&["-o", "json", "--show-values"], input).prints(CANARY).stdout;
        let output = from_stored(&report);
        assert!(output.contains("1 remaining") && output.contains("1 loop in 1 report"), "{output}");
        assert_hidden(&output);
        let asking = ["compare", "-o", "json", "--show-values", "a.json", "a.json"];
        Scratch::new().write("a.json", report).run(&asking).prints(CANARY);
    }
}

#[test]
fn no_text_of_a_stored_report_drives_the_terminal_or_gives_a_password() {
    let report: Value = serde_json::from_str(include_str!("stored/report-1.json")).unwrap();
    let (controls, password) = ("a\x1b[2J\u{9b}\u{202e}", format!("password={CANARY}"));
    let names = ["id", "controller", "pod", "count_unit", "basis", "group"];
    let texts = ["rule", "cause", "summary", "behavior", "error", "allowed", "controller_image", "controller_version"];
    let lists = ["fields", "cycle", "writers", "samples", "changes", "inferences"];
    let with = |entries: Vec<(&str, Value)>| {
        let mut report = report.clone();
        entries.into_iter().for_each(|(key, value)| report["findings"][0][key] = value);
        from_stored(&report.to_string())
    };
    let both = format!("{controls} {password}");
    let entries = [
        &names.map(|key| (key, json!(controls)))[..],
        &texts.map(|key| (key, json!(both))),
        &lists.map(|key| (key, json!([both]))),
    ];
    for (output, sign) in
        [(with(entries.concat()), "3 remaining"), (with(vec![("severity", json!(both))]), "is damaged")]
    {
        assert!(output.contains(sign) && !output.contains(['\x1b', '\u{9b}', '\u{202e}']), "{output:?}");
        assert_hidden(&output);
    }
}
