//! Text for a terminal: columns, wrapping and colour. Nothing here depends on the terminal's size,
//! so that the output reads the same after a paste.

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, Table, presets};

use crate::model::Severity;

/// The column at which prose wraps.
const WIDTH: usize = 80;
/// Prose keeps this much room, however wide the columns before it are.
const NARROWEST_PROSE: usize = 30;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const BLUE: Style = AnsiColor::Blue.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

pub fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::High => RED,
        Severity::Medium => YELLOW,
        Severity::Low => Style::new(),
    }
}

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

pub fn without_colour(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// One entry of [`columns`].
pub struct Row {
    /// Short, single-line cells for every column but the last.
    pub cells: Vec<String>,
    /// The colour of `cells`.
    pub style: Style,
    /// The first line of the last column. It is never wrapped or cut.
    pub title: String,
    /// Paragraphs that wrap below the title.
    pub prose: Vec<String>,
}

/// A table with no borders. The columns at the indexes in `numeric` are aligned to the right.
pub fn columns(headers: &[&str], numeric: &[usize], rows: &[Row]) -> String {
    let Some((last_header, headers)) = headers.split_last() else { return String::new() };
    // The last column stays out of the table, which would pad every row to the longest name.
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(headers).add_rows(rows.iter().map(|row| &row.cells));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if numeric.contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }

    let mut lines = table.lines();
    let header = lines.next().unwrap_or_default();
    let indent = " ".repeat(width(&header));
    let mut out = paint(DIM, &format!("{header}{last_header}")) + "\n";
    for (cells, row) in lines.zip(rows) {
        out += &format!("{}{}\n", paint(row.style, &cells), paint(BOLD, &row.title));
        out.extend(row.prose.iter().map(|paragraph| hanging(&indent, paragraph)));
    }
    out
}

/// Wraps `text` after `lead`, with later lines indented as far. A word is never split.
pub fn hanging(lead: &str, text: &str) -> String {
    let indent = width(lead);
    let room = WIDTH.saturating_sub(indent).max(NARROWEST_PROSE);
    let mut out = lead.to_owned();
    let mut used = 0;
    for word in text.split_whitespace() {
        let length = width(word);
        if used > 0 && used + 1 + length > room {
            out.push('\n');
            out.extend(std::iter::repeat_n(' ', indent));
            used = 0;
        } else if used > 0 {
            out.push(' ');
            used += 1;
        }
        out += word;
        used += length;
    }
    out + "\n"
}

/// Wraps `text` from the first column.
pub fn paragraph(text: &str) -> String {
    hanging("", text)
}

/// Puts `lead` before each line, and wraps none.
pub fn verbatim(lead: &str, text: &str) -> String {
    text.lines().map(|line| format!("{lead}{line}\n")).collect()
}

fn width(text: &str) -> usize {
    match text.contains('\x1b') {
        true => without_colour(text).chars().count(),
        false => text.chars().count(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_ignores_colour_and_keeps_a_long_word_whole() {
        let (half, long) = ("a".repeat(38), "b".repeat(90));
        let wrapped = hanging("- ", &format!("{} {half} c {long} d", paint(RED, &half)));
        assert_eq!(without_colour(&wrapped), format!("- {half} {half}\n  c\n  {long}\n  d\n"));
    }
}
