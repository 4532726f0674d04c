//! The words by which operators say what they are doing.

use std::sync::LazyLock;

use crate::model::Action;
use crate::normalize::lexicon::Lexicon;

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

const fn change(action: Action, is_bare: bool) -> Sense {
    Sense::Change { action, is_bare }
}

const WORDS: &[(Sense, &str)] = &[
    (
        change(Action::Write, false),
        "updating updated patching patched merge-patching applying applied overwriting reverting reverted \
         restoring upserting upserted replacing replaced upgrading upgraded restarting repairing correcting",
    ),
    (change(Action::Write, true), "update patch apply"),
    (change(Action::Create, false), "creating created recreating recreated re-creating"),
    (change(Action::Create, true), "create"),
    (change(Action::Delete, false), "deleting deleted"),
    (change(Action::Delete, true), "delete"),
    (
        Sense::Pass,
        "reconcile reconciling reconciliation reconcilation sync syncing synchronizing resync resyncing \
         refreshing processing handler handling requeue requeuing requeueing requeued ensuring enqueuing \
         enqueueing",
    ),
    (Sense::PassDone, "reconciled synced synchronized processed"),
    (Sense::Done, "finished finish completed complete done ending ended end succeeded successful"),
    (
        Sense::NoChange,
        "not no nothing never skip skipping skipped ignoring unchanged already up-to-date without won't don't \
         doesn't would dry-run if whether checking waiting event received watch observed detected cache queue \
         workqueue metrics metric",
    ),
    (Sense::Drift, "differs differ drift drifted mismatch outdated"),
    (Sense::Agreement, "found exist match equal desired same"),
    (Sense::Intent, "requested requesting performing forcing triggering needs need"),
    (Sense::Failure, "failed error unable cannot couldn't can't exception"),
    (
        Sense::Filler,
        "a an the and or in on of for from to with is was has will status spec object resource resources \
         successfully request finalizer condition ready exists changed starting started name state instance user \
         group kind version get put post using value",
    ),
];

static SENSES: LazyLock<Lexicon<Sense>> =
    LazyLock::new(|| Lexicon::new(WORDS.iter().flat_map(|(sense, words)| words.split(' ').map(|word| (word, *sense)))));

#[inline]
pub fn sense(word: &str) -> Option<Sense> {
    SENSES.get(word)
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
