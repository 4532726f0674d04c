//! Reads the rows of a CSV export as the JSON objects that they were flattened from.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::label::{Role, role_of};
use super::unwrap::Unwrapper;
use crate::model::limits;

/// Levels of a column's dotted name that become objects.
const LEVELS: usize = 8;

pub struct Csv {
    reader: Box<Reader>,
    header_line: u64,
    /// Escaped, and each with its place. Sorted, so that the members of one object stand together.
    columns: Vec<(String, usize)>,
    cells: Vec<String>,
    cell: Vec<u8>,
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
        let reader = Box::new(ReaderBuilder::new().delimiter(delimiter).build());
        Csv { reader, header_line, columns: Vec::new(), cells: Vec::new(), cell: Vec::new(), row: None }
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
        let mut output = [0; 1024];
        for mut input in [line.as_bytes(), b"\n"] {
            while !input.is_empty() {
                let (result, read, written) = self.reader.read_field(input, &mut output);
                input = &input[read..];
                self.cell.extend(&output[..written]);
                if let ReadFieldResult::Field { record_end } = result {
                    self.cells.push(String::from_utf8(std::mem::take(&mut self.cell)).unwrap_or_default());
                    if record_end {
                        self.end_row(unwrapper);
                    }
                }
            }
        }
    }

    pub fn finish(&self, unwrapper: &mut Unwrapper) {
        if let Some((start, _)) = self.row {
            unwrapper.damage(start, "a quote in this row is never closed".to_owned());
        }
    }

    fn end_row(&mut self, unwrapper: &mut Unwrapper) {
        let (cells, (line, size)) = (std::mem::take(&mut self.cells), self.row.take().unwrap_or_default());
        if self.columns.is_empty() {
            self.columns = cells.iter().map(|name| name.trim().replace(['\\', '"'], "")).zip(0..).collect();
            return self.columns.sort_by(|(a, _), (b, _)| a.split('.').cmp(b.split('.')));
        }
        if cells.iter().skip(self.columns.len()).any(|cell| !cell.trim().is_empty()) {
            unwrapper.damage(line, "this row has more cells than the header".to_owned());
        }
        // Kibana writes a dash for a field that is missing.
        let filled = self.columns.iter().filter_map(|(name, place)| Some((name.as_str(), cells.get(*place)?.as_str())));
        let filled: Vec<_> = filled.filter(|(_, cell)| !matches!(*cell, "" | "-")).collect();
        if !filled.is_empty() {
            let mut row = Vec::with_capacity(size * 2);
            nest(&filled, LEVELS, &mut row);
            unwrapper.value(&String::from_utf8(row).unwrap_or_default(), line, &[]);
        }
    }
}

fn nest(cells: &[(&str, &str)], levels: usize, json: &mut Vec<u8>) {
    let split = |name| str::split_once(name, '.').filter(|_| levels > 0);
    let groups = cells.chunk_by(|(a, _), (b, _)| split(a).zip(split(b)).is_some_and(|(a, b)| a.0 == b.0));
    for (place, group) in groups.enumerate() {
        let parent = split(group[0].0).map(|(parent, _)| parent);
        for part in [if place == 0 { "{\"" } else { ",\"" }, parent.unwrap_or(group[0].0), "\":"] {
            json.extend(part.as_bytes());
        }
        match parent {
            None => serde_json::to_writer(&mut *json, group[0].1).expect("text is JSON, and memory takes it"),
            Some(parent) => nest(
                &Vec::from_iter(group.iter().map(|(name, cell)| (&name[parent.len() + 1..], *cell))),
                levels - 1,
                json,
            ),
        }
    }
    json.push(b'}');
}
