//! What a file's path in a bundle says about it.

use arrayvec::ArrayVec;

use crate::model::Container;

/// What `--artifact-dir` writes: JUnit, HTML and JSON. A report quotes its input, so reading it back would count
/// evidence twice.
pub const OWN_ARTIFACTS: [&str; 3] = ["junit_hotloop.xml", "hotloop-summary.html", "hotloop.json"];

/// The resources whose snapshots hold history, or tell about the cluster.
const TELLING_RESOURCES: [&str; 3] = ["events", "clusterserviceversions", "clusterversions"];

/// The larger of the files in which must-gather describes a node's hardware. The kubelet's journal lies beside them.
const HARDWARE_DUMPS: [&str; 4] = ["dmesg", "sysinfo.log", "cpu_affinities.json", "pods_info.json"];

/// True for a file in a folder or an archive that is not worth opening: a report of ours, a hardware dump, or one
/// of the thousands of single snapshots that `oc adm inspect` writes.
pub fn holds_no_evidence(path: &str) -> bool {
    let parts = last_parts(path);
    let is_group =
        |group: &str| group.contains('.') || ["core", "apps", "batch", "autoscaling", "policy"].contains(&group);
    match parts[..] {
        [.., "nodes", _, file] if HARDWARE_DUMPS.contains(&file) => true,
        [.., file] if !file.ends_with(".yaml") => OWN_ARTIFACTS.contains(&file),
        [.., "namespaces", _, "pods", pod, file] => file.strip_suffix(".yaml") == Some(pod),
        [.., "cluster-scoped-resources", group, resource]
        | [.., "cluster-scoped-resources", group, resource, _]
        | [.., "namespaces", _, group, resource]
        | [.., "namespaces", _, group, resource, _] => {
            is_group(group) && !TELLING_RESOURCES.contains(&resource.trim_end_matches(".yaml"))
        }
        _ => false,
    }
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
