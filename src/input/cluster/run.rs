//! One run from its first request to its manifest. All its tasks share one thread.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use http::StatusCode;
use serde_json::json;
use tokio::task::{AbortHandle, spawn_local};
use tokio::time::{Instant, sleep, timeout};

use super::api::{Api, Backoff, JSON};
use super::capture::Recorder;
use super::connect::connect;
use super::counters::{self, Counters, Stored};
use super::discovery::{Catalog, Resource};
use super::leaders::{self, Leaders};
use super::manifest::{Manifest, VERSION};
use super::objects::{self, Collection};
use super::plan::{Plan, Progress, Remote};
use super::scene::Scene;
use super::sight::{self, Sight, Watched, in_words, listed};
use super::watch::{Detail, Verb};
use crate::model::Time;

const TICK: Duration = Duration::from_millis(100);
const MARK_EVERY: Duration = Duration::from_secs(1);
const DISCOVER_EVERY: Duration = Duration::from_secs(10);
const SCRAPE_EVERY: Duration = Duration::from_secs(60);
/// The clock of `--for` starts when the watches are open, or else after this long.
const LONGEST_START: Duration = Duration::from_secs(30);
const SHORTEST_RUN: Duration = Duration::from_secs(10);
/// For the last requests. After Ctrl-C, the user is waiting.
const LAST_WORDS: Duration = Duration::from_secs(10);
const LAST_WORDS_IN_HASTE: Duration = Duration::from_secs(2);
const FIRST_TRIES: usize = 5;

type Task = (Rc<Collection>, AbortHandle);

pub struct Run {
    pub scene: Rc<Scene>,
    leaders: Rc<Leaders>,
    plan: Plan,
    server: Sight,
    server_version: Option<String>,
    collections: RefCell<BTreeMap<(Resource, String), Task>>,
    broken_groups: RefCell<BTreeSet<String>>,
    counters: RefCell<Counters>,
}

impl Run {
    /// Fails if there is no cluster to watch.
    pub async fn begin(plan: Plan, recorder: Recorder) -> Result<Rc<Run>> {
        let api = connect(plan.kubeconfig.as_deref(), plan.context.clone()).await?;
        let catalog = discover(&api).await.with_context(|| format!("cannot read the cluster at {}", api.address))?;
        for namespace in &plan.namespaces {
            let found = api.get(&format!("/api/v1/namespaces/{namespace}"), JSON).await;
            if found.is_err_and(|failure| failure.is(StatusCode::NOT_FOUND)) {
                bail!("the cluster at {} has no namespace {namespace:?}", api.address);
            }
        }
        let version = api.get("/version", JSON).await.unwrap_or_default();
        let scene = Rc::new(Scene::new(api, recorder));
        let run = Rc::new(Run {
            leaders: Rc::new(Leaders::new(scene.clone())),
            scene,
            plan,
            server: Sight::default(),
            server_version: version["gitVersion"].as_str().map(str::to_owned),
            collections: RefCell::default(),
            broken_groups: RefCell::default(),
            counters: RefCell::default(),
        });
        run.server.regain();
        run.watch_all(&catalog);
        spawn_local(run.clone().keep_discovering(catalog));
        Ok(run)
    }

    pub async fn finish(self: Rc<Run>, remote: &Remote) -> Result<()> {
        let (opening, started) = (Instant::now(), self.scene.api.now());
        let is_open = || self.snapshot().iter().all(|collection| collection.sight.is_settled());
        while !remote.is_stopped() && opening.elapsed() < LONGEST_START && !is_open() {
            sleep(TICK).await;
        }
        let scraper = spawn_local(self.clone().keep_scraping());
        let (begun, mut ended) = (Instant::now(), self.scene.api.now());
        let is_over = || self.plan.length.is_some_and(|length| begun.elapsed() >= length);
        let mut mark_due = begun;
        while !is_over() && !remote.is_stopped() && sight::is_anything_allowed(&watched(&self.snapshot())) {
            remote.publish(self.progress(begun));
            if Instant::now() >= mark_due {
                ended = self.mark().unwrap_or(ended);
                mark_due += MARK_EVERY;
            }
            sleep(TICK).await;
        }
        let (length, was_cut_short) = (begun.elapsed(), self.plan.length.is_some() && !is_over());

        scraper.abort();
        if remote.is_stopped() {
            let _ = timeout(LAST_WORDS_IN_HASTE, self.scrape()).await;
        } else if self.server.sees() {
            // A connection that has died in silence looks like a quiet cluster.
            let _ = timeout(LAST_WORDS, self.scrape()).await;
            if let Some(failure) = self.scene.api.get("/version", JSON).await.err().filter(|it| it.status.is_none()) {
                self.server.lose(&failure);
            }
        }
        let manifest = self.manifest(started, self.mark().unwrap_or(ended), length, was_cut_short);
        self.scene.recorder.finish(&manifest, &self.counters.borrow().files())
    }

    /// Says in the stream that the cluster is in sight, so that silence up to now means that a loop is over.
    fn mark(&self) -> Option<Time> {
        let collections = self.snapshot();
        let count = |test: fn(&Sight) -> bool| collections.iter().filter(|it| test(&it.sight)).count();
        (self.server.sees() && count(Sight::sees) * 2 > count(Sight::has_seen)).then(|| {
            self.scene.record(Verb::Bookmark, json!({ "metadata": {} }), Detail::Full);
            self.scene.api.now()
        })
    }

    fn snapshot(&self) -> Vec<Rc<Collection>> {
        self.collections.borrow().values().map(|(collection, _)| collection.clone()).collect()
    }

    fn progress(&self, begun: Instant) -> Progress {
        Progress {
            elapsed: begun.elapsed(),
            resources: self.snapshot().iter().filter(|collection| collection.sight.sees()).count(),
            changes: self.scene.changes.get(),
            full_watches: self.scene.heat.borrow().full_watches(),
            logs: self.leaders.logs(),
        }
    }

    /// Starts a watch for each resource that has none, and ends those whose resource is gone.
    fn watch_all(self: &Rc<Run>, catalog: &Catalog) {
        let everywhere = [String::new()];
        let namespaces = if self.plan.namespaces.is_empty() { &everywhere[..] } else { &self.plan.namespaces };
        let resources = catalog.resources().filter(|it| it.is_namespaced || self.plan.namespaces.is_empty());
        let wanted: BTreeSet<(Resource, String)> =
            resources.flat_map(|it| namespaces.iter().map(|namespace| (it.clone(), namespace.clone()))).collect();
        let mut collections = self.collections.borrow_mut();
        let is_gone =
            |key: &(Resource, String)| !wanted.contains(key) && !catalog.broken_groups().contains(&key.0.group);
        collections.extract_if(.., |key, _| is_gone(key)).for_each(|(_, (_, task))| task.abort());
        for key in wanted {
            collections.entry(key).or_insert_with_key(|(resource, namespace)| {
                let (scene, collection) =
                    (self.scene.clone(), Rc::new(Collection::new(resource.clone(), namespace.clone())));
                let task = match (resource.group.as_str(), resource.plural.as_str()) {
                    ("", "events") => spawn_local(objects::watch_events(scene, collection.clone())),
                    ("coordination.k8s.io", "leases") => {
                        spawn_local(leaders::watch(self.leaders.clone(), collection.clone()))
                    }
                    _ => spawn_local(objects::watch(scene, collection.clone())),
                };
                (collection, task.abort_handle())
            });
        }
        self.broken_groups.replace(catalog.broken_groups().iter().cloned().collect());
    }

    /// It finds new resources, and shows whether the server is still there.
    async fn keep_discovering(self: Rc<Run>, mut catalog: Catalog) {
        loop {
            sleep(if self.server.sees() { DISCOVER_EVERY } else { DISCOVER_EVERY / 5 }).await;
            let refreshed = catalog.refresh(&self.scene.api).await;
            match &refreshed {
                Err(failure) if failure.status.is_none() => self.server.lose(failure),
                _ if self.server.regain() => self.scene.api.returns.update(|returns| returns + 1),
                _ => {}
            }
            if refreshed.is_ok() {
                self.watch_all(&catalog);
            }
            self.scene.heat.borrow_mut().forget_cold();
        }
    }

    async fn keep_scraping(self: Rc<Run>) {
        loop {
            self.scrape().await;
            sleep(SCRAPE_EVERY).await;
        }
    }

    /// The counters do not tell namespaces apart.
    async fn scrape(&self) {
        let is_forbidden = self.counters.borrow().failure.as_ref().is_some_and(|it| it.is(StatusCode::FORBIDDEN));
        if is_forbidden || !self.plan.namespaces.is_empty() {
            return;
        }
        match counters::scrape(&self.scene.api).await {
            Ok(text) => self.counters.borrow_mut().add(text, self.stored()),
            Err(failure) => self.counters.borrow_mut().failure = Some(failure),
        }
    }

    /// For the resources whose every write was seen.
    fn stored(&self) -> Stored {
        let collections = self.snapshot();
        let whole = collections.iter().filter(|it| it.sight.sees() && it.sight.gap().is_none());
        let counted = whole.filter(|it| !it.resource.is("", "events") && it.resource.kind != "Lease");
        counted.map(|it| (it.resource.name(), it.stored.get())).collect()
    }

    fn manifest(&self, started: Time, ended: Time, length: Duration, was_cut_short: bool) -> Manifest {
        let collections = self.snapshot();
        let watched = watched(&collections);
        let is_lost = self.server.is_lost(length);
        let blocker = sight::blocker(&watched, length)
            .or_else(|| is_lost.then(|| format!("The API server stopped answering: {}.", self.server.cause())))
            .or_else(|| was_cut_short.then(|| format!("The run was interrupted after {}.", in_words(length))))
            .or_else(|| {
                let least = in_words(SHORTEST_RUN);
                (length < SHORTEST_RUN).then(|| format!("A run of less than {least} is too short to rule out a loop."))
            });

        let mut notes = self.counters.borrow().notes();
        notes.extend(sight::notes(&watched));
        let broken = self.broken_groups.borrow();
        if !broken.is_empty() {
            let groups = listed(broken.iter().cloned());
            notes.push(format!("The aggregated API of {groups} does not answer, so it could not be watched."));
        }
        notes.extend(collections.iter().filter_map(|collection| {
            let (name, failure) = (collection.resource.name(), collection.full_watch_failure.take()?);
            Some(format!("Some {name} were judged by their metadata alone, as a full watch failed: {failure}."))
        }));
        notes.extend(self.leaders.notes());
        let kinds = watched.iter().filter(|(_, sight)| sight.has_seen()).map(|(resource, _)| resource.kind.clone());
        Manifest {
            hotloop_capture: VERSION,
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            server_version: self.server_version.clone(),
            started,
            ended,
            namespaces: self.plan.namespaces.clone(),
            kinds: Vec::from_iter(kinds.collect::<BTreeSet<_>>()),
            blockers: Vec::from_iter(blocker),
            notes,
        }
    }
}

fn watched(collections: &[Rc<Collection>]) -> Vec<Watched<'_>> {
    collections.iter().map(|collection| (&collection.resource, &collection.sight)).collect()
}

/// A cluster in trouble gets a few tries. Any other failure is told at once.
async fn discover(api: &Api) -> Result<Catalog> {
    let (mut catalog, mut backoff) = (Catalog::default(), Backoff::default());
    let is_busy = |status: StatusCode| status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
    for _ in 1..FIRST_TRIES {
        match catalog.refresh(api).await {
            Err(failure) if failure.status.is_some_and(is_busy) => backoff.wait(&failure).await,
            Err(failure) if failure.is(StatusCode::UNAUTHORIZED) => {
                bail!("it does not accept the credentials ({failure}); log in again")
            }
            refreshed => return Ok(refreshed.map(|()| catalog)?),
        }
    }
    catalog.refresh(api).await?;
    Ok(catalog)
}
