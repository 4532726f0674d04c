//! What one revision of an object tells: the history that a few kinds hold, and what may explain a loop.

use super::kube_event::group_of;
use super::object::time_at;
use super::{Batch, ownership};
use crate::input::{Address, Shelved};
use crate::model::{Cluster, Event, Mood, Place, Subject, Time};
use crate::normalize::{name, state};
use crate::parse::documents::Piece;
use crate::parse::tree::Node;
use crate::parse::{Format, Text, lines};
use crate::programs::olm::{self, is_copy};

/// OLM sets the first to the ClusterServiceVersion's name, and OpenShift's release the others.
const VERSION_VARIABLES: [&str; 3] = ["OPERATOR_CONDITION_NAME", "OPERATOR_IMAGE_VERSION", "RELEASE_VERSION"];

/// An object from the shelf.
pub struct Snapshot<'a> {
    pub file: &'a Shelved,
    pub node: Node<'a>,
    pub subject: Subject<'a>,
}

/// An entry of `managedFields`.
pub struct Manager<'a> {
    pub name: &'a str,
    /// When it last changed anything.
    pub time: Option<Time>,
    entry: Node<'a>,
}

impl Manager<'_> {
    pub fn holds(&self, field: &str) -> bool {
        ownership::holds(self.entry, field)
    }
}

impl<'a> Snapshot<'a> {
    pub fn version(&self) -> Option<u64> {
        self.metadata("resourceVersion").text()?.parse().ok()
    }

    pub fn generation(&self) -> Option<u64> {
        self.metadata("generation").text()?.parse().ok()
    }

    pub fn created(&self) -> Option<Time> {
        time_at(self.metadata("creationTimestamp"))
    }

    /// The one that controls it, or else the first. A reference does not tell the owner's scope.
    pub fn owner(&self) -> Option<Subject<'a>> {
        let mut owners = self.metadata("ownerReferences").children();
        let owner = owners.clone().find(|owner| owner.get("controller").is("true")).or_else(|| owners.next())?;
        let group = owner.get("apiVersion").text().and_then(group_of);
        Some(Subject { group, kind: owner.get("kind").text(), namespace: None, name: owner.get("name").text()? })
    }

    /// Less those that write only the status.
    pub fn managers(&self) -> Vec<Manager<'a>> {
        let manager = |entry: Node<'a>| {
            Some(Manager { name: entry.get("manager").text()?, time: time_at(entry.get("time")), entry })
        };
        ownership::entries(self.node).filter(|entry| !ownership::is_of_status(*entry)).filter_map(manager).collect()
    }

    /// Words such as `Ready is False (NoQuota)`, and the message. The latest to fail is taken.
    pub fn failing_condition(&self) -> Option<(String, &'a str)> {
        let failing = |condition: Node<'a>| {
            let text = |key: &str| condition.get(key).text().filter(|text| !text.is_empty());
            let (topic, status, message) = (text("type")?, text("status")?, text("message")?);
            let reason = text("reason").map(|reason| format!(" ({reason})")).unwrap_or_default();
            (state::entered(topic, status, message).mood == Mood::Bad)
                .then(|| (text("lastTransitionTime"), format!("{topic} is {status}{reason}"), message))
        };
        let conditions = self.node.get("status").get("conditions").children();
        conditions.filter_map(failing).max().map(|(_, words, message)| (words, message))
    }

    /// For a pod: whom the API server takes it for.
    pub fn user(&self) -> Option<String> {
        let account = self.node.get("spec").get("serviceAccountName").text()?;
        Some(format!("system:serviceaccount:{}:{account}", self.subject.namespace?))
    }

    /// For a pod: the name that its replicas share.
    pub fn workload(&self) -> &'a str {
        name::without_generated_suffix(self.subject.name)
    }

    /// For a pod: the image of the container that runs `program`, and any version that the pod states.
    pub fn release(&self, program: &str) -> Option<(&'a str, Option<&'a str>)> {
        let containers = self.node.get("spec").get("containers").children();
        let named = |name: &str| containers.clone().find(|container| container.get("name").is(name));
        let mut others = containers
            .clone()
            .filter(|container| container.get("name").text().is_none_or(|name| !name.contains("proxy")));
        let only = others.next().filter(|_| others.next().is_none());
        let container =
            named(program).or(only).or_else(|| ["manager", "controller", "operator"].into_iter().find_map(named))?;
        let variable =
            |name: &&str| container.get("env").children().find(|entry| entry.get("name").is(name))?.get("value").text();
        let label = || self.metadata("labels").get("app.kubernetes.io/version").text();
        Some((container.get("image").text()?, VERSION_VARIABLES.iter().find_map(variable).or_else(label)))
    }

    fn metadata(&self, key: &str) -> Node<'a> {
        self.node.get("metadata").get(key)
    }
}

/// Sets an object of a listing aside, unread.
pub fn shelve(piece: &Piece<'_>, kind: &str, format: Format, batch: &mut Batch) -> Option<()> {
    // Its data comes before its metadata, and may have a key `name` too.
    let start = piece.text.find("metadata").filter(|_| kind != "Secret")?;
    let metadata = Piece { text: &piece.text[start..], ..*piece };
    let [namespace, name] = ["namespace", "name"].map(|key| metadata.peek(format, 1, key));
    // The list's own keys follow its last item.
    let is_outside =
        |line: &&str| piece.is_list_item && format == Format::Yaml && !line.is_empty() && !line.starts_with(' ');
    let outside = piece.is_last.then(|| lines(piece.text).skip(1).find(is_outside)).flatten();
    let text = &piece.text[..outside.map_or(piece.text.len(), |line| piece.text.offset_of(line))];
    batch.listed.push(Shelved::text(Address::new(kind, namespace.unwrap_or_default(), name?), format, text.as_bytes()));
    Some(())
}

/// A ClusterVersion names the cluster, and lists its install and upgrades.
pub fn read_cluster(version: Node<'_>, batch: &mut Batch) {
    let text = |value: Node<'_>| value.text().map(str::to_owned);
    let status = version.get("status");
    batch.facts.cluster = Some(Cluster {
        id: text(version.get("spec").get("clusterID")),
        version: text(status.get("desired").get("version")),
    });
    let rollout = |entry: Node<'_>| Some((time_at(entry.get("startedTime"))?, time_at(entry.get("completionTime"))));
    batch.facts.rollouts = status.get("history").children().filter_map(rollout).collect();
}

/// A ClusterServiceVersion's conditions are its last twenty changes of phase.
pub fn push_phase_history(object: Node<'_>, subject: Subject<'_>, line: u64, batch: &mut Batch) {
    if !subject.is_kind(olm::CSV) || is_copy(object) {
        return;
    }
    for condition in object.get("status").get("conditions").children() {
        let text = |key: &str| condition.get(key).text().unwrap_or_default();
        let time = time_at(condition.get("lastTransitionTime"));
        time.into_iter().for_each(|time| batch.facts.include(time));
        let quote = format!(
            "status.conditions: {} {} ({}): {}",
            text("lastTransitionTime"),
            text("phase"),
            text("reason"),
            text("message")
        );
        let at = Place { time, line, text: &quote, ..Place::default() };
        batch.push(olm::phase(Event { subject, at, ..Event::default() }, text("phase"), text("message")));
    }
}
