//! The shape that `compare` and `fleet` share: rows, a headline and notes.

use super::layout::{self, BOLD, Row, paint};
use super::markup::{self, LIMIT, fit, text};
use super::words::counted;

pub fn table(headers: &[&str], rows: &[Row], headline: &str, notes: &[String]) -> String {
    let mut out = if rows.is_empty() { String::new() } else { layout::columns(headers, &[], rows) + "\n" };
    out += &layout::paragraph(&paint(BOLD, &format!("{headline}.")));
    if !notes.is_empty() {
        out += &format!("\n{}\n", paint(BOLD, "Notes:"));
        out.extend(notes.iter().map(|note| layout::hanging("  - ", note)));
    }
    out
}

/// `rows` are cells of Markdown. Those that a tracker's limit leaves no room for are counted.
pub fn markdown(headers: &[&str], rows: &[Vec<String>], headline: &str, notes: &[String]) -> String {
    let left_out = |noun: &'static str| {
        move |rest| format!("\n*Left out to fit a tracker: {}. `-o json` has everything.*\n", counted(rest, noun))
    };
    let mut ending = String::new();
    if !notes.is_empty() {
        let items = notes.iter().map(|note| format!("- {}\n", text(note)));
        ending = format!("\n**Notes**\n\n{}", fit(items, LIMIT / 10, left_out("more note")));
    }
    let mut out = format!("## {headline}\n");
    if !rows.is_empty() {
        out += &format!("\n{}", markup::header(headers, &[]));
        out += &fit(rows.iter().map(|row| markup::row(row)), LIMIT - out.len() - ending.len(), left_out("more loop"));
    }
    out + &ending
}
