//! Normal forms of a message: its words in any order, less what changes on every pass.
//!
//! Words and not lines, because a prefix or suffix sticks to whichever line of a shuffled message comes first or
//! last. The order is dropped by adding up the words' hashes, which costs less than sorting them.

use super::name;
use crate::model::{Cause, Fingerprint, hash};
use crate::parse::{ByteSet, Text, byte_set, find_any};

const MASK: &str = "<*>";
const IN_WORD: ByteSet = byte_set(&[b"az", b"AZ", b"0:", b"-.", b"__", b"++", b"\x80\xff"]);

pub fn fingerprint(text: &str) -> Fingerprint {
    let mut print = Fingerprint { raw: hash(text), ..Fingerprint::default() };
    for word in words(text) {
        let word_hash = hash(word);
        print.wording = print.wording.wrapping_add(word_hash);
        print.normal = print.normal.wrapping_add(if is_volatile(word) { 1 } else { word_hash });
    }
    print
}

/// A hash of the words that are neither volatile nor numbers.
pub fn gist(text: &str) -> u64 {
    let is_telling = |word: &&str| !word.starts_with(|c: char| c.is_ascii_digit()) && !is_volatile(word);
    words(text).filter(is_telling).map(hash).fold(0, u64::wrapping_add)
}

/// A hash of the small numbers, such as that of a revision or an attempt.
pub fn numbers(text: &str) -> u64 {
    words(text)
        .filter_map(|word| word.trim_start_matches('v').parse::<u16>().ok())
        .fold(0, |numbers, number| hash((numbers, number)))
}

/// Why two texts that say the same thing differ. `None` if they are equal, or say different things.
pub fn idle_difference(before: &str, after: &str) -> Option<Cause> {
    // `1 at revision 6; 2 at revision 7` has the words of `2 at revision 6; 1 at revision 7`, and says something else.
    let counts = |text: &str| text.split([';', ',', ':', '\n']).map(numbers).fold(0, u64::wrapping_add);
    let has_same_counts = || counts(before) == counts(after);
    let [before, after] = without_shared_ends(before, after).map(fingerprint);
    if before.raw == after.raw
        || before.normal != after.normal
        || (before.wording == after.wording && !has_same_counts())
    {
        None
    } else if before.wording == after.wording {
        Some(Cause::MESSAGE_REORDERED)
    } else {
        Some(Cause::VOLATILE_MESSAGE)
    }
}

/// Two texts less the words that both begin with and both end with.
fn without_shared_ends<'a>(a: &'a str, b: &'a str) -> [&'a str; 2] {
    let is_gap = |byte: u8| !IN_WORD[usize::from(byte)];
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let start = a.bytes().take(shared).rposition(is_gap).unwrap_or(0);
    let (a, b) = (&a[start..], &b[start..]);
    let shared = a.bytes().rev().zip(b.bytes().rev()).take_while(|(a, b)| a == b).count();
    let end = a.bytes().rev().take(shared).rposition(is_gap).map_or(0, |last| last + 1);
    [&a[..a.len() - end], &b[..b.len() - end]]
}

/// The text on one line, with volatile words masked.
pub fn masked(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for word in words(text).filter(|word| is_volatile(word)) {
        let start = text.offset_of(word);
        result.extend([&text[copied..start], MASK]);
        copied = start + word.len();
    }
    result.push_str(&text[copied..]);
    one_line(&result)
}

/// Every run of white space and control characters as one space.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut line = String::with_capacity(text.len());
    line.extend(words.flat_map(|word| [" ", word]).skip(1));
    line
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        at += bytes[at..].iter().position(|byte| IN_WORD[usize::from(*byte)])?;
        let start = at;
        at += bytes[at..].iter().position(|byte| !IN_WORD[usize::from(*byte)]).unwrap_or(bytes.len() - at);
        Some(text[start..at].trim_end_matches(['.', ':']))
    })
}

/// A UUID, or a name with a hash in it. A long number is a count, and tells members apart.
pub fn is_id(word: &str) -> bool {
    word.split(['-', '.']).any(|part| holds_id(part) && !part.bytes().all(|byte| byte.is_ascii_digit()))
        || (word.len() == 36 && word.matches('-').count() == 4)
}

/// Ids, times, durations, addresses and resource versions. Small numbers stay: `2 of 3 pods` is progress.
fn is_volatile(word: &str) -> bool {
    if !word.bytes().any(|byte| byte.is_ascii_digit()) {
        return word.len() > 6 && name::without_random_suffix(word).len() < word.len();
    }
    let starts_with_digit = word.starts_with(|c: char| c.is_ascii_digit() || c == '+');
    let is_large = || word.bytes().filter(u8::is_ascii_digit).count() >= 4;
    let is_duration = || word.ends_with(['s', 'm', 'h']) && word.chars().all(|c| "0123456789.+hmsunµ".contains(c));
    let is_time_or_address = || word.contains(':') || word.matches('.').count() == 3;
    (starts_with_digit && (is_large() || is_duration() || is_time_or_address()))
        || word.starts_with("0x")
        || holds_id(word)
        || name::without_random_suffix(word).len() < word.len()
}

/// A part of eight characters or more is hexadecimal, or goes back and forth between digits and letters.
fn holds_id(word: &str) -> bool {
    let is_id = |part: &[u8]| {
        let switches = || part.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
        part.iter().all(u8::is_ascii_hexdigit) || switches() >= 4
    };
    let (bytes, mut start) = (word.as_bytes(), 0);
    while start + 8 <= bytes.len() {
        let end = find_any(bytes, start, [b'-', b'_', b':', b'.']).unwrap_or(bytes.len());
        if end - start >= 8 && is_id(&bytes[start..end]) {
            return true;
        }
        start = end + 1;
    }
    false
}
