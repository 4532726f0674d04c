//! OVN-Kubernetes, which on every node narrates each watch event and each step of wiring a pod or a load balancer.

use super::profile::Profile;
use crate::parse::Text;

pub struct OvnKubernetes;

impl Profile for OvnKubernetes {
    /// Its passes, the differences that it finds and its failures are left to the conventions.
    #[inline(always)]
    fn chatter(message: &str) -> Option<Option<&'static str>> {
        // How each line begins, and what else it holds.
        let narration: &[(&str, &str)] = match message.bytes().next()? {
            b'A' => &[
                ("Add event received for *", ""),
                ("Adding ", " in Admin Network Policy controller "),
                ("APB queuing policies: ", ""),
                ("Attempting to release IPs for pod: ", ", ips: "),
            ],
            b'B' => &[("Built service ", " LB ")],
            b'C' => &[
                ("Cluster endpoints for ", " are: "),
                ("ConfigureOVS: ", ""),
                ("Configuring OVN: ", ""),
                ("Create operations generated as: ", ""),
                ("Creating *", " took: "),
            ],
            b'D' => &[("Delete operations generated as: ", ""), ("Detected object ", " in terminal state (e.g.")],
            b'E' => &[("Ensuring zone ", " for Pod "), ("Exec(", "): std"), ("Exec(", "): /")],
            b'I' => &[
                ("Ignoring delete event for resource in terminal state ", ""),
                ("Ignoring updating ", " as it is not a known egress service"),
            ],
            b'M' => &[("Mutate operations generated as: ", "")],
            b'N' => &[("New(", ") with [")],
            b'R' => &[("Recording ", " event on "), ("Route Manager: netlink route ", " event: ")],
            b'S' => &[("Service ", " retrieved from lister"), ("Service ", " per-node configs, ")],
            b'U' => &[("Update operations generated as: ", ""), ("Upgrade Hack: lbExists ", "")],
            b'[' => return is_step_of_pod(message.cut("] ")?.1).then_some(None),
            _ => return None,
        };
        let is_said = |(start, part): &(&str, &str)| {
            message.starts_with(start) && (part.is_empty() || message.cut(part).is_some())
        };
        narration.iter().any(is_said).then_some(None)
    }
}

/// What follows `[namespace/pod] `.
fn is_step_of_pod(text: &str) -> bool {
    ["addLogicalPort ", "creating logical port ", "pod update took "].iter().any(|step| text.starts_with(step))
        || (text.cut(" CNI request [").is_some() && text.cut(", err failed").is_none())
}
