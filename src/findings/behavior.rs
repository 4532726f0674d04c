//! Says in one sentence what an object does.

use super::draft::Draft;
use super::party::short;
use crate::model::{Cause, Naming, Part, Role, Rule, Severity, Strength};
use crate::normalize::secret;
use crate::parse::clip;
use crate::programs::olm::CATALOG;
use crate::recognize::Action;

const BRIEF_CHARS: usize = 160;
/// Kinds that are made under generated names, and own nothing that is.
const GENERATED: [&str; 5] = ["Pod", "ConfigMap", "Secret", "InstallPlan", "CertificateRequest"];

pub fn of(draft: &Draft) -> String {
    deed(draft) + &then("; each request is mutated by ", draft.undoing_webhook().map(str::to_owned))
}

fn deed(draft: &Draft) -> String {
    let when = match draft.cycles {
        Some(cycles) if cycles.hit + 1 >= cycles.total => "in every sync",
        Some(_) => "in sync after sync",
        None => "again and again",
    };
    let is = |rule: Rule| draft.rule == rule;
    match () {
        () if draft.is_nameless => format!(
            "repeats a line that names no object{}",
            then(": ", draft.error.as_deref().or(draft.message.as_deref()).map(brief))
        ),
        () if is(Rule::CONTROLLER_FIGHT) => fight(draft),
        () if is(Rule::RECREATE_LOOP) => recreation(draft, when),
        () if draft.cause == Some(Cause::MESSAGE_REORDERED) => {
            "keeps reporting one message with its parts in a new order".to_owned()
        }
        () if draft.cause == Some(Cause::VOLATILE_MESSAGE) && !draft.is_storm() => {
            format!("is rewritten {when} for a new id, time or address{}", then(" in ", fields(draft)))
        }
        () if is(Rule::FLAPPING_CONDITION) => flap(draft),
        () if is(Rule::REPEATED_UPDATE) => update(draft, when),
        () if draft.complaint.is_some() => {
            format!("{} {when}{}", if draft.error.is_some() { "fails" } else { "is reconciled" }, reason(draft))
        }
        () if draft.reason.is_some() && draft.cause == Some(Cause::CONFLICT) => {
            format!("fails {when}{}", reason(draft))
        }
        () if draft.error.is_some() => format!("fails {when}{}", error(draft)),
        () if draft.is_never_idle => "is reconciled without a pause: each pass starts as the last one ends".to_owned(),
        () if draft.reason.is_some() => format!("is reconciled {when}{}", reason(draft)),
        () => format!("is reconciled {when}{}", logged(draft)),
    }
}

fn fight(draft: &Draft) -> String {
    let probably = if draft.is_inferred { "probably " } else { "" };
    let parties = Vec::from_iter(draft.writers.iter().map(|user| short(user))).join(" and ");
    let part = (draft.action.written() == Some(Part::Status)).then(|| "its status".to_owned());
    let matter = fields(draft).or(draft.reason.as_deref().map(brief)).or(part);
    format!("is {probably}fought over by {parties}{}", then(": ", matter))
}

fn recreation(draft: &Draft, when: &str) -> String {
    let is_family = matches!(draft.action, Action::Create(Naming::Generated) | Action::Delete(Naming::Generated));
    let what = match draft.action {
        _ if draft.object.is_kind(CATALOG) => "has its pod replaced",
        Action::Create(Naming::OfRevision) => "is rolled out to a new ReplicaSet",
        _ if is_family && GENERATED.iter().any(|kind| draft.object.is_kind(kind)) => "is created under a new name",
        _ if is_family && draft.is_inferred => "probably replaces or piles up its pods",
        _ if is_family => "replaces or piles up what it owns",
        Action::Delete(_) => "is deleted, and comes back,",
        // The line is about the object under reconcile, and does not name what it creates.
        _ if draft.strength <= Strength::Reported
            && draft.owner.is_none()
            && draft.message.as_deref().is_some_and(|line| !line.contains(&draft.object.name)) =>
        {
            return format!("creates something {when}{}", logged(draft));
        }
        _ => "is created anew",
    };
    // The one who creates comes first.
    let deleter = match (draft.action, &draft.writers[..]) {
        (Action::Create(Naming::Own), [_, deleter]) | (Action::Delete(Naming::Own), [deleter]) => Some(deleter),
        _ => None,
    };
    let deleter = deleter.map(|user| format!("; {} deletes it", short(user))).unwrap_or_default();
    let why = fields(draft).map_or_else(|| reason(draft), |fields| format!(", as this changes: {fields}"));
    format!("{what} {when}{why}{deleter}")
}

fn flap(draft: &Draft) -> String {
    let states = Vec::from_iter(draft.cycle.iter().map(|state| brief(state))).join(" → ");
    match (draft.action, draft.topic.as_str()) {
        (Action::Transition(Role::Message), topic) => format!("flaps its {topic} between the same few texts"),
        (_, topic) if states.is_empty() => {
            format!("changes its {topic} in the same way again and again, so something changes it back")
        }
        (_, "" | "phase" | "state" | "value") => format!("flaps {states}{}", error(draft)),
        (_, topic) => format!("flaps {topic} {states}{}{}", then(" along with ", fields(draft)), error(draft)),
    }
}

fn update(draft: &Draft, when: &str) -> String {
    let what = match (draft.action, draft.action.written()) {
        (Action::Transition(_), _) => {
            return format!("is given the same value {when}, so something changes it back{}", logged(draft));
        }
        (_, Some(Part::Status)) => "has its status rewritten",
        // Nothing tells a write from a line that every pass prints.
        _ if draft.strength == Strength::Hinted && draft.ruling.severity == Severity::Low => "may be rewritten",
        _ => "is rewritten",
    };
    let is = |cause: Cause| draft.cause == Some(cause);
    let why = match fields(draft) {
        _ if is(Cause::NO_OP_WRITE) => ", changing nothing".to_owned(),
        fields if is(Cause::SERVER_DEFAULTS) => format!(" to remove what the server defaults{}", then(": ", fields)),
        fields if is(Cause::DROPPED_FIELD) => {
            format!(" to add what the stored object never keeps{}", then(": ", fields))
        }
        // Whatever else is done on each turn stamps the time too.
        _ if is(Cause::TIMESTAMP_ONLY) && draft.reason.is_some() => format!(", with a new timestamp{}", reason(draft)),
        fields if is(Cause::TIMESTAMP_ONLY) => format!(", changing only a timestamp{}", then(": ", fields)),
        fields if is(Cause::LIST_REORDERED) => format!(", changing only the order{}", then(" of ", fields)),
        _ if draft.reason.is_some() || draft.complaint.is_some() => reason(draft),
        _ if draft.error.is_some() && draft.cause.as_ref().is_some_and(|cause| *cause != Cause::CONFLICT) => {
            error(draft)
        }
        Some(fields) => format!(", changing {fields}"),
        None if draft.error.is_some() => error(draft),
        None => logged(draft),
    };
    format!("{what} {when}{why}")
}

fn fields(draft: &Draft) -> Option<String> {
    match &draft.fields[..] {
        [] => None,
        [only] => Some(only.clone()),
        [first, second] => Some(format!("{first} and {second}")),
        [first, rest @ ..] => Some(format!("{first} and {} more fields", rest.len())),
    }
}

fn error(draft: &Draft) -> String {
    then(": ", draft.error.as_deref().map(brief))
}

fn reason(draft: &Draft) -> String {
    match &draft.complaint {
        Some(complaint) => format!(", probably because of this: {}", brief(complaint)),
        None => then(": ", draft.reason.as_deref().map(brief)),
    }
}

fn logged(draft: &Draft) -> String {
    then(", logging ", draft.message.as_deref().map(|message| format!("\"{}\"", brief(message))))
}

fn then(joint: &str, text: Option<String>) -> String {
    text.map_or(String::new(), |text| format!("{joint}{text}"))
}

/// The end of a wrapped Go error is its root cause.
fn brief(text: &str) -> String {
    // The cut could part a credential from the name that gives it away.
    let text = secret::redact(text);
    let line = text.lines().next().unwrap_or_default().trim();
    let mut tails = std::iter::successors(Some(line), |rest| rest.split_once(": ").map(|(_, rest)| rest));
    match tails.find(|tail| tail.chars().count() <= BRIEF_CHARS).filter(|tail| tail.len() > 30 || *tail == line) {
        Some(tail) => tail.to_owned(),
        // Cut between words, so that a token is never left half recognisable to the masking.
        None => clip(line, BRIEF_CHARS).rsplit_once(' ').map_or("", |(start, _)| start).to_owned() + " …",
    }
}
