//! Telling values apart, cheaply.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

/// A hash that is the same in every run of one build. It is never stored.
#[inline(always)]
#[expect(clippy::manual_hash_one, reason = "`hash_one` is not inlined, and then takes twice the steps")]
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Adds a text to a hash, in half the steps that [`hash`] takes for the pair.
#[inline(always)]
pub fn hash_on(seed: u64, text: &str) -> u64 {
    let mut hasher = FixedState::with_seed(seed).build_hasher();
    hasher.write(text.as_bytes());
    hasher.finish()
}

/// `a == b`, for texts that are often both empty. An empty text points at no memory, and glibc's AVX-512 `memcmp` takes
/// hundreds of cycles to find that out.
#[inline]
pub fn same(a: &str, b: &str) -> bool {
    a.len() == b.len() && (a.is_empty() || a == b)
}

#[inline]
pub fn same_if_any(a: Option<&str>, b: Option<&str>) -> bool {
    a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| same(a, b))
}
