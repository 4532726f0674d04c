//! Tells wrapping from log records that end where no program would end them.

use super::{NARROWEST_WINDOW, Wrap, fills, first_word, is_frame, is_stray, leaves_no_room, width};
use crate::parse::{Format, lines, starts_anew};

/// Mail and chat wrap well before this. Beyond it, a message of two lines is the likelier explanation.
const WIDEST_PAGE: usize = 160;
const LEAST_BREAKS: usize = 5;

fn has_words(line: &str) -> bool {
    line.trim().contains(' ')
}

/// From the first record to the last, unless one is too wide to have been wrapped. Prose has a width of its own.
pub fn narrow_records(text: &str) -> Option<&str> {
    let mut offsets = Vec::new();
    for line in lines(text).filter(|line| starts_anew(line)) {
        if line.chars().count() > WIDEST_PAGE && has_words(line) {
            return None;
        }
        offsets.push(line.as_ptr().addr() - text.as_ptr().addr());
    }
    Some(&text[*offsets.first()?..*offsets.last()?])
}

/// In wrapped text, the first line of a record goes on in the next only if that would not have fitted.
pub fn find(text: &str, format: Format) -> Option<Wrap> {
    // A word that is wider than the page may have been left whole.
    let with_words =
        lines(text).filter(|line| has_words(line)).map(width).max().filter(|width| *width >= NARROWEST_WINDOW);
    let column = with_words
        .or_else(|| lines(text).map(width).max())
        .filter(|width| (NARROWEST_WINDOW..=WIDEST_PAGE).contains(width))?;
    let body: Vec<&str> = lines(text).chain([""]).collect();
    let strays = body
        .array_windows::<3>()
        .filter(|[line, next, after]| is_stray(line, next, format) && !starts_anew(next) && !is_frame(next, after));
    let (breaks, others): (Vec<&[&str; 3]>, Vec<_>) =
        strays.partition(|[line, next, _]| leaves_no_room(line, next, column));
    let of_records = |strays: &[&[&str; 3]]| strays.iter().filter(|[line, ..]| starts_anew(line)).count();
    let torn = breaks.iter().filter(|[line, next, _]| is_torn(line, next, column)).count();
    let is_wrapped =
        of_records(&breaks) >= LEAST_BREAKS.max(of_records(&others) * 3) && torn >= LEAST_BREAKS.max(breaks.len() / 4);
    let firsts = Vec::from_iter(breaks.iter().filter(|[line, ..]| starts_anew(line)).map(|[line, ..]| *line));
    let longest = lines(text).map(|line| line.chars().count()).max()?;
    let is_at_one_column = firsts.iter().filter(|line| fills(line, longest)).count() * 10 >= firsts.len() * 9
        && !breaks.iter().all(|[line, ..]| line.ends_with(' '));
    is_wrapped.then_some(if is_at_one_column { Wrap::At(longest) } else { Wrap::Before(column) })
}

/// Records of one width, with other output between them, look wrapped too. But no program ends a line like this.
fn is_torn(line: &str, next: &str, column: usize) -> bool {
    let count = |mark: char| line.replace("\\\"", "").matches(mark).count();
    line.ends_with(' ')
        || count('"') % 2 == 1
        || count('{') > count('}')
        || (first_word(next).ends_with(']') && first_word(next).contains(".go:"))
        || (line.contains('=') && first_word(next).contains("=\""))
        || (!starts_anew(line) && width(line) * 10 >= column * 9)
}
