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
        let mut copied = 0;
        for (at, byte) in text.bytes().enumerate() {
            let entity = match byte {
                b'<' => "&lt;<!---->",
                b'&' => "&amp;<!---->",
                b'>' => "&gt;",
                b'"' => "&quot;",
                _ => continue,
            };
            out.write_str(&text[copied..at])?;
            out.write_str(entity)?;
            copied = at + 1;
        }
        out.write_str(&text[copied..])
    }
}
