//! What a file's path in a bundle says about it.

use arrayvec::ArrayVec;

use crate::model::Container;
use crate::normalize::kind;

/// What `--artifact-dir` writes: JUnit, HTML and JSON. A report quotes its input, so reading it back would count
/// evidence twice.
pub const OWN_ARTIFACTS: [&str; 3] = ["junit_hotloop.xml", "hotloop-summary.html", "hotloop.json"];

/// The resources whose snapshots hold history, or tell about the cluster.
const TELLING_RESOURCES: [&str; 3] = ["events", "clusterserviceversions", "clusterversions"];

/// The larger of the files in which must-gather describes a node's hardware. The kubelet's journal lies beside them.
const HARDWARE_DUMPS: [&str; 4] = ["dmesg", "sysinfo.log", "cpu_affinities.json", "pods_info.json"];

/// Where an object, or a list of them, belongs in the API.
#[derive(Debug)]
pub struct Address {
    /// The plural, or else the kind.
    pub resource: String,
    /// Empty at cluster scope.
    pub namespace: String,
    /// Empty for a list.
    pub name: String,
}

impl Address {
    pub fn new(resource: &str, namespace: &str, name: &str) -> Address {
        Address { resource: resource.to_owned(), namespace: namespace.to_owned(), name: name.to_owned() }
    }

    /// The kind may be in any spelling.
    pub fn holds(&self, kind: &str) -> bool {
        kind::is_spelling_of(&self.resource, kind) || kind::is_spelling_of(kind, &self.resource)
    }
}

/// True for a file in a folder or an archive that cannot show a loop: a report of ours, a hardware dump, or one of
/// the thousands of snapshots that `oc adm inspect` writes.
pub fn holds_no_evidence(path: &str) -> bool {
    match last_parts(path)[..] {
        [.., "nodes", _, file] if HARDWARE_DUMPS.contains(&file) => true,
        [.., file] if !file.ends_with(".yaml") => OWN_ARTIFACTS.contains(&file),
        _ => snapshot_at(path).is_some_and(|[resource, ..]| !TELLING_RESOURCES.contains(&resource)),
    }
}

/// For a snapshot that is worth keeping. Each pod in a namespace's list has a file of its own too.
pub fn address_of(path: &str) -> Option<Address> {
    let [resource, namespace, name] = snapshot_at(path)?;
    (resource != "secrets" && (resource, name) != ("pods", "")).then(|| Address::new(resource, namespace, name))
}

/// A file in which `oc adm inspect` saves objects.
pub fn is_snapshot(path: &str) -> bool {
    snapshot_at(path).is_some()
}

/// The resource, namespace and name.
fn snapshot_at(path: &str) -> Option<[&str; 3]> {
    let is_group =
        |group: &str| group.contains('.') || ["core", "apps", "batch", "autoscaling", "policy"].contains(&group);
    let (group, address) = match last_parts(path.strip_suffix(".yaml")?)[..] {
        [.., "namespaces", namespace, "pods", pod, file] => return (file == pod).then_some(["pods", namespace, pod]),
        [.., "cluster-scoped-resources", group, resource] => (group, [resource, "", ""]),
        [.., "cluster-scoped-resources", group, resource, name] => (group, [resource, "", name]),
        [.., "namespaces", namespace, group, resource] => (group, [resource, namespace, ""]),
        [.., "namespaces", namespace, group, resource, name] => (group, [resource, namespace, name]),
        _ => return None,
    };
    is_group(group).then_some(address)
}

/// A gather tries for these whether they exist or not: previous logs, and the output of commands for optional parts.
pub fn may_fail(path: &str) -> bool {
    file_name(path).contains("previous")
        || ["/network_logs/", "/etcd_info/", "/oc_cmds/"].iter().any(|folder| path.contains(folder))
}

/// The file in which must-gather and `oc adm inspect` note when they ran.
pub fn is_gather_time(path: &str) -> bool {
    file_name(path) == "timestamp"
}

/// `kind export logs` writes the version for every node, and each cluster has one first control plane node.
pub fn is_kind_version(path: &str) -> bool {
    path.ends_with("-control-plane/kubernetes-version.txt")
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, file)| file)
}

/// No layout looks further up than this.
fn last_parts(path: &str) -> ArrayVec<&str, 9> {
    let mut parts: ArrayVec<&str, 9> = path.rsplit(['/']).take(9).collect();
    parts.reverse();
    parts
}

pub fn container_of(path: &str) -> Option<Container> {
    let container = |namespace: &str, pod: &str, name: &str| {
        Some(Container { namespace: Some(namespace.to_owned()), pod: pod.to_owned(), name: name.to_owned() })
    };
    let parts = last_parts(path);
    match parts[..] {
        // Insights
        [.., namespace, "pods", pod, "containers", name, "logs" | "logs-previous", _] => {
            container(namespace, pod, name)
        }
        [.., "pod", namespace, "logs", pod, file] => {
            container(namespace, pod, file.rsplit_once('_').map_or("", |(name, _)| name))
        }
        // must-gather and `oc adm inspect`
        [.., namespace, "pods", pod, name, _, "logs", _]
        | [.., namespace, "pods", pod, name, _, "logs", "rotated", _] => container(namespace, pod, name),
        // Prow's gather-extra
        [.., "pods", file] => match file.rsplit_once(".log")?.0.split('_').collect::<Vec<_>>()[..] {
            [namespace, pod, name] | [namespace, pod, name, "previous"] => container(namespace, pod, name),
            _ => None,
        },
        // /var/log/containers, which `kind export logs` copies too
        [.., "containers", file] => Container::of_link(file),
        // /var/log/pods
        [ref above @ .., folder, name, file] if file.contains(".log") => {
            match folder.split('_').collect::<Vec<_>>()[..] {
                [namespace, pod, uid] if uid.len() >= 32 || above.ends_with(&["pods"]) => {
                    container(namespace, pod, name)
                }
                _ => None,
            }
        }
        _ => None,
    }
}
