//! Picks the few of many patterns that could match a message, by the literal text that each match begins with.

use std::collections::BTreeSet;

use foldhash::HashMap;
use regex_automata::util::prefilter::Prefilter as Literals;
use regex_automata::{MatchKind, Span};
use regex_syntax::hir::literal::Extractor;

/// Shorter ones are in nearly every message.
const SHORTEST_LITERAL: usize = 4;

pub struct Prefilter {
    /// Finds where a literal begins. `None` if there is none to find.
    literals: Option<Literals>,
    /// The literals by their first bytes, each with its pattern.
    by_start: HashMap<Vec<u8>, Vec<(Vec<u8>, usize)>>,
    /// The patterns that begin with no literal.
    always: Vec<usize>,
}

impl Prefilter {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Prefilter {
        let (mut by_start, mut always) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for (pattern, text) in texts.enumerate() {
            let openings = openings(text);
            always.extend(openings.is_none().then_some(pattern));
            for literal in openings.into_iter().flatten() {
                by_start.entry(literal[..SHORTEST_LITERAL].to_vec()).or_default().push((literal, pattern));
            }
        }
        let literals = BTreeSet::from_iter(by_start.values().flatten().map(|(literal, _)| literal));
        Prefilter { literals: Literals::new(MatchKind::LeftmostFirst, &Vec::from_iter(literals)), by_start, always }
    }

    /// The indexes of the patterns to try, in order.
    pub fn candidates(&self, message: &str) -> Vec<usize> {
        let (bytes, mut indexes) = (message.as_bytes(), self.always.clone());
        let find = |start: usize| Some(self.literals.as_ref()?.find(bytes, Span { start, end: bytes.len() })?.start);
        for rest in std::iter::successors(find(0), |at| find(at + 1)).map(|at| &bytes[at..]) {
            let alike = self.by_start.get(&rest[..SHORTEST_LITERAL]).into_iter().flatten();
            indexes.extend(alike.filter(|(literal, _)| rest.starts_with(literal)).map(|(_, pattern)| pattern));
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
