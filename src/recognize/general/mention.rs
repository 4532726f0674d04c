//! The object and the change of state that a message names.

use super::reference::{self, is_name, is_plainly_a_name, is_revision, is_version};
use super::vocabulary::Sense;
use super::word::Word;
use crate::model::Subject;
use crate::normalize::kind;
use crate::normalize::state::is_state;
use crate::parse::Text;

#[derive(Default)]
pub struct Mention<'a> {
    pub object: Option<Subject<'a>>,
    pub namespace: Option<&'a str>,
    /// A name of no known kind, just after the verb or else among the first words.
    pub thing: Option<&'a str>,
    /// An old and a new value, and the word for what they are of.
    pub step: Option<[&'a str; 2]>,
    pub topic: Option<&'a str>,
    /// A commit, digest, image or version.
    pub revision: Option<&'a str>,
    /// The first word of the grounds that it gives.
    pub reason: Option<&'a str>,
}

/// One word of a message, with those around it.
#[derive(Clone, Copy)]
struct Cursor<'w, 'a> {
    words: &'w [Word<'a>],
    at: usize,
}

impl<'w, 'a> Cursor<'w, 'a> {
    fn back(self, steps: usize) -> Option<&'w Word<'a>> {
        self.words.get(self.at.wrapping_sub(steps))
    }

    fn text(self, steps_back: usize) -> &'a str {
        self.back(steps_back).map_or("", |word| word.text)
    }

    fn next_text(self) -> Option<&'a str> {
        self.words.get(self.at + 1).map(|word| word.text)
    }
}

/// `verb` is the place of the word for what is done.
pub fn read<'a>(words: &[Word<'a>], verb: Option<usize>) -> Mention<'a> {
    let after_verb = words[verb.map_or(0, |verb| verb + 1)..].iter().take(if verb.is_some() { 4 } else { 8 });
    // `in cluster a-b` says where, and not what.
    let mut things =
        after_verb.take_while(|word| !matches!(word.text, "in" | "on" | "from" | "to" | "with" | "by" | "after"));
    let thing = things.find(|word| {
        word.sense.is_none()
            && (is_plainly_a_name(word.text) || (word.is_quoted && verb.is_some() && is_name(word.text)))
    });
    let mut mention = Mention { thing: thing.map(|word| word.text), ..Mention::default() };
    for (at, word) in words.iter().enumerate() {
        let cursor = Cursor { words, at };
        if names_revision(cursor) {
            mention.revision = Some(word.text);
        }
        if cursor.text(1) == "because"
            || (cursor.text(1) == "to" && cursor.text(2) == "due")
            || cursor.text(1).eq_ignore_ascii_case("reason")
        {
            mention.reason = mention.reason.or(Some(word.text));
        }
        if word.text.eq_ignore_ascii_case("phase") {
            mention.topic = Some(word.text);
        } else if mention.step.is_none() && ends_transition(cursor) {
            let is_topic = |word: &&Word<'_>| {
                word.is_plain && !matches!(word.text, "from" | "changed" | "status" | "condition" | "transitioned")
            };
            mention.topic = mention.topic.or(words[..at - 2].iter().rev().take(3).find(is_topic).map(|word| word.text));
            mention.step = Some([cursor.text(2), word.text]);
        } else if word.sense.is_some() {
        } else if let Some(namespace) = namespace(cursor) {
            mention.namespace = mention.namespace.or(Some(namespace));
        } else if mention.object.is_none_or(|first| first.kind.is_none()) {
            // A later mention may add the kind, but the first object named stays the subject.
            mention.object = match (mention.object, object(cursor)) {
                (Some(first), Some(again)) if first.name == again.name => {
                    Some(Subject { namespace: again.namespace.or(first.namespace), ..again })
                }
                (first, other) => first.or(other),
            };
        }
    }
    mention
}

/// `A -> B`, `from A to B`, or `A to B` of two versions or images, at `B`.
fn ends_transition(cursor: Cursor<'_, '_>) -> bool {
    let is_arrow = matches!(cursor.text(1), "->" | "=>" | "→") || (cursor.text(1) == "to" && cursor.text(3) == "from");
    let are = |is_value: fn(&Word<'_>) -> bool| [0, 2].iter().all(|steps| cursor.back(*steps).is_some_and(is_value));
    let is_release = |word: &Word<'_>| {
        word.text
            .rsplit([':', 'v'])
            .next()
            .is_some_and(|end| end.starts_with("0") && end.contains(".0") && end.matches('.').count() < 3)
    };
    (is_arrow && (are(|word| is_state(word.text)) || are(|word| !word.is_plain && !word.text.is_empty())))
        || (cursor.text(1) == "to" && are(is_release))
}

fn names_revision(cursor: Cursor<'_, '_>) -> bool {
    let is_after = |words: &[&str]| words.iter().any(|word| cursor.text(1).eq_ignore_ascii_case(word));
    let text = cursor.text(0);
    let is_short_commit = || (7..=12).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    !cursor.words[cursor.at].is_plain
        && (is_revision(text)
            || (is_after(&["commit", "revision", "sha", "rev"]) && is_short_commit())
            || (is_after(&["to", "version", "chart"]) && is_version(text)))
}

fn namespace<'a>(cursor: Cursor<'_, 'a>) -> Option<&'a str> {
    let is_announced =
        cursor.text(1) == "-n" || (cursor.text(1).eq_ignore_ascii_case("namespace") && cursor.text(2) == "in");
    let text = cursor.text(0);
    let inline = || ["Namespace=", "namespace='", "namespace="].iter().find_map(|key| text.strip_prefix(key));
    is_announced.then_some(text).or_else(inline).filter(|name| is_name(name))
}

fn object<'a>(cursor: Cursor<'_, 'a>) -> Option<Subject<'a>> {
    let word = cursor.words[cursor.at];
    // Any word could follow a kind. A name ends the phrase.
    if word.is_plain && cursor.next_text().is_some_and(|next| next != "in") {
        return None;
    }
    let is_linked = matches!(cursor.text(1), "from" | "for" | "named") || cursor.text(1).starts_with("Namespace=");
    let before = cursor.back(if is_linked { 2 } else { 1 });
    // `on node a` and `in route b` say where something else is.
    let kind = || before.filter(|_| !matches!(cursor.text(2), "on" | "in")).and_then(|before| before.as_kind());
    // A sentence's first word has a capital too, so only well-known kinds and compound words are sure.
    let is_sure = |kind: &str| kind::lookup(kind).is_some() || kind.chars().skip(1).any(char::is_uppercase);
    let is_located = cursor.next_text() == Some("in");
    if word.is_plain {
        let may_be_name = is_name(word.text) && !word.text.ends_with("ed");
        let is_reconciled = cursor.back(2).is_some_and(|verb| verb.sense == Some(Sense::Pass));
        let is_meant =
            |kind: &&str| !kind::is_hint(kind) && (is_located || is_reconciled || kind::lookup(kind).is_some());
        return may_be_name.then(kind)?.filter(is_meant).map(|kind| Subject::from_key(Some(kind), word.text));
    }
    if let Some(name) = word.text.strip_prefix("name=").filter(|name| is_name(name)) {
        return Some(Subject::from_key(None, name));
    }
    // The Java Operator SDK's `ResourceID{name='a', namespace='b'}`.
    if let Some(name) = word.text.strip_prefix("ResourceID{name='") {
        return Some(Subject::from_key(None, name));
    }
    let text = word.text.strip_prefix("Name=").unwrap_or(word.text);
    let (is_pair, value) = text.cut_at(b'=').map_or((false, text), |(_, value)| (true, value));
    match reference::parse(value) {
        Some(found) if found.kind.is_some() => Some(found),
        Some(found) if !is_pair => {
            let kind = kind().filter(|kind| {
                !kind.ends_with("ing")
                    || is_sure(kind)
                    || cursor.back(2).is_some_and(|verb| verb.sense == Some(Sense::Pass))
            });
            // `/metrics` is a path and `and/or` is prose, unless something marks them as a key.
            let is_key = kind.is_some()
                || is_linked
                || text.contains('-')
                || before.is_none_or(|before| before.sense.is_some() || !before.is_plain);
            // Go's errors begin `fork/exec /path`.
            let is_call = cursor.next_text().is_some_and(|next| next.starts_with('/'));
            let is_path = (kind.is_none() && is_call)
                || found.namespace == Some("") && kind.is_none() && cursor.text(1) != "request";
            (is_key && !is_path).then_some(Subject { kind, ..found })
        }
        // sample-controller's `error syncing 'key'`, for an object without a namespace.
        _ if is_name(text) && word.is_quoted && !is_pair && cursor.text(1) == "syncing" => {
            Some(Subject::from_key(None, text))
        }
        _ if is_name(text) => kind()
            .filter(|kind| word.is_quoted || is_located || is_sure(kind))
            .map(|kind| Subject::from_key(Some(kind), text)),
        _ => None,
    }
}
