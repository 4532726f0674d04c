//! Searches in short texts. The standard library prepares a table for each search, which costs more than the search.

use memchr::{memchr, memchr_iter};

pub trait Text {
    /// Like `split_once`, for a separator of several bytes.
    fn cut(&self, separator: &str) -> Option<(&str, &str)>;
    /// Like `split_once`, for an ASCII byte.
    fn cut_at(&self, separator: u8) -> Option<(&str, &str)>;
}

impl Text for str {
    #[inline]
    fn cut_at(&self, separator: u8) -> Option<(&str, &str)> {
        memchr(separator, self.as_bytes()).map(|at| (&self[..at], &self[at + 1..]))
    }

    #[inline]
    fn cut(&self, separator: &str) -> Option<(&str, &str)> {
        // Spaces are everywhere, so look for the first byte that is not one.
        let lead = separator.len() - separator.trim_start_matches(' ').len();
        let mut starts = memchr_iter(separator.as_bytes()[lead], self.as_bytes()).filter_map(|at| at.checked_sub(lead));
        let start = starts.find(|start| self.as_bytes()[*start..].starts_with(separator.as_bytes()))?;
        Some((&self[..start], &self[start + separator.len()..]))
    }
}

/// The lines of `text`, without their newlines.
#[inline]
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let mut ends = memchr_iter(b'\n', text.as_bytes());
    std::iter::from_fn(move || {
        let end = ends.next().or((start < text.len()).then_some(text.len()))?;
        let line = &text[start..end];
        start = end + 1;
        Some(line)
    })
}

#[inline]
pub fn first_line(text: &str) -> &str {
    memchr(b'\n', text.as_bytes()).map_or(text, |end| &text[..end])
}

/// Appends each line that is marked to the one before it. Blank lines stand in for them, to keep line numbers true.
pub fn join_lines<'a>(lines: impl Iterator<Item = (&'a str, bool)>) -> String {
    let mut text = String::new();
    let mut joined = 0;
    for (line, is_continued) in lines {
        if is_continued && text.pop().is_some() {
            joined += 1;
        } else {
            text.extend(std::iter::repeat_n('\n', std::mem::take(&mut joined)));
        }
        text.extend([line, "\n"]);
    }
    text.extend(std::iter::repeat_n('\n', joined));
    text
}

pub fn count_lines(text: &str) -> u64 {
    memchr_iter(b'\n', text.as_bytes()).count() as u64
}

/// `a == b`, for texts that are often both empty. An empty text points at no memory, and glibc's AVX-512 `memcmp`
/// takes hundreds of cycles to find that out.
#[inline]
pub fn same(a: &str, b: &str) -> bool {
    a.len() == b.len() && (a.is_empty() || a == b)
}
