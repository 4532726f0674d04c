//! Follows the logs of the pods that hold Leases, which is where controllers run.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use http::StatusCode;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::task::spawn_local;

use super::api::{Backoff, Failure, JSON, items, named, text, url};
use super::capture::Stream;
use super::objects::Collection;
use super::scene::Scene;
use super::sight::listed;
use super::watch::{Change, Detail, Start, Step, Verb, Watch};
use crate::model::{Container, Time};
use crate::normalize::{name, secret};

const MOST_LOGS: usize = 128;
/// A node that does not answer must not take all the turns that watches need.
const REQUESTS_AT_ONCE: usize = 2;
/// A log's recent past shows the loops that are too slow for a short run.
const BACKLOG: [(&str, &str); 2] = [("sinceSeconds", "600"), ("tailLines", "2000")];

/// As `stern -o json` prints it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LogLine<'a> {
    message: &'a str,
    namespace: &'a Option<String>,
    pod_name: &'a str,
    container_name: &'a str,
}

pub struct Leaders {
    scene: Rc<Scene>,
    holders: RefCell<BTreeSet<String>>,
    followed: RefCell<BTreeSet<Container>>,
    /// The cause, for each Lease or container whose log is missing.
    unread: RefCell<BTreeMap<String, Failure>>,
    turns: Semaphore,
}

impl Leaders {
    pub fn new(scene: Rc<Scene>) -> Leaders {
        let (holders, followed, unread) = Default::default();
        Leaders { scene, holders, followed, unread, turns: Semaphore::new(REQUESTS_AT_ONCE) }
    }

    pub fn logs(&self) -> usize {
        self.followed.borrow().len()
    }

    pub fn notes(&self) -> Vec<String> {
        let unread = self.unread.borrow();
        let mut by_status: BTreeMap<_, Vec<(&String, &Failure)>> = BTreeMap::new();
        unread.iter().for_each(|entry| by_status.entry(entry.1.status).or_default().push(entry));
        let note = |alike: &Vec<(&String, &Failure)>| {
            let names = listed(alike.iter().map(|(name, _)| (*name).clone()));
            match alike[0].1 {
                failure if failure.is(StatusCode::NOT_FOUND) => format!("Found no pod, and so no log, for {names}."),
                failure => format!("Could not read the controller's log for {names}: {failure}."),
            }
        };
        by_status.values().map(note).collect()
    }
}

/// A Lease that is held is renewed within seconds, so there is no need to list them.
pub async fn watch(leaders: Rc<Leaders>, leases: Rc<Collection>) {
    let selector = if leases.namespace.is_empty() { "metadata.namespace!=kube-node-lease" } else { "" };
    let take = |step| {
        let Step::Changed(Change { verb: Verb::Added | Verb::Modified, object }) = step else { return };
        let holder = text(&object["spec"]["holderIdentity"]);
        let is_api_server = object["metadata"]["labels"].get("apiserver.kubernetes.io/identity").is_some();
        if !holder.is_empty() && !is_api_server && leaders.holders.borrow_mut().insert(holder.to_owned()) {
            spawn_local(follow_holder(leaders.clone(), object, leases.namespace.is_empty()));
        }
    };
    Watch::new(leases.path(), selector, Detail::Full, Start::Now).keep(&leaders.scene.api, &leases.sight, take).await;
}

async fn follow_holder(leaders: Rc<Leaders>, lease: Value, may_look_everywhere: bool) {
    let label = format!("Lease {}/{}", text(&lease["metadata"]["namespace"]), text(&lease["metadata"]["name"]));
    let mut backoff = Backoff::default();
    let pod = loop {
        match find_pod(&leaders, &lease, may_look_everywhere).await {
            Ok(pod) => break pod,
            Err(failure) => {
                leaders.unread.borrow_mut().insert(label.clone(), failure.clone());
                if is_final(&failure) {
                    return;
                }
                backoff.wait(&failure).await;
            }
        }
    };
    leaders.unread.borrow_mut().remove(&label);
    for container in items(&pod["spec"]["containers"]) {
        let [namespace, pod, name] =
            [&pod["metadata"]["namespace"], &pod["metadata"]["name"], &container["name"]].map(|it| text(it).to_owned());
        spawn_local(follow(leaders.clone(), Container { namespace: Some(namespace), pod, name }));
    }
}

fn is_final(failure: &Failure) -> bool {
    failure.is(StatusCode::NOT_FOUND) || failure.is(StatusCode::FORBIDDEN)
}

async fn find_pod(leaders: &Leaders, lease: &Value, may_look_everywhere: bool) -> Result<Value, Failure> {
    let _turn = leaders.turns.acquire().await;
    // The identity is the host's name, mostly with `_` and a UUID after it.
    let is_in_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '.');
    let host = text(&lease["spec"]["holderIdentity"]).split(|c| !is_in_name(c)).next().unwrap_or_default();
    let host = host.trim_end_matches("-external-cert-manager-controller");
    // A static pod has its node's host name, and its own name ends with that.
    let static_pod = format!("{}-{host}", text(&lease["metadata"]["name"]));
    for pod in [host, &static_pod].into_iter().filter(|_| host.starts_with(char::is_alphanumeric)) {
        let path = format!("/api/v1/namespaces/{}/pods/{pod}", text(&lease["metadata"]["namespace"]));
        match leaders.scene.api.get(&path, JSON).await {
            Err(failure) if failure.is(StatusCode::NOT_FOUND) => {}
            found => return found,
        }
    }
    // Only a generated name is unique enough to look for in other namespaces. Version 0 is served from memory.
    if may_look_everywhere && name::without_random_suffix(host) != host {
        let query = [("fieldSelector", &*named(host)), ("resourceVersion", "0"), ("limit", "1")];
        if let Some(pod) = items(&leaders.scene.api.get(&url("/api/v1/pods", &query), JSON).await?["items"]).first() {
            return Ok(pod.clone());
        }
    }
    Err(Failure::answered(StatusCode::NOT_FOUND, ""))
}

async fn follow(leaders: Rc<Leaders>, container: Container) {
    let Leaders { followed, unread, .. } = &*leaders;
    let label =
        format!("Pod {}/{} ({})", container.namespace.as_deref().unwrap_or_default(), container.pod, container.name);
    if followed.borrow().contains(&container) {
        return;
    }
    if leaders.logs() >= MOST_LOGS {
        unread.borrow_mut().insert(label, Failure::unanswered(format!("it follows at most {MOST_LOGS} logs")));
        return;
    }
    followed.borrow_mut().insert(container.clone());
    let (mut newest, mut backoff) = (None, Backoff::default());
    loop {
        // A log ends when its container does, and goes on after the restart.
        let ending = read(&leaders, &container, &label, &mut newest).await;
        if let Some(failure) = ending.as_ref().err().filter(|it| newest.is_none() || !it.is(StatusCode::NOT_FOUND)) {
            unread.borrow_mut().insert(label.clone(), failure.clone());
        }
        let failure = ending.err().unwrap_or_else(|| Failure::answered(StatusCode::OK, ""));
        if is_final(&failure) {
            followed.borrow_mut().remove(&container);
            return;
        }
        backoff.wait(&failure).await;
    }
}

async fn read(leaders: &Leaders, container: &Container, label: &str, newest: &mut Option<Time>) -> Result<(), Failure> {
    let Container { namespace, pod, name } = container;
    let since = newest.map(|time| time.to_string()).unwrap_or_default();
    let mut query = vec![("container", &**name), ("follow", "true"), ("timestamps", "true"), ("sinceTime", &since)];
    query.extend(BACKLOG.into_iter().filter(|_| newest.is_none()));
    let path = format!("/api/v1/namespaces/{}/pods/{pod}/log", namespace.as_deref().unwrap_or_default());
    let turn = leaders.turns.acquire().await;
    let mut answer = leaders.scene.api.open(&url(&path, &query), "*/*", None).await?;
    drop(turn);
    leaders.unread.borrow_mut().remove(label);
    // `sinceTime` has whole seconds, so the last lines come again.
    let known = *newest;
    while let Some(line) = answer.line().await? {
        let time = line.split(' ').next().and_then(|word| word.parse::<Time>().ok());
        if time > known || known.is_none() {
            *newest = time.max(*newest);
            let line = LogLine { message: &secret::redact(&line), namespace, pod_name: pod, container_name: name };
            leaders.scene.recorder.write_line(Stream::Logs, &line);
        }
    }
    Ok(())
}
