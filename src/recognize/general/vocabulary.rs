//! The words by which operators say what they are doing.

use crate::model::Action;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    /// A verb for a change. The bare form counts only as a message's first word: elsewhere it is a noun.
    Change {
        action: Action,
        is_bare: bool,
    },
    Pass,
    /// A pass is over.
    PassDone,
    /// Something is over; with a word for a pass, that pass.
    Done,
    /// The change is not being made here: it is denied, considered, or only reported by a watch.
    NoChange,
    Failure,
    /// The object is not as it should be, so a write follows.
    Drift,
    /// The object is as it should be, unless that is denied.
    Agreement,
    /// Makes the bare verb after it count.
    Intent,
    /// An ordinary word that could be mistaken for a name after a kind.
    Filler,
}

/// `word` is in lower case.
pub fn sense(word: &[u8]) -> Option<Sense> {
    let change = |action: Action, is_bare: bool| Sense::Change { action, is_bare };
    Some(match word {
        b"updating" | b"updated" | b"patching" | b"patched" | b"merge-patching" | b"applying" | b"applied"
        | b"overwriting" | b"reverting" | b"reverted" | b"restoring" | b"upserting" | b"upserted" | b"replacing"
        | b"replaced" | b"upgrading" | b"upgraded" | b"restarting" | b"repairing" | b"correcting" => {
            change(Action::Write, false)
        }
        b"update" | b"patch" | b"apply" => change(Action::Write, true),
        b"creating" | b"created" | b"recreating" | b"recreated" | b"re-creating" => change(Action::Create, false),
        b"create" => change(Action::Create, true),
        b"deleting" | b"deleted" => change(Action::Delete, false),
        b"delete" => change(Action::Delete, true),
        b"reconcile" | b"reconciling" | b"reconciliation" | b"reconcilation" | b"sync" | b"syncing"
        | b"synchronizing" | b"resync" | b"resyncing" | b"refreshing" | b"processing" | b"handler" | b"handling"
        | b"requeue" | b"requeuing" | b"requeueing" | b"requeued" | b"ensuring" | b"enqueuing" | b"enqueueing" => {
            Sense::Pass
        }
        b"reconciled" | b"synced" | b"synchronized" | b"processed" => Sense::PassDone,
        b"finished" | b"finish" | b"completed" | b"complete" | b"done" | b"ending" | b"ended" | b"end"
        | b"succeeded" | b"successful" => Sense::Done,
        b"not" | b"no" | b"nothing" | b"never" | b"skip" | b"skipping" | b"skipped" | b"ignoring" | b"unchanged"
        | b"already" | b"up-to-date" | b"without" | b"won't" | b"don't" | b"doesn't" | b"would" | b"dry-run"
        | b"if" | b"whether" | b"checking" | b"waiting" | b"event" | b"received" | b"watch" | b"observed"
        | b"detected" | b"cache" | b"queue" | b"workqueue" | b"metrics" | b"metric" => Sense::NoChange,
        b"differs" | b"differ" | b"drift" | b"drifted" | b"mismatch" | b"outdated" => Sense::Drift,
        b"found" | b"exist" | b"match" | b"equal" | b"desired" | b"same" => Sense::Agreement,
        b"requested" | b"requesting" | b"performing" | b"forcing" | b"triggering" | b"needs" | b"need" => Sense::Intent,
        b"failed" | b"error" | b"unable" | b"cannot" | b"couldn't" | b"can't" | b"exception" => Sense::Failure,
        b"a" | b"an" | b"the" | b"and" | b"or" | b"in" | b"on" | b"of" | b"for" | b"from" | b"to" | b"with" | b"is"
        | b"was" | b"has" | b"will" | b"status" | b"spec" | b"object" | b"resource" | b"resources"
        | b"successfully" | b"request" | b"finalizer" | b"condition" | b"ready" | b"exists" | b"changed"
        | b"starting" | b"started" | b"name" | b"state" | b"instance" | b"user" | b"group" | b"kind" | b"version"
        | b"get" | b"put" | b"post" | b"using" | b"value" => Sense::Filler,
        _ => return None,
    })
}

/// The result of controller-runtime's `CreateOrUpdate`, or of an apply. [`Action::Mention`] is "nothing changed".
pub fn operation(value: &str) -> Option<Action> {
    match value {
        "updated" | "updatedStatus" | "updatedStatusOnly" | "configured" | "patched" => Some(Action::Write),
        "created" => Some(Action::Create),
        "deleted" => Some(Action::Delete),
        "unchanged" | "none" | "skipped" => Some(Action::Mention),
        _ => None,
    }
}
