//! The kubelet, which syncs its node and pods on timers of its own, and retries them at a flat pace.

use super::profile::{KubeEvent, Profile, Sink, base, value};
use crate::model::{Act, Event, Excuse, Subject};
use crate::parse::Record;

/// How its lines about its pods and its own Node begin, in releases that gave them no keys and in those that do.
const STARTS: [&str; 5] = [
    "Error syncing pod",
    "Attempting to register node",
    "Unable to register node",
    "No need to create a mirror pod",
    "SyncLoop (",
];

pub struct Kubelet;

impl Profile for Kubelet {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let message = &*record.message;
        let first = message.bytes().next();
        let is_its_own = STARTS.iter().any(|start| start.bytes().next() == first && message.starts_with(start))
            || value(record, "podUID").is_some();
        is_its_own.then(|| {
            let pod =
                value(record, "pod").filter(|key| !key.starts_with('{')).map(|key| Subject::from_key(Some("Pod"), key));
            sink.push(Event { subject: pod.unwrap_or_default(), act: Act::Excused(Excuse::Kubelet), ..base(record) });
        })
    }

    /// The scheduler's Events on these kinds are as routine.
    fn event(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
        event
            .subject
            .is_run_by_kubelet()
            .then(|| sink.push(Event { act: Act::Excused(Excuse::Kubelet), ..event.base() }))
    }

    /// It reports on its node and pods, and removes the pods that others deleted.
    fn request(request: &mut Event<'_>, _: &str) -> Option<()> {
        request.writer.starts_with("system:node:").then(|| request.act = Act::Excused(Excuse::Kubelet))
    }
}
