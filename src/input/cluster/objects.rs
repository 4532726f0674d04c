//! Watches one resource's metadata, and in full those of its objects that keep changing.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::HashSet;
use serde_json::{Value, json};
use tokio::task::spawn_local;

use super::api::{Failure, named, text};
use super::capture::Stream;
use super::discovery::Resource;
use super::scene::Scene;
use super::sight::Sight;
use super::watch::{Change, Detail, Start, Step, Verb, Watch};
use crate::model::hash;

/// Before Leases, a leader renewed this annotation on a ConfigMap or an Endpoints.
const LOCK: &str = "control-plane.alpha.kubernetes.io/leader";

/// One resource, in one namespace or in all.
pub struct Collection {
    pub resource: Resource,
    pub namespace: String,
    pub sight: Sight,
    /// The writes that the server has stored since the watch began.
    pub stored: Cell<u64>,
    /// Why the last full watch failed, unless one has opened since.
    pub full_watch_failure: RefCell<Option<Failure>>,
    /// The pods that have run to their end, once a watch for them has been started.
    succeeded: RefCell<Option<HashSet<String>>>,
}

impl Collection {
    pub fn new(resource: Resource, namespace: String) -> Collection {
        let (sight, stored, full_watch_failure, succeeded) = Default::default();
        Collection { resource, namespace, sight, stored, full_watch_failure, succeeded }
    }

    pub fn path(&self) -> String {
        self.resource.path(&self.namespace)
    }
}

pub async fn watch(scene: Rc<Scene>, collection: Rc<Collection>) {
    let Collection { resource, sight, .. } = &*collection;
    let watch = Watch::new(collection.path(), "", Detail::Metadata, Start::Now);
    let take = |step| match step {
        Step::Opened => scene.record(Verb::Bookmark, identified(resource, json!({})), Detail::Full),
        Step::Changed(change) => take_metadata(&scene, &collection, change),
    };
    watch.keep(&scene.api, sight, take).await;
}

/// Their content is all that Events have to tell.
pub async fn watch_events(scene: Rc<Scene>, events: Rc<Collection>) {
    let take = |step| match step {
        // An Event is deleted an hour after it last happened.
        Step::Changed(change) if change.verb != Verb::Deleted => {
            scene.record_in(Stream::Events, change.verb, change.object, Detail::Full);
        }
        _ => {}
    };
    Watch::new(events.path(), "", Detail::Full, Start::Now).keep(&scene.api, &events.sight, take).await;
}

fn identified(resource: &Resource, metadata: Value) -> Value {
    json!({ "apiVersion": resource.api_version(), "kind": resource.kind, "metadata": metadata })
}

fn take_metadata(scene: &Rc<Scene>, collection: &Rc<Collection>, Change { verb, mut object }: Change) {
    let (resource, metadata) = (&collection.resource, object["metadata"].take());
    collection.stored.update(|stored| stored + 1);
    scene.changes.update(|changes| changes + 1);
    if metadata["annotations"].get(LOCK).is_some() {
        return;
    }
    let has_succeeded = resource.is("", "pods") && has_succeeded(scene, collection, verb, &metadata);
    let (namespace, name) = (text(&metadata["namespace"]), text(&metadata["name"]));
    let key = hash((resource, namespace, name));
    let mut heat = scene.heat.borrow_mut();
    // One change is no loop, and leaving it out keeps a resync of every object out of memory and of the capture.
    if !heat.count(key, verb == Verb::Added) && verb == Verb::Modified {
        return;
    }
    if verb == Verb::Modified && metadata.get("deletionTimestamp").is_none() && !resource.is("", "secrets") {
        heat.consider(key, hash(resource), || {
            // From just before this revision, so that the next one already has content to be compared with.
            let before = version_of(&metadata).map(|version| version.saturating_sub(1).to_string());
            let start = before.map_or(Start::Now, Start::After);
            let watch = Watch::new(resource.path(namespace), &named(name), Detail::Full, start);
            spawn_local(watch_in_full(scene.clone(), collection.clone(), watch, key)).abort_handle()
        });
    }
    if heat.is_news(key, version_of(&metadata), false) {
        let mut object = identified(resource, metadata);
        if has_succeeded {
            object["status"] = json!({ "phase": "Succeeded" });
        }
        scene.record(verb, object, Detail::Metadata);
    }
}

async fn watch_in_full(scene: Rc<Scene>, collection: Rc<Collection>, mut watch: Watch, key: u64) {
    let failure = loop {
        match watch.next(&scene.api).await {
            Ok(Step::Opened) => drop(collection.full_watch_failure.take()),
            Ok(Step::Changed(Change { verb, object })) => {
                if scene.heat.borrow_mut().is_news(key, version_of(&object["metadata"]), true) {
                    scene.record(verb, object, Detail::Full);
                }
            }
            Err(failure) => break failure,
        }
    };
    // A server that goes away ends all watches, which has a note of its own.
    collection.full_watch_failure.replace(Some(failure).filter(|failure| failure.status.is_some()));
    scene.heat.borrow_mut().fail(key);
}

fn version_of(metadata: &Value) -> Option<u64> {
    text(&metadata["resourceVersion"]).parse().ok()
}

/// Pods that come and go are work being done if they succeed, and a loop if they do not. Metadata does not tell, but
/// a watch that selects by the phase does. It starts with the first pod that is seen to be created.
fn has_succeeded(scene: &Rc<Scene>, pods: &Rc<Collection>, verb: Verb, metadata: &Value) -> bool {
    let uid = text(&metadata["uid"]);
    match &mut *pods.succeeded.borrow_mut() {
        Some(succeeded) if verb == Verb::Deleted => succeeded.remove(uid),
        Some(succeeded) => succeeded.contains(uid),
        unwatched if verb == Verb::Added => {
            *unwatched = Some(HashSet::default());
            spawn_local(watch_successes(scene.clone(), pods.clone(), text(&metadata["resourceVersion"]).to_owned()));
            false
        }
        None => false,
    }
}

async fn watch_successes(scene: Rc<Scene>, pods: Rc<Collection>, version: String) {
    let watch = Watch::new(pods.path(), "status.phase=Succeeded", Detail::Metadata, Start::After(version));
    let take = |step| {
        if let Step::Changed(Change { verb: Verb::Added, object }) = step {
            pods.succeeded.borrow_mut().get_or_insert_default().insert(text(&object["metadata"]["uid"]).to_owned());
        }
    };
    watch.keep(&scene.api, &Sight::default(), take).await;
}
