//! Picks the few of many patterns that could match a message, by the literal text that each match begins with.

use aho_corasick::{AhoCorasick, AhoCorasickKind, Anchored, Input, StartKind};
use regex_syntax::hir::Look;
use regex_syntax::hir::literal::Extractor;

/// Shorter ones are in nearly every message.
const SHORTEST_LITERAL: usize = 4;

pub struct Prefilter {
    /// For the patterns that begin with `^`, and for the others.
    searches: Vec<Search>,
    /// The patterns that begin with no literal.
    always: Vec<usize>,
}

struct Search {
    literals: AhoCorasick,
    anchored: Anchored,
    /// The pattern of each literal.
    patterns: Vec<usize>,
}

impl Prefilter {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Prefilter {
        let (mut groups, mut always) =
            ([Anchored::Yes, Anchored::No].map(|anchored| (anchored, Vec::new())), Vec::new());
        for (pattern, text) in texts.enumerate() {
            match openings(text) {
                Some((is_anchored, openings)) => {
                    groups[usize::from(!is_anchored)].1.extend(openings.into_iter().map(|literal| (literal, pattern)))
                }
                None => always.push(pattern),
            }
        }
        let used = groups.into_iter().filter(|(_, literals)| !literals.is_empty());
        Prefilter { searches: used.map(|(anchored, literals)| Search::new(anchored, literals)).collect(), always }
    }

    /// The indexes of the patterns to try, in order.
    pub fn candidates(&self, message: &str) -> Vec<usize> {
        let mut indexes = self.always.clone();
        self.searches.iter().for_each(|search| search.add_hits(message, &mut indexes));
        indexes.sort_unstable();
        indexes.dedup();
        indexes
    }
}

impl Search {
    fn new(anchored: Anchored, literals: Vec<(Vec<u8>, usize)>) -> Search {
        let (literals, patterns): (Vec<_>, Vec<_>) = literals.into_iter().unzip();
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::DFA));
        builder.start_kind(if anchored.is_anchored() { StartKind::Anchored } else { StartKind::Unanchored });
        Search { literals: builder.build(literals).expect("far fewer states than its limit"), anchored, patterns }
    }

    fn add_hits(&self, message: &str, indexes: &mut Vec<usize>) {
        let mut state = aho_corasick::automaton::OverlappingState::start();
        indexes.extend(std::iter::from_fn(|| {
            self.literals.find_overlapping(Input::new(message).anchored(self.anchored), &mut state);
            Some(self.patterns[state.get_match()?.pattern()])
        }));
    }
}

/// Whether a match must begin with the message, and the texts that it may begin with.
fn openings(pattern: &str) -> Option<(bool, Vec<Vec<u8>>)> {
    let pattern = regex_syntax::parse(pattern).ok()?;
    let openings = Extractor::new().limit_total(32).extract(&pattern);
    let literals = openings.literals().filter(|_| openings.min_literal_len() >= Some(SHORTEST_LITERAL))?;
    let is_anchored = pattern.properties().look_set_prefix().contains(Look::Start);
    Some((is_anchored, literals.iter().map(|literal| literal.as_bytes().to_vec()).collect()))
}
