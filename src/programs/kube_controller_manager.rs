//! kube-controller-manager: its workload controllers, its autoscaler and its garbage collector.

use super::profile::{KubeEvent, Profile, Sink, base, reference, value};
use crate::model::{Act, Change, Event, Excuse, Lag, Naming, Part, Place, Role, Strength, Subject, Transition, hash};
use crate::normalize::family;
use crate::normalize::name::without_generated_suffix;
use crate::parse::{Record, Text};

pub const COLLECTOR: &str = "generic-garbage-collector";
/// Their service accounts. They replace pods and Jobs by design, and a loop among those shows on the owner.
const WORKLOAD_CONTROLLERS: [&str; 5] = [
    "daemon-set-controller",
    "job-controller",
    "cronjob-controller",
    "replicaset-controller",
    "replication-controller",
];

/// Its other accounts that write what a user's controller may write too.
const RECONCILERS: [&str; 7] = [
    COLLECTOR,
    "horizontal-pod-autoscaler",
    "clusterrole-aggregation-controller",
    "deployment-controller",
    "endpoint-controller",
    "endpointslice-controller",
    "root-ca-cert-publisher",
];

/// It does what the API says that it will, so whoever works against it has the bug.
pub fn is_own(writer: &str) -> bool {
    let account = writer.strip_prefix("system:serviceaccount:kube-system:");
    matches!(writer, COLLECTOR | "kube-controller-manager" | "system:kube-controller-manager")
        || account.is_some_and(|name| RECONCILERS.contains(&name) || WORKLOAD_CONTROLLERS.contains(&name))
}

pub struct KubeControllerManager;

impl Profile for KubeControllerManager {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let logged = |subject, act| Event { subject, act, strength: Strength::Reported, ..base(record) };
        match &*record.message {
            // A rollout needs more replicas at each step, and a loop the same number again.
            "Too few replicas" => {
                let act = Act::Create {
                    naming: Naming::Generated,
                    occasion: hash(value(record, "need")?),
                    change: Change::default(),
                };
                replica(logged(reference(record, "replicaSet", Some("ReplicaSet"))?, act), sink);
            }
            "Deleting item" | "Deleting object" => {
                value(record, "propagationPolicy")?;
                let in_older_keys =
                    || reference(record, "object", value(record, "objectUID").and(value(record, "kind")));
                let subject = value(record, "item").map_or_else(in_older_keys, item)?;
                let deleted = logged(subject, Act::Delete { naming: Naming::Own });
                sink.push(Event { writer: COLLECTOR, ..deleted });
            }
            "enqueueing job" => {
                sink.push(logged(Subject::from_key(Some("Job"), value(record, "key")?), Act::Excused(Excuse::Workload)))
            }
            _ => return None,
        }
        Some(())
    }

    fn event(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
        let KubeEvent { subject, reason, message, .. } = *event;
        let act = match (subject.kind?, reason) {
            ("Deployment", "ScalingReplicaSet") => return scaling(event, sink),
            ("CronJob", _) if event.may_be_from("cronjob-controller") => Act::Excused(Excuse::Workload),
            ("Job", "SuccessfulCreate" | "SuccessfulDelete" | "Completed") => Act::Excused(Excuse::Workload),
            // Its rollout replaces one pod after another, as a loop does, but finds none that failed.
            ("DaemonSet", "SuccessfulCreate" | "SuccessfulDelete") => Act::Excused(Excuse::Workload),
            ("DaemonSet", "FailedDaemonPod") => Act::Delete { naming: Naming::Generated },
            ("ReplicaSet" | "ReplicationController", "SuccessfulCreate" | "SuccessfulDelete") => {
                let naming = Naming::Generated;
                let act = if reason == "SuccessfulCreate" { Act::create(naming) } else { Act::Delete { naming } };
                replica(Event { act, ..event.base() }, sink);
                if reason == "SuccessfulCreate" {
                    revision(event, sink);
                }
                return Some(());
            }
            ("StatefulSet", "SuccessfulCreate" | "SuccessfulDelete") => return stateful_pod(event, sink),
            ("HorizontalPodAutoscaler", "SuccessfulRescale") => {
                let size = message.strip_prefix("New size: ")?.cut_at(b';')?.0;
                Act::Transition(Transition { role: Role::Value, topic: "replicas", to: size, ..Transition::default() })
            }
            // It syncs every 15 s whether or not it gets its metrics.
            ("HorizontalPodAutoscaler", _) if event.is_warning && event.may_be_from("horizontal-pod-autoscaler") => {
                Act::Excused(Excuse::Timer)
            }
            // The garbage collector takes such an owner for absent, and deletes the object.
            (_, "OwnerRefInvalidNamespace") => {
                sink.push(Event { act: Act::Delete { naming: Naming::Own }, writer: COLLECTOR, ..event.base() });
                return Some(());
            }
            _ => return None,
        };
        sink.push(Event { act, ..event.base() });
        Some(())
    }

    fn request(request: &mut Event<'_>, verb: &str) -> Option<()> {
        let account = request.writer.strip_prefix("system:serviceaccount:kube-system:")?;
        let is_generated = family::stem(request.subject).is_some();
        match (account, verb) {
            // Each sweep of a namespace that is being deleted asks for every resource once.
            ("namespace-controller", "deletecollection") if request.subject.is_kind("configmaps") => {
                let reason = "something in it cannot be deleted, so it stays Terminating";
                request.subject = Subject::from_key(Some("Namespace"), request.subject.namespace?);
                (request.act, request.strength) =
                    (Act::changed(Part::Spec, 0, Change { reason, ..Change::default() }), Strength::Hinted);
            }
            (COLLECTOR, "delete") if is_generated => request.act = Act::Excused(Excuse::Workload),
            (_, "create" | "delete") if WORKLOAD_CONTROLLERS.contains(&account) => {
                request.act = Act::Excused(Excuse::Workload)
            }
            _ => {}
        }
        Some(())
    }
}

/// `Scaled up replica set web-5d8f from 1 to 4`. A rollout never repeats one of these, and a fight does.
fn scaling(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
    let act = Act::changed(Part::Following, hash(event.message), Change::of("spec.replicas"));
    sink.push(Event { act, strength: Strength::Proven, ..event.base() });
    // The pods that come and go now were asked for. A combined Event names only one of the ReplicaSets that it counts.
    let name = &siblings(event.message.cut("replica set ")?.1.split(' ').next()?);
    sink.push(Event {
        subject: Subject { kind: Some("ReplicaSet"), name, ..event.subject },
        act: Act::Progress { to: None },
        ..event.base()
    });
    Some(())
}

/// Stands for all the ReplicaSets of one Deployment: `web-*`.
fn siblings(replica_set: &str) -> String {
    format!("{}-*", replica_set.rsplit_once('-').map_or(replica_set, |(deployment, _)| deployment))
}

/// A ReplicaSet made or removed a pod. A scaling of any of its siblings explains that.
fn replica(event: Event<'_>, sink: &mut impl Sink) {
    let name = &siblings(event.subject.name);
    sink.push(Event { owner: Some(Subject { name, ..event.subject }), ..event });
}

/// A Deployment's own Events soon stop. Each of its ReplicaSets has some, which show how many there have been.
fn revision(event: &KubeEvent<'_>, sink: &mut impl Sink) {
    let name = without_generated_suffix(event.subject.name);
    if name != event.subject.name {
        let subject = Subject { group: Some("apps"), kind: Some("Deployment"), name, ..event.subject };
        let act =
            Act::Create { naming: Naming::OfRevision, occasion: hash(event.subject.name), change: Change::default() };
        sink.push(Event {
            subject,
            act,
            controller: "",
            at: Place { repeats: 1, lag: Lag::None, ..event.at },
            ..event.base()
        });
    }
}

/// `create Pod web-0 in StatefulSet web successful`, with or without a capital. Claims are made once.
fn stateful_pod(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
    let name = event.message.cut(" Pod ").filter(|(verb, _)| !verb.contains(' '))?.1.split(' ').next()?;
    let act = if event.reason == "SuccessfulCreate" {
        Act::create(Naming::Rolled)
    } else {
        Act::Delete { naming: Naming::Rolled }
    };
    let subject = Subject { group: Some(""), kind: Some("Pod"), name, ..event.subject };
    sink.push(Event { subject, owner: Some(event.subject), act, ..event.base() });
    Some(())
}

/// `[v1/ConfigMap, namespace: a, name: b, uid: c]`
fn item(text: &str) -> Option<Subject<'_>> {
    let (api_kind, rest) = text.strip_prefix('[')?.cut(", namespace: ")?;
    let (namespace, rest) = rest.cut(", name: ")?;
    Some(Subject {
        group: None,
        kind: api_kind.rsplit('/').next(),
        namespace: Some(namespace),
        name: rest.cut(", uid: ")?.0,
    })
}
