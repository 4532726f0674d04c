//! Tells what went wrong from a credential, where either may follow its name.

use super::is_object_name;
use super::names::Marking;

/// How the next part of a wrapped error often begins. After `password: `, any other word may be the password.
const CAUSE_OPENERS: &str = "secret secrets configmap key field connection context failed failure unable cannot can't \
    could couldn't no not error invalid required forbidden unauthorized unsupported unexpected unknown permission \
    access denied timeout timed dial open read rpc get post put eof the must too missing empty does is authentication \
    operation resource request";

pub fn is_word(text: &str) -> bool {
    text.len() < 16 && text.trim_end_matches([':', ',', '.', ';']).chars().all(|c| c.is_alphabetic() || c == '\'')
}

/// Whether `rest`, which begins with `first`, is what went wrong, as in `cannot fetch token: 403 Forbidden`.
pub fn opens_cause(rest: &str, first: &str, marking: Marking) -> bool {
    let after = &rest[first.len()..];
    let letters = first.trim_end_matches(|c: char| c.is_ascii_digit());
    // `oauth2: `, `x509: `, `AADSTS7000215: ` and `NoCredentialProviders: `
    let is_package = letters.len() <= 5 && first.len() - letters.len() <= 3 && is_object_name(letters);
    let is_code = letters == "AADSTS" || is_error_name(first);
    let is_resource = is_object_name(first) && first.contains('.') && after.starts_with(" \"");
    is_status(first)
        || is_resource
        || (after.starts_with(": ") && (is_package || is_code))
        || (is_cause_opener(first) && (after.starts_with([' ', ':']) || first.len() > 6 || first == "EOF"))
        || (marking < Marking::Password && (is_word(first) || is_error_name(first) || first.contains("://")))
}

pub fn is_cause_opener(word: &str) -> bool {
    CAUSE_OPENERS.split(' ').any(|opener| word.eq_ignore_ascii_case(opener))
}

/// An HTTP status that is no success.
pub fn is_status(word: &str) -> bool {
    word.len() == 3 && word.parse().is_ok_and(|code: u16| (300..600).contains(&code))
}

/// Capitalised words, run together.
fn is_error_name(word: &str) -> bool {
    let mut humps = word.split(char::is_uppercase).skip(1);
    ["Error", "Exception"].iter().any(|end| word.ends_with(end))
        || (word.starts_with(char::is_uppercase)
            && word.chars().all(char::is_alphabetic)
            && word.chars().filter(|c| c.is_uppercase()).count() * 4 <= word.len()
            && humps.nth(1).is_some())
}
