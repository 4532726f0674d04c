//! Shortens the paths of a bundle, which all start with the same hundred characters or more.

use crate::model::Source;

/// A shorter folder is not worth a line to explain its absence.
const LONG_ROOT: usize = 60;
const MARK: &str = "…/";

/// The long folder that holds every source.
#[derive(Clone, Copy)]
pub struct Root<'a>(&'a str);

impl Root<'_> {
    pub fn of(sources: &[Source]) -> Option<Root<'_>> {
        let [first, others @ ..] = sources else { return None };
        let shared =
            |other: &Source| first.source.bytes().zip(other.source.bytes()).take_while(|(a, b)| a == b).count();
        let length = others.iter().map(shared).min()?;
        let slash = first.source.as_bytes()[..length].iter().rposition(|byte| *byte == b'/')?;
        (slash >= LONG_ROOT).then(|| Root(&first.source[..=slash]))
    }

    pub fn shorten(self, text: &str) -> String {
        text.replace(self.0, MARK)
    }

    pub fn legend(self) -> String {
        format!("{MARK} stands for {}", self.0)
    }
}

/// `text` with its paths shortened and a last line that says how, where that makes it shorter.
pub fn abbreviate(text: String, sources: &[Source]) -> String {
    let shortened = Root::of(sources).map(|root| format!("{}\n{}\n", root.shorten(&text), root.legend()));
    shortened.filter(|shortened| shortened.len() < text.len()).unwrap_or(text)
}
