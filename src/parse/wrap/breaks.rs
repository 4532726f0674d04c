//! Tells wrapped text from lines that a program ended: most lines that fill the page go on, and some are torn.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::joint::{Wrap, can_continue, fills, first_word, is_stray, leaves_no_room, width};
use crate::parse::start::{starts_anew, starts_table};
use crate::parse::table::{age, cells};
use crate::parse::{Format, Text, is_yaml_key, lines};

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
    let offset = |line: &str| text.offset_of(line);
    let is_record = |line: &&str| matches!(format, Format::Lines { .. }) && starts_anew(line);
    // Prose around a log has a width of its own.
    let records = || Some(&text[offset(lines(text).find(is_record)?)..offset(text.rsplit('\n').find(is_record)?)]);
    records().and_then(|records| find_in(records, format)).or_else(|| find_in(text, format))
}

fn find_in(text: &str, format: Format) -> Option<Wrap> {
    let Widths { edge, is_window, page } = Widths::of(text, format)?;
    // Each line is judged with the two after it.
    let all = Vec::from_iter(lines(text).chain(["", ""]));
    page.and_then(|page| Breaks::between_words(&all, edge, page, format).wrap(edge, page, format))
        .or_else(|| (is_window && is_torn_at(&all, edge, format)).then_some(Wrap::At(edge)))
}

/// The columns at which a text may have been broken.
struct Widths {
    /// Where the longest lines end.
    edge: usize,
    /// Enough lines end just there for it to be a terminal's.
    is_window: bool,
    /// The width for breaks between words, if the text is narrow enough for that.
    page: Option<usize>,
}

impl Widths {
    /// `None` if there are no such columns.
    fn of(text: &str, format: Format) -> Option<Widths> {
        let mut longest = 0;
        for line in lines(text) {
            if line.len() > longest.min(WIDEST_WINDOW) {
                let length = line.chars().count();
                if length > WIDEST_WINDOW && has_words(line) {
                    return None;
                }
                longest = longest.max(length);
            }
        }
        let is_document = matches!(format, Format::Yaml | Format::Json { .. });
        // A word that is wider than the page may have been left whole.
        let page = lines(text).take_while(|_| !is_document).filter(|line| has_words(line)).map(width).max();
        let page = page.filter(|page| *page >= NARROWEST).unwrap_or(longest);
        let full_lines = |column: usize| lines(text).filter(|line| fills(line, column)).count();
        // Where tabs count as they show, no full line need have as many characters as there are columns.
        let edge = if page > longest && full_lines(page) > full_lines(longest) { page } else { longest };
        // In a document one is enough, since little can begin a line there.
        let is_window = edge <= WIDEST_WINDOW && full_lines(edge) > usize::from(!is_document);
        let page = (page <= WIDEST_PAGE && !is_document).then_some(page);
        (longest >= NARROWEST && (is_window || page.is_some())).then_some(Widths { edge, is_window, page })
    }
}

/// Most lines that reach the edge go on in the next, and one at least is torn in the middle of a token.
fn is_torn_at(all: &[&str], edge: usize, format: Format) -> bool {
    let is_table = matches!(format, Format::Table { .. });
    // A loop repeats its longest line too. What follows that opens as other lines do.
    let after_short = all.array_windows().filter(|[line, _]| !fills(line, edge)).map(|[_, next]| *next);
    let openers = LazyCell::new(|| HashSet::<&str>::from_iter(after_short.chain([all[0]]).map(first_word)));
    let (mut made, mut missed, mut is_torn) = (0, 0, false);
    for &[line, next, after] in all.array_windows().filter(|[line, _, _]| fills(line, edge)) {
        if can_continue(line, next, format) && (is_table || !next.starts_with("  ")) {
            made += 1;
            let is_known_start = openers.contains(first_word(next)) || is_frame(next, after);
            is_torn |= tears_a_token(line, next, format, is_known_start);
        } else {
            missed += 1;
        }
    }
    // A table's rows have few widths, so many may happen to be just as wide as the window.
    is_torn && made >= missed * if is_table { 1 } else { 3 }
}

/// What became of the places where wrapping between words would break a line.
#[derive(Default)]
struct Breaks {
    /// First lines of a record or row that go on in a stray line, and those that had room for its first word.
    made: usize,
    missed: usize,
    /// Breaks that no program makes.
    torn: usize,
    /// Breaks in a log that differ from all earlier ones both in their column and in the word that follows.
    varied: usize,
    /// Breaks before the edge, those of them after a space, and breaks in the middle of a word that follows others.
    early: usize,
    at_spaces: usize,
    in_words: usize,
}

impl Breaks {
    fn between_words(all: &[&str], edge: usize, page: usize, format: Format) -> Breaks {
        let is_table = matches!(format, Format::Table { .. });
        let mut breaks = Breaks::default();
        let (mut next_words, mut columns, mut was_broken) = (HashSet::new(), HashSet::new(), false);
        for (at, &[line, next]) in all.array_windows().enumerate() {
            let is_stray = is_stray(line, next, format) && !stands_alone(line, &all[at + 1..], format);
            let is_first =
                is_stray && if is_table { !was_broken && cells(line).count() > 1 } else { starts_anew(line) };
            let splits_row = is_table && is_first && cells(next).count() > 1;
            was_broken = is_stray && (leaves_no_room(line, next, page) || splits_row);
            if !was_broken {
                breaks.missed += usize::from(is_first);
                continue;
            }
            let (is_full, parts_members) = (fills(line, edge), parts_members(line, next));
            if is_first || parts_members {
                breaks.made += 1;
                breaks.early += usize::from(!is_full);
            }
            breaks.at_spaces += usize::from(!is_full && line.ends_with(' ') && (is_first || !is_table));
            breaks.in_words += usize::from(is_full && !line.ends_with(' ') && line.contains(' '));
            // A few messages of two lines may come again and again. Wrapping breaks all the others too.
            let is_new = is_first && next_words.insert(first_word(next));
            breaks.varied += usize::from(is_new && !is_table && columns.insert(width(line)));
            breaks.torn +=
                usize::from((is_new && is_table) || parts_members || tears_a_phrase(line, next, page, format));
        }
        breaks
    }

    fn wrap(&self, edge: usize, page: usize, format: Format) -> Option<Wrap> {
        let is_usual = self.made >= LEAST_BREAKS.max(self.missed * 3);
        let is_telling = match format {
            Format::Table { .. } => self.torn >= LEAST_TORN_ROWS,
            _ => self.torn >= LEAST_BREAKS.max(self.made / 4) || self.varied >= LEAST_BREAKS,
        };
        let is_ragged = self.early * 10 > self.made || (self.in_words == 0 && self.at_spaces > 0);
        (is_usual && is_telling).then_some(if is_ragged { Wrap::Before(page) } else { Wrap::At(edge) })
    }
}

/// The first of `rest` looks stray, but is no part of `line`.
fn stands_alone(line: &str, rest: &[&str], format: Format) -> bool {
    let next = rest[0];
    match format {
        Format::Table { .. } => {
            end_alike(line, next) || rest.iter().take(TITLE_LINES + 1).any(|line| starts_table(line))
        }
        // An object inside another is no record.
        _ => (starts_anew(next) && !leaves_object_open(line)) || rest.get(1).is_some_and(|after| is_frame(next, after)),
    }
}

/// A program that spreads JSON over lines indents its members.
fn parts_members(line: &str, next: &str) -> bool {
    line.contains("\": ") && line.trim_end().ends_with([',', ':']) && next.starts_with(['"', '{'])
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
    line.ends_with(' ')
        || match format {
            Format::Table { columns } => (2..columns).contains(&cells(line).count()),
            _ => {
                line.replace("\\\"", "").matches('"').count() % 2 == 1
                    || leaves_object_open(line)
                    || (first_word(next).ends_with(']') && first_word(next).contains(".go:"))
                    || (line.contains('=') && first_word(next).contains("=\""))
                    || (!starts_anew(line) && width(line) * 10 >= page * 9)
            }
        }
}

fn leaves_object_open(line: &str) -> bool {
    line.matches('{').count() > line.matches('}').count()
}

/// Two rows with many blank cells still end in the same column, or each in its age.
fn end_alike(line: &str, next: &str) -> bool {
    let [a, b] = [line, next].map(|line| {
        let last = cells(line).last().unwrap_or(line);
        (line.offset_of(last), last != "0" && age(last).is_some())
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
