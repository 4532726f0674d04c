//! Tells wrapped text from lines that a program ended: most lines that fill the page go on, and some are torn.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::joint::{Wrap, can_continue, fills, first_word, is_stray, leaves_no_room, width};
use crate::parse::start::{starts_anew, starts_table};
use crate::parse::table::{age, cells};
use crate::parse::{Format, is_yaml_key, lines};

const NARROWEST: usize = 40;
const WIDEST_WINDOW: usize = 500;
/// Mail and chat wrap well before this. Beyond it, a message of two lines is the likelier explanation.
const WIDEST_PAGE: usize = 160;
/// No single break between words is certain, so it takes this many.
const LEAST_BREAKS: usize = 5;
const LEAST_TORN_ROWS: usize = 3;
/// A loop that polls may print so many lines, such as a date, above each header.
const TITLE_LINES: usize = 3;

pub fn find(text: &str, format: Format) -> Option<Wrap> {
    let offset = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
    let is_record = |line: &&str| matches!(format, Format::Lines { .. }) && starts_anew(line);
    // Prose around a log has a width of its own.
    let records = || Some(&text[offset(lines(text).find(is_record)?)..offset(text.rsplit('\n').find(is_record)?)]);
    records().and_then(|records| find_in(records, format)).or_else(|| find_in(text, format))
}

fn find_in(text: &str, format: Format) -> Option<Wrap> {
    let mut longest = 0;
    for line in lines(text) {
        longest = if line.len() > longest { longest.max(line.chars().count()) } else { longest };
        (line.len() <= WIDEST_WINDOW || !has_words(line) || line.chars().count() <= WIDEST_WINDOW).then_some(())?;
    }
    let (is_table, is_document) =
        (matches!(format, Format::Table { .. }), matches!(format, Format::Yaml | Format::Json { .. }));
    // A word that is wider than the page may have been left whole.
    let page = lines(text).take_while(|_| !is_document).filter(|line| has_words(line)).map(width).max();
    let page = page.filter(|page| *page >= NARROWEST).unwrap_or(longest);
    let is_page = page <= WIDEST_PAGE && !is_document;
    // In a document one is enough, since little can begin a line there.
    let is_window =
        longest <= WIDEST_WINDOW && lines(text).filter(|line| fills(line, longest)).count() > usize::from(!is_document);
    (longest >= NARROWEST && (is_page || is_window)).then_some(())?;
    let all = Vec::from_iter(lines(text).chain(["", ""]));
    // A loop repeats its longest line too. What follows that opens as other lines do.
    let after_short = all.array_windows().filter(|[line, _]| !fills(line, longest)).map(|[_, next]| *next);
    let openers = LazyCell::new(|| {
        HashSet::<&str>::from_iter(after_short.chain([all[0]]).map(first_word).filter(|word| !word.is_empty()))
    });

    let (mut at_edge, mut between) = (Breaks::default(), Breaks::default());
    let (mut is_rest, mut continuations) = (false, HashSet::new());
    // Breaks before the edge, those of them after a space, and breaks in the middle of a word that follows others.
    let (mut early, mut at_spaces, mut in_words) = (0, 0, 0);
    for (at, &[line, next, after]) in all.array_windows().enumerate() {
        let is_full = fills(line, longest);
        if is_full {
            let goes_on = can_continue(line, next, format) && (is_table || !next.starts_with("  "));
            let is_known = !is_document && (openers.contains(first_word(next)) || is_frame(next, after));
            at_edge.count(goes_on, goes_on && tears_a_token(line, next, format, is_known));
        }
        let is_title = || all[at + 1..].iter().take(TITLE_LINES + 1).any(|line| starts_table(line));
        let is_own_line =
            || if is_table { end_alike(line, next) || is_title() } else { starts_anew(next) || is_frame(next, after) };
        let is_stray = is_page && is_stray(line, next, format) && !is_own_line();
        let is_first = is_stray && if is_table { !is_rest && cells(line).count() > 1 } else { starts_anew(line) };
        is_rest = is_stray && (leaves_no_room(line, next, page) || (is_table && is_first && cells(next).count() > 1));
        // A program that spreads JSON over lines indents its members.
        let parts_members =
            is_rest && line.contains("\": ") && line.trim_end().ends_with([',', ':']) && next.starts_with(['"', '{']);
        if is_first || parts_members {
            between.count(is_rest, false);
            early += usize::from(is_rest && !is_full);
        }
        if is_rest {
            at_spaces += usize::from(!is_full && line.ends_with(' ') && (is_first || !is_table));
            in_words += usize::from(is_full && !line.ends_with(' ') && line.contains(' '));
            // A few messages of two lines may come again and again. Wrapping breaks all the others too.
            let is_new = is_table && is_first && continuations.insert(first_word(next));
            between.torn += usize::from(is_new || parts_members || tears_a_phrase(line, next, page, format));
        }
    }
    let is_broken = between.made >= LEAST_BREAKS.max(between.missed * 3)
        && between.torn >= if is_table { LEAST_TORN_ROWS } else { LEAST_BREAKS.max(between.made / 4) };
    let is_ragged = early * 10 > between.made || (in_words == 0 && at_spaces > 0);
    // A table's rows have few widths, so many may happen to be just as wide as the window.
    let is_at_edge = is_window && at_edge.torn > 0 && at_edge.made >= at_edge.missed * if is_table { 1 } else { 3 };
    if is_broken && is_ragged {
        Some(Wrap::Before(page))
    } else {
        (is_at_edge || is_broken).then_some(Wrap::At(longest))
    }
}

/// Of the places where wrapping would break a line.
#[derive(Default)]
struct Breaks {
    made: usize,
    missed: usize,
    torn: usize,
}

impl Breaks {
    fn count(&mut self, goes_on: bool, is_torn: bool) {
        *(if goes_on { &mut self.made } else { &mut self.missed }) += 1;
        self.torn += usize::from(is_torn);
    }
}

fn tears_a_token(line: &str, next: &str, format: Format, is_known_start: bool) -> bool {
    let breaks_word = line.ends_with(|c: char| c.is_ascii_alphanumeric())
        && next.starts_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit())
        && !is_yaml_key(next);
    match format {
        Format::Table { .. } => cells(line).count() > 2 && !next.is_empty(),
        Format::Json { .. } => line.starts_with(' ') && next.starts_with(|c| c != '}'),
        Format::Yaml => {
            breaks_word
                || (line.starts_with(' ')
                    && !next.is_empty()
                    && !next.starts_with(['-', '#', ' '])
                    && !next.contains(':'))
        }
        _ => (line.starts_with("{\"") && !line.trim_end().ends_with('}')) || (breaks_word && !is_known_start),
    }
}

/// Records of one width, with other output between them, look wrapped too. But no program ends a line like this.
fn tears_a_phrase(line: &str, next: &str, page: usize, format: Format) -> bool {
    let count = |mark: char| line.replace("\\\"", "").matches(mark).count();
    line.ends_with(' ')
        || match format {
            Format::Table { columns } => (2..columns).contains(&cells(line).count()),
            _ => {
                count('"') % 2 == 1
                    || count('{') > count('}')
                    || (first_word(next).ends_with(']') && first_word(next).contains(".go:"))
                    || (line.contains('=') && first_word(next).contains("=\""))
                    || (!starts_anew(line) && width(line) * 10 >= page * 9)
            }
        }
}

/// Two rows with many blank cells still end in the same column, or each in its age.
fn end_alike(line: &str, next: &str) -> bool {
    let [a, b] = [line, next].map(|line| {
        let last = cells(line).last().unwrap_or(line);
        (last.as_ptr().addr() - line.as_ptr().addr(), last != "0" && age(last).is_some())
    });
    a.0 == b.0 || (a.1 && b.1)
}

/// A Go stack frame is a function's name, and then its file on an indented line.
fn is_frame(line: &str, next: &str) -> bool {
    !line.contains(' ') && next.starts_with([' ', '\t']) && next.contains(".go:")
}

fn has_words(line: &str) -> bool {
    line.trim().contains(' ')
}
