//! Asks the server which resources can be watched.

use std::collections::BTreeMap;
use std::time::Duration;

use http::StatusCode;
use http::header::ETAG;
use kube::core::discovery::v2::ACCEPT_AGGREGATED_DISCOVERY_V2;
use serde_json::Value;
use tokio::time::Instant;

use super::api::{Api, Failure, JSON, items, text};

/// A server older than 1.27 takes a request for each group, so it is asked less often.
const GROUP_BY_GROUP_EVERY: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resource {
    pub group: String,
    pub plural: String,
    pub version: String,
    pub kind: String,
    pub is_namespaced: bool,
}

impl Resource {
    pub fn is(&self, group: &str, plural: &str) -> bool {
        self.group == group && self.plural == plural
    }

    pub fn name(&self) -> String {
        full_name(&self.group, &self.plural)
    }

    pub fn api_version(&self) -> String {
        api_version(&self.group, &self.version)
    }

    /// An empty namespace stands for all of them.
    pub fn path(&self, namespace: &str) -> String {
        let scope = if namespace.is_empty() { String::new() } else { format!("/namespaces/{namespace}") };
        format!("{}{scope}/{}", root(&self.group, &self.version), self.plural)
    }
}

/// As kubectl spells it.
pub fn full_name(group: &str, plural: &str) -> String {
    if group.is_empty() { plural.to_owned() } else { format!("{plural}.{group}") }
}

fn api_version(group: &str, version: &str) -> String {
    if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") }
}

fn root(group: &str, version: &str) -> String {
    format!("/{}/{}", if group.is_empty() { "api" } else { "apis" }, api_version(group, version))
}

#[derive(Default)]
pub struct Catalog {
    core: Option<Listing>,
    groups: Listing,
    etag: Option<String>,
    asked_group_by_group: Option<Instant>,
}

#[derive(Default)]
struct Listing {
    /// Each in the version that its group prefers.
    resources: BTreeMap<(String, String), Resource>,
    /// The groups that did not say what they serve.
    broken: Vec<String>,
}

impl Catalog {
    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.core.iter().chain([&self.groups]).flat_map(|listing| listing.resources.values())
    }

    pub fn broken_groups(&self) -> &[String] {
        &self.groups.broken
    }

    /// After the first time, this is one request, whose answer is empty unless something has changed.
    pub async fn refresh(&mut self, api: &Api) -> Result<(), Failure> {
        if self.core.is_none() {
            let answer = api.open("/api", ACCEPT_AGGREGATED_DISCOVERY_V2, None).await?;
            api.set_clock(&answer);
            let mut core = Listing::aggregated(&answer.json().await?);
            if core.resources.is_empty() {
                core.ask(api, "", "v1").await?;
            }
            self.core = Some(core);
        }
        let answer = api.open("/apis", ACCEPT_AGGREGATED_DISCOVERY_V2, self.etag.as_deref()).await?;
        if answer.status == StatusCode::NOT_MODIFIED {
            return Ok(());
        }
        let etag = answer.header(ETAG).map(str::to_owned);
        let list = answer.json().await?;
        if list["kind"] == "APIGroupDiscoveryList" {
            (self.groups, self.etag) = (Listing::aggregated(&list), etag);
        } else if self.asked_group_by_group.is_none_or(|asked| asked.elapsed() > GROUP_BY_GROUP_EVERY) {
            self.groups = Listing::group_by_group(api, &list).await;
            self.asked_group_by_group = Some(Instant::now());
        }
        Ok(())
    }
}

impl Listing {
    fn aggregated(list: &Value) -> Listing {
        let mut listing = Listing::default();
        for group in items(&list["items"]) {
            let name = text(&group["metadata"]["name"]);
            for version in items(&group["versions"]) {
                if version["freshness"] == "Stale" {
                    listing.broken.push(name.to_owned());
                    continue;
                }
                for entry in items(&version["resources"]).iter().filter(|entry| can_be_watched(entry)) {
                    listing.add(Resource {
                        group: name.to_owned(),
                        plural: text(&entry["resource"]).to_owned(),
                        version: text(&version["version"]).to_owned(),
                        kind: text(&entry["responseKind"]["kind"]).to_owned(),
                        is_namespaced: entry["scope"] == "Namespaced",
                    });
                }
            }
        }
        listing
    }

    async fn group_by_group(api: &Api, list: &Value) -> Listing {
        let mut listing = Listing::default();
        for group in items(&list["groups"]) {
            for version in items(&group["versions"]) {
                if listing.ask(api, text(&group["name"]), text(&version["version"])).await.is_err() {
                    listing.broken.push(text(&group["name"]).to_owned());
                }
            }
        }
        listing
    }

    async fn ask(&mut self, api: &Api, group: &str, version: &str) -> Result<(), Failure> {
        let list = api.get(&root(group, version), JSON).await?;
        let is_whole = |entry: &&Value| !text(&entry["name"]).contains('/');
        for entry in items(&list["resources"]).iter().filter(is_whole).filter(|entry| can_be_watched(entry)) {
            self.add(Resource {
                group: group.to_owned(),
                plural: text(&entry["name"]).to_owned(),
                version: version.to_owned(),
                kind: text(&entry["kind"]).to_owned(),
                is_namespaced: entry["namespaced"] == true,
            });
        }
        Ok(())
    }

    /// The server lists a group's versions in its order of preference.
    fn add(&mut self, resource: Resource) {
        // This group serves the core group's Events once more.
        if !resource.is("events.k8s.io", "events") {
            self.resources.entry((resource.group.clone(), resource.plural.clone())).or_insert(resource);
        }
    }
}

fn can_be_watched(entry: &Value) -> bool {
    ["list", "watch"].iter().all(|needed| items(&entry["verbs"]).iter().any(|verb| verb == needed))
}
