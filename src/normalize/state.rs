//! What the name of a state says about it.

use std::sync::LazyLock;

use super::kind;
use super::lexicon::Lexicon;
use crate::model::{Act, Mood, Transition};

const MOODS: [(Mood, &str); 3] = [
    (
        Mood::Good,
        "succeeded success successful completed complete finished done ready available healthy synced active bound \
                  established reconciled idle stable ok installed deployed applied",
    ),
    (
        Mood::Busy,
        "pending running progressing reconciling syncing updating upgrading processing inprogress in_progress \
                  queued scheduled waiting unknown outofsync new starting started",
    ),
    (
        Mood::Bad,
        "failed failure failing error errored degraded unhealthy notready unavailable faulted broken crashed \
                 stalled lost invalid",
    ),
];
/// A part of a name that tells a failure, as in `ErrImagePull`.
const BAD_PARTS: [&str; 5] = ["Fail", "Err", "Degraded", "BackOff", "Pressure"];

static BY_NAME: LazyLock<Lexicon<Mood>> =
    LazyLock::new(|| Lexicon::new(MOODS.iter().flat_map(|(mood, words)| words.split(' ').map(|word| (word, *mood)))));

/// `True`, `OutOfSync` or `READY`.
pub fn is_state(text: &str) -> bool {
    !kind::is_hint(text) && is_word(text)
}

/// One word in any case, as a column may hold.
pub fn is_word(text: &str) -> bool {
    (2..=40).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}

/// A run has done its work.
pub fn is_finished(state: &str) -> bool {
    ["Succeeded", "Completed", "Complete", "Finished", "Shutdown", "Exited", "Done"]
        .iter()
        .any(|end| state.eq_ignore_ascii_case(end))
}

pub fn mood(state: &str) -> Mood {
    let by_part = || BAD_PARTS.iter().any(|part| state.contains(part)).then_some(Mood::Bad);
    BY_NAME.get(state).or_else(by_part).unwrap_or_default()
}

/// A phase or condition took this value. A condition's type says what its `True` means.
pub fn entered<'a>(topic: &'a str, state: &'a str, message: &'a str) -> Transition<'a> {
    let truth = ["false", "true"].iter().position(|truth| state.eq_ignore_ascii_case(truth));
    let mood = match (truth, truth.map_or(Mood::Unknown, |_| mood(topic))) {
        (None, _) => mood(state),
        (Some(1), meaning) => meaning,
        (_, Mood::Good) => Mood::Bad,
        (_, Mood::Bad | Mood::Busy) => Mood::Good,
        (_, Mood::Unknown) => Mood::Unknown,
    };
    Transition { topic, to: state, mood, message, ..Transition::default() }
}

/// [`entered`], as an act.
pub fn change<'a>(topic: &'a str, state: &'a str, message: &'a str) -> Act<'a> {
    Act::Transition(entered(topic, state, message))
}
