//! Picks the few of many patterns that could match a message, by the literal text that each match begins with.
//!
//! A `RegexSet` would do the same, but its automaton for fifty rules outgrows the processor's cache.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex_syntax::hir::literal::Extractor;

/// Shorter ones are in nearly every message.
const SHORTEST_LITERAL: usize = 3;

#[derive(Clone)]
pub struct Prefilter {
    literals: Option<AhoCorasick>,
    /// The pattern that each literal comes from.
    owners: Vec<usize>,
    /// The patterns that begin with no literal.
    always: Vec<usize>,
}

impl Prefilter {
    pub fn new<'a>(patterns: impl Iterator<Item = &'a str>) -> Prefilter {
        let (mut literals, mut owners, mut always) = (Vec::new(), Vec::new(), Vec::new());
        for (index, pattern) in patterns.enumerate() {
            match openings(pattern) {
                Some(openings) => literals.extend(openings),
                None => always.push(index),
            }
            owners.resize(literals.len(), index);
        }
        let build = || AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(&literals).ok();
        let literals = if literals.is_empty() { None } else { build() };
        if literals.is_none() {
            always.append(&mut owners);
        }
        Prefilter { literals, owners, always }
    }

    /// The indexes of the patterns to try, in order.
    pub fn candidates(&self, message: &str) -> Vec<usize> {
        let mut indexes = self.always.clone();
        if let Some(literals) = &self.literals {
            indexes.extend(literals.find_overlapping_iter(message).map(|found| self.owners[found.pattern()]));
        }
        indexes.sort_unstable();
        indexes.dedup();
        indexes
    }
}

fn openings(pattern: &str) -> Option<Vec<Vec<u8>>> {
    let openings = Extractor::new().limit_total(32).extract(&regex_syntax::parse(pattern).ok()?);
    let literals = openings.literals().filter(|_| openings.min_literal_len() >= Some(SHORTEST_LITERAL))?;
    Some(literals.iter().map(|literal| literal.as_bytes().to_vec()).collect())
}
