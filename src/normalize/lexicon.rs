//! A fixed set of words, looked up in any case without copying or hashing the word.

const BUCKETS: usize = 2048;

pub struct Lexicon<T> {
    /// Sorted by bucket.
    entries: Vec<(&'static str, T)>,
    /// Where each bucket begins in `entries`, and where the last ends.
    starts: Vec<u16>,
}

impl<T: Copy> Lexicon<T> {
    pub fn new(entries: impl Iterator<Item = (&'static str, T)>) -> Lexicon<T> {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by_key(|(word, _)| bucket(word));
        let mut starts = Vec::with_capacity(BUCKETS + 1);
        for (index, (word, _)) in entries.iter().enumerate() {
            starts.resize(bucket(word) + 1, index as u16);
        }
        starts.resize(BUCKETS + 1, entries.len() as u16);
        Lexicon { entries, starts }
    }

    #[inline]
    pub fn get(&self, word: &str) -> Option<T> {
        let bucket = bucket(word);
        let candidates = &self.entries[self.starts[bucket].into()..self.starts[bucket + 1].into()];
        candidates.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|(_, value)| *value)
    }
}

/// Its length and three of its letters send most other words to an empty bucket.
#[inline]
fn bucket(word: &str) -> usize {
    let letter = |at: usize| word.as_bytes().get(at).map_or(0, |byte| usize::from(byte & 31));
    let length = word.len();
    (length * 1021 + letter(0) * 317 + letter(length / 2) * 37 + letter(length.wrapping_sub(1))) % BUCKETS
}
