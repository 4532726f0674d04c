//! `hotloop top`: one line a row. No cell but the last holds a space or is blank, so `sort` and `awk` find the columns.

use anstyle::Style;

use super::{layout, words};
use crate::top::Row;

/// A row with no larger share of other writes is the loop's.
const WHOLE_PERCENT: u64 = 90;

pub fn render(rows: &[Row]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let line = |row: &Row| layout::Row { cells: cells(row), style: Style::new(), title: loops(row), prose: Vec::new() };
    let headers = ["COUNT", "PER-MIN", "VERB", "RESOURCE", "WRITER", "LOOP"];
    layout::columns(&headers, &[0, 1], &rows.iter().map(line).collect::<Vec<_>>())
}

fn cells(row: &Row) -> Vec<String> {
    let rate = row.per_minute.map(|rate| format!("{rate:.0$}", if rate < 1.0 { 2 } else { 1 }));
    let cells = [Some(row.count.to_string()), rate, Some(row.verb.clone()), resource(row), row.writer.clone()];
    cells.map(|cell| cell.map_or_else(|| "-".to_owned(), |text| text.replace(char::is_whitespace, "_"))).into()
}

/// As kubectl takes it: `deployments.apps/status`.
fn resource(row: &Row) -> Option<String> {
    let mut resource = row.resource.clone()?;
    if let Some(group) = row.group.as_deref().filter(|group| !group.is_empty()) {
        resource.insert_str(resource.find('/').unwrap_or(resource.len()), &format!(".{group}"));
    }
    Some(resource)
}

fn loops(row: &Row) -> String {
    let Some(first) = row.loops.first() else { return "-".to_owned() };
    let others = words::and_more(row.loops.len() - 1);
    let object = &first.object;
    match row.in_loops.map(|writes| writes * 100 / row.count) {
        None => format!("probably {object}{others}"),
        Some(share @ ..WHOLE_PERCENT) => format!("{object}{others} ({share}%)"),
        Some(_) => format!("{object}{others}"),
    }
}
