//! Remembers the latest results of a pure function, because programs repeat themselves.

const SLOTS: usize = 8192;

/// One result for each slot, found by a hash of the argument. A newer argument simply takes the slot.
pub struct Memo<T> {
    /// Apart from the results, so that a run of new arguments reads little memory.
    keys: Vec<u64>,
    results: Vec<T>,
}

impl<T: Clone + Default> Default for Memo<T> {
    fn default() -> Memo<T> {
        Memo::new()
    }
}

impl Memo<()> {
    /// True if it was asked about the same hash a short while ago.
    #[inline]
    pub fn holds(&mut self, hash: u64) -> bool {
        let mut is_known = true;
        self.get(hash, || is_known = false);
        is_known
    }
}

impl<T: Clone + Default> Memo<T> {
    pub const fn new() -> Memo<T> {
        Memo { keys: Vec::new(), results: Vec::new() }
    }

    #[inline]
    pub fn get(&mut self, hash: u64, compute: impl FnOnce() -> T) -> T {
        if self.keys.is_empty() {
            *self = Memo { keys: vec![0; SLOTS], results: vec![T::default(); SLOTS] };
        }
        // No key is zero, which marks an unused slot.
        let key = hash | 1;
        let slot = (key >> 32) as usize % SLOTS;
        if std::mem::replace(&mut self.keys[slot], key) == key {
            return self.results[slot].clone();
        }
        let result = compute();
        self.results[slot] = result.clone();
        result
    }
}
