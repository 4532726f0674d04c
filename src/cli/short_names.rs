//! The short names that kubectl and oc take for a kind. They are for `--kind` only: in a log, `is` and `no` are words.

const SHORT_NAMES: &[(&str, &[&str])] = &[
    ("CertificateSigningRequest", &["csr"]),
    ("ConfigMap", &["cm"]),
    ("CronJob", &["cj"]),
    ("CustomResourceDefinition", &["crd", "crds"]),
    ("DaemonSet", &["ds"]),
    ("Deployment", &["deploy"]),
    ("Endpoints", &["ep"]),
    ("Event", &["ev"]),
    ("HorizontalPodAutoscaler", &["hpa"]),
    ("Ingress", &["ing"]),
    ("LimitRange", &["limits"]),
    ("Namespace", &["ns"]),
    ("NetworkPolicy", &["netpol"]),
    ("Node", &["no"]),
    ("PersistentVolume", &["pv"]),
    ("PersistentVolumeClaim", &["pvc"]),
    ("Pod", &["po"]),
    ("PodDisruptionBudget", &["pdb"]),
    ("PriorityClass", &["pc"]),
    ("ReplicaSet", &["rs"]),
    ("ReplicationController", &["rc"]),
    ("ResourceQuota", &["quota"]),
    ("Service", &["svc"]),
    ("ServiceAccount", &["sa"]),
    ("StatefulSet", &["sts"]),
    ("StorageClass", &["sc"]),
    // OpenShift and OLM
    ("BuildConfig", &["bc"]),
    ("CatalogSource", &["catsrc"]),
    ("ClusterOperator", &["co"]),
    ("ClusterServiceVersion", &["csv", "csvs"]),
    ("DeploymentConfig", &["dc"]),
    ("ImageStream", &["is"]),
    ("InstallPlan", &["ip"]),
    ("MachineConfig", &["mc"]),
    ("MachineConfigPool", &["mcp"]),
    ("OperatorGroup", &["og"]),
    ("SecurityContextConstraints", &["scc"]),
    ("Subscription", &["sub", "subs"]),
    // Argo CD, cert-manager and Flux
    ("Application", &["app", "apps"]),
    ("Certificate", &["cert", "certs"]),
    ("CertificateRequest", &["cr", "crs"]),
    ("HelmRelease", &["hr"]),
    ("Kustomization", &["ks"]),
];

/// The word itself, which may be a kind of the user's own, and the kind that it is short for.
pub fn meanings(word: &str) -> impl Iterator<Item = &str> {
    let kind = SHORT_NAMES.iter().find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(word)));
    std::iter::once(word).chain(kind.map(|(kind, _)| *kind))
}
