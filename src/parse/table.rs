//! The tables that `kubectl get` prints. In a watch the widths drift, so cells are found by the gaps between them.

/// Columns that are often blank, in the order in which a short row is taken to lack them.
const OFTEN_BLANK: [&str; 6] = ["MESSAGE", "SUBOBJECT", "REPLACES", "VERSION", "INSTALLED BUNDLE", "DISPLAY"];
const MOST_COLUMNS: usize = 64;

#[derive(Clone, Debug)]
pub struct Header {
    columns: Vec<String>,
}

/// The cells whose column is certain.
pub struct Row<'a> {
    pub cells: Vec<(&'a str, &'a str)>,
    pub fit: Fit,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Fit {
    #[default]
    Whole,
    /// It has fewer cells than the header.
    Short,
    /// It is no row.
    Scrap,
}

impl<'a> Row<'a> {
    #[inline(always)]
    pub fn get(&self, column: &str) -> Option<&'a str> {
        self.cells.iter().find(|(name, _)| *name == column).map(|(_, cell)| *cell)
    }
}

impl Header {
    pub fn parse(line: &str) -> Option<Header> {
        if !["NAME", "EVENT", "LAST SEEN"].iter().any(|first| line.starts_with(first))
            || line.contains(char::is_lowercase)
        {
            return None;
        }
        let header = Header { columns: cells(line).take(MOST_COLUMNS).map(str::to_owned).collect() };
        (header.columns.len() > 1 && (header.has("NAME") || header.has("OBJECT"))).then_some(header)
    }

    #[inline(always)]
    pub fn has(&self, column: &str) -> bool {
        self.columns.iter().any(|name| name == column)
    }

    pub fn row<'a>(&'a self, line: &'a str) -> Row<'a> {
        let mut columns: Vec<&str> = self.columns.iter().map(String::as_str).collect();
        if line.starts_with(' ') {
            columns.retain(|column| *column != "NAMESPACE");
        }
        let mut found = Vec::with_capacity(columns.len() + 1);
        found.extend(cells(line).take(columns.len() + 1));
        if found.len() > columns.len() && columns.last() == Some(&"MESSAGE") {
            let start = found[columns.len() - 1].as_ptr().addr() - line.as_ptr().addr();
            found.truncate(columns.len() - 1);
            found.push(line[start..].trim_end());
        }
        for blank in OFTEN_BLANK {
            if found.len() < columns.len() {
                columns.retain(|column| *column != blank);
            }
        }
        let certain = match columns.iter().position(|column| *column == "NAME") {
            Some(name) if found.len() != columns.len() => name + 1,
            _ => columns.len(),
        };
        // An editor may have trimmed the padding from a row that has only a name.
        let is_name =
            || line.starts_with(|c: char| c.is_ascii_lowercase()) && !line.contains(' ') && self.columns[0] == "NAME";
        let fit = match found.len() {
            1 if first_gap_end(line.trim_start()).is_none() && !is_name() => Fit::Scrap,
            cells if cells < self.columns.len() => Fit::Short,
            _ => Fit::Whole,
        };
        Row { fit, cells: columns.into_iter().zip(found).take(certain).collect() }
    }
}

/// Counts the rows whose end stands on a line of its own, before the next row.
#[derive(Default)]
pub struct TornRows {
    rows: u64,
    torn: u64,
    latest: [Fit; 2],
}

impl TornRows {
    /// Takes the next line of a table. True once too many are torn to trust it.
    pub fn count(&mut self, fit: Fit) -> bool {
        self.rows += u64::from(fit != Fit::Scrap);
        self.torn += u64::from(self.latest == [Fit::Short, Fit::Scrap] && fit != Fit::Scrap);
        self.latest = [self.latest[1], fit];
        self.torn >= (self.rows / 4).max(10)
    }
}

pub(super) fn cells(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let end =
            rest.as_bytes().windows(2).position(|pair| matches!(pair, [b' ', b' '] | [b'\t', _])).unwrap_or(rest.len());
        let cell;
        (cell, rest) = rest.split_at(end);
        Some(cell.trim_ascii_end()).filter(|cell| !cell.is_empty())
    })
}

/// Where the second column begins, if the first is filled and the line is a row.
pub(super) fn first_gap_end(line: &str) -> Option<usize> {
    let indent = line.len() - line.trim_start().len();
    if indent > 0 { Some(indent) } else { Some(line.len() - line.split_once("  ")?.1.trim_start().len()) }
}

/// An `AGE` cell such as `3m17s`, in seconds.
pub fn age(cell: &str) -> Option<u64> {
    humantime::parse_duration(cell).ok().map(|age| age.as_secs())
}
