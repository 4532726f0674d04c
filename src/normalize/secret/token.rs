//! Credentials that are known by their own look.

use std::ops::Range;

use super::{is_in_name, is_in_token, is_object_name, span};

const SHORTEST: usize = 12;

/// The prefixes that services give their tokens, and that begin no ordinary word.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "A3-", "ABIA", "ABSK", "AGE-SECRET-KEY-", "AIza", "AKCp", "AKIA", "ASIA", "CLOJARS_", "EAAA", "EAAC", "EAAM",
    "EZAK", "EZTK", "FLWPUBK", "FLWSECK", "GR1348941", "HRKU-", "LTAI", "NRAK-", "NRII-", "NRJS-", "PMAK-", "SG.",
    "ZXlK", "api_org_", "bedrock-api-key-", "cmVmd", "doo_v1_", "dop_v1_", "dor_v1_", "dp.pt.", "dt0c01.", "duffel_",
    "eyJ", "fio-u-", "fm1a_", "fm1r_", "fm2_", "fo1_", "gho_", "ghp_", "ghr_", "ghs_", "ghu_", "github_pat_",
    "glagent-", "glc_", "glcbt-", "gldt-", "glffct-", "glft-", "glimt-", "gloas-", "glpat-", "glptt-", "glrt-", "glsa_",
    "glsoat-", "hf_", "hvb.", "hvs.", "ico-", "lin_api_", "npm_", "ntn_", "ops_eyJ", "p8e-", "pnu_", "pplx-", "pscale_",
    "pul-", "pypi-Ag", "rdme_", "rk_live_", "rk_prod_", "rk_test_", "rubygems_", "s-s4t2", "sgp_", "sha256~", "shippo_",
    "shpat_", "shpca_", "shppa_", "shpss_", "sk-", "sk_live_", "sk_prod_", "sk_test_", "sm_aat_", "sm_pat_", "sm_sat_",
    "sntrys_", "sntryu_", "sq0atp-", "sq0csp-", "tfp_", "tk-us-", "xapp-", "xkeysib-", "xox", "ya29.",
];
/// Prefixes that begin ordinary words too, each with the length of its shortest token.
const VAGUE_PREFIXES: [(&str, usize); 10] = [
    ("4b1d", 42),
    ("A3T", 20),
    ("ACCA", 20),
    ("API-", 30),
    ("SK", 34),
    ("dapi", 36),
    ("pat", 72),
    ("s.", 26),
    ("sat.", 72),
    ("v1.0-", 176),
];
/// What marks a token from inside: Azure AD, Terraform, MaxMind and Authress.
const INFIXES: [&str; 5] = ["Q~", ".atlasv1.", "_mmk", ".acc_", ".acc-"];

/// A token that its service marks, or a run of base64.
pub fn bare(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, rest) = text.split_at(at);
    let follows_escape = before.ends_with("\\n") || before.ends_with("\\t");
    let is_long = rest.as_bytes().get(..SHORTEST)?.iter().all(|byte| is_in_token(char::from(*byte)));
    if !is_long || (before.ends_with(|c: char| c.is_ascii_alphanumeric()) && !follows_escape) {
        return None;
    }
    let token = || &rest[..span(rest, is_in_token)];
    let is_inside_name = before.ends_with(is_in_name) && !follows_escape;
    let has_prefix = |prefix: &&&str| prefix.as_bytes()[0] == rest.as_bytes()[0] && rest.starts_with(**prefix);
    let is_marked = match PREFIXES.iter().find(has_prefix) {
        Some(_) if is_inside_name => token().contains(char::is_uppercase),
        Some(_) => token().contains(char::is_uppercase) || longest_run(token()).len() >= 16,
        None => !is_inside_name && is_vaguely_marked(&rest[..span(rest, |c| is_in_name(c) || c == '~')]),
    };
    if is_marked {
        return Some(at..at + token().len());
    }
    let run = &rest[..span(rest, |c| c.is_ascii_alphanumeric() || matches!(c, '+' | '/'))];
    let is_common = |class: fn(&u8) -> bool| run.bytes().filter(class).count() * 4 >= run.len();
    let is_base64 = run.len() >= 32 && is_common(u8::is_ascii_uppercase) && is_common(u8::is_ascii_lowercase);
    // OLM ends names with such a hash, and a condition's type can be a long row of capitals and words.
    let is_name = || {
        before.ends_with(['-', '.'])
            || (run.bytes().all(|byte| byte.is_ascii_alphabetic()) && !rest[run.len()..].starts_with('='))
    };
    (is_base64 && !is_name()).then_some(at..at + run.len())
}

fn is_vaguely_marked(token: &str) -> bool {
    let has_prefix = |(prefix, length): &(&str, usize)| {
        let body = token.strip_prefix(prefix).filter(|_| token.len() >= *length);
        // A digest may begin with any digits.
        body.is_some_and(|body| is_noise(longest_run(body)) && !is_hex(token))
    };
    VAGUE_PREFIXES.iter().any(has_prefix)
        || (token.len() >= 36 && INFIXES.iter().any(|mark| token.contains(mark)) && !is_object_name(token))
}

/// It is no name, path, time or number, so a name that only hints at a credential makes it one.
pub fn looks_random(value: &str) -> bool {
    let run = longest_run(value);
    let is_uuid = value.len() == 36 && value.split('-').all(is_hex);
    if value.len() < 10 || value.contains([' ', ':', '{', '[']) {
        false
    } else if is_object_name(value) {
        is_uuid || (!value.contains('/') && run.len() * 2 > value.len() && run.len() >= 16 && mixes_digits(run))
    } else {
        is_noise(run) || (mixes_digits(value) && run.len() >= 8 && !value.contains('/'))
    }
}

pub fn mixes_digits(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.contains(char::is_alphabetic)
}

/// Digits, capitals and small letters take turns more often than in words that are run together.
fn is_noise(run: &str) -> bool {
    let is_turn = |pair: &&[u8]| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
            || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    run.len() >= 16 && (is_hex(run) || run.as_bytes().windows(2).filter(is_turn).count() * 5 > run.len())
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn longest_run(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|run| run.len()).unwrap_or_default()
}
