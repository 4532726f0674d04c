//! A fixed set of words, looked up in any case.

use arrayvec::ArrayString;
use foldhash::HashMap;

/// No word of any set is longer.
type Word = ArrayString<44>;

pub struct Lexicon<T>(HashMap<Word, T>);

impl<T: Copy> Lexicon<T> {
    /// Of two entries for one word, the first holds.
    pub fn new(entries: impl Iterator<Item = (&'static str, T)>) -> Lexicon<T> {
        let mut words = HashMap::default();
        for (word, value) in entries {
            words.entry(in_lower_case(word).expect("a short word")).or_insert(value);
        }
        Lexicon(words)
    }

    #[inline]
    pub fn get(&self, word: &str) -> Option<T> {
        self.0.get(&in_lower_case(word)?).copied()
    }
}

#[inline]
fn in_lower_case(text: &str) -> Option<Word> {
    let mut word = Word::from(text).ok()?;
    word.make_ascii_lowercase();
    Some(word)
}
