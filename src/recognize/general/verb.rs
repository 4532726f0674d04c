//! What a message says is being done. It is read clause by clause, and a denial covers its own clause only.

use super::vocabulary::{self, Deed, Sense};
use super::word::Word;
use crate::model::Mood;
use crate::normalize::{kind, state};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    None,
    Pass,
    PassEnd,
}

#[derive(Clone, Copy, Default)]
pub struct Verb {
    pub deed: Deed,
    pub stage: Stage,
    /// It says that the object is not as it should be.
    pub has_difference: bool,
    /// And it has no verb for what is done about that.
    pub only_differs: bool,
    pub is_failure: bool,
    /// It only says that a change was not made.
    pub is_denial: bool,
    /// The change is to a status.
    pub is_of_status: bool,
    /// It makes Jobs, pods or several of something: work being handed out, and not an object being put back.
    pub makes_work: bool,
    /// It clears away something that has finished, or reports that the object was created anew by someone else.
    pub ends_a_life: bool,
    /// It has a word of a controller's work, in any form.
    pub is_about_work: bool,
    pub is_inward: bool,
    /// It waits for something, as a controller does by polling.
    pub is_waiting: bool,
    /// Its first word begins or ends something that is not called a pass.
    pub bracket: Stage,
    /// The verb has an opposite. These are the words for what the two leave behind, its own first.
    pub sides: Option<&'static [&'static str; 2]>,
    /// The places of the verb, and of the well-known kind that it acts on, as in `Creating new Pod`.
    pub at: Option<u8>,
    pub kind_at: Option<u8>,
}

/// What one clause says.
#[derive(Default)]
struct Clause {
    change: Option<(Deed, usize)>,
    has_difference: bool,
    has_changed: bool,
    /// It says that all is as it should be, or that there was nothing to do.
    is_settled: bool,
    denies_a_change: bool,
}

pub fn read(words: &[Word<'_>]) -> Verb {
    let has = |sense: Sense| words.iter().any(|word| word.sense == Some(sense));
    let (mut change, mut has_difference, mut has_changed, mut is_denial) = (None::<(Deed, usize)>, false, false, false);
    let mut start = 0;
    for words in words.chunk_by(|word, next| !word.ends_clause && next.sense != Some(Sense::Joint)) {
        let clause = Clause::read(words);
        let is_no = words.len() == 1 && is_zero(words[0].text);
        if clause.is_settled || is_no {
            // `Applied: unchanged` and `needs update: false` take back what came before.
            is_denial |= change.take().is_some() || has_difference;
            (has_difference, has_changed) = (false, false);
        }
        let found = clause.change.map(|(deed, at)| (deed, start + at));
        change = [change, found]
            .into_iter()
            .flatten()
            .reduce(|first, later| if later.0 >= Deed::Disrupt || first.0 == Deed::Touch { later } else { first });
        (has_difference, has_changed) = (has_difference | clause.has_difference, has_changed | clause.has_changed);
        is_denial |= clause.denies_a_change;
        start += words.len();
    }
    // A list of comparisons, such as `spec equal: true, labels equal: false`.
    has_difference |= words
        .array_windows()
        .any(|[word, next]| word.sense == Some(Sense::Agreement) && next.text.eq_ignore_ascii_case("false"));
    if has(Sense::Inaction) {
        change.take_if(|(deed, _)| *deed == Deed::Touch && words[0].sense == Some(Sense::Inaction));
        // `Drift detected, skipping` writes nothing, while `Updating, then waiting` does.
        is_denial |= std::mem::take(&mut has_difference) | std::mem::take(&mut has_changed);
    }

    let says =
        |options: &[&str]| words.iter().any(|word| options.iter().any(|option| word.text.eq_ignore_ascii_case(option)));
    let is_pass = has(Sense::Pass) || has(Sense::PassDone);
    let mut verb = Verb {
        has_difference: has_difference || (has_changed && change.is_some()),
        is_failure: is_failure(words),
        is_of_status: says(&["status", "condition", "conditions"]),
        is_waiting: says(&["waiting", "wait", "awaiting", "yet"]),
        is_about_work: is_pass || words.iter().any(is_about_work),
        is_inward: has(Sense::Inward),
        ends_a_life: words.array_windows().any(|[word, next]| ends_a_life(word, next)),
        ..Verb::default()
    };
    match change {
        Some((deed, at)) => {
            let following = || {
                (at + 1..words.len())
                    .take_while(|at| !matches!(words[*at].text, "for" | "in" | "on" | "from" | "to" | "of"))
                    .take(5)
                    .filter(|at| words[*at].is_plain)
            };
            let is_work = |text: &str| {
                kind::lookup(text)
                    .map_or(text.ends_with('s') && !text.ends_with("ss"), |known| matches!(known.name, "Job" | "Pod"))
            };
            verb.makes_work =
                matches!(deed, Deed::Create | Deed::Delete) && following().any(|at| is_work(words[at].text));
            verb.kind_at = following().find(|at| kind::lookup(words[*at].text).is_some()).map(|at| at as u8);
            verb.sides = vocabulary::sides(words[at].text);
            // `needs update` asserts a difference, and not yet an act.
            let is_needed = words[at.saturating_sub(3)..words.len().min(at + 2)].iter().any(|word| {
                word.text
                    .get(..4)
                    .is_some_and(|start| ["need", "requ"].iter().any(|root| start.eq_ignore_ascii_case(root)))
                    && word.sense == Some(Sense::Intent)
                    && !word.text.contains("quest")
            });
            verb.only_differs =
                is_needed && matches!(deed, Deed::Write | Deed::Disrupt) && !words[at].text.ends_with("ing");
            verb.has_difference |= verb.only_differs;
            // What is created because it is missing had been there before, if that is said again.
            verb.has_difference |=
                deed == Deed::Create && (says(&["missing"]) || (has(Sense::Denial) && says(&["found", "exist"])));
            (verb.deed, verb.at) = (deed, Some(at as u8));
        }
        None if verb.has_difference => (verb.deed, verb.only_differs) = (Deed::Write, true),
        // `will reconcile again in 10s` is the last line of a pass, and not the first.
        None if is_pass && (has(Sense::PassDone) || has(Sense::Done) || says(&["will", "again", "next"])) => {
            verb.stage = Stage::PassEnd
        }
        None if is_pass => verb.stage = Stage::Pass,
        None if has_changed => verb.deed = Deed::Touch,
        None => {
            verb.is_denial = is_denial;
            verb.bracket = words.first().map_or(Stage::None, bracket);
        }
    }
    verb.at = verb
        .at
        .or(words.iter().position(|word| matches!(word.sense, Some(Sense::Pass | Sense::PassDone))).map(|at| at as u8));
    verb
}

impl Clause {
    fn read(words: &[Word<'_>]) -> Clause {
        let mut clause = Clause::default();
        let is_inward = words.iter().any(|word| word.sense == Some(Sense::Inward));
        let (mut is_denied, mut is_void) = (false, is_inward);
        for (at, word) in words.iter().enumerate() {
            let text = |steps: isize| words.get(at.wrapping_add_signed(steps)).map_or("", |word| word.text);
            let is =
                |steps: isize, options: &[&str]| options.iter().any(|option| text(steps).eq_ignore_ascii_case(option));
            // Only a word that has a sense, or ends one of the phrases below, can say anything.
            if word.sense.is_none()
                && !is(0, &["date", "sync", "expected", "different", "stale", "change", "changes", "diff", "do"])
            {
                continue;
            }
            let is_counted_out = is_zero(text(1)) || is_zero(text(-1));
            let agrees = word.sense == Some(Sense::Agreement)
                || (is(0, &["date"]) && is(-1, &["to"]))
                || (is(0, &["sync", "desired"]) && (is(-1, &["in"]) || (is(-1, &["the"]) && is(-2, &["in"]))))
                || (is(0, &["expected", "desired"]) && is(-1, &["as"]));
            let differs = word.sense == Some(Sense::Difference)
                || (is(0, &["sync", "date"]) && is(-1, &["of"]) && is(-2, &["out"]))
                || (is(0, &["different", "stale"]) && (is(-1, &["is", "are"]) || is(1, &["from", "than"])));
            let has_changed = word.sense == Some(Sense::Changed)
                || (is(0, &["change", "changes", "diff"])
                    && (is(1, &["detected", "found"]) || is(-1, &["detected", "found"])));
            match word.sense {
                // `not found, creating` and `not ready` deny no change, and `no match` is a lookup.
                _ if agrees => {
                    let is_negated = (-4..0).any(|steps| is(steps, &["not", "longer"]) || text(steps).ends_with("n't"));
                    clause.has_difference |= is_negated && !is_void;
                    clause.is_settled |= !is_denied || is(-1, &["already"]);
                }
                _ if (differs || has_changed) && (is_denied || is_void || is_counted_out) => {
                    clause.denies_a_change = true
                }
                _ if differs => clause.has_difference = true,
                _ if has_changed => clause.has_changed = true,
                _ if is_denied && is(0, &["change", "changes", "diff", "do"]) => clause.is_settled = true,
                Some(Sense::Denial) => is_denied = true,
                Some(Sense::Doubt) => is_void = true,
                Some(Sense::Inaction) => {
                    clause.is_settled |= is(0, &["unchanged", "no-op", "noop", "dry-run", "dryrun"]);
                    is_void = true;
                }
                Some(Sense::Change { deed, is_bare }) if clause.change.is_none() || deed > Deed::Touch => {
                    let is_undone = is_denied || is_void || is_counted_out || is_denied_after(&words[at + 1..]);
                    match Clause::deed(words, at, deed, is_bare) {
                        Some(_) if is_undone => clause.denies_a_change = true,
                        Some(deed) if clause.change.is_none_or(|(first, _)| first == Deed::Touch) => {
                            clause.change = Some((deed, at))
                        }
                        _ => clause.denies_a_change |= is_undone,
                    }
                }
                _ => {}
            }
        }
        clause
    }

    /// What the verb at `at` does there, if it is a verb there.
    fn deed(words: &[Word<'_>], at: usize, deed: Deed, is_bare: bool) -> Option<Deed> {
        let (before, after) = (&words[at.saturating_sub(3)..at], &words[at + 1..]);
        let next = after.first().map_or("", |word| word.text);
        let is_called_for = before.iter().chain(after.first()).any(|word| word.sense == Some(Sense::Intent));
        let heads = words[..at].iter().all(|word| {
            !word.is_plain
                || word.text.eq_ignore_ascii_case("successfully")
                || word.text.chars().all(char::is_uppercase)
        });
        let is_state = before.last().is_some_and(|word| matches!(word.text, "is" | "are" | "being" | "still"));
        let is_either = next == "or"
            || next == "/"
            || before.last().is_some_and(|word| word.text == "or")
            || after.iter().any(|word| word.text == "if");
        let is_rolling = words[at].text.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("roll"));
        match deed {
            // `rollout complete` and `Upgrade available` name a topic.
            Deed::Disrupt | Deed::Recreate | Deed::Remove if is_bare && !is_called_for => (heads
                && after.first().is_some_and(|word| word.sense.is_none() && word.as_kind().is_some()))
            .then_some(deed),
            // `update pod not yet ready` is about a pod.
            _ if is_bare
                && !is_called_for
                && (!heads || after.iter().any(|word| word.sense == Some(Sense::Denial))) =>
            {
                None
            }
            // `replaced by b` and `created by c` say who, of something done before.
            _ if (next == "by" && deed != Deed::Disrupt) || is_state && !words[at].text.ends_with("ing") => None,
            Deed::Touch if !heads && !is_called_for => None,
            // `successfully rolled out` is said on every pass that finds it so.
            Deed::Disrupt if words[at].text.eq_ignore_ascii_case("rolled") && next != "back" => None,
            Deed::Disrupt
                if words[at].text.ends_with("ed")
                    && before.last().is_some_and(|word| word.sense == Some(Sense::Pass)) =>
            {
                None
            }
            Deed::Disrupt
                if is_state
                    || (is_rolling
                        && after.iter().any(|word| word.sense == Some(Sense::Done) || word.text == "progress")) =>
            {
                None
            }
            // `Adding or updating` is said before looking at what is there.
            _ if is_either => Some(Deed::Touch),
            _ => Some(deed),
        }
    }
}

fn bracket(first: &Word<'_>) -> Stage {
    match first.sense {
        Some(Sense::Done) => Stage::PassEnd,
        _ if ["begin", "beginning", "start", "starting", "started"]
            .iter()
            .any(|word| first.text.eq_ignore_ascii_case(word)) =>
        {
            Stage::Pass
        }
        _ => Stage::None,
    }
}

/// `update is not needed`
fn is_denied_after(rest: &[Word<'_>]) -> bool {
    let mut telling = rest.iter().filter(|word| !matches!(word.text, "is" | "was"));
    telling.next().is_some_and(|word| word.text == "not" || word.sense == Some(Sense::Inaction))
}

fn is_zero(text: &str) -> bool {
    matches!(text, "false" | "False" | "no" | "none")
}

/// `1 succeeded; 0 failed` is a count.
fn is_failure(words: &[Word<'_>]) -> bool {
    let is_counted = |at: usize| {
        at > 0 && (matches!(words[at - 1].text, "no" | "without") || words[at - 1].text.parse::<u8>().is_ok())
    };
    words.iter().enumerate().any(|(at, word)| word.sense == Some(Sense::Failure) && !is_counted(at))
}

fn is_about_work(word: &Word<'_>) -> bool {
    matches!(word.sense, Some(Sense::Change { deed, .. }) if deed > Deed::Touch)
        || (word.sense.is_none() && word.is_plain && state::is_state(word.text) && state::mood(word.text) == Mood::Bad)
}

fn ends_a_life(word: &Word<'_>, next: &Word<'_>) -> bool {
    match word.sense {
        Some(Sense::Change { deed: Deed::Delete, is_bare: false }) => next.sense == Some(Sense::Done),
        Some(Sense::Change { deed: Deed::Create, .. }) => next.text.eq_ignore_ascii_case("event"),
        _ => false,
    }
}
