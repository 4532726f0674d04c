//! Removes what terminals, editors and crashes add to text.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr3};

const ESCAPE: u8 = 0x1b;
const NO_BREAK_SPACE: &str = "\u{a0}";

/// The block as text without colour codes, carriage returns, NULs and no-break spaces.
pub fn clean(bytes: &[u8]) -> Cow<'_, str> {
    clean_text(simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed))
}

pub fn clean_text(mut text: Cow<'_, str>) -> Cow<'_, str> {
    if memchr3(ESCAPE, b'\r', 0, text.as_bytes()).is_some() {
        let mut plain = String::with_capacity(text.len());
        for line in super::lines(&text) {
            match memchr(ESCAPE, line.as_bytes()) {
                Some(_) => plain.extend(anstream::adapter::strip_str(line.trim_end_matches('\r'))),
                None if memchr(0, line.as_bytes()).is_some() => plain.extend(line.trim_end_matches('\r').split('\0')),
                None => plain.push_str(line.trim_end_matches('\r')),
            }
            plain.push('\n');
        }
        if !text.ends_with('\n') {
            plain.pop();
        }
        text = Cow::Owned(plain);
    }
    // go-cmp picks these at random for its margins, and so do chat and mail programs.
    let starts = memchr_iter(NO_BREAK_SPACE.as_bytes()[0], text.as_bytes());
    let (mut plain, mut copied) = (String::new(), 0);
    for at in starts.filter(|at| text[*at..].starts_with(NO_BREAK_SPACE)) {
        plain.reserve(text.len() - copied);
        plain.extend([&text[copied..at], " "]);
        copied = at + NO_BREAK_SPACE.len();
    }
    if copied == 0 { text } else { Cow::Owned(plain + &text[copied..]) }
}
