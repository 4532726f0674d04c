//! A fixed set of words, looked up in any case.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

pub struct Lexicon<T>(HashMap<AnyCase<'static>, T>);

impl<T: Copy> Lexicon<T> {
    /// Of two entries for one word, the first holds.
    pub fn new(entries: impl Iterator<Item = (&'static str, T)>) -> Lexicon<T> {
        let mut words = HashMap::default();
        for (word, value) in entries {
            words.entry(AnyCase(word)).or_insert(value);
        }
        Lexicon(words)
    }

    #[inline]
    pub fn get(&self, word: &str) -> Option<T> {
        let words: &HashMap<AnyCase<'_>, T> = &self.0;
        words.get(&AnyCase(word)).copied()
    }
}

#[derive(Eq)]
struct AnyCase<'a>(&'a str);

impl PartialEq for AnyCase<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(other.0)
    }
}

/// The length and a few letters tell most words apart, and need no copy in lower case.
impl Hash for AnyCase<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let bytes = self.0.as_bytes();
        if let Some((&[a, b], &[y, z])) = bytes.first_chunk().zip(bytes.last_chunk()) {
            let letters = [a, b, bytes[bytes.len() / 2], y, z, 0, 0, 0];
            state.write_u64(u64::from_le_bytes(letters) | u64::from_le_bytes([0x20; 8]) | (bytes.len() as u64) << 48);
        }
    }
}
