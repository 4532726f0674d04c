//! Marks the words in which two samples differ.

use std::collections::HashSet;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::layout::{GREEN, RED, paint};

/// Characters of unchanged text that stay on each side of a change.
const CONTEXT: usize = 60;

/// A stretch of one sample.
pub struct Span {
    pub text: String,
    pub changed: bool,
}

pub struct Difference {
    pub before: Vec<Span>,
    pub after: Vec<Span>,
}

impl Difference {
    pub fn between(before: &str, after: &str) -> Difference {
        let (before, after) = (tokens(before, after), tokens(after, before));
        let (changed_before, changed_after) = changes(&before, &after);
        Difference { before: spans(&before, &changed_before), after: spans(&after, &changed_after) }
    }

    /// Each sample's sign and text, marked as `git diff --word-diff` does so that colour is optional.
    pub fn marked(&self) -> [(char, String); 2] {
        let mark = |spans: &[Span], style, open: &str, close: &str| {
            let text = |span: &Span| match span.changed {
                true => paint(style, &format!("{open}{}{close}", span.text)),
                false => span.text.clone(),
            };
            spans.iter().map(text).collect()
        };
        [('-', mark(&self.before, RED, "[-", "-]")), ('+', mark(&self.after, GREEN, "{+", "+}"))]
    }
}

/// A line that `other` has too is one token, so that a moved line is marked whole and not word by word.
fn tokens<'a>(text: &'a str, other: &str) -> Vec<&'a str> {
    let shared: HashSet<&str> = other.lines().collect();
    let line_tokens = |line: &'a str| match line.split_at(line.trim_end_matches('\n').len()) {
        (content, end) if shared.contains(content) => vec![content, end],
        _ => words(line),
    };
    text.split_inclusive('\n').flat_map(line_tokens).filter(|token| !token.is_empty()).collect()
}

/// Words, and each separator by itself. Times, ids and addresses stay whole.
fn words(text: &str) -> Vec<&str> {
    let is_separator = |character: char| character.is_whitespace() || "\"',;=()[]{}".contains(character);
    let mut tokens = Vec::new();
    let mut start = 0;
    for (at, separator) in text.match_indices(is_separator) {
        tokens.extend([&text[start..at], separator]);
        start = at + separator.len();
    }
    tokens.push(&text[start..]);
    tokens
}

/// Flags the tokens that the two do not have in common.
fn changes(before: &[&str], after: &[&str]) -> (Vec<bool>, Vec<bool>) {
    let (mut changed_before, mut changed_after) = (vec![false; before.len()], vec![false; after.len()]);
    for step in capture_diff_slices(Algorithm::Myers, before, after).iter().filter(|step| step.tag() != DiffTag::Equal)
    {
        changed_before[step.old_range()].fill(true);
        changed_after[step.new_range()].fill(true);
    }
    (changed_before, changed_after)
}

fn spans(tokens: &[&str], changed: &[bool]) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let joins_changes = *token == " " && at > 0 && changed[at - 1] && changed.get(at + 1) == Some(&true);
        // Marks stay within a line, so that each line can be read by itself.
        let changed = (changed[at] || joins_changes) && *token != "\n";
        match spans.last_mut() {
            Some(span) if span.changed == changed => span.text += token,
            _ => spans.push(Span { text: (*token).to_owned(), changed }),
        }
    }
    spans.iter_mut().filter(|span| !span.changed).for_each(|span| drop_middle(&mut span.text));
    spans
}

fn drop_middle(text: &mut String) {
    let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    if starts.len() > 3 * CONTEXT {
        let (from, to) = (starts[CONTEXT], starts[starts.len() - CONTEXT]);
        let whole_words = text[..from].rfind(' ').unwrap_or(from)..text[to..].find(' ').map_or(to, |at| to + at + 1);
        text.replace_range(whole_words, " … ");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::layout::without_colour;

    fn marked(before: &str, after: &str) -> [String; 2] {
        Difference::between(before, after).marked().map(|(_, text)| without_colour(&text))
    }

    #[test]
    fn only_the_words_that_differ_are_marked() {
        assert_eq!(
            marked("dial 10.0.0.1:443 failed, id=\"a1\"", "dial 10.0.0.2:443 failed, id=\"b2\""),
            ["dial [-10.0.0.1:443-] failed, id=\"[-a1-]\"", "dial {+10.0.0.2:443+} failed, id=\"{+b2+}\""]
        );
        assert_eq!(marked("same", "same"), ["same", "same"]);
        assert_eq!(marked("", "new words"), ["", "{+new words+}"]);
    }

    #[test]
    fn a_moved_line_is_marked_whole() {
        assert_eq!(
            marked("needs:\nget pods\nlist jobs\nget nodes", "needs:\nlist jobs\nget nodes\nget pods"),
            ["needs:\n[-get pods-]\nlist jobs\nget nodes", "needs:\nlist jobs\nget nodes\n{+get pods+}"]
        );
    }

    #[test]
    fn a_change_deep_in_a_long_sample_stays_in_sight() {
        let filler = "é ".repeat(5000);
        let [before, _] = marked(&format!("{filler}old {filler}"), &format!("{filler}new {filler}"));
        assert!(before.contains("[-old-]") && before.chars().count() < 300, "{before}");
    }
}
