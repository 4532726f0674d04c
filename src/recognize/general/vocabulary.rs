//! The words by which operators say what they are doing, by class.

use std::sync::LazyLock;

use crate::normalize::lexicon::Lexicon;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    /// A verb for a change. The bare form counts only where it heads a clause or is called for: elsewhere it is a noun.
    Change {
        deed: Deed,
        is_bare: bool,
    },
    Pass,
    /// A pass is over.
    PassDone,
    /// Something is over; with a word for a pass, that pass.
    Done,
    Denial,
    /// What follows in the clause is considered, and not done.
    Doubt,
    /// Nothing is done about anything that the line says.
    Inaction,
    /// The clause is about the program's own memory, connections or credentials, and not about an object.
    Inward,
    Failure,
    /// The object is not as it should be, so a write follows.
    Difference,
    /// It may say that, or only that a watch saw a change.
    Changed,
    /// The object is as it should be, unless that is denied.
    Agreement,
    /// Makes the bare verb beside it count.
    Intent,
    /// Begins a new clause.
    Joint,
    /// An ordinary word that could be mistaken for a name after a kind.
    Filler,
}

/// What a verb does, the least telling first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deed {
    #[default]
    None,
    /// As often done in memory as to an object.
    Touch,
    Write,
    Create,
    Delete,
    /// No healthy controller does these to one object again and again.
    Disrupt,
    Recreate,
    Remove,
}

/// Stems, which are inflected by rule. A doubled consonant is written out after a bar.
const VERBS: [(Deed, &str); 7] = [
    (
        Deed::Touch,
        "set|t add remove mark configure assign attach detach tag|g register publish push store persist enable disable \
                   deploy install submit|t adjust annotate label unassign deregister unregister unset|t untag|g uncordon resume",
    ),
    (
        Deed::Write,
        "update patch merge-patch apply save write scale rescale resize modify upsert overwrite replace reload",
    ),
    (Deed::Create, "create launch provision"),
    (Deed::Delete, "delete destroy prune terminate"),
    (
        Deed::Disrupt,
        "restart reboot drain cordon rotate reissue re-issue regenerate upgrade downgrade revert reset|t restore repair \
                     correct remediate preempt suspend evict kill roll rollout rollback failover switchover redeploy bounce",
    ),
    (Deed::Recreate, "recreate re-create reinstall reprovision"),
    (Deed::Remove, "uninstall purge"),
];

const WORDS: &[(Sense, &str)] = &[
    (Sense::Change { deed: Deed::Write, is_bare: false }, "wrote written overwrote overwritten"),
    (
        Sense::Pass,
        "reconcile reconciling reconciliation reconcilation sync syncing synchronizing synchronization resync resyncing \
         refreshing process processing handle handler handling ensuring enqueuing enqueueing",
    ),
    (Sense::PassDone, "reconciled synced synchronized processed requeue requeuing requeueing requeued"),
    (Sense::Done, "finished finish completed complete done ending ended end succeeded successful"),
    (
        Sense::Denial,
        "not no nothing never neither nor without won't don't doesn't didn't isn't aren't wasn't hasn't haven't already",
    ),
    (
        Sense::Doubt,
        "if whether would could can should consider while tried may might when until before once please checking check determining determine \
                    verifying verify validating validate comparing evaluating looking detecting scheduled next last number total count",
    ),
    (
        Sense::Inaction,
        "skip skipping skipped ignoring ignored excluding unchanged no-op noop unnecessary dry-run dryrun waiting wait awaiting \
         deferring deferred postponing postponed delaying aborting paused disabled",
    ),
    (
        Sense::Inward,
        "event events received watch watcher watches watching observed cache caches cached queue workqueue metrics metric \
         informer informers indexer timer backoff counter connection connections client session token lease heartbeat \
         probe healthcheck handshake selector filter detection memory file files transaction stream shutting",
    ),
    (
        Sense::Difference,
        "differs differ drift drifted drifts mismatch mismatched outdated diverged out-of-sync out-of-date difference differences",
    ),
    (Sense::Changed, "changed"),
    (Sense::Agreement, "match matches equal equals same identical up-to-date"),
    (
        Sense::Intent,
        "requested requesting performing forcing force triggering triggered trigger initiating initiated needs need needed \
         requires required requiring must will attempting going doing running executing",
    ),
    (Sense::Joint, "because but so since therefore then due - --"),
    (Sense::Failure, "failed error errored unable cannot couldn't can't exception"),
    (
        Sense::Filler,
        "a an the and or in on of for from to with is was has be been status spec object resource resources successfully \
         request finalizer condition ready exists exist found desired starting started name state instance user group kind \
         version get put post using value",
    ),
];

static SENSES: LazyLock<Lexicon<Sense>> = LazyLock::new(|| {
    let plain = WORDS.iter().flat_map(|(sense, words)| words.split(' ').map(|word| (word, *sense)));
    let verbs = VERBS.iter().flat_map(|(deed, stems)| stems.split(' ').flat_map(|stem| inflected(stem, *deed)));
    Lexicon::new(plain.chain(verbs))
});

fn inflected(entry: &'static str, deed: Deed) -> [(&'static str, Sense); 3] {
    let (bare, doubled) = entry.split_once('|').unwrap_or((entry, ""));
    let root = [bare.strip_suffix('e').unwrap_or(bare), doubled].concat();
    let past = bare
        .strip_suffix('y')
        .filter(|start| !start.ends_with('o'))
        .map_or_else(|| format!("{root}ed"), |start| format!("{start}ied"));
    let [bare_sense, sense] = [true, false].map(|is_bare| Sense::Change { deed, is_bare });
    [(bare, bare_sense), (&*past.leak(), sense), (&*format!("{root}ing").leak(), sense)]
}

#[inline]
pub fn sense(word: &str) -> Option<Sense> {
    SENSES.get(word)
}

/// What a verb that has an opposite leaves behind, and what the opposite does.
pub fn sides(verb: &str) -> Option<&'static [&'static str; 2]> {
    const SIDES: [(&str, [&str; 2]); 13] = [
        ("add", ["added", "removed"]),
        ("remov", ["removed", "added"]),
        ("attach", ["attached", "detached"]),
        ("detach", ["detached", "attached"]),
        ("enabl", ["enabled", "disabled"]),
        ("disabl", ["disabled", "enabled"]),
        ("assign", ["assigned", "unassigned"]),
        ("unassign", ["unassigned", "assigned"]),
        ("register", ["registered", "deregistered"]),
        ("deregister", ["deregistered", "registered"]),
        ("unregister", ["deregistered", "registered"]),
        ("tag", ["tagged", "untagged"]),
        ("untag", ["untagged", "tagged"]),
    ];
    SIDES
        .iter()
        .find(|(root, _)| verb.get(..root.len()).is_some_and(|start| start.eq_ignore_ascii_case(root)))
        .map(|(_, sides)| sides)
}

/// The result of controller-runtime's `CreateOrUpdate`, or of an apply.
pub fn operation(value: &str) -> Option<Deed> {
    match value {
        "updated" | "updatedStatus" | "updatedStatusOnly" | "configured" | "patched" => Some(Deed::Write),
        "created" => Some(Deed::Create),
        "deleted" => Some(Deed::Delete),
        "unchanged" | "none" | "skipped" => Some(Deed::None),
        _ => None,
    }
}
