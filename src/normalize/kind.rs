//! The kinds that every cluster has, so that `crd`, `configmaps` and `configMap` can be given their real names.

use std::sync::LazyLock;

use super::lexicon::Lexicon;
use crate::model::{Subject, same_if_any};

const NAMESPACED: &[(&str, &[&str])] = &[
    (
        "",
        &[
            "ConfigMap",
            "Secret",
            "Service",
            "ServiceAccount",
            "Pod",
            "Endpoints",
            "PersistentVolumeClaim",
            "ResourceQuota",
            "LimitRange",
            "ReplicationController",
        ],
    ),
    ("apps", &["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "ControllerRevision"]),
    ("batch", &["Job", "CronJob"]),
    ("autoscaling", &["HorizontalPodAutoscaler"]),
    ("policy", &["PodDisruptionBudget"]),
    ("coordination.k8s.io", &["Lease"]),
    ("discovery.k8s.io", &["EndpointSlice"]),
    ("networking.k8s.io", &["NetworkPolicy"]),
    ("rbac.authorization.k8s.io", &["Role", "RoleBinding"]),
    ("monitoring.coreos.com", &["ServiceMonitor", "PodMonitor", "PrometheusRule", "Prometheus", "Alertmanager"]),
    (
        "operators.coreos.com",
        &["ClusterServiceVersion", "CatalogSource", "InstallPlan", "OperatorGroup", "OperatorCondition"],
    ),
    ("image.openshift.io", &["ImageStream"]),
    ("apps.openshift.io", &["DeploymentConfig"]),
    ("cloudcredential.openshift.io", &["CredentialsRequest"]),
    ("cert-manager.io", &["CertificateRequest"]),
    ("helm.toolkit.fluxcd.io", &["HelmRelease"]),
    ("kustomize.toolkit.fluxcd.io", &["Kustomization"]),
    ("gateway.networking.k8s.io", &["HTTPRoute"]),
    ("operator.openshift.io", &["IngressController"]),
];

const CLUSTER_SCOPED: &[(&str, &[&str])] = &[
    ("", &["Namespace", "Node", "PersistentVolume"]),
    ("rbac.authorization.k8s.io", &["ClusterRole", "ClusterRoleBinding"]),
    ("apiextensions.k8s.io", &["CustomResourceDefinition"]),
    ("apiregistration.k8s.io", &["APIService"]),
    (
        "admissionregistration.k8s.io",
        &[
            "ValidatingWebhookConfiguration",
            "MutatingWebhookConfiguration",
            "ValidatingAdmissionPolicy",
            "ValidatingAdmissionPolicyBinding",
        ],
    ),
    ("storage.k8s.io", &["StorageClass", "CSIDriver", "CSINode", "VolumeAttachment"]),
    ("scheduling.k8s.io", &["PriorityClass"]),
    ("certificates.k8s.io", &["CertificateSigningRequest"]),
    ("flowcontrol.apiserver.k8s.io", &["FlowSchema", "PriorityLevelConfiguration"]),
    ("config.openshift.io", &["ClusterOperator", "ClusterVersion"]),
    ("security.openshift.io", &["SecurityContextConstraints"]),
    ("machineconfiguration.openshift.io", &["MachineConfig", "MachineConfigPool"]),
    ("olm.operatorframework.io", &["ClusterExtension", "ClusterCatalog"]),
    ("console.openshift.io", &["ConsolePlugin"]),
];

/// Common kinds that several projects define, so that the name tells neither group nor scope.
const SHARED: [&str; 9] =
    ["Application", "Certificate", "Gateway", "Ingress", "Machine", "MachineSet", "Operator", "Route", "Subscription"];

const SHORT_NAMES: [(&str, &str); 9] = [
    ("crd", "CustomResourceDefinition"),
    ("csr", "CertificateSigningRequest"),
    ("csv", "ClusterServiceVersion"),
    ("endpoint", "Endpoints"),
    ("hpa", "HorizontalPodAutoscaler"),
    ("pdb", "PodDisruptionBudget"),
    ("pvc", "PersistentVolumeClaim"),
    ("scc", "SecurityContextConstraints"),
    ("svc", "Service"),
];

#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub name: &'static str,
    pub group: Option<&'static str>,
    pub is_cluster_scoped: bool,
}

static BY_SPELLING: LazyLock<Lexicon<Kind>> = LazyLock::new(|| {
    let grouped = [(NAMESPACED, false), (CLUSTER_SCOPED, true)].into_iter().flat_map(|(groups, is_cluster_scoped)| {
        groups.iter().flat_map(move |&(group, names)| {
            names.iter().map(move |&name| Kind { name, group: Some(group), is_cluster_scoped })
        })
    });
    let shared = SHARED.map(|name| Kind { name, group: None, is_cluster_scoped: false });
    let kinds = grouped.chain(shared);
    let short =
        SHORT_NAMES.iter().filter_map(|(short, name)| Some((*short, kinds.clone().find(|kind| kind.name == *name)?)));
    Lexicon::new(kinds.clone().map(|kind| (kind.name, kind)).chain(short))
});

/// Looks up a kind or short name in any case.
#[inline]
pub fn lookup(word: &str) -> Option<Kind> {
    BY_SPELLING.get(word)
}

/// Looks up a kind, or its plural.
pub fn lookup_resource(word: &str) -> Option<Kind> {
    lookup(word).or_else(|| lookup_plural(word))
}

fn lookup_plural(resource: &str) -> Option<Kind> {
    let singular = |suffix: &str| resource.strip_suffix(suffix);
    let with_y = || lookup(&format!("{}y", singular("ies")?));
    singular("s").and_then(lookup).or_else(|| singular("es").and_then(lookup)).or_else(with_y)
}

/// True when `hint` is `kind` in another case, or its plural.
pub fn is_spelling_of(hint: &str, kind: &str) -> bool {
    let stem = kind.strip_suffix('y').unwrap_or(kind);
    let ending = hint.get(..stem.len()).filter(|start| start.eq_ignore_ascii_case(stem)).map(|_| &hint[stem.len()..]);
    ending.is_some_and(|ending| {
        if stem == kind { matches!(ending, "" | "s" | "es") } else { matches!(ending, "y" | "ys" | "ies") }
    })
}

/// A kind in lower case stands for a real one that the input has not spelled out.
pub fn is_hint(kind: &str) -> bool {
    !kind.starts_with(char::is_uppercase)
}

/// Drops a kind that the input only hinted at.
pub fn without_hint(subject: Subject<'_>) -> Subject<'_> {
    Subject { kind: subject.kind.filter(|kind| !is_hint(kind)), ..subject }
}

/// Gives a well-known kind its real name, group and scope. A namesake from another group is left alone.
pub fn canonical(subject: Subject<'_>) -> Subject<'_> {
    let known = subject.kind.and_then(lookup_resource);
    match known.filter(|kind| subject.group.is_none() || kind.group.is_none() || same_if_any(subject.group, kind.group))
    {
        Some(kind) => Subject {
            group: subject.group.or(kind.group),
            kind: Some(kind.name),
            namespace: if kind.is_cluster_scoped { Some("") } else { subject.namespace },
            name: subject.name,
        },
        None => subject,
    }
}
