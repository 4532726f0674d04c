//! Operator Lifecycle Manager: olm-operator and catalog-operator.

use super::profile::{KubeEvent, Profile, Sink, base, value};
use crate::model::{Act, Change, Event, Excuse, Mood, Naming, Object, Strength, Subject, Transition, hash};
use crate::normalize::{error, name};
use crate::parse::tree::Node;
use crate::parse::{Record, Text};

pub const CSV: &str = "ClusterServiceVersion";
pub const CATALOG: &str = "CatalogSource";
pub const PLAN: &str = "InstallPlan";
/// Each plan's name is this and a random suffix.
const PLAN_STEM: &str = "install";

pub struct Olm;

impl Profile for Olm {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let message = &*record.message;
        let in_namespace = |kind: &'static str, name| Subject {
            group: None,
            kind: Some(kind),
            namespace: value(record, "namespace"),
            name,
        };
        let csv = || Some(in_namespace(CSV, value(record, "csv")?));
        let said = || Event { template: hash(message), ..base(record) };
        match message {
            "creating desired pod" | "registry pods invalid, need to overwrite" | "force deleting dead pod" => {
                replace_pod(Event { subject: catalog(record)?, ..said() }, "", sink)
            }
            // The pod is stamped with the ConfigMap's resourceVersion, and replaced in silence when that moves.
            "updating catsrc configmap state" => {
                let in_older_keys = || Some(in_namespace(CATALOG, value(record, "source")?));
                let subject = catalog(record).or_else(in_older_keys)?;
                replace_pod(Event { subject, ..said() }, "metadata.labels.olm.configMapResourceVersion", sink)
            }
            // Some builds log the creation in these words too.
            "deleting current pod" => catalog(record).map(drop),
            "syncing catalog source" | "resolving sources" => {
                value(record, "id")?;
                sink.identify("catalog-operator");
                None
            }
            "scheduling ClusterServiceVersion for install"
            | "install strategy successful"
            | "requirements were not met" => {
                sink.push(Event { subject: csv()?, act: Act::PASS, ..said() });
                sink.identify("olm-operator");
                Some(())
            }
            "syncing" => {
                let subject = in_namespace(PLAN, value(record, "phase").and(value(record, "ip"))?);
                sink.push(Event { subject, act: Act::PASS, ..said() });
                Some(())
            }
            // Said before it looks for a plan that exists already.
            "resolution caused subscription changes, creating installplan" => {
                sink.push(Event { subject: in_namespace(PLAN, PLAN_STEM), act: Act::PASS, ..said() });
                Some(())
            }
            "no installplan found with matching generation, creating new one" => {
                let (subject, act) = (in_namespace(PLAN, PLAN_STEM), Act::create(Naming::Generated));
                sink.push(Event { subject, act, strength: Strength::Reported, ..said() });
                Some(())
            }
            _ => match message.bytes().next()? {
                b'n' if message.starts_with("needs reinstall: ") && value(record, "phase") == Some("Failed") => {
                    csv().map(|subject| sink.push(phase(Event { subject, ..base(record) }, "Failed", "")))
                }
                // It reads an unpacked bundle into memory, with a line for each manifest.
                b'a' if message.starts_with("added to bundle, Kind=") => Some(()),
                b's' if message.starts_with("state.Key.") => connection(message, base(record), sink),
                b's' | b'S' if message.get(1..5) == Some("ync ") => sync_failure(&message[5..], base(record), sink),
                b'c' if message.starts_with("creating cluster role: ") => cluster_role(message, base(record), sink),
                // Each check of an update pod that is still starting is logged as an error.
                b'e' if message.starts_with("error ensuring registry server") && is_poll(value(record, "error")?) => {
                    catalog(record)
                        .map(|subject| sink.push(Event { subject, act: Act::Excused(Excuse::Timer), ..base(record) }))
                }
                _ => None,
            },
        }
    }

    /// An Event on a ClusterServiceVersion marks a change of phase, but gives only the reason for it. Some operators
    /// file Events of their own there.
    fn event(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
        let KubeEvent { reason, message, .. } = *event;
        let entered = match reason {
            _ if !event.subject.is_kind(CSV) || !event.may_be_from("operator-lifecycle-manager") => return None,
            _ if event.is_warning => "Failed",
            _ if message.starts_with("Webhook install failed") => "InstallReady",
            "AllRequirementsMet" | "ComponentUnhealthy" => "InstallReady",
            "InstallSucceeded" if message.starts_with("waiting for install components") => "Installing",
            "InstallSucceeded" => "Succeeded",
            "InstallWaiting" => "Installing",
            "BeingReplaced" => "Replacing",
            "Replaced" => "Deleting",
            "RequirementsUnknown"
            | "RequirementsNotMet"
            | "NeedsReinstall"
            | "NeedsCertRotation"
            | "APIServiceResourcesNeedReinstall"
            | "OperatorConditionNotUpgradeable" => "Pending",
            _ => return None,
        };
        sink.push(phase(event.base(), entered, message));
        Some(())
    }
}

/// A ClusterServiceVersion entered a phase. A healthy one never comes back to any, so none of them is routine.
pub fn phase<'a>(base: Event<'a>, phase: &'a str, message: &'a str) -> Event<'a> {
    let (mood, message) = match phase {
        "Failed" => (Mood::Bad, message),
        "Succeeded" => (Mood::Good, ""),
        _ => (Mood::Unknown, message),
    };
    let step = Transition { topic: "phase", to: phase, mood, message, ..Transition::default() };
    Event { act: Act::Transition(step), strength: Strength::Asserted, ..base }
}

/// OLM copies a ClusterServiceVersion, status and all, into every namespace that it serves.
pub fn is_copy(object: Node<'_>) -> bool {
    object.get("status").get("reason").is("Copied")
        || object.get("metadata").get("labels").get("olm.copiedFrom").exists()
}

/// A copy was rewritten. That is only ever a side effect of its original's loop.
pub fn copy(subject: Subject<'_>) -> Event<'_> {
    Event {
        subject: Subject { kind: Some(CSV), ..subject },
        act: Act::Excused(Excuse::Copy),
        label: "copied",
        ..Event::default()
    }
}

/// The names of what each turn of a ClusterServiceVersion touches: its Operator, and the webhook's Service that its
/// error names. See [`touched_as`].
pub fn touched_by(object: &Object, error: Option<&str>) -> Vec<String> {
    if !object.is_kind(CSV) {
        return Vec::new();
    }
    let operator = format!("{}.{}", name::stem(object), object.namespace.as_deref().unwrap_or_default());
    let services = error.into_iter().flat_map(|error| error.split('"').skip(1).step_by(2)).filter_map(service_in);
    [operator, object.name.clone()].into_iter().chain(services.map(str::to_owned)).collect()
}

/// The names under which an install may touch this object. A Service's RBAC objects begin with its name.
pub fn touched_as(object: &Object) -> impl Iterator<Item = &str> {
    [Some(object.name.as_str()), service_in(&object.name)].into_iter().flatten().filter(|_| !object.is_kind(CSV))
}

fn service_in(name: &str) -> Option<&str> {
    name.split_inclusive("-service").next().filter(|start| start.ends_with("-service"))
}

fn catalog<'a>(record: &Record<'a>) -> Option<Subject<'a>> {
    let (name, namespace) = (value(record, "catalogsource.name")?, value(record, "catalogsource.namespace"));
    Some(Subject { group: None, kind: Some(CATALOG), namespace, name })
}

fn is_poll(error: &str) -> bool {
    error.cut("catalog polling: ").is_some_and(|(_, rest)| rest.contains(" not ready for update"))
}

fn replace_pod(base: Event<'_>, fields: &str, sink: &mut impl Sink) -> Option<()> {
    sink.identify("catalog-operator");
    let act = Act::Create { naming: Naming::Own, occasion: 0, change: Change::of(fields) };
    sink.push(Event { act, strength: Strength::Proven, ..base });
    Some(())
}

/// Since v0.32 a ConfigMap catalog's pod is replaced in silence, and only its connection shows it. An idle one also
/// reconnects now and then.
fn connection(message: &str, base: Event<'_>, sink: &mut impl Sink) -> Option<()> {
    let (namespace, rest) = message.strip_prefix("state.Key.Namespace=")?.cut(" state.Key.Name=")?;
    let (name, state) = rest.cut(" state.State=")?;
    let subject = Subject { group: None, kind: Some(CATALOG), namespace: Some(namespace), name };
    let act = if state == "READY" { Act::create(Naming::Rolled) } else { Act::Mention };
    sink.identify("catalog-operator");
    sink.push(Event { subject, act, template: hash(state), ..base });
    Some(())
}

/// `creating cluster role: <name> owned by operator group: <namespace>/<name>`
fn cluster_role(message: &str, base: Event<'_>, sink: &mut impl Sink) -> Option<()> {
    let (name, group) = message.strip_prefix("creating cluster role: ")?.cut(" owned by operator group: ")?;
    let (subject, owner) =
        (Subject::from_key(Some("ClusterRole"), name), Subject::from_key(Some("OperatorGroup"), group));
    sink.push(Event {
        subject,
        owner: Some(owner),
        act: Act::create(Naming::Own),
        strength: Strength::Reported,
        ..base
    });
    Some(())
}

/// `sync {"update" "ns/name"} failed: …`, or without the braces. The kind is never logged.
fn sync_failure(rest: &str, base: Event<'_>, sink: &mut impl Sink) -> Option<()> {
    let (key, error) = rest.cut(" failed: ").filter(|_| rest.starts_with(['{', '"']))?;
    let act = if is_poll(error) { Act::Excused(Excuse::Timer) } else { error::act(error) };
    sink.push(Event { subject: Subject::from_key(None, key.rsplit('"').nth(1)?), act, ..base });
    Some(())
}

/// The InstallPlan is for the ClusterServiceVersion of this name.
pub fn installs(plan: Node<'_>, csv: &str) -> bool {
    plan.get("spec").get("clusterServiceVersionNames").children().any(|name| name.is(csv))
}

pub fn has_failed(plan: Node<'_>) -> bool {
    plan.get("status").get("phase").is("Failed")
}
