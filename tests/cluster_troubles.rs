//! `hotloop cluster` when the kubeconfig, the connection or the server is not as it should be.

mod common;

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

use common::api_server::{ApiServer, Reply, hotloop_in, kubeconfig, resource_list};
use common::{Live, Run, Scratch, eventually};
use serde_json::{Value, json};

fn quiet_server() -> ApiServer {
    ApiServer::start(|_, _| None)
}

#[track_caller]
fn await_requests(server: &ApiServer, text: &str, count: usize) {
    eventually(|| {
        (server.requests_with(text).len() >= count).then_some(()).ok_or(format!("{:#?}", server.requests_with("")))
    });
}

fn modified(name: &str, version: usize) -> Value {
    let metadata = json!({ "name": name, "namespace": "shop", "uid": name, "resourceVersion": version.to_string() });
    json!({ "type": "MODIFIED", "object": { "metadata": metadata } })
}

#[test]
fn a_missing_or_broken_kubeconfig_is_named() {
    let scratch = Scratch::new();
    let fails = |args| Run::of(&mut hotloop_in(&scratch, args)).exits(2);
    fails("").says("found no kubeconfig at").says("--kubeconfig");
    Run::of(hotloop_in(&scratch, "").env_remove("KUBECONFIG")).exits(2).says(".kube/config");
    fails("--kubeconfig absent").says("cannot use absent").says("No such file");
    scratch.write("kubeconfig", "users: [{name: a, user: {token: t0k3n}\nclusters: 7");
    fails("").says("failed to parse").omits("t0k3n");
    scratch.write("kubeconfig", "");
    fails("").says("no current context");

    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    scratch.write("kubeconfig", kubeconfig(&format!("server: 'http://{closed}'"), ""));
    fails("--context prod").says("no context \"prod\"; it has test");
    fails("--save capture.tar.gz").says(&format!("cannot read the cluster at {closed}: Connection refused"));
    assert!(!scratch.path("capture.tar.gz").exists());
}

#[test]
fn a_capture_that_cannot_be_saved_fails_before_any_request() {
    let server = quiet_server();
    for path in ["absent/capture.tar.gz", ".", "-"] {
        Run::of(&mut server.hotloop(&format!("--save {path}"))).exits(2).says("cannot save the capture");
    }
    assert!(server.requests_with("").is_empty());
}

#[test]
fn credential_plugins_proxies_and_lists_of_files_work_as_for_kubectl() {
    let server = quiet_server();
    let proxy = ApiServer::start(|request, _| request.line.starts_with("CONNECT").then_some(Reply::Watch(Vec::new())));
    let credential =
        r#"{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"minted"}}"#;
    let plugin = "exec: {apiVersion: client.authentication.k8s.io/v1, command: /bin/sh, args: [plugin.sh]}";
    server.scratch.write("plugin.sh", format!("echo '{credential}'"));
    server.scratch.write("kubeconfig", kubeconfig(&format!("server: '{}'", server.url), plugin));
    Run::of(server.hotloop("--for 0s").env("KUBECONFIG", "absent:kubeconfig").env("HTTPS_PROXY", &proxy.url)).exits(2);
    assert!(server.requests_with("watch=true")[0].headers.contains("authorization: bearer minted"));
    assert!(proxy.requests_with("").is_empty());

    let proxied = format!("server: '{}', proxy-url: '{}'", server.url, proxy.url);
    server.scratch.write("kubeconfig", kubeconfig(&proxied, plugin));
    Run::of(&mut server.hotloop("--for 0s")).exits(2).prints("too short");
    assert_eq!(proxy.requests_with("watch=true").len(), 2);

    server.scratch.write("plugin.sh", format!("echo '{credential}'; echo 'the session has expired' >&2; exit 3"));
    Run::of(&mut server.hotloop("")).exits(2).says("/bin/sh failed").says("the session has expired").omits("minted");
}

#[test]
fn an_old_server_with_a_broken_group_is_watched_and_secrets_are_asked_for_their_metadata_alone() {
    let server = ApiServer::start(|request, _| match request.line.as_str() {
        "GET /apis" => {
            let group = |name| json!({ "name": name, "versions": [{ "version": "v2" }, { "version": "v1" }] });
            Some(Reply::Json(json!({ "groups": [group("broken.example.com"), group("shop.example.com")] })))
        }
        "GET /apis/shop.example.com/v2" => Some(resource_list(&["Widget"])),
        "GET /apis/shop.example.com/v1" => Some(resource_list(&["Widget", "Gadget"])),
        line if line.contains("broken") => Some(Reply::Status("503 Service Unavailable")),
        line if line.contains("gadgets") => Some(Reply::Status("500 Internal Server Error")),
        line if line.contains("secrets?watch") => Some(Reply::Watch((101..110).map(|it| modified("a", it)).collect())),
        _ => None,
    });
    Run::of(&mut server.hotloop("--for 10s --kind widgets"))
        .exits(0)
        .says("watching 3 resources at 127.0.0.1:")
        .prints("broken.example.com does not answer")
        .prints("Could not watch gadgets.shop.example.com: 500")
        .prints("counters");
    assert_eq!([2, 0], ["v2/widgets", "v1/widgets"].map(|path| server.requests_with(path).len()));
    let for_secrets = server.requests_with("secrets");
    assert_eq!(for_secrets.len(), 2);
    for request in for_secrets {
        let accept = request.headers.lines().find(|line| line.starts_with("accept:")).unwrap();
        assert!(accept.contains(";as=partialobjectmetadata") && !accept.contains(','), "{accept}");
    }
}

#[test]
fn a_run_that_is_too_short_or_is_interrupted_is_not_clean() {
    let server = quiet_server();
    Run::of(&mut server.hotloop("--for 1s")).exits(2).prints("too short to rule out a loop");
    let live = Live::of(&mut server.hotloop("--save capture.tar.gz"));
    live.message_with("for 2m");
    live.signal("INT").exits(2).prints("The run was interrupted");
    server.scratch.run(&["capture.tar.gz"]).exits(2).prints("The run was interrupted");
}

#[test]
fn few_requests_are_under_way_at_once_and_all_wait_after_a_429() {
    let (under_way, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen_most = most.clone();
    let server = ApiServer::start(move |request, earlier| match request.line.as_str() {
        "GET /api/v1" => Some(resource_list(&Vec::from_iter((0..40).map(|number| format!("Kind{number}"))))),
        "GET /api" | "GET /version" if earlier == 0 => Some(Reply::Status("429 Too Many Requests\r\nRetry-After: 2")),
        line if line.contains("limit=1") => {
            most.fetch_max(under_way.fetch_add(1, SeqCst) + 1, SeqCst);
            thread::sleep(Duration::from_millis(100));
            under_way.fetch_sub(1, SeqCst);
            None
        }
        _ => None,
    });
    Run::of(&mut server.hotloop("--for 0s")).exits(2);
    assert_eq!(server.requests_with("watch=true").len(), 40);
    assert!((2..=8).contains(&seen_most.load(SeqCst)), "{seen_most:?}");
    let requests = server.requests_with("");
    for refused in ["GET /api", "GET /version"] {
        let at = requests.iter().position(|request| request.line == refused).unwrap();
        assert!(requests[at + 1].at - requests[at].at >= Duration::from_secs(2), "{requests:#?}");
    }
}

#[test]
fn an_expired_watch_goes_on_from_the_oldest_version_or_else_the_current_one() {
    let server = ApiServer::start(|request, earlier| match request.line.as_str() {
        "GET /api/v1/configmaps?limit=1" if earlier > 0 => {
            Some(Reply::Json(json!({ "metadata": { "resourceVersion": "900" } })))
        }
        line if line.contains("configmaps?watch") && !line.contains("resourceVersion=900") => {
            let expired = json!({ "kind": "Status", "code": 410, "message": "too old resource version: 100 (500)" });
            Some(Reply::Watch(vec![json!({ "type": "ERROR", "object": expired })]))
        }
        _ => None,
    });
    let _live = Live::of(&mut server.hotloop("--follow"));
    await_requests(&server, "resourceVersion=900", 1);
    let requests = server.requests_with("configmaps");
    let steps = ["limit=1", "resourceVersion=100", "resourceVersion=500", "limit=1", "resourceVersion=900"];
    assert!(requests.iter().zip(steps).all(|(request, step)| request.line.contains(step)), "{requests:#?}");
}

#[test]
fn only_a_few_objects_of_a_storm_are_watched_in_full() {
    let server = ApiServer::start(|request, _| {
        let changes = (0..120).map(|step| modified(&format!("object-{}", step % 40), 101 + step));
        let is_for_all = request.line.starts_with("GET /api/v1/configmaps?watch");
        is_for_all.then(|| Reply::Watch(changes.chain([modified("once", 999)]).collect()))
    });
    let live = Live::of(&mut server.hotloop("--follow --save capture.tar.gz"));
    await_requests(&server, "fieldSelector=metadata.name%3Dobject-", 16);
    thread::sleep(Duration::from_secs(1));
    live.signal("TERM");
    assert_eq!(server.requests_with("fieldSelector").len(), 16);
    server.scratch.shell("tar -xzOf capture.tar.gz").exits(0).prints("object-39").omits("once");
}

#[test]
fn credentials_in_an_object_that_is_watched_in_full_are_not_saved() {
    let server = ApiServer::start(|request, _| {
        let in_full = |version| {
            let mut event = modified("settings", version);
            event["object"]["data"] =
                json!({ "colour": "mauve", "password": "hunter2", "url": "https://me:hunter2@db" });
            event["object"]["env"] = json!([{ "name": "PIN", "value": "hunter2" }]);
            event["object"]["template"] = json!({ "kind": "Secret", "data": { "pin": "hunter2" } });
            event
        };
        let is_watch = request.line.contains("configmaps?watch");
        is_watch.then(|| Reply::Watch(vec![in_full(101), in_full(102), in_full(103)]))
    });
    Run::of(&mut server.hotloop("--for 3s --save capture.tar.gz")).exits(2);
    server.scratch.shell("tar -xzOf capture.tar.gz").exits(0).prints("mauve").omits("hunter2");
}

#[test]
fn config_filters_and_artifacts_work_as_in_a_scan() {
    let server = ApiServer::start(|request, _| {
        let tug = |step: usize| {
            let mut event = modified("contested", 101 + step);
            event["object"]["metadata"]["labels"] = json!({ "side": (["left", "right"][step % 2]) });
            event
        };
        request.line.starts_with("GET /api/v1/secrets?watch").then(|| Reply::Watch((0..200).map(tug).collect()))
    });
    server.scratch.write("hotloop.toml", "[[allow]]\nname = 'contested'\nreason = 'Being mended'\n");
    let [plain, allowed, filtered] = ["--artifact-dir out", "--config hotloop.toml", "--kind cm"]
        .map(|args| Live::of(&mut server.hotloop(&format!("--for 10s --fail-on low {args}"))));
    plain.close().exits(1).prints("Secret shop/contested");
    allowed.close().exits(0).prints("allowed: Being mended");
    filtered.close().exits(0).omits("contested");
    for file in ["hotloop.json", "hotloop-summary.html", "junit_hotloop.xml"] {
        assert!(server.scratch.read(&format!("out/{file}")).contains("contested"), "{file}");
    }
}
