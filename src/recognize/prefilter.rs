//! Picks the few of many patterns that could match a message, by the literal text that each match begins with.
//!
//! A `RegexSet` or Aho-Corasick would do the same, but an automaton for fifty rules outgrows the processor's cache.

use foldhash::HashMap;
use regex_syntax::hir::literal::Extractor;

/// Shorter ones are in nearly every message.
const SHORTEST_LITERAL: usize = 4;
const BUCKETS: usize = 4096;
/// Further on, the literals of different rules have many words in common.
const LONGEST_STRIDE: usize = 4;

#[derive(Clone)]
pub struct Prefilter {
    /// A message is probed at every so many bytes, so each literal is filed under that many of its first positions.
    stride: usize,
    probes: HashMap<usize, Vec<Probe>>,
    is_used: Box<[bool; BUCKETS]>,
    /// The patterns that begin with no literal.
    always: Vec<usize>,
}

#[derive(Clone)]
struct Probe {
    literal: Vec<u8>,
    offset: usize,
    pattern: usize,
}

impl Prefilter {
    pub fn new<'a>(patterns: impl Iterator<Item = &'a str>) -> Prefilter {
        let (mut literals, mut always) = (Vec::new(), Vec::new());
        for (pattern, text) in patterns.enumerate() {
            match openings(text) {
                Some(openings) => literals.extend(openings.into_iter().map(|literal| (literal, pattern))),
                None => always.push(pattern),
            }
        }
        let stride =
            literals.iter().map(|(literal, _)| literal.len() + 1 - SHORTEST_LITERAL).fold(LONGEST_STRIDE, usize::min);
        let mut prefilter =
            Prefilter { stride, probes: HashMap::default(), is_used: Box::new([false; BUCKETS]), always };
        for (literal, pattern) in literals {
            for (offset, bucket) in literal.array_windows().map(bucket).enumerate().take(stride) {
                prefilter.is_used[bucket] = true;
                prefilter.probes.entry(bucket).or_default().push(Probe { literal: literal.clone(), offset, pattern });
            }
        }
        prefilter
    }

    /// The indexes of the patterns to try, in order.
    pub fn candidates(&self, message: &str) -> Vec<usize> {
        let (bytes, mut indexes, mut at) = (message.as_bytes(), self.always.clone(), 0);
        while let Some(bucket) = bytes.get(at..).and_then(<[u8]>::first_chunk).map(bucket) {
            if self.is_used[bucket] {
                for Probe { literal, offset, pattern } in &self.probes[&bucket] {
                    let is_there = at.checked_sub(*offset).is_some_and(|start| bytes[start..].starts_with(literal));
                    if is_there && !indexes.contains(pattern) {
                        indexes.push(*pattern);
                    }
                }
            }
            at += self.stride;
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
