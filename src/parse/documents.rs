//! Finds the objects in YAML and indented JSON by the way kubectl prints them, without parsing.
//!
//! Lists are split into their items, so that a list of any size streams and spreads over all cores.

use memchr::memmem;

use super::{Format, lines};

const YAML_DOCUMENT: &str = "\n---";
const YAML_ITEM: &str = "\n- ";
const JSON_DOCUMENT: &str = "\n{";

/// One object's text, or the frame of a list.
pub struct Piece<'a> {
    pub text: &'a str,
    pub is_list_item: bool,
    /// Lines before it in the block.
    pub lines_before: u64,
    /// Nothing follows it in the block.
    pub is_last: bool,
}

impl Piece<'_> {
    /// The value of a key on a line of its own, `depth` levels inside the object. Quotes are dropped.
    pub fn peek(&self, format: Format, depth: usize, key: &str) -> Option<&str> {
        let item = usize::from(self.is_list_item);
        let indent = match format {
            Format::Json { indent, .. } => indent.len() * (depth + 1 + 2 * item) + 1,
            _ => 2 * (depth + item),
        };
        let may_match = |line: &&str| line.as_bytes().get(indent) == key.as_bytes().first();
        lines(self.text).filter(may_match).find_map(|line| {
            let rest = line.get(indent..)?.strip_prefix(key)?.trim_start_matches('"').strip_prefix(": ")?;
            line[..indent]
                .trim_start_matches([' ', '\t'])
                .trim_start_matches('"')
                .is_empty()
                .then(|| rest.trim_matches(['"', ',', ' ']))
        })
    }

    /// For the last item of a list: the list's end is missing.
    pub fn is_cut_off(&self, format: Format) -> bool {
        match format {
            Format::Json { indent, .. } => !self.text.contains(&["\n", indent, "]"].concat()),
            _ => !self.text.ends_with('\n') && lines(self.text).skip(1).all(|line| line.starts_with(' ')),
        }
    }
}

/// Where the last piece in `bytes` begins.
pub fn last_boundary(bytes: &[u8], format: Format) -> Option<usize> {
    let (document, item) = markers(format);
    let starts_piece = |rest: &[u8]| {
        rest.starts_with(document.as_bytes())
            || rest.strip_prefix(item.as_bytes()).is_some_and(|rest| is_item(rest, format))
    };
    memchr::memrchr_iter(b'\n', bytes).find(|at| starts_piece(&bytes[*at..])).map(|at| at + 1)
}

pub fn split(text: &str, format: Format) -> Vec<Piece<'_>> {
    let bytes = text.as_bytes();
    let (document, item) = markers(format);
    let starts_with_item = bytes.strip_prefix(&item.as_bytes()[1..]).is_some_and(|rest| is_item(rest, format));
    let items = memmem::find_iter(bytes, &item).filter(|at| is_item(&bytes[at + item.len()..], format));
    let mut starts: Vec<(usize, bool)> = items.map(|at| (at + 1, true)).collect();
    starts.extend(memmem::find_iter(bytes, document).map(|at| (at + 1, false)));
    starts.push((0, starts_with_item));
    starts.sort_unstable();

    let mut lines_before = 0;
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
    let pieces = starts.iter().zip(ends).map(|(&(start, is_list_item), end)| {
        let piece = Piece { text: &text[start..end], is_list_item, lines_before, is_last: end == text.len() };
        lines_before += super::count_lines(piece.text);
        piece
    });
    pieces.collect()
}

fn markers(format: Format) -> (&'static str, String) {
    match format {
        Format::Json { indent, .. } => (JSON_DOCUMENT, ["\n", indent, indent, "{"].concat()),
        _ => (YAML_DOCUMENT, YAML_ITEM.to_owned()),
    }
}

/// Keys come in a fixed order, so an item opens with one of a few that other lists at that depth do not.
/// In the typed lists of `kubectl cluster-info dump`, items have no `apiVersion`.
fn is_item(after_marker: &[u8], format: Format) -> bool {
    let start = if format == Format::Yaml { after_marker } else { after_marker.trim_ascii_start() };
    let key = start.strip_prefix(b"\"").unwrap_or(start);
    let opens_with =
        |name: &str| key.strip_prefix(name.as_bytes()).is_some_and(|rest| matches!(rest.first(), Some(b':' | b'"')));
    !matches!(format, Format::Json { has_lists: false, .. })
        && ["apiVersion", "action", "metadata", "count", "eventTime"].into_iter().any(opens_with)
}
