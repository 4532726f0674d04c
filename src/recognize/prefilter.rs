//! Picks the few of many patterns that could match a message, by the literal text that each match begins with.

use aho_corasick::AhoCorasick;
use regex_syntax::hir::literal::Extractor;

/// Shorter ones are in nearly every message.
const SHORTEST_LITERAL: usize = 4;

#[derive(Clone)]
pub struct Prefilter {
    literals: AhoCorasick,
    /// The pattern of each literal.
    patterns: Vec<usize>,
    /// The patterns that begin with no literal.
    always: Vec<usize>,
}

impl Prefilter {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Prefilter {
        let (mut literals, mut patterns, mut always) = (Vec::new(), Vec::new(), Vec::new());
        for (pattern, text) in texts.enumerate() {
            match openings(text) {
                Some(openings) => literals.extend(openings),
                None => always.push(pattern),
            }
            patterns.resize(literals.len(), pattern);
        }
        Prefilter { literals: AhoCorasick::new(literals).expect("far fewer states than its limit"), patterns, always }
    }

    /// The indexes of the patterns to try, in order.
    pub fn candidates(&self, message: &str) -> Vec<usize> {
        let mut indexes = self.always.clone();
        indexes.extend(self.literals.find_overlapping_iter(message).map(|found| self.patterns[found.pattern()]));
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
