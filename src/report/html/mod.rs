//! `-o html`: one file that needs nothing else.

use askama::Template;

use super::layout::without_colour;
use crate::model::Report;

#[derive(Template)]
#[template(ext = "html", source = "<!doctype html><meta charset=\"utf-8\"><title>hotloop</title><pre>{{ text }}</pre>")]
struct Page {
    text: String,
}

pub fn render(report: &Report) -> String {
    Page { text: without_colour(&super::wide::render(report)) }.to_string()
}
