//! The last thing known about each key in a stream, for as long as there is room.

use foldhash::HashMap;

/// Forgets the keys that were heard of longest ago once it holds twice `capacity`, so that a stream that runs for
/// days does not grow. A forgotten key counts as new.
pub struct Recent<T> {
    recent: HashMap<u64, T>,
    older: HashMap<u64, T>,
    capacity: usize,
}

impl<T> Recent<T> {
    pub fn new(capacity: usize) -> Recent<T> {
        Recent { recent: HashMap::default(), older: HashMap::default(), capacity }
    }

    pub fn get(&self, key: u64) -> Option<&T> {
        self.recent.get(&key).or_else(|| self.older.get(&key))
    }

    /// The key counts as heard of.
    #[inline]
    pub fn get_mut(&mut self, key: u64) -> Option<&mut T> {
        if !self.older.is_empty()
            && let Some(value) = self.older.remove(&key)
        {
            self.replace(key, value);
        }
        self.recent.get_mut(&key)
    }

    /// Returns what was known before.
    pub fn replace(&mut self, key: u64, value: T) -> Option<T> {
        if self.recent.len() >= self.capacity {
            std::mem::swap(&mut self.older, &mut self.recent);
            self.recent.clear();
        }
        self.recent.insert(key, value).or_else(|| self.older.remove(&key))
    }
}
