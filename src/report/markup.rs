//! Markdown's building blocks: they keep text from the input inert, and a page within a tracker's limit.

use crate::normalize::message::one_line;

/// The most that a Jira field holds. Lengths are taken in bytes, which no way of counting characters exceeds.
pub const LIMIT: usize = 32_767;

/// Prose on one line, for a paragraph, a list item or a [`row`].
pub fn text(text: &str) -> String {
    let words = text.split_whitespace().enumerate().map(|(index, word)| {
        // Trackers link addresses, mentions and issue numbers even when they are escaped.
        let is_linkable = word.contains(['@', '#']) || word.contains("://") || word.to_lowercase().contains("www.");
        let opens_list = index == 0
            && (word.starts_with(['-', '+', '=']) || word.trim_end_matches(['.', ')']).len() < word.len())
            && !word.contains(char::is_alphabetic);
        if is_linkable || opens_list { code(word) } else { escape(word) }
    });
    words.collect::<Vec<_>>().join(" ")
}

fn escape(word: &str) -> String {
    let backslash = |character: char| "\\`*_[]<>&~$".contains(character).then_some('\\');
    word.chars().flat_map(|character| backslash(character).into_iter().chain([character])).collect()
}

/// A code span on one line.
pub fn code(text: &str) -> String {
    let text = one_line(text);
    let ticks = backticks_around(&text, 1);
    let pad = if text.is_empty() || ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A fenced code block.
pub fn block(language: &str, text: &str) -> String {
    let fence = backticks_around(text, 3);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

fn backticks_around(text: &str, at_least: usize) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(at_least.max(longest_run + 1))
}

/// A table's header and the rule below it. The columns at the indexes in `numeric` are aligned to the right.
pub fn header(titles: &[&str], numeric: &[usize]) -> String {
    let rules: Vec<_> = (0..titles.len()).map(|index| if numeric.contains(&index) { "--:" } else { "---" }).collect();
    row(titles) + &row(&rules)
}

/// A table row, from cells that [`text`] or [`code`] made.
pub fn row(cells: &[impl AsRef<str>]) -> String {
    cells.iter().map(|cell| format!("| {} ", cell.as_ref().replace('|', "\\|"))).collect::<String>() + "|\n"
}

/// The leading `items` that fit in `room` bytes. If some do not, `left_out` says so, given their number.
pub fn fit(items: impl ExactSizeIterator<Item = String>, room: usize, left_out: impl Fn(usize) -> String) -> String {
    let total = items.len();
    let notice_room = left_out(total).len();
    let mut out = String::new();
    for (shown, item) in items.enumerate() {
        let reserve = if shown + 1 == total { 0 } else { notice_room };
        if out.len() + item.len() + reserve > room {
            return out + &left_out(total - shown);
        }
        out += &item;
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_links_and_mentions_stay_text() {
        assert_eq!(text("<b>a</b>\n[x](y) *z*"), r"\<b\>a\</b\> \[x\](y) \*z\*");
        assert_eq!(text("ask @admin at https://example.com"), "ask `@admin` at `https://example.com`");
        assert_eq!(text("# title"), "`#` title");
        assert_eq!(text("1. first"), "`1.` first");
        assert_eq!(text("3 loops - no more."), "3 loops - no more.");
    }

    #[test]
    fn code_cannot_be_closed_from_inside() {
        assert_eq!(code("a``b`"), "``` a``b` ```");
        assert_eq!(block("", "```\nx"), "````\n```\nx\n````\n");
        assert_eq!(row(&[code("a|b")]), "| `a\\|b` |\n");
    }

    #[test]
    fn fit_stays_within_its_room_and_counts_the_rest() {
        let fitted =
            |room| fit(["aaaa", "bbbb", "cccc"].map(String::from).into_iter(), room, |rest| format!("+{rest}"));
        assert_eq!([12, 11, 9, 2].map(fitted), ["aaaabbbbcccc", "aaaabbbb+1", "aaaa+2", "+3"]);
    }
}
