//! `hotloop count`: one line a row and no header, like `uniq -c`.

use crate::model::TallyRow;
use crate::normalize::message::one_line;

pub fn render(rows: &[TallyRow]) -> String {
    rows.iter().map(line).collect()
}

fn line(row: &TallyRow) -> String {
    let message = Some(one_line(&row.message)).filter(|message| !message.is_empty());
    let subject: Vec<_> = row.object.iter().map(ToString::to_string).chain(message).collect();
    format!("{:>7} {:<6} {}\n", row.count, row.action, subject.join(": "))
}
