//! What kubectl says when it fails, which lands in a capture made with `2>&1`.

const FAILURES: [&str; 6] = [
    "Error from server",
    "The connection to the server ",
    "Unable to connect to the server",
    "error: You must be logged in",
    "error: unexpected EOF",
    "error: http2: ",
];

/// The last line of `text`, if it is such a message.
pub fn closing_error(text: &str) -> Option<&str> {
    let text = text.trim_end();
    let line = &text[memchr::memrchr(b'\n', text.as_bytes()).map_or(0, |end| end + 1)..];
    FAILURES.iter().any(|start| line.starts_with(start)).then(|| &line[..line.floor_char_boundary(300)])
}
