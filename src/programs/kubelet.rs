//! The kubelet, which syncs its node and pods on timers of its own, and retries them at a flat pace.

use super::profile::{KubeEvent, Profile, Sink, base, reference, source_file, value};
use crate::model::{Act, Event, Excuse};
use crate::parse::Record;

/// How the names of its files begin. Other programs have a `podUID` key too.
const FILES: [&str; 6] = ["kubelet", "kuberuntime", "pod_workers", "prober", "status_manager", "cpu_manager"];

pub struct Kubelet;

impl Profile for Kubelet {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let message = &*record.message;
        let is_its_own = match message.bytes().next()? {
            b'E' => message.starts_with("Error syncing pod") && message.contains(", skipping"),
            b'A' => message.starts_with("Attempting to register node"),
            b'U' => message.starts_with("Unable to register node"),
            b'N' => message.starts_with("No need to create a mirror pod"),
            b'S' => message.starts_with("SyncLoop ("),
            _ => false,
        } || (value(record, "podUID").is_some()
            && source_file(record).is_some_and(|file| FILES.iter().any(|start| file.starts_with(start))));
        is_its_own.then(|| {
            let pod = reference(record, "pod", Some("Pod"));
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
