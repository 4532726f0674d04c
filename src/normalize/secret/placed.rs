//! Credentials that are known by their place: in a URL, a header, a command, SQL or a PEM block.

use std::ops::Range;

use super::{argument, is_in_token, quoted, span, word};

/// Whoever knows the rest of such a URL can post to it.
const WEBHOOKS: [&str; 5] = [
    "hooks.slack.com",
    "webhook.office.com",
    "discord.com/api/webhooks",
    "discordapp.com/api/webhooks",
    "api.telegram.org",
];
/// Programs, and the short flag with which each takes a password.
const PASSWORD_FLAGS: [(&str, &str); 7] = [
    ("mysql", "-p"),
    ("mariadb", "-p"),
    ("mongo", "-p"),
    ("sshpass", "-p"),
    (" login", "-p"),
    ("redis-cli", "-a"),
    ("ldap", "-w"),
];
/// How far a flag may stand from its program, and a password's end from its start.
const REACH: usize = 200;

pub fn private_key(text: &str, at: usize) -> Option<Range<usize>> {
    let (label, body) = text[at..].strip_prefix("-----BEGIN ")?.split_once("-----")?;
    let start = text.len() - body.len();
    label.contains("PRIVATE KEY").then(|| start..body.find("-----END").map_or(text.len(), |end| start + end))
}

pub fn scheme(text: &str, at: usize) -> Option<Range<usize>> {
    let scheme = ["Bearer ", "bearer ", "Basic "].into_iter().find(|scheme| text[at..].starts_with(scheme))?;
    let start = at + scheme.len();
    let token = &text[start..][..span(&text[start..], is_in_token)];
    let is_word = token.len() < 16 && token.trim_end_matches('.').bytes().all(|byte| byte.is_ascii_lowercase());
    (!is_word).then_some(start..start + token.len())
}

pub fn url_password(text: &str, at: usize) -> Option<Range<usize>> {
    let rest = text[at..].strip_prefix("://")?;
    let url = &rest[..span(rest, |c| !c.is_whitespace() && c != '"')];
    let (start, user) = (at + 3, span(url, |c| !matches!(c, ':' | '@' | '/' | '[')));
    if url[user..].starts_with('@') {
        // A token may stand in the place of the user.
        return (user >= 20).then_some(start..start + user);
    }
    let password = url[user..].strip_prefix(':').filter(|rest| !rest.starts_with("//"))?;
    let port = span(password, |c| c.is_ascii_digit());
    let is_port = port > 0 && !password[port..].starts_with(|c: char| c.is_alphabetic() || c == '@');
    let end = match password.rfind('@') {
        Some(end) if !is_port || !password[port..].starts_with('/') => end,
        // The text may have been clipped before the `@`. In `docker://name:tag` a tag follows.
        None if !is_port && !text[..at].ends_with("docker") => password.len(),
        _ => 0,
    };
    Some(start + user + 1..start + user + 1 + end)
}

/// `user:password@host/database` with no scheme, and `user:password@tcp(host)` as Go's MySQL driver takes it.
pub fn dsn_password(text: &str, at: usize) -> Option<Range<usize>> {
    let dsn = word(&text[at + 1..text.floor_char_boundary(at + REACH)]);
    let (password, address) = dsn.rsplit_once('@').filter(|_| !dsn.starts_with("//"))?;
    // Neither `user:name@example.com` nor `image:tag@sha256:…` holds a password.
    let is_server = address.trim_end_matches(':').contains(['(', '/', ':'])
        && !["sha1:", "sha256:", "sha512:"].iter().any(|digest| address.starts_with(digest));
    is_server.then_some(at + 1..at + 1 + password.len())
}

pub fn webhook(text: &str, at: usize) -> Option<Range<usize>> {
    WEBHOOKS.iter().any(|hook| text[..at].ends_with(hook)).then(|| at + 1..at + word(&text[at..]).len())
}

/// `mysql -pPASSWORD` and `curl -u user:PASSWORD`.
pub fn short_flag(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, rest) = (&text[text.ceil_char_boundary(at.saturating_sub(REACH))..at], &text[at + 1..]);
    let value_of = |flag: &str| {
        let value = rest.strip_prefix(flag)?;
        Some(argument(text, text.len() - value.strip_prefix([' ', '=']).unwrap_or(value).len()))
    };
    if let Some(login) = ["-u", "--user ", "--user=", "--proxy-user "].into_iter().find_map(value_of) {
        let (user, password) = text[login.clone()].split_once(':')?;
        let is_account = user == "system" || user.parse::<u32>().is_ok();
        return (!is_account).then_some(login.end - password.len()..login.end);
    }
    let (_, flag) = PASSWORD_FLAGS.iter().find(|(program, flag)| rest.starts_with(flag) && before.contains(program))?;
    value_of(flag).filter(|value| !text[value.clone()].starts_with('-'))
}

/// `IDENTIFIED BY '…'`, with or without a plugin's name between.
pub fn sql_password(text: &str, at: usize) -> Option<Range<usize>> {
    let rest = ["IDENTIFIED ", "identified "].into_iter().find_map(|opening| text[at..].strip_prefix(opening))?;
    let mut starts = rest.match_indices(' ').take(4).map(|(space, _)| text.len() - rest.len() + space + 1);
    let follows_keyword =
        |start: &usize| [" BY ", " by ", " AS ", " as "].iter().any(|end| text[..*start].ends_with(end));
    let start = starts.find(follows_keyword)?;
    // In lower case it may be a sentence about an object.
    if text[at..].starts_with('I') {
        Some(argument(text, start))
    } else {
        quoted(text, start).filter(|_| text[start..].starts_with('\''))
    }
}
