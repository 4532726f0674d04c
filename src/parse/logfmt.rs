//! `key=value` pairs, as logrus, slog and structured klog write them.

use super::fields::{Field, Form, nested_end, split_quoted};
use super::{Text, find_any};

/// Reads pairs to the end of the line, and on through any `key=<` block.
pub fn read<'a>(text: &'a str, mut visit: impl FnMut(Field<'a>)) {
    let mut rest = text;
    while let Some((key, value)) = split_key(&rest[rest.bytes().take_while(|byte| *byte == b' ').count()..]) {
        let (raw, form, after) = split_value(value);
        visit(Field { key, raw, form });
        rest = after;
    }
}

/// klog's keys may hold spaces, and slog and the old klogr quote theirs.
#[inline(always)]
fn split_key(text: &str) -> Option<(&str, &str)> {
    if let Some((key, rest)) = split_quoted(text) {
        return Some((key, rest.strip_prefix('=')?));
    }
    let end = find_any(text.as_bytes(), 0, [b'=', b'\n'])?;
    Some((&text[..end], text[end..].strip_prefix('=')?))
}

#[inline(always)]
fn split_value(text: &str) -> (&str, Form, &str) {
    if let Some((raw, rest)) = split_quoted(text) {
        return (raw, Form::Quoted, rest);
    }
    if let Some(block) = text.strip_prefix('<').and_then(|rest| rest.trim_start_matches(' ').strip_prefix('\n')) {
        // logcli trims each line.
        let (raw, rest) = block.cut("\n >").or_else(|| block.cut("\n>")).unwrap_or((block, ""));
        return (raw, Form::Block, rest);
    }
    let (end, form) = match text.as_bytes() {
        [b'{' | b'[', ..] | [b'&', b'{', ..] => (nested_end(text.as_bytes(), 0), Form::Nested),
        bytes => (find_any(bytes, 0, [b' ', b'\n']).unwrap_or(text.len()), Form::Bare),
    };
    (&text[..end], form, &text[end..])
}
