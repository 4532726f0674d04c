//! `hotloop top`: the counts and rates that each kind of source gives, and that no request counts twice.

mod common;

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use common::api::{self, audit, list, to_json, to_yaml, tug_of_war};
use common::packing::{file, gzip, tar};
use common::{Run, Scratch, doc_block, fixture, pipe};
use serde_json::{Value, json};

/// 2025-03-04T10:00:00Z
const START: u64 = 1_741_082_400;
const COUNTS: &str = "cluster-scoped-resources/apiserver.openshift.io/apirequestcounts";

/// Each row as `count rate verb resource writer`.
#[track_caller]
fn rows(run: &Run) -> Vec<String> {
    let ranking = run.json();
    let cells = |row: &Value| ["count", "per_minute", "verb", "resource", "writer"].map(|key| row[key].to_string());
    ranking["rows"].as_array().expect("rows").iter().map(|row| cells(row).join(" ").replace('"', "")).collect()
}

fn top(files: &[(&str, &str)], options: &[&str]) -> Run {
    let scratch = Scratch::new();
    let mut args = [&["top", "-o", "json"], options].concat();
    for (name, text) in files {
        scratch.write(name, text);
        args.push(name);
    }
    scratch.run(&args)
}

/// Each request is about an object of its own, so there is no loop.
fn request(second: u64, user: &str, verb: &str, resource: &str) -> Value {
    let time = format!("2025-03-04T{}:{:02}:{:02}Z", 10 + second / 3600, second / 60 % 60, second % 60);
    api::request(&time, user, verb, resource, &format!("item{second}"))
}

fn log_of(requests: &[Value]) -> String {
    requests.iter().map(|request| format!("{request}\n")).collect()
}

/// Two minutes.
fn traffic() -> Vec<Value> {
    let at = |second: u64| {
        let kinds = [
            (2, "node", "update", "leases.coordination.k8s.io"),
            (3, "proxy", "create", "subjectaccessreviews.authorization.k8s.io"),
            (1, "reader", "list", "pods"),
            (4, "ann", "update", "deployments.apps/status"),
            (12, "ann", "update", "deployments.apps"),
            (20, "bob", "create", "codereviews.example.com"),
        ];
        let due = kinds
            .into_iter()
            .filter(move |(period, ..)| second.is_multiple_of(*period) && (second < 120 || *period == 1));
        due.map(move |(_, user, verb, resource)| request(second, user, verb, resource))
    };
    (0..=120).flat_map(at).collect()
}

const TRAFFIC_ROWS: [&str; 3] =
    ["30 15.0 update deployments/status ann", "10 5.0 update deployments ann", "6 3.0 create codereviews bob"];

#[test]
fn an_audit_log_gives_writes_by_user_resource_and_verb() {
    let log = log_of(&traffic());
    let run = top(&[("audit.log", &log)], &[]).exits(0).prints("Set aside as routine: leases (60), reviews (40).");
    assert_eq!(rows(&run), TRAFFIC_ROWS);
    assert_eq!(run.json()["rows"][0]["group"], "apps");
    let all = rows(&top(&[("audit.log", &log)], &["--all", "--top", "2"]));
    assert_eq!(all, ["60 30.0 update leases node", "40 20.0 create subjectaccessreviews proxy"]);
}

#[test]
fn any_form_of_an_audit_log_gives_the_same_rows() {
    let log = log_of(&traffic());
    let backwards: Vec<Value> = traffic().into_iter().rev().collect();
    let forms = [
        gzip(&log),
        tar(&[file("logs/audit.log", &log)]),
        log.replace('\n', "\r\n").into(),
        to_json(&traffic()).into(),
        log_of(&backwards).into(),
    ];
    for form in forms {
        assert_eq!(rows(&pipe(&["top", "-o", "json"], form).exits(0)), TRAFFIC_ROWS);
    }
    assert_eq!(rows(&pipe(&["top", "-o", "json", "--block-size", "900", "--threads", "3"], &log)), TRAFFIC_ROWS);
}

#[test]
fn a_request_counts_once_however_often_it_is_recorded() {
    let all = traffic();
    let (early, late) = (log_of(&all[..200]), log_of(&all[100..]));
    let received = early.replace("ResponseComplete", "RequestReceived");
    assert_eq!(rows(&top(&[("a.log", &early), ("b.log", &late), ("c.log", &received)], &[])), TRAFFIC_ROWS);
    assert_eq!(rows(&top(&[("both.log", &(early + &late))], &[])), TRAFFIC_ROWS);
}

#[test]
fn the_time_between_distant_logs_does_not_lower_a_rate() {
    let minute = |from: u64| log_of(&[0, 30, 60].map(|second| request(from + second, "ann", "delete", "pods")));
    assert_eq!(rows(&top(&[("a", &minute(0)), ("b", &minute(7200))], &[])), ["6 3.0 delete pods ann"]);
    assert_eq!(rows(&top(&[("a", &minute(0)), ("b", &minute(120))], &[])), ["6 2.0 delete pods ann"]);
    assert_eq!(rows(&top(&[("a", &log_of(&[request(0, "ann", "delete", "pods")]))], &[])), ["1 null delete pods ann"]);
}

#[test]
fn rows_name_the_loops_that_explain_them() {
    let fight = audit("services", &tug_of_war()).concat();
    assert_eq!(pipe(&["top"], &fight).exits(0).stdout, doc_block("docs/top.md", "text", "PER-MIN"));

    let writer = "system:serviceaccount:ops:writer-0";
    let others = (0..30).flat_map(|second| [writer, "ann"].map(|user| request(second, user, "update", "services")));
    let log = fight + &log_of(&others.collect::<Vec<_>>());
    pipe(&["top"], &log).prints("writer-0 Service shop/tug (50%)").prints("services ann -");
    let row = &pipe(&["top", "-o", "json"], &log).json()["rows"][0];
    assert_eq!((&row["count"], &row["in_loops"]), (&json!(60), &json!(30)));
    assert_eq!(row["loops"][0]["id"], pipe(&["-o", "json"], &log).json()["findings"][0]["id"]);
}

#[test]
fn names_from_the_input_stay_one_harmless_cell() {
    let queue = "workqueue_adds_total{name=\"my queue\u{202e}\\n password=Tr0ub4dor\"} 5\n";
    let run = pipe(&["top"], queue).exits(0).omits("Tr0ub4dor").omits("\u{202e}");
    assert_eq!(run.stdout.lines().map(|line| line.split_whitespace().count()).collect::<Vec<_>>(), [6, 6]);
}

/// In each of `hours` and on each of two servers, the operator makes 30 updates with each of two programs.
fn request_count(name: &str, hours: &[usize], created: &str, updated: Option<&str>) -> Value {
    let user = |agent: &str| {
        let verbs = json!([{ "requestCount": 500, "verb": "get" }, { "requestCount": 30, "verb": "update" }]);
        json!({ "byVerb": verbs, "requestCount": 530, "userAgent": agent, "username": "system:serviceaccount:ops:writer-0" })
    };
    let node = |name: &str| json!({ "byUser": [user("a"), user("b")], "nodeName": name, "requestCount": 1060 });
    let busy = json!({ "byNode": [node("one"), node("two")], "requestCount": 2120 });
    let day: Vec<Value> =
        (0..24).map(|hour| if hours.contains(&hour) { busy.clone() } else { json!({ "requestCount": 0 }) }).collect();
    let managed: Vec<Value> = updated.iter().map(|time| json!({ "manager": "kube-apiserver", "time": time })).collect();
    json!({
        "apiVersion": "apiserver.openshift.io/v1", "kind": "APIRequestCount",
        "metadata": {
            "creationTimestamp": created, "managedFields": managed, "name": name, "uid": name,
            "resourceVersion": hours.len().to_string(),
        },
        "status": { "currentHour": busy, "last24h": day, "requestCount": 2120 * hours.len() },
    })
}

fn young_count(name: &str) -> Value {
    request_count(name, &[23, 0], "2025-03-03T23:30:00Z", Some("2025-03-04T00:30:00Z"))
}

#[test]
fn request_counts_add_up_hours_servers_programs_and_versions() {
    let counts = ["services.v1", "widgets.v1.example.com", "widgets.v2.example.com", "leases.v1.coordination.k8s.io"];
    let counts = list(&counts.map(young_count));
    let expected = [("480 8.0", "widgets"), ("240 4.0", "services")]
        .map(|(amount, resource)| format!("{amount} update {resource} system:serviceaccount:ops:writer-0"));
    for form in [
        to_yaml(std::slice::from_ref(&counts)),
        to_json(std::slice::from_ref(&counts)),
        format!("{counts}\n"),
        format!("{counts:#}\n"),
    ] {
        let run = pipe(&["top", "-o", "json"], form).exits(0).prints("leases (240)");
        assert_eq!(rows(&run), expected);
        assert_eq!(run.json()["rows"][0]["group"], "example.com");
    }
}

#[test]
fn the_rate_of_request_counts_is_over_the_hours_that_they_hold() {
    let amount = |count: Value| {
        let row = &pipe(&["top", "-o", "json"], to_yaml(&[count])).exits(0).json()["rows"][0];
        format!("{} {}", row["count"], row["per_minute"])
    };
    let (old, now, day) = ("2020-01-01T00:00:00Z", Some("2025-03-04T22:00:00Z"), Vec::from_iter(0..23));
    assert_eq!(amount(request_count("pods.v1", &day, old, now)), "2760 2.091");
    assert_eq!(amount(request_count("pods.v1", &[20, 21], old, now)), "240 2.0");
    assert_eq!(amount(request_count("pods.v1", &day, old, None)), "2760 2.044");
    assert_eq!(amount(request_count("pods.v1", &[20, 21], old, None)), "240 null");
}

#[test]
fn a_must_gather_gives_its_counts_and_their_loops() {
    let count = |name, hours: &[usize]| to_yaml(&[request_count(name, hours, "2025-03-04T09:30:00Z", None)]);
    let files = [
        file("gather/timestamp", "2025-03-04 10:30:00.5 +0000 UTC m=+0.3\n"),
        file(&format!("gather/{COUNTS}/services.v1.yaml"), count("services.v1", &[9, 10])),
        file(&format!("gather/{COUNTS}/secrets.v1.yaml"), count("secrets.v1", &[10])),
        file("gather/older-copy.yaml", count("services.v1", &[9])),
        file("gather/watch.json", to_json(&tug_of_war())),
    ];
    let scratch = Scratch::new();
    scratch.write_all("folder", &files).write("gather.tar.gz", gzip(tar(&files)));
    for path in ["folder", "gather.tar.gz"] {
        let run = scratch.run(&["top", path]).exits(0).says("cover about 1h,");
        run.prints("240 4.0 update services system:serviceaccount:ops:writer-0 probably Service shop/tug")
            .prints("120 2.0 update secrets system:serviceaccount:ops:writer-0 -");
    }
}

/// An API server that began so many seconds after `START`, and has had so many writes of each kind.
fn server(started: u64, writes: u64) -> String {
    let series = [
        ("200", "apps", "deployments", "status", "PUT", 3),
        ("409", "apps", "deployments", "status", "PUT", 1),
        ("200", "", "secrets", "", "APPLY", 1),
        ("200", "", "secrets", "", "PATCH", 1),
        ("200", "", "secrets", "", "LIST", 50),
        ("200", "coordination.k8s.io", "leases", "", "PUT", 9),
    ];
    let lines = series.map(|(code, group, resource, subresource, verb, times)| {
        let labels =
            format!(r#"code="{code}",group="{group}",resource="{resource}",subresource="{subresource}",verb="{verb}""#);
        format!("apiserver_request_total{{{labels}}} {}\n", writes * times)
    });
    let polling = format!("workqueue_adds_total{{name=\"open_api_v3_aggregation_controller\"}} {}\n", writes * 20);
    let start = format!("process_start_time_seconds {:e}\n", (START + started) as f64);
    format!("# TYPE apiserver_request_total counter\n{}{start}{polling}", lines.concat())
}

fn operator(passes: u64) -> String {
    format!(
        "# TYPE controller_runtime_reconcile_total counter\n\
         controller_runtime_reconcile_total{{controller=\"service\",result=\"error\"}} {passes}\n\
         controller_runtime_reconcile_total{{controller=\"service\",result=\"success\"}} {passes}\n\
         controller_runtime_reconcile_total{{controller=\"idle\",result=\"success\"}} 7\n\
         process_start_time_seconds {START}\n\
         workqueue_adds_total{{controller=\"service\",name=\"service\"}} {}\n\
         workqueue_adds_total{{name=\"cleanup\"}} {passes}\n",
        passes * 3
    )
}

/// With a timestamp on each sample.
fn stamped(scrape: &str, second: u64) -> String {
    let stamp =
        |line: &str| if line.starts_with('#') { String::new() } else { format!(" {}", (START + second) * 1000) };
    scrape.lines().map(|line| format!("{line}{}\n", stamp(line))).collect()
}

fn collected(scrape: &str, second: u64) -> String {
    format!("{scrape}go_memstats_last_gc_time_seconds {}\n", START + second)
}

/// The first row of these scrapes, each saved so many seconds after `START`.
fn first_row_of_files(scrapes: &[(String, u64)]) -> String {
    let scratch = Scratch::new();
    for (index, (text, saved)) in scrapes.iter().enumerate() {
        let name = format!("metrics-{index}.txt");
        let file = File::options().write(true).open(scratch.write(&name, text).path(&name));
        file.and_then(|file| file.set_modified(UNIX_EPOCH + Duration::from_secs(START + saved))).expect("a new file");
    }
    let rows = rows(&scratch.run(&["top", "-o", "json", "."]).exits(0));
    rows[0].replace(" update deployments/status null", "")
}

#[test]
fn two_scrapes_give_what_was_gained_between_them() {
    let (before, after) = (stamped(&server(0, 100), 600), stamped(&server(0, 130), 720));
    let expected = ["120 60.0 update deployments/status null", "60 30.0 patch secrets null"];
    let run = top(&[("a", &after), ("b", &before)], &[]).exits(0);
    assert_eq!(rows(&run.prints("leases (270), the API server's polling (600)")), expected);
    assert_eq!(rows(&top(&[("both", &(before + &after))], &[])), expected);
    for [first, second] in [
        ["2025-03-04T10:10:00+00:00", "2025-03-04T10:12:00+00:00"],
        ["Tue Mar  4 10:10:00 UTC 2025", "Tue Mar  4 10:12:00 UTC 2025"],
        ["# 1741083000", "# 1741083120"],
    ] {
        let paste = format!("$ ./scrape\n{first}\n{}\n{second}\n{}", server(0, 100), server(0, 130));
        assert_eq!(rows(&pipe(&["top", "-o", "json"], paste.replace('\n', "\r\n")).exits(0)), expected);
    }
}

#[test]
fn scrapes_without_a_time_give_no_rate_unless_something_tells_it() {
    let (before, after) = (server(0, 100), server(0, 130));
    let archive = tar(&[file("1.txt", &before), file("2.txt", &after)]);
    let run = pipe(&["top", "-o", "json"], &archive).exits(0).prints("--interval gives a rate");
    assert_eq!(rows(&run)[0], "120 null update deployments/status null");
    assert_eq!(
        rows(&pipe(&["top", "-o", "json", "--interval", "30s"], &archive))[0],
        "120 240.0 update deployments/status null"
    );

    assert_eq!(first_row_of_files(&[(before.clone(), 600), (after.clone(), 660)]), "120 120.0");
    assert_eq!(first_row_of_files(&[(before.clone(), 9000), (after.clone(), 9001)]), "120 null");
    assert_eq!(first_row_of_files(&[(before.clone(), 660), (after.clone(), 600)]), "120 null");
    assert_eq!(first_row_of_files(&[(collected(&before, 590), 600), (collected(&after, 590), 610)]), "120 720.0");
    assert_eq!(first_row_of_files(&[(collected(&before, 590), 9000), (collected(&after, 650), 9600)]), "120 null");
    assert_eq!(first_row_of_files(&[(collected(&before, 600), 9000), (collected(&after, 1800), 9060)]), "120 6.0");
}

#[test]
fn one_scrape_gives_the_mean_since_its_process_started() {
    let scrape = server(0, 100);
    assert_eq!(first_row_of_files(&[(stamped(&scrape, 600), 9000)]), "400 40.0");
    assert_eq!(first_row_of_files(&[(collected(&scrape, 200), 240)]), "400 100.0");
    assert_eq!(first_row_of_files(&[(collected(&scrape, 1200), 9000)]), "400 20.0");
    assert_eq!(first_row_of_files(&[(collected(&scrape, 200), 9000)]), "400 null");
    assert_eq!(first_row_of_files(&[(scrape.clone(), 9000)]), "400 null");
    // A copy is no second scrape.
    assert_eq!(first_row_of_files(&[(scrape.clone(), 600), (scrape, 660)]), "400 null");
}

#[test]
fn a_restart_counts_from_nothing_and_replicas_add_up() {
    let at = |started, writes, second| (stamped(&server(started, writes), second), 0);
    assert_eq!(first_row_of_files(&[at(0, 100, 600), at(630, 10, 660)]), "40 80.0");
    assert_eq!(first_row_of_files(&[at(0, 100, 600), at(630, 150, 660)]), "600 1200.0");
    assert_eq!(first_row_of_files(&[(server(0, 100), 600), (server(630, 10), 660)]), "40 null");
    let without_start = |writes| server(0, writes).replace("process_start", "other");
    assert_eq!(first_row_of_files(&[(without_start(100), 600), (without_start(10), 660)]), "40 null");
    assert_eq!(first_row_of_files(&[(without_start(100), 660), (without_start(10), 600)]), "360 360.0");
    assert_eq!(first_row_of_files(&[(without_start(100) + &without_start(10), 600)]), "40 null");

    assert_eq!(first_row_of_files(&[at(0, 100, 600), at(300, 100, 600)]), "800 120.0");
    assert_eq!(
        first_row_of_files(&[at(0, 100, 600), at(300, 105, 600), at(0, 110, 660), at(300, 125, 660)]),
        "120 120.0"
    );
}

#[test]
fn a_controllers_passes_are_counted_once_and_apart_from_other_programs() {
    let scrapes = [operator(10), operator(40), server(0, 100), server(0, 101), to_json(&tug_of_war())];
    let files: Vec<_> = ["a", "b", "c", "d", "watch"].into_iter().zip(scrapes.iter().map(String::as_str)).collect();
    let run = top(&files, &["--interval", "1m"]).exits(0);
    assert_eq!(
        rows(&run)[..3],
        ["60 60.0 reconcile null service", "30 30.0 enqueue null cleanup", "4 4.0 update deployments/status null"]
    );
    let ranking = run.json();
    assert_eq!(
        (&ranking["rows"][0]["loops"][0]["object"]["name"], &ranking["rows"][1]["loops"]),
        (&json!("tug"), &json!([]))
    );
}

#[test]
fn sources_that_saw_the_same_requests_are_not_added_up() {
    let (log, counts, scrape) = (log_of(&traffic()), to_yaml(&[young_count("deployments.v1.apps")]), server(0, 100));
    let run = top(&[("audit.log", &log), ("counts.yaml", &counts), ("metrics", &scrape)], &[]).exits(0);
    assert_eq!(rows(&run.prints("The writes in the APIRequestCounts are left out")), TRAFFIC_ROWS);
    let reads = log_of(&[request(0, "ann", "get", "pods")]);
    let run = top(&[("audit.log", &reads), ("counts.yaml", &counts), ("metrics", &scrape)], &[]).exits(0);
    assert_eq!(rows(&run), ["240 4.0 update deployments system:serviceaccount:ops:writer-0"]);
}

#[test]
fn it_says_why_the_input_cannot_tell() {
    pipe(&["top"], fixture("csv-flap.log")).exits(2).says("No input holds an audit log, APIRequestCounts or a metrics");
    pipe(&["top"], "# TYPE jobs_total counter\njobs_total 4\n").exits(2).says("counts no writes or passes");
    pipe(&["top"], "").exits(2).says("is empty");
    pipe(&["top"], &server(0, 100)[..200]).exits(2).says("line 3 is cut off");
    let counts = to_yaml(&[young_count("pods.v1")]);
    pipe(&["top"], &counts[..counts.rfind("nodeName").expect("a node")]).exits(2).says("cut off");
    pipe(&["top"], log_of(&[request(0, "ann", "get", "pods")])).exits(0).says("Nothing was written");

    let run =
        top(&[("audit.log", &log_of(&traffic()))], &["missing.log"]).exits(2).says("missing.log: there is no such");
    assert_eq!(rows(&run), TRAFFIC_ROWS);
}

#[test]
fn a_scrape_changes_no_verdict() {
    let scratch = Scratch::new();
    scratch
        .write("audit.log", log_of(&traffic()))
        .write("small.txt", operator(5))
        .write("large.txt", operator(5).repeat(200));
    scratch.run(&["audit.log", "small.txt", "large.txt"]).exits(0).prints("only `hotloop top` reads them");
    scratch.run(&["."]).exits(0).omits("hotloop top");
    scratch.run(&["large.txt"]).exits(2).prints("only `hotloop top` reads them");
    // A log is never lost behind one.
    pipe(&[], [operator(5).into_bytes(), fixture("csv-flap.log")].concat()).exits(1);
    scratch.write("mixed.txt", [operator(5).repeat(200).into_bytes(), fixture("csv-flap.log")].concat());
    scratch.run(&["audit.log", "mixed.txt"]).exits(2).prints("it holds more than metrics");
}

#[test]
fn both_sides_of_a_fight_have_its_loop_and_a_bystander_has_none() {
    let table = common::run(&["top", "fixtures/must-gather"]).exits(0).stdout;
    let has_loop =
        |writer: &str| table.lines().find(|row| row.contains(writer)).map(|row| row.contains("lanterns.example.com"));
    assert_eq!(
        [":service-ca ", ":lantern-operator", ":tidewatch-operator"].map(has_loop),
        [true, true, false].map(Some)
    );
}
