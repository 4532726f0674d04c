//! What the user can do, with what they have, to get the evidence that a finding lacks.

use super::paths::must_gather_of;
use crate::model::{Finding, Object, Rule};

/// The groups of whose kinds `oc adm inspect` writes one list for each namespace. Other objects get a file each.
const LISTED_GROUPS: [&str; 11] = [
    "core",
    "apps",
    "batch",
    "autoscaling",
    "policy",
    "discovery.k8s.io",
    "networking.k8s.io",
    "apps.openshift.io",
    "build.openshift.io",
    "image.openshift.io",
    "route.openshift.io",
];

pub struct NextStep {
    /// What the command would show, as a sentence that ends in a colon.
    pub purpose: &'static str,
    pub command: String,
}

/// The nearest at hand first. Empty when the finding is settled, or names too little to build a command from.
pub fn suggest(finding: &Finding, has_audit_log: bool) -> Vec<NextStep> {
    let object = &finding.object;
    // A loop may be about a DNS record or the like, which no cluster can show.
    let is_in_cluster = object.kind.is_some() || object.namespace.is_some();
    let unexplained = is_in_cluster && finding.cause.is_none() && finding.fields.is_empty() && finding.error.is_none();
    let mut steps = Vec::new();
    let mut add = |purpose, command: Option<String>| steps.extend(command.map(|command| NextStep { purpose, command }));

    // Whoever has a must-gather often has no way into the cluster.
    if unexplained && finding.evidence.iter().any(|evidence| must_gather_of(&evidence.source).is_some()) {
        let file = gathered_file(object).map(|file| format!("less {}", quote(&file)));
        add("For its owners, annotations and status, open it from the must-gather's root, if it was gathered:", file);
        let audit = (!has_audit_log).then(|| "oc adm must-gather -- /usr/bin/gather_audit_logs".to_owned());
        add("To see who writes or deletes it, ask for the audit logs, and give hotloop both:", audit);
    }
    let live = |command: Option<String>| command.map(|command| format!("{command} | hotloop --follow"));
    if finding.rule == Rule::RECREATE_LOOP && unexplained {
        add("To see what removes it, watch the cluster's Events:", live(Some(watch_events(object))));
    } else if unexplained && finding.ongoing != Some(false) {
        add("To see which fields change and who writes them, watch it on the cluster:", live(watch(object)));
    } else if finding.ongoing.is_none() {
        let command = finding.pod.as_deref().map(follow_log).or_else(|| watch(object));
        add("To see whether it is still going on the cluster:", live(command));
    }
    steps
}

/// Where a must-gather keeps the object.
fn gathered_file(object: &Object) -> Option<String> {
    let group = Some(object.group.as_deref()?).filter(|group| !group.is_empty()).unwrap_or("core");
    let (resource, name) = (resource(object.kind.as_deref()?), &object.name);
    Some(match object.namespace.as_deref()? {
        "" => format!("cluster-scoped-resources/{group}/{resource}/{name}.yaml"),
        namespace if LISTED_GROUPS.contains(&group) && !object.is_kind("ServiceAccount") => {
            format!("namespaces/{namespace}/{group}/{resource}.yaml")
        }
        namespace => format!("namespaces/{namespace}/{group}/{resource}/{name}.yaml"),
    })
}

/// The plural in lower case. Kinds such as Endpoints are plural already.
fn resource(kind: &str) -> String {
    let kind = kind.to_lowercase();
    match kind.as_bytes() {
        [.., b't', b's'] => kind,
        [.., b's' | b'x'] | [.., b'c' | b's', b'h'] => kind + "es",
        [.., before, b'y'] if !b"aeiou".contains(before) => format!("{}ies", &kind[..kind.len() - 1]),
        _ => kind + "s",
    }
}

// Values from the input follow `--` or `--flag=`, so that none of them can be read as a flag.

fn watch(object: &Object) -> Option<String> {
    let mut resource = object.kind.as_deref()?.to_lowercase();
    if let Some(group) = object.group.as_deref().filter(|group| !group.is_empty()) {
        resource += &format!(".{group}");
    }
    let (scope, resource, name) = (scope(object), quote(&resource), quote(&object.name));
    let get = format!("kubectl get{scope} -w -o yaml --show-managed-fields");
    // kubectl refuses a name together with --all-namespaces.
    Some(match object.namespace {
        Some(_) => format!("{get} -- {resource} {name}"),
        None => format!("{get} --field-selector=metadata.name={name} -- {resource}"),
    })
}

fn watch_events(object: &Object) -> String {
    format!("kubectl get events{} -w -o yaml", scope(object))
}

fn follow_log(pod: &str) -> String {
    let (namespace, name) = pod.split_once('/').unwrap_or(("", pod));
    // kubectl refuses to follow more than five containers unless told to, and init containers count.
    let flags = "-f --timestamps --all-containers --prefix --max-log-requests=50";
    format!("kubectl logs{} {flags} -- {}", namespace_flag(namespace), quote(name))
}

fn scope(object: &Object) -> String {
    object.namespace.as_deref().map_or_else(|| " --all-namespaces".to_owned(), namespace_flag)
}

fn namespace_flag(namespace: &str) -> String {
    if namespace.is_empty() { String::new() } else { format!(" --namespace={}", quote(namespace)) }
}

/// One word for a POSIX shell.
fn quote(word: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.:/".contains(&byte);
    match !word.is_empty() && word.bytes().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
