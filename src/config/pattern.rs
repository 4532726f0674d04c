//! One value of an allow-list entry: a word or a glob.

use globset::{GlobBuilder, GlobMatcher};

#[derive(Debug)]
pub struct Pattern {
    pub text: String,
    /// `None` for a plain word: a baseline has hundreds, and compiling them would outlast the run.
    glob: Option<GlobMatcher>,
}

impl Pattern {
    pub fn new(text: String) -> Result<Pattern, String> {
        let text = text.trim().to_owned();
        if globset::escape(&text) == text {
            return Ok(Pattern { text, glob: None });
        }
        let glob = GlobBuilder::new(&text).case_insensitive(true).backslash_escape(false).build();
        Ok(Pattern { glob: Some(glob.map_err(|error| error.to_string())?.compile_matcher()), text })
    }

    /// The text, unless it is a glob.
    pub fn word(&self) -> Option<&str> {
        self.glob.is_none().then_some(&self.text)
    }

    pub fn matches(&self, value: &str) -> bool {
        self.glob.as_ref().map_or_else(|| self.text.eq_ignore_ascii_case(value), |glob| glob.is_match(value))
    }
}
