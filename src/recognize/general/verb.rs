//! What a message says is being done.

use super::vocabulary::Sense;
use super::word::Word;
use crate::model::Action;
use crate::normalize::kind;

#[derive(Default)]
pub struct Verb<'a> {
    pub action: Action,
    pub is_failure: bool,
    /// It only says that a change was not made.
    pub is_denial: bool,
    /// The well-known kind that a change is made to, as in `Creating new Pod`.
    pub object_kind: Option<&'a str>,
    /// It makes Jobs, pods or several of something: work being handed out, and not an object being put back.
    pub makes_work: bool,
}

pub fn read<'a>(words: &[Word<'a>]) -> Verb<'a> {
    let mut verb = Verb::default();
    let (mut change, mut is_denied, mut is_pass, mut is_done, mut has_drifted) = (None, false, false, false, false);
    for (at, word) in words.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| words[before]);
        match word.sense {
            Some(Sense::Change { action, is_bare })
                if !is_bare || before.is_none_or(|before| before.sense == Some(Sense::Intent)) =>
            {
                change = change.or(Some((action, at)));
            }
            Some(Sense::Pass) => is_pass = true,
            Some(Sense::PassDone) => (is_pass, is_done) = (true, true),
            Some(Sense::Done) => is_done = true,
            Some(Sense::NoChange) => is_denied = true,
            Some(Sense::Drift) => has_drifted = true,
            // `not found, creating` denies the finding and not the creating.
            Some(Sense::Agreement) if change.is_none() && is_denied => {
                is_denied = false;
                has_drifted |= !matches!(word.text, "found" | "exist");
            }
            // `1 succeeded; 0 failed` is a count.
            Some(Sense::Failure) => {
                verb.is_failure |= before.is_none_or(|before| {
                    !matches!(before.text, "no" | "without") && before.text.parse::<u8>().is_err()
                });
            }
            _ => {}
        }
    }
    verb.action = match change.filter(|_| !is_denied) {
        Some((action, at)) => {
            let following = || words[at + 1..].iter().take(3).filter(|word| word.is_plain).map(|word| word.text);
            verb.object_kind = following().find(|text| kind::lookup(text).is_some());
            let is_work = |text: &str| {
                kind::lookup(text).map_or(text.ends_with('s'), |known| matches!(known.name, "Job" | "Pod"))
            };
            verb.makes_work = action != Action::Write && following().any(is_work);
            action
        }
        None if has_drifted && !is_denied => Action::Write,
        None if is_pass && is_done => Action::PassEnd,
        None if is_pass => Action::Pass,
        None => Action::Mention,
    };
    verb.is_denial = is_denied && change.is_some() && verb.action == Action::Mention;
    verb
}
