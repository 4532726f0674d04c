//! OVN-Kubernetes, which on every node narrates each watch event and each step of building a load balancer.

use super::profile::Profile;

pub struct OvnKubernetes;

/// How each line begins, and what else it holds. Its passes and its failures are left to the conventions.
const NARRATION: [(&str, &str); 13] = [
    ("Add event received for *", ""),
    ("Built service ", " LB "),
    ("Cluster endpoints for ", " are: "),
    ("Configuring OVN: ", ""),
    ("Creating *", " took: "),
    ("Detected object ", " in terminal state (e.g."),
    ("Ignoring delete event for resource in terminal state ", ""),
    ("Mutate operations generated as: ", ""),
    ("Recording ", " event on "),
    ("Route Manager: netlink route ", ""),
    ("Service ", " retrieved from lister"),
    ("Service ", " per-node configs, "),
    ("Update operations generated as: ", ""),
];

impl Profile for OvnKubernetes {
    #[inline(always)]
    fn chatter(message: &str) -> Option<Option<&'static str>> {
        let is_cni_request =
            message.starts_with('[') && message.contains(" CNI request [") && !message.contains(", err failed");
        (is_cni_request
            || NARRATION
                .iter()
                .any(|(start, part)| message.starts_with(start) && (part.is_empty() || message.contains(part))))
        .then_some(None)
    }
}
