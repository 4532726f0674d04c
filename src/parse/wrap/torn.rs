//! Tells wrapping from log records that end where no program would end them.

use super::joint::{
    LEAST_BREAKS, WIDEST_PAGE, Wrap, fills, first_word, has_words, is_frame, is_stray, leaves_no_room, page_width,
    width,
};
use crate::parse::{Format, lines, starts_anew};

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
    let column = page_width(text)?;
    let body: Vec<&str> = lines(text).chain([""]).collect();
    let strays = body
        .array_windows::<3>()
        .filter(|[line, next, after]| is_stray(line, next, format) && !starts_anew(next) && !is_frame(next, after));
    let (breaks, others): (Vec<&[&str; 3]>, Vec<_>) =
        strays.partition(|[line, next, _]| leaves_no_room(line, next, column));
    let firsts = Vec::from_iter(breaks.iter().map(|[line, ..]| *line).filter(|line| starts_anew(line)));
    let other_firsts = others.iter().filter(|[line, ..]| starts_anew(line)).count();
    let torn = breaks.iter().filter(|[line, next, _]| is_torn(line, next, column)).count();
    let in_json = breaks.iter().filter(|[line, next, _]| parts_members(line, next)).count();
    let enough = LEAST_BREAKS.max(breaks.len() / 4);
    let is_wrapped = (firsts.len() >= LEAST_BREAKS.max(other_firsts * 3) && torn >= enough) || in_json >= enough;
    let longest = lines(text).map(|line| line.chars().count()).max()?;
    let is_at_one_column = firsts.iter().filter(|line| fills(line, longest)).count() * 10 >= firsts.len() * 9
        && !breaks.iter().all(|[line, ..]| line.ends_with(' '))
        && !splits_only_long_words(&breaks, longest);
    is_wrapped.then_some(if is_at_one_column { Wrap::At(longest) } else { Wrap::Before(column) })
}

/// Where words are wider than the page, as in JSON, most lines are full. But none is cut after a space.
fn splits_only_long_words(breaks: &[&[&str; 3]], column: usize) -> bool {
    let lines = || breaks.iter().map(|[line, ..]| *line);
    lines().filter(|line| line.ends_with(' ') && !fills(line, column)).count() >= LEAST_BREAKS
        && lines().all(|line| line.ends_with(' ') || !line.contains(' ') || !fills(line, column))
}

/// The break is among the members of a JSON object. A program that spreads one over lines indents them.
fn parts_members(line: &str, next: &str) -> bool {
    let line = line.trim_end();
    line.contains("\": ") && line.ends_with([',', ':']) && (next.starts_with('"') || next.starts_with("{\""))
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
