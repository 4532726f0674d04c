//! `hotloop count`: one line a row and no header, like `uniq -c`.

use std::fmt::Write;

use crate::gate::tally::Sum;
use crate::model::TallyRow;

pub fn render(rows: &[TallyRow]) -> String {
    let mut text = String::with_capacity(rows.len() * 100);
    for TallyRow { count, action, object, message, .. } in rows {
        let _ = match object {
            Some(object) if message.is_empty() => writeln!(text, "{count:>7} {action:<6} {object}"),
            Some(object) => writeln!(text, "{count:>7} {action:<6} {object}: {message}"),
            None => writeln!(text, "{count:>7} {action:<6} {message}"),
        };
    }
    text
}

pub fn render_sums(sums: &[Sum]) -> String {
    let line = |Sum { count, action, key }: &Sum| {
        let key = key.as_deref().map_or("(unknown)", |key| if key.is_empty() { "(cluster)" } else { key });
        format!("{count:>7} {action:<6} {key}\n")
    };
    sums.iter().map(line).collect()
}
