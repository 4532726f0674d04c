//! Reads the rows of a CSV export as the JSON objects that they were flattened from.

use super::label::{Role, role_of};
use super::unwrap::Unwrapper;
use crate::model::limits;
use crate::parse::fields::unescape;
use crate::parse::find_any;

/// Levels of a column's dotted name that become objects.
const LEVELS: usize = 8;

pub struct Csv {
    delimiter: u8,
    header_line: u64,
    /// Escaped, and each with its place. Sorted, so that the members of one object stand together.
    columns: Vec<(String, usize)>,
    /// The cells of the row at hand, end to end and escaped as in JSON, and where each begins.
    cells: String,
    starts: Vec<usize>,
    is_in_quotes: bool,
    /// Where the row at hand began, and its size so far.
    row: Option<(u64, usize)>,
}

/// The delimiter, if `line` names the columns of a log.
pub fn delimiter_of(line: &str) -> Option<u8> {
    let is_header = |delimiter: &u8| {
        let names = || line.split(char::from(*delimiter)).map(|name| name.trim().trim_matches('"'));
        let is_name = |name: &str| {
            name.len() < 200
                && !name.starts_with(|c: char| c.is_ascii_digit())
                && !name.contains(['{', '=', '"', ',', ';', '\t'])
        };
        let has = |role: Role| names().any(|name| role_of("", name.split('.').next().unwrap_or(name)) == Some(role));
        let is_alone = matches!(line.trim_matches('"'), "@message" | "_raw");
        names().all(is_name)
            && (is_alone || (names().count() > 1 && [Role::Line, Role::Time, Role::Pod].into_iter().any(has)))
    };
    [b',', b';', b'\t'].into_iter().find(is_header)
}

impl Csv {
    pub fn new(delimiter: u8, header_line: u64) -> Csv {
        let (columns, cells, starts) = Default::default();
        Csv { delimiter, header_line, columns, cells, starts, is_in_quotes: false, row: None }
    }

    pub fn line(&mut self, line: &str, number: u64, unwrapper: &mut Unwrapper) {
        if number < self.header_line || (line.is_empty() && self.row.is_none()) {
            return;
        }
        let (start, size) = self.row.get_or_insert((number, 0));
        *size += line.len() + 1;
        if *size > limits::RECORD_BYTES {
            return unwrapper.damage(*start, limits::record_too_large("a row"));
        }
        let mut rest = if self.is_in_quotes { line } else { self.start_cell(line) };
        while let Some(at) =
            find_any(rest.as_bytes(), 0, [b'"', b'\\', b'\t', if self.is_in_quotes { b'"' } else { self.delimiter }])
        {
            self.cells.push_str(&rest[..at]);
            let mark = rest.as_bytes()[at];
            rest = &rest[at + 1..];
            match mark {
                b'"' if self.is_in_quotes && !rest.starts_with('"') => self.is_in_quotes = false,
                b'"' => {
                    self.cells.push_str("\\\"");
                    rest = &rest[usize::from(self.is_in_quotes)..];
                }
                _ if mark == self.delimiter && !self.is_in_quotes => rest = self.start_cell(rest),
                b'\t' => self.cells.push_str("\\t"),
                _ => self.cells.push_str("\\\\"),
            }
        }
        self.cells.push_str(rest);
        if self.is_in_quotes {
            return self.cells.push_str("\\n");
        }
        self.end_row(unwrapper);
        self.cells.clear();
        self.starts.clear();
    }

    fn start_cell<'a>(&mut self, text: &'a str) -> &'a str {
        self.starts.push(self.cells.len());
        self.is_in_quotes = text.starts_with('"');
        &text[usize::from(self.is_in_quotes)..]
    }

    pub fn finish(&self, unwrapper: &mut Unwrapper) {
        if let Some((start, _)) = self.row {
            unwrapper.damage(start, "a quote in this row is never closed".to_owned());
        }
    }

    fn end_row(&mut self, unwrapper: &mut Unwrapper) {
        let (line, size) = self.row.take().unwrap_or_default();
        self.starts.push(self.cells.len());
        let cells = Vec::from_iter(self.starts.array_windows().map(|[start, end]| &self.cells[*start..*end]));
        if self.columns.is_empty() {
            self.columns = cells.iter().map(|name| unescape(name).trim().replace(['\\', '"'], "")).zip(0..).collect();
            return self.columns.sort_by(|(a, _), (b, _)| a.split('.').cmp(b.split('.')));
        }
        if cells.iter().skip(self.columns.len()).any(|cell| !unescape(cell).trim().is_empty()) {
            unwrapper.damage(line, "this row has more cells than the header".to_owned());
        }
        // Kibana writes a dash for a field that is missing.
        let filled = self.columns.iter().filter_map(|(name, place)| Some((name.as_str(), *cells.get(*place)?)));
        let filled: Vec<_> = filled.filter(|(_, cell)| !matches!(*cell, "" | "-")).collect();
        if !filled.is_empty() {
            let mut row = String::with_capacity(size * 2);
            nest(&filled, LEVELS, &mut row);
            unwrapper.value(&row, line, &[]);
        }
    }
}

fn nest(cells: &[(&str, &str)], levels: usize, json: &mut String) {
    let split = |name| str::split_once(name, '.').filter(|_| levels > 0);
    let groups = cells.chunk_by(|(a, _), (b, _)| split(a).zip(split(b)).is_some_and(|(a, b)| a.0 == b.0));
    for (place, group) in groups.enumerate() {
        let parent = split(group[0].0).map(|(parent, _)| parent);
        json.extend([if place == 0 { "{\"" } else { ",\"" }, parent.unwrap_or(group[0].0), "\":"]);
        match parent {
            None => json.extend(["\"", group[0].1, "\""]),
            Some(parent) => nest(
                &Vec::from_iter(group.iter().map(|(name, cell)| (&name[parent.len() + 1..], *cell))),
                levels - 1,
                json,
            ),
        }
    }
    json.push('}');
}
