//! The tables that `kubectl get` prints. In a watch the widths drift, so cells are found by the gaps between them.

use arrayvec::ArrayVec;

use super::{Text, find_any};

/// Columns that are often blank, in the order in which a short row is taken to lack them.
const OFTEN_BLANK: [&str; 6] = ["MESSAGE", "SUBOBJECT", "REPLACES", "VERSION", "INSTALLED BUNDLE", "DISPLAY"];
/// A longer value pushes the cells after it to the right. By less than a column and its gap, they can still be placed.
const DRIFT: usize = 4;
const MOST_COLUMNS: usize = 64;

#[derive(Clone, Debug)]
pub struct Header {
    columns: Vec<String>,
    /// Those of [`OFTEN_BLANK`] that it has.
    often_blank: Vec<usize>,
    ends_in_message: bool,
    /// The header or the latest whole row, whose cells show where the columns begin.
    ruler: String,
}

/// Where a header has a column, if it has it.
pub type Column = Option<usize>;

/// One cell for each column. It is empty if the row lacks it, or if its column is not certain.
#[derive(Default)]
pub struct Row<'a>(Vec<&'a str>);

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
    pub fn get(&self, column: Column) -> Option<&'a str> {
        self.0.get(column?).copied().filter(|cell| !cell.is_empty())
    }
}

impl Header {
    pub fn parse(line: &str) -> Option<Header> {
        if !["NAME", "EVENT", "LAST SEEN"].iter().any(|first| line.starts_with(first))
            || line.contains(char::is_lowercase)
        {
            return None;
        }
        let columns: Vec<String> = cells(line).take(MOST_COLUMNS).map(str::to_owned).collect();
        let ends_in_message = columns.last()? == "MESSAGE";
        let mut header = Header { columns, ends_in_message, often_blank: Vec::new(), ruler: line.to_owned() };
        header.often_blank = OFTEN_BLANK.iter().filter_map(|name| header.column(name)).collect();
        (header.columns.len() > 1 && (header.has("NAME") || header.has("OBJECT"))).then_some(header)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(String::as_str)
    }

    #[inline]
    pub fn column(&self, name: &str) -> Column {
        self.names().position(|known| known == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.column(name).is_some()
    }

    /// Reads a line into `row`, whose memory serves the whole table.
    pub fn read<'a>(&mut self, line: &'a str, row: &mut Row<'a>) -> Fit {
        let no_namespace = line.starts_with(' ').then(|| self.column("NAMESPACE")).flatten();
        let filled = self.columns.len() - usize::from(no_namespace.is_some());
        row.0.clear();
        let mut rest = line.trim_ascii();
        while !rest.is_empty() && row.0.len() <= filled {
            // A message may hold gaps of its own.
            let is_message = self.ends_in_message && row.0.len() + 1 == filled;
            let cell;
            (cell, rest) = if is_message { (rest, "") } else { split_cell(rest) };
            row.0.push(cell);
        }
        if row.0.len() == filled && no_namespace.is_none() {
            line.clone_into(&mut self.ruler);
            Fit::Whole
        } else if row.0.len() < filled && self.place(line, &mut row.0) {
            Fit::Short
        } else {
            self.align(line, no_namespace, &mut row.0)
        }
    }

    /// Moves the cells of a row with blanks to the columns that they stand under, if each stands under one.
    fn place<'a>(&self, line: &'a str, found: &mut Vec<&'a str>) -> bool {
        let start = |cell: &str, line: &str| line[..line.offset_of(cell)].chars().count();
        let mut rest = found.iter().peekable();
        let placed = Vec::from_iter(cells(&self.ruler).take(self.columns.len()).map(|model| {
            rest.next_if(|cell| {
                start(cell, line).checked_sub(start(model, &self.ruler)).is_some_and(|drift| drift <= DRIFT)
            })
            .copied()
            .unwrap_or_default()
        }));
        let fits = found.len() > 1 && rest.peek().is_none() && placed.len() == self.columns.len();
        if fits {
            *found = placed;
        }
        fits
    }

    /// Moves the cells of a row that has too few or too many to their columns.
    fn align(&self, line: &str, no_namespace: Column, cells: &mut Vec<&str>) -> Fit {
        let mut blanks = ArrayVec::<usize, { OFTEN_BLANK.len() + 1 }>::from_iter(no_namespace);
        let filled = self.columns.len() - blanks.len();
        let found = cells.len();
        blanks.extend(self.often_blank.iter().copied().take(filled.saturating_sub(found)));
        blanks.sort_unstable();
        for blank in blanks {
            cells.insert(blank.min(cells.len()), "");
        }
        if let Some(name) = self.column("NAME").filter(|_| cells.len() != self.columns.len()) {
            cells.truncate(name + 1);
        }
        // An editor may have trimmed the padding from a row that has only a name.
        let is_name =
            || line.starts_with(|c: char| c.is_ascii_lowercase()) && !line.contains(' ') && self.columns[0] == "NAME";
        match found {
            1 if first_gap_end(line.trim_start()).is_none() && !is_name() => Fit::Scrap,
            _ if found < self.columns.len() => Fit::Short,
            _ => Fit::Whole,
        }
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

pub fn cells(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line.trim_ascii();
    std::iter::from_fn(move || {
        let cell;
        (cell, rest) = (!rest.is_empty()).then(|| split_cell(rest))?;
        Some(cell)
    })
}

/// The cell that `text` begins with, and the next ones. A tab or two spaces end a cell.
#[inline(always)]
fn split_cell(text: &str) -> (&str, &str) {
    let (bytes, mut end) = (text.as_bytes(), 0);
    while end == 0 || matches!(bytes[end..], [b' ', next, ..] if next != b' ') {
        end = find_any(bytes, end + 1, [b' ', b'\t']).unwrap_or(bytes.len());
    }
    (text[..end].trim_ascii_end(), text[end..].trim_ascii_start())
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
