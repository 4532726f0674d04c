//! Searches in short texts. The standard library prepares a table for each search, which costs more than the search.

use memchr::{memchr, memchr_iter};
use wide::u8x16;

/// One bit for each byte that is one of `needles`.
#[inline(always)]
fn hits<const N: usize>(chunk: &[u8; 16], needles: [u8; N]) -> u32 {
    let chunk = u8x16::from_array(*chunk);
    needles.iter().fold(u8x16::splat(0), |hits, needle| hits | chunk.simd_eq(u8x16::splat(*needle))).to_bitmask()
}

/// The first of `needles` from `at` on. Most searches end sooner than a call to `memchr` pays off.
#[inline(always)]
pub fn find_any<const N: usize>(bytes: &[u8], mut at: usize, needles: [u8; N]) -> Option<usize> {
    let hits = |chunk: &[u8; 16]| hits(chunk, needles);
    let far = at + 64;
    while let Some(chunk) = bytes.get(at..)?.first_chunk() {
        match hits(chunk) {
            0 if N == 1 && at == far => return memchr(needles[0], &bytes[at..]).map(|found| at + found),
            0 => at += 16,
            found => return Some(at + found.trailing_zeros() as usize),
        }
    }
    let Some(last) = bytes.last_chunk() else {
        return (at..bytes.len()).find(|at| needles.iter().any(|needle| bytes[*at] == *needle));
    };
    let found = hits(last) >> (at + 16 - bytes.len());
    (found != 0).then(|| at + found.trailing_zeros() as usize)
}

pub trait Text {
    /// Like `split_once`, for a separator of several bytes.
    fn cut(&self, separator: &str) -> Option<(&str, &str)>;
    /// Like `split_once`, for an ASCII byte.
    fn cut_at(&self, separator: u8) -> Option<(&str, &str)>;
    /// Where a slice of this text begins in it.
    fn offset_of(&self, part: &str) -> usize;
}

impl Text for str {
    #[inline]
    fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.as_ptr().addr()
    }

    #[inline]
    fn cut_at(&self, separator: u8) -> Option<(&str, &str)> {
        find_any(self.as_bytes(), 0, [separator]).map(|at| (&self[..at], &self[at + 1..]))
    }

    #[inline]
    fn cut(&self, separator: &str) -> Option<(&str, &str)> {
        // Spaces are everywhere, so look for the first byte that is not one.
        let lead = separator.len() - separator.trim_start_matches(' ').len();
        let mut start = 0;
        loop {
            start = find_any(self.as_bytes(), start + lead, [separator.as_bytes()[lead]])? - lead;
            if self.as_bytes()[start..].starts_with(separator.as_bytes()) {
                return Some((&self[..start], &self[start + separator.len()..]));
            }
            start += 1;
        }
    }
}

/// The lines of `text`, without their newlines.
#[inline]
pub fn lines(text: &str) -> Lines<'_> {
    Lines { text, start: 0, scanned: 0, newlines: 0 }
}

/// One scan of 64 bytes serves all the short lines in them.
pub struct Lines<'a> {
    text: &'a str,
    start: usize,
    scanned: usize,
    /// One bit for each newline in the latest 64 bytes that is still to come.
    newlines: u64,
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a str;

    #[inline(always)]
    fn next(&mut self) -> Option<&'a str> {
        while self.newlines == 0 && self.scanned < self.text.len() {
            let rest = &self.text.as_bytes()[self.scanned..];
            self.newlines = rest.first_chunk().map_or_else(|| newlines_in_tail(rest), newlines_in);
            self.scanned += 64;
        }
        let end = match self.newlines {
            0 => (self.start < self.text.len()).then_some(self.text.len())?,
            newlines => self.scanned - 64 + newlines.trailing_zeros() as usize,
        };
        self.newlines &= self.newlines.wrapping_sub(1);
        Some(&self.text[std::mem::replace(&mut self.start, end + 1)..end])
    }
}

#[inline(always)]
fn newlines_in(chunk: &[u8; 64]) -> u64 {
    chunk.as_chunks().0.iter().rfold(0, |all, quarter| all << 16 | u64::from(hits(quarter, [b'\n'])))
}

#[inline(never)]
fn newlines_in_tail(tail: &[u8]) -> u64 {
    let mut padded = [0; 64];
    padded[..tail.len()].copy_from_slice(tail);
    newlines_in(&padded)
}

/// The start of `text`, of at most so many bytes.
#[inline]
pub fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// The start of a longer text, up to its last whole word if that ends in the second half, and a mark.
pub fn with_ellipsis(start: &str) -> String {
    match start.rfind(char::is_whitespace).filter(|space| *space >= start.len() / 2) {
        Some(space) => format!("{} …", start[..space].trim_end()),
        None => format!("{start}…"),
    }
}

/// What [`clip`] left of a text, marked as cut if it fills its `bytes`.
pub fn mark_if_clipped(text: &str, bytes: usize) -> String {
    if text.len() + char::MAX.len_utf8() > bytes { with_ellipsis(text) } else { text.to_owned() }
}

#[inline]
pub fn first_line(text: &str) -> &str {
    text.cut_at(b'\n').map_or(text, |(line, _)| line)
}

/// Appends each line that has a joint to the one before it. Blank lines stand in for them, to keep line numbers true,
/// and stay behind the whole line if it is joined again.
pub fn join_lines<'a>(lines: impl Iterator<Item = (&'a str, Option<&'a str>)>) -> String {
    let mut text = String::new();
    let mut newlines = 0;
    for (line, joint) in lines {
        match joint.filter(|_| newlines > 0) {
            Some(joint) => text.push_str(joint),
            None => text.extend(std::iter::repeat_n('\n', std::mem::take(&mut newlines))),
        }
        text.push_str(line);
        newlines += 1;
    }
    text.extend(std::iter::repeat_n('\n', newlines));
    text
}

pub fn count_lines(text: &str) -> u64 {
    memchr_iter(b'\n', text.as_bytes()).count() as u64
}

/// True at each byte that belongs to the set.
pub type ByteSet = [bool; 256];

/// Each range is given by its first and last byte.
pub const fn byte_set(mut ranges: &[&[u8; 2]]) -> ByteSet {
    let mut set = [false; 256];
    while let [[first, last], rest @ ..] = ranges {
        let mut byte = *first as usize;
        while byte <= *last as usize {
            set[byte] = true;
            byte += 1;
        }
        ranges = rest;
    }
    set
}
