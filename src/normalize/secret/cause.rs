//! Tells what went wrong from a credential, where either may follow its name.

use super::is_object_name;
use super::names::Marking;
use super::pair::REACH;
use crate::parse::clip;

/// How the next part of a wrapped error often begins, as may a passphrase. After `password: `, any word but these and
/// the faults may be the password.
const LEADS: &str = "secret secrets configmap key field no access dial open read get post put the must too does is \
    operation resource request";
/// Words that say that something went wrong, or where.
const FAULTS: &str = "failed failure unable cannot can't could couldn't not error invalid required forbidden \
    unauthorized unsupported unexpected unknown permission denied timeout timed eof missing empty connection context \
    authentication rpc";
/// More such words, which do not begin a part of an error.
const LATER_FAULTS: &str =
    "refused rejected incorrect wrong bad mismatch expired canceled cancelled nil such many server";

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
    let is_opener = (is_among(first, LEADS) || is_among(first, FAULTS))
        && (after.starts_with([' ', ':']) || first.len() > 6 || first == "EOF");
    is_status(first)
        || is_resource
        || (after.starts_with(": ") && (is_package || is_code))
        || (is_opener && (marking < Marking::Password || !is_passphrase(rest)))
        || (marking < Marking::Password && (is_word(first) || is_error_name(first) || first.contains("://")))
}

/// Up to the next part of the error there are only plain words, and none tells of a fault: `the quick brown fox`.
fn is_passphrase(rest: &str) -> bool {
    let rest = clip(rest, REACH);
    let words = || rest.split([':', ',', ';', '\n']).next().unwrap_or_default().split(' ');
    words().skip(1).all(|word| !word.contains('/') && !word.starts_with(['"', '\'', '\\']))
        && !words().any(is_fault)
        && !words().all(|word| is_among(word, LEADS))
}

pub fn is_fault(word: &str) -> bool {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric());
    is_among(word, FAULTS) || is_among(word, LATER_FAULTS) || is_status(word)
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| word.eq_ignore_ascii_case(listed))
}

/// An HTTP status that is no success.
fn is_status(word: &str) -> bool {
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
