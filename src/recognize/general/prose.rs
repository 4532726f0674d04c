//! The object, and what was done to it, in the words of a message.

use arrayvec::ArrayVec;

use super::keys::Keys;
use super::vocabulary::{self, Sense};
use crate::model::{Action, Subject};
use crate::normalize::kind;
use crate::normalize::message::hash;

/// A message says what it is about in its first words. The rest is data.
const MOST_WORDS: usize = 32;

#[derive(Clone, Copy)]
struct Word<'a> {
    /// Without the quotes, brackets and punctuation around it.
    text: &'a str,
    is_quoted: bool,
    /// Only letters, and maybe an apostrophe.
    is_plain: bool,
    sense: Option<Sense>,
}

#[derive(Default)]
pub struct Prose<'a> {
    pub action: Action,
    pub is_failure: bool,
    /// A hash of the plain words.
    pub template: u64,
    /// What changes state, and the state that it entered.
    pub state: Option<(&'a str, &'a str)>,
    /// What would change state, if the keys give the values.
    pub topic: &'a str,
    named: Option<Subject<'a>>,
    namespace: Option<&'a str>,
}

impl<'a> Prose<'a> {
    pub fn read(line: &'a str) -> Prose<'a> {
        let mut words = ArrayVec::<Word<'a>, MOST_WORDS>::new();
        let mut prose = Prose { topic: "state", ..Prose::default() };
        let (mut change, mut is_denied, mut is_pass, mut is_done) = (None, false, false, false);
        for token in line.split_ascii_whitespace().take(MOST_WORDS) {
            let word = Word::new(token);
            if word.is_plain && !word.is_quoted {
                prose.template = hash((prose.template, word.text));
            }
            match word.sense {
                Some(Sense::Change { action, is_bare }) if !is_bare || words.is_empty() => {
                    change = change.or(Some(action))
                }
                Some(Sense::Pass) => is_pass = true,
                Some(Sense::PassDone) => (is_pass, is_done) = (true, true),
                Some(Sense::Done) => is_done = true,
                Some(Sense::NoChange) => is_denied = true,
                // `1 succeeded; 0 failed` is no failure.
                Some(Sense::Failure) => {
                    prose.is_failure |= words.last().is_none_or(|before| !matches!(before.text, "0" | "no" | "without"))
                }
                _ => {}
            }
            // `not found, creating` denies the finding and not the creating.
            if matches!(word.text, "found" | "exist" | "match") && change.is_none() {
                is_denied = false;
            }
            words.push(word);
        }
        prose.action = match change.filter(|_| !is_denied) {
            Some(action) => action,
            None if is_pass && is_done => Action::PassEnd,
            None if is_pass => Action::Pass,
            None => Action::Mention,
        };
        for at in 0..words.len() {
            prose.read_at(&words, at);
        }
        prose.is_failure &= prose.state.is_none();
        prose
    }

    /// The object that the message names.
    pub fn subject(&self, keys: &Keys<'a>) -> Option<Subject<'a>> {
        self.named
            .map(|subject| Subject { namespace: subject.namespace.or(self.namespace).or(keys.namespace), ..subject })
    }

    /// Operators that allow one object in a namespace, such as Rook, name only the namespace.
    pub fn namespace_as_subject(&self) -> Option<Subject<'a>> {
        let name = self.namespace.filter(|_| matches!(self.action, Action::Pass | Action::PassEnd))?;
        Some(Subject { namespace: Some(name), name, ..Subject::default() })
    }

    fn read_at(&mut self, words: &[Word<'a>], at: usize) {
        let word = words[at];
        let back = |steps: usize| at.checked_sub(steps).map(|earlier| words[earlier]);
        let back_text = |steps: usize| back(steps).map_or("", |word| word.text);
        if word.is_plain && !word.is_quoted {
            if matches!(word.text, "phase" | "Phase") {
                self.topic = crate::model::aspect::PHASE;
            }
            if word.sense.is_some() && !is_state(word.text) {
                return;
            }
        }
        let is_arrow = matches!(back_text(1), "->" | "=>" | "→") || (back_text(1) == "to" && back_text(3) == "from");
        if is_arrow && is_state(word.text) && is_state(back_text(2)) && word.text != back_text(2) {
            let is_topic = |word: &&Word<'_>| {
                word.is_plain && !matches!(word.text, "from" | "changed" | "status" | "condition" | "transitioned")
            };
            let topic = words[..at - 2].iter().rev().take(3).find(is_topic).map_or(self.topic, |word| word.text);
            self.state = Some((if self.topic == "state" { topic } else { self.topic }, word.text));
        } else if (back_text(1) == "-n" || (back_text(1).eq_ignore_ascii_case("namespace") && back_text(2) == "in"))
            && is_name(word.text)
        {
            self.namespace = Some(word.text);
        } else if let Some(namespace) = word.text.strip_prefix("Namespace=") {
            self.namespace = Some(namespace);
        } else if self.named.is_none_or(|named| named.kind.is_none()) {
            let before = if matches!(back_text(1), "from" | "for" | "named") || back_text(1).starts_with("Namespace=") {
                back(2)
            } else {
                back(1)
            };
            let found = named_object(
                word,
                before,
                words.get(at + 1).map(|next| next.text),
                back(2).is_some_and(|verb| verb.sense == Some(Sense::Pass)),
            );
            // A later mention may add the kind, but the first object named stays the subject.
            self.named = found
                .filter(|found| self.named.is_none_or(|named| named.name == found.name))
                .map(|found| Subject {
                    namespace: found.namespace.or(self.named.and_then(|named| named.namespace)),
                    ..found
                })
                .or(self.named);
        }
    }
}

impl<'a> Word<'a> {
    #[inline]
    fn new(token: &'a str) -> Word<'a> {
        let bytes = token.as_bytes();
        let start = bytes.iter().take_while(|byte| matches!(byte, b'"' | b'\'' | b'`' | b'[' | b'(' | b'\\')).count();
        let is_closing = |byte: &&u8| {
            matches!(byte, b'"' | b'\'' | b'`' | b']' | b')' | b'\\' | b'.' | b',' | b':' | b';' | b'!' | b'}')
        };
        let text = &token[start..token.len() - bytes[start..].iter().rev().take_while(is_closing).count()];
        let is_quoted = matches!(bytes[0], b'"' | b'\'' | b'`' | b'\\');
        let mut lower = [0; 16];
        let mut is_plain = !text.is_empty();
        for (index, byte) in text.bytes().enumerate() {
            lower[index % 16] = byte | 0x20;
            is_plain &= byte.is_ascii_alphabetic() || byte == b'\'';
        }
        let sense = lower.get(..text.len()).filter(|_| !is_quoted).and_then(vocabulary::sense);
        Word { text, is_quoted, is_plain, sense }
    }

    /// A well-known kind, a Go type, or a word in the middle of a sentence that is spelled like a kind.
    fn as_kind(&self) -> Option<&'a str> {
        if self.is_plain {
            let is_capitalised = self.sense.is_none()
                && !kind::is_hint(self.text)
                && self.text.contains(char::is_lowercase)
                && !self.text.ends_with("Controller");
            let is_noun =
                |known: kind::Kind| !matches!(known.name, "Namespace" | "Operator") || !kind::is_hint(self.text);
            return (kind::lookup(self.text).is_some_and(is_noun) || (is_capitalised && !self.is_quoted))
                .then_some(self.text);
        }
        (self.text.starts_with(['*', '&']) || self.text.starts_with("Kind=")).then(|| type_name(self.text))
    }
}

/// `is_object_of_pass` says that the word before the kind is `Reconciling` or the like.
fn named_object<'a>(
    word: Word<'a>,
    before: Option<Word<'a>>,
    after: Option<&str>,
    is_object_of_pass: bool,
) -> Option<Subject<'a>> {
    let text = word.text.strip_prefix("Name=").unwrap_or(word.text);
    let kind = || before.and_then(|before| before.as_kind());
    // A sentence's first word has a capital too, so only well-known kinds and compound words are sure there.
    let is_sure = |kind: &&str| kind::lookup(kind).is_some() || kind[1..].contains(char::is_uppercase);
    if word.is_plain && !word.is_quoted {
        let ends_phrase =
            matches!(after, None | Some("in")) && word.sense.is_none() && is_name(text) && !text.ends_with("ed");
        return ends_phrase
            .then(kind)
            .flatten()
            .filter(|kind| {
                !kind::is_hint(kind) && (kind::lookup(kind).is_some() || after.is_some() || is_object_of_pass)
            })
            .map(|kind| Subject::from_key(Some(kind), text));
    }
    match reference(text.split_once('=').map_or(text, |(_, value)| value)) {
        Some(found) if found.kind.is_some() => Some(found),
        Some(found) if !text.contains('=') => {
            let kind = kind().filter(|kind| !kind.ends_with("ing") || is_sure(kind));
            // `/metrics` is a path and `and/or` is prose, unless something marks them as a key.
            let is_key = kind.is_some()
                || text.contains('-')
                || before.is_none_or(|before| before.sense.is_some() || !before.is_plain);
            let is_path =
                found.namespace == Some("") && kind.is_none() && before.is_none_or(|before| before.text != "request");
            (is_key && !is_path).then_some(Subject { kind, ..found })
        }
        _ => kind()
            .filter(|kind| {
                is_name(text) && !kind.is_empty() && (is_sure(kind) || word.is_quoted || after == Some("in"))
            })
            .map(|kind| Subject::from_key(Some(kind), text)),
    }
}

/// One word that holds a whole reference: `ns/name`, `Kind/name`, `Kind/ns/name`, `Kind(ns/name)`, or kube-rs's
/// `Kind.version.group/name.ns`.
pub fn reference(text: &str) -> Option<Subject<'_>> {
    let slash = text.bytes().position(|byte| byte == b'/')?;
    let (left, right) = (&text[..slash], text[slash + 1..].trim_end_matches(')'));
    let subject = if let Some((kind, namespace)) = left.split_once('(') {
        Subject { group: None, kind: Some(kind), namespace: Some(namespace), name: right }
    } else if left.starts_with(['*', '&']) {
        Subject::from_key(Some(type_name(left)), right)
    } else if kind::is_hint(left)
        && (right.contains('/')
            || kind::lookup(left)
                .is_none_or(|kind| !kind.is_cluster_scoped && kind.name != "Deployment" && kind.name != "Pod"))
    {
        match right.split_once('/').filter(|_| kind::lookup(left).is_some()) {
            Some(_) => Subject::from_key(Some(left), right),
            None => Subject::from_key(None, text),
        }
    } else {
        let mut parts = left.splitn(3, '.');
        match (parts.next(), parts.next().filter(|part| is_api_version(part)), parts.next()) {
            (kind, Some(_), group) => {
                let (name, namespace) = right.rsplit_once('.').unwrap_or((right, ""));
                Subject { group: group.or(Some("")), kind, namespace: Some(namespace), name }
            }
            (kind, ..) => Subject::from_key(kind, right),
        }
    };
    let is_kind = |kind: &str| {
        kind.len() > 2 && kind.bytes().all(|byte| byte.is_ascii_alphanumeric()) && kind.contains(char::is_lowercase)
    };
    let is_namespace =
        |namespace: &str| namespace.is_empty() || (is_name(namespace) && !namespace.contains(['.', ':']));
    let is_valid = is_name(subject.name) && !is_api_version(subject.name) && !subject.name.contains(".go:");
    (is_valid && subject.kind.is_none_or(is_kind) && subject.namespace.is_none_or(is_namespace)).then_some(subject)
}

/// `Deployment` in `*v1.Deployment` and in `apps/v1, Kind=Deployment`.
pub fn type_name(text: &str) -> &str {
    text.rsplit(['.', '=', '*', '&']).next().unwrap_or(text)
}

pub fn is_name(text: &str) -> bool {
    let is_allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.' | b':');
    let is_amount =
        || text.starts_with(|c: char| c.is_ascii_digit()) && text.bytes().filter(u8::is_ascii_lowercase).count() < 3;
    (1..=253).contains(&text.len())
        && text.bytes().all(is_allowed)
        && !text.starts_with(['-', '.', ':'])
        && !is_amount()
}

/// `True`, `OutOfSync` or `READY`.
pub fn is_state(text: &str) -> bool {
    (2..=40).contains(&text.len())
        && !kind::is_hint(text)
        && text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}

fn is_api_version(text: &str) -> bool {
    let rest = text.strip_prefix('v').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    rest.is_some_and(|rest| matches!(rest.trim_matches(|c: char| c.is_ascii_digit()), "" | "alpha" | "beta"))
}
