//! Standard output and standard error.

use std::env;
use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// Prints with colour only where it is wanted. Returns false once the reader has gone, which is no error.
pub fn print(text: &str) -> Result<bool> {
    // Taking colours out is slow, and most formats have none.
    let has_colors = text.contains('\x1b');
    let mut stdout: Box<dyn Write> =
        if has_colors { Box::new(anstream::stdout().lock()) } else { Box::new(io::stdout().lock()) };
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).context("cannot write to standard output"),
    }
}

/// Tells the user something on standard error.
pub fn say(message: &str) {
    // With standard error gone, there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "hotloop: {}", printable(message));
}

pub fn say_each(messages: &[String]) {
    messages.iter().for_each(|message| say(message));
}

/// Spells out control characters, which a path or a quoted line could use to drive the terminal.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' => out.push(character),
            _ if character.is_control() => out.extend(character.escape_default()),
            _ => out.push(character),
        }
    }
    out
}

/// The command as the user typed it.
pub fn invoked_name() -> &'static str {
    let stem = |path: Option<OsString>| Some(Path::new(&path?).file_stem()?.to_str()?.to_owned());
    match stem(env::args_os().next()).as_deref() {
        // oc runs kubectl's plugins too; shells leave the program that they started in `_`.
        Some("kubectl-hotloop") if stem(env::var_os("_")).as_deref() != Some("oc") => "kubectl hotloop",
        Some("kubectl-hotloop" | "oc-hotloop") => "oc hotloop",
        _ => "hotloop",
    }
}
