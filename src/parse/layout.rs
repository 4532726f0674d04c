//! Decides from its first bytes how a stream is laid out, and where it may be cut into blocks.

use std::borrow::Cow;

use memchr::memrchr;

use super::{documents, envelope, header, lines, table};

/// How many lines of prompt, title or prose may stand above a table or a document.
const PREAMBLE_LINES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Log records and one-line JSON, in any mix.
    Lines {
        stern_columns: usize,
    },
    Yaml,
    /// Indented JSON documents.
    Json,
    Table,
    /// Not text that could hold evidence.
    Foreign,
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub format: Format,
    /// The column at which a paste broke long lines.
    wrap: Option<usize>,
    /// The width of the indent or quote marks that a paste put before every line.
    margin: usize,
}

impl Layout {
    pub fn of(sample: &[u8]) -> Layout {
        let mut layout = Layout { format: Format::Foreign, wrap: None, margin: 0 };
        let text = super::clean(sample);
        if is_binary(&text) || text.trim_start().starts_with('<') {
            return layout;
        }
        layout.margin = margin(&text);
        let text = layout.restore(text);
        layout.format = format(&text);
        if matches!(layout.format, Format::Lines { stern_columns: 0 } | Format::Yaml | Format::Json) {
            layout.wrap = wrap_column(&text).map(|column| column + layout.margin);
        }
        layout
    }

    /// The end of the last line or document in `bytes` that is surely whole.
    pub fn cut(&self, bytes: &[u8]) -> Option<usize> {
        match self.format {
            Format::Yaml | Format::Json if self.margin > 0 => None,
            Format::Yaml | Format::Json => documents::last_boundary(bytes, self.format),
            _ => {
                let mut end = memrchr(b'\n', bytes)?;
                while let Some(column) = self.wrap {
                    let start = memrchr(b'\n', &bytes[..end]);
                    if end - start.map_or(0, |start| start + 1) < column {
                        break;
                    }
                    end = start?;
                }
                Some(end + 1)
            }
        }
    }

    /// Undoes a paste's margin and wrapping. Blank lines stand in for joined ones, to keep line numbers true.
    pub fn restore<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        if self.wrap.is_none() && self.margin == 0 {
            return text;
        }
        let mut restored = String::with_capacity(text.len());
        let (mut joined, mut was_full) = (0, false);
        for line in lines(&text) {
            let indent = line.bytes().take(self.margin).take_while(|byte| is_margin(*byte)).count();
            if was_full && !starts_anew(&line[indent..]) {
                restored.pop();
                joined += 1;
            } else {
                restored.extend(std::iter::repeat_n('\n', std::mem::take(&mut joined)));
            }
            restored.extend([&line[indent..], "\n"]);
            was_full = self.wrap == Some(line.chars().count());
        }
        restored.extend(std::iter::repeat_n('\n', joined));
        Cow::Owned(restored)
    }
}

fn is_binary(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(2048)];
    let odd = start.chars().filter(|&c| c == '\u{fffd}' || (c < ' ' && !matches!(c, '\n' | '\t' | '\r'))).count();
    odd > 16 && odd * 8 > start.len() / 2 && !lines(text).any(starts_record)
}

fn is_margin(byte: u8) -> bool {
    matches!(byte, b' ' | b'>' | b'\t')
}

/// The margin of the first line that starts a record or a document, if no such line has a smaller one.
fn margin(text: &str) -> usize {
    let width = |line: &str| line.bytes().take_while(|byte| is_margin(*byte)).count();
    let is_start =
        |line: &&str| starts_anew(&line[width(line)..]) || table::Header::parse(&line[width(line)..]).is_some();
    let mut widths = lines(text).take(PREAMBLE_LINES * 5).filter(is_start).map(width);
    let first = widths.next().filter(|first| *first > 0);
    first
        .filter(|first| lines(text).filter(|line| width(line) < *first && !line.trim().is_empty()).count() < 6)
        .unwrap_or(0)
}

fn starts_record(line: &str) -> bool {
    let (writer, line) = envelope::open(line, 0, 0);
    writer.is_some() || line.time.is_some() || header::parse(&line.text, false).is_some()
}

fn starts_yaml(line: &str) -> bool {
    ["apiVersion: ", "kind: ", "object:", "items:"].iter().any(|key| line.starts_with(key))
}

fn starts_anew(line: &str) -> bool {
    starts_record(line) || starts_yaml(line) || line == "{"
}

fn format(text: &str) -> Format {
    let mut stern_lines = [0; 4];
    for (index, line) in lines(text).enumerate() {
        if starts_yaml(line) {
            return Format::Yaml;
        } else if line.trim_end() == "{" {
            return Format::Json;
        } else if index < PREAMBLE_LINES && table::Header::parse(line).is_some() {
            return Format::Table;
        } else if starts_record(line) {
            break;
        }
        let is_stern = |columns: &usize| {
            envelope::stern(line, *columns)
                .is_some_and(|(_, rest)| starts_record(rest) || super::stamp::month_first(rest.as_bytes()).is_some())
        };
        if let Some(columns) = (2..=3).find(is_stern) {
            stern_lines[columns] += 1;
            if stern_lines[columns] == 3 {
                break;
            }
        }
    }
    Format::Lines { stern_columns: (2..=3).find(|columns| stern_lines[*columns] > 0).unwrap_or(0) }
}

/// A wrapped paste has many lines of exactly the greatest length, and some of them break inside a word.
fn wrap_column(text: &str) -> Option<usize> {
    const WIDEST_WINDOW: usize = 500;
    let widen = |widest: usize, line: &str| {
        Some(if line.len() > widest { widest.max(line.chars().count()) } else { widest })
            .filter(|widest| *widest <= WIDEST_WINDOW)
    };
    let column = lines(text).try_fold(0, widen).filter(|column| *column >= 40)?;
    let (mut full, mut continued, mut mid_word) = (0, 0, 0);
    let mut before = "";
    for (line, next) in
        lines(text).map(|line| (std::mem::replace(&mut before, line), line)).filter(|(line, _)| line.len() >= column)
    {
        let is_continued = !starts_anew(next) && !next.starts_with("  ");
        full += 1;
        continued += usize::from(is_continued);
        let is_letter = |c: char| c.is_ascii_alphanumeric();
        let breaks_word =
            line.ends_with(is_letter) && next.starts_with(|c: char| is_letter(c) && !c.is_ascii_uppercase());
        mid_word += usize::from(is_continued && breaks_word && !is_yaml_key(next));
    }
    (full >= 2 && continued * 4 >= full * 3 && mid_word > 0).then_some(column)
}

fn is_yaml_key(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, rest)| {
        key.bytes().all(|byte| byte.is_ascii_alphabetic()) && (rest.is_empty() || rest.starts_with(' '))
    })
}
