//! Picks the few of many patterns that could match a message, by the literal text that each match begins with.
//!
//! A `RegexSet` or Aho-Corasick would do the same, but an automaton for fifty rules outgrows the processor's cache.

use foldhash::HashMap;
use regex_syntax::hir::literal::Extractor;

/// Shorter ones are in nearly every message.
const SHORTEST_LITERAL: usize = 4;
const BUCKETS: usize = 4096;

#[derive(Clone)]
pub struct Prefilter {
    /// In buckets by their first bytes.
    literals: HashMap<usize, Vec<Literal>>,
    is_used: Box<[bool; BUCKETS]>,
    /// The patterns that begin with no literal.
    always: Vec<usize>,
}

#[derive(Clone)]
struct Literal {
    bytes: Vec<u8>,
    pattern: usize,
}

impl Prefilter {
    pub fn new<'a>(patterns: impl Iterator<Item = &'a str>) -> Prefilter {
        let mut prefilter =
            Prefilter { literals: HashMap::default(), is_used: Box::new([false; BUCKETS]), always: Vec::new() };
        for (pattern, text) in patterns.enumerate() {
            let Some(openings) = openings(text) else {
                prefilter.always.push(pattern);
                continue;
            };
            for bytes in openings {
                let bucket = bytes.first_chunk().map_or(0, bucket);
                prefilter.is_used[bucket] = true;
                prefilter.literals.entry(bucket).or_default().push(Literal { bytes, pattern });
            }
        }
        prefilter
    }

    /// The indexes of the patterns to try, in order.
    pub fn candidates(&self, message: &str) -> Vec<usize> {
        let (bytes, mut indexes) = (message.as_bytes(), self.always.clone());
        for (at, bucket) in bytes.array_windows().map(bucket).enumerate().filter(|(_, bucket)| self.is_used[*bucket]) {
            for literal in &self.literals[&bucket] {
                if bytes[at..].starts_with(&literal.bytes) && !indexes.contains(&literal.pattern) {
                    indexes.push(literal.pattern);
                }
            }
        }
        indexes.sort_unstable();
        indexes
    }
}

fn bucket(head: &[u8; SHORTEST_LITERAL]) -> usize {
    (u32::from_le_bytes(*head).wrapping_mul(0x9e37_79b1) >> (32 - BUCKETS.ilog2())) as usize
}

fn openings(pattern: &str) -> Option<Vec<Vec<u8>>> {
    let openings = Extractor::new().limit_total(32).extract(&regex_syntax::parse(pattern).ok()?);
    let literals = openings.literals().filter(|_| openings.min_literal_len() >= Some(SHORTEST_LITERAL))?;
    Some(literals.iter().map(|literal| literal.as_bytes().to_vec()).collect())
}
