//! Escaping that also holds inside Prow's Spyglass.
//!
//! Spyglass copies the page into an iframe's `srcdoc` attribute without escaping `&`, so the browser decodes
//! every entity once before it parses the page, and a plain `&lt;script>` would run. An empty comment after
//! each `<` and `&` keeps it from starting a tag or an entity either way. Comments only work between tags,
//! so the templates never put text from the input in an attribute or in the page's `<title>`.

use std::fmt::{self, Write};

use askama::filters::Escaper;

#[derive(Clone, Copy)]
pub struct FrameSafe;

impl Escaper for FrameSafe {
    fn write_escaped_str<W: Write>(&self, mut out: W, text: &str) -> fmt::Result {
        text.chars().try_for_each(|character| match character {
            '<' => out.write_str("&lt;<!---->"),
            '&' => out.write_str("&amp;<!---->"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            other => out.write_char(other),
        })
    }
}
