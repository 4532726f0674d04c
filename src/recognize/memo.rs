//! Remembers the latest results of a pure function, because programs repeat themselves.

const SLOTS: usize = 8192;

/// One result for each slot, found by a hash of the argument. A newer argument simply takes the slot.
pub struct Memo<T>(Vec<(u64, T)>);

impl<T: Clone + Default> Memo<T> {
    pub const fn new() -> Memo<T> {
        Memo(Vec::new())
    }

    #[inline]
    pub fn get(&mut self, hash: u64, compute: impl FnOnce() -> T) -> T {
        if self.0.is_empty() {
            self.0.resize(SLOTS, Default::default());
        }
        // No key is zero, which marks an unused slot.
        let key = hash | 1;
        let slot = &mut self.0[(key >> 32) as usize % SLOTS];
        if slot.0 != key {
            *slot = (key, compute());
        }
        slot.1.clone()
    }
}
