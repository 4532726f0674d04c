//! What the name of a key, flag or field says about its value.

use arrayvec::ArrayString;

/// How likely a value of this name is to be a credential, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Marking {
    /// Only if it looks random: `key` is as often a queue's.
    Hint,
    /// Unless it could be an object's name: `secret` is most often a Secret's.
    Secret,
    Token,
    /// It may be a plain word.
    Password,
}

// All of these are in lower case, without digits and separators.
const PASSWORD_ENDS: [&str; 6] = ["password", "passwd", "passphrase", "passcode", "pwd", "bindpw"];
const TOKEN_ENDS: [&str; 14] = [
    "token",
    "keydata",
    "clientsecret",
    "secretid",
    "authorization",
    "basicauth",
    "cookie",
    "credential",
    "credentials",
    "creds",
    "dockerconfigjson",
    "dockercfg",
    "amzsignature",
    "googsignature",
];
const CONNECTION_STRINGS: [&str; 2] = ["connectionstring", "connstr"];
/// Who a credential belongs to.
const ACCOUNT_ENDS: &str = "user username login clientid appid keyid";
/// What comes before `key` when it opens something.
const KEY_KINDS: &str = "api access secret private account tls encryption signing license master shared session \
    client auth app application ssh storage subscription hmac admin root unseal";
/// What comes before `secret` when it is the name of one.
const SECRET_KINDS: &str = "pull tls ca cert certificate existing source target account config credentials";
/// These leave a name's meaning as it was: `passwordValue`, `token_b64`.
const FORM_ENDS: [&str; 8] = ["value", "string", "plain", "text", "base", "encoded", "bytes", "b"];
/// These make it a name for something about the credential.
const REFERENCE_ENDS: &str = "name names namespace ref id uid file path dir version type kind url uri endpoint time \
    timestamp at expiry expiration ttl checksum digest";
const HINTS: &str = "key access auth api credential creds passw secret token signature session";
/// Services whose keys have no prefix, so that only the name beside them marks them.
const SERVICES: &str = "adafruit adobe airtable algolia alibaba asana atlassian beamer bitbucket bittrex cloudflare \
    codecov cohere coinbase confluence confluent contentful datadog discord droneci dropbox etsy facebook fastly \
    finicity finnhub flickr freshbooks gitter gocardless heroku hubspot intercom jfrog jira kraken kucoin \
    launchdarkly linkedin looker mailchimp mailgun mapbox mattermost meraki messagebird netlify newrelic nytimes okta \
    plaid sendbird sentry snyk sonar squarespace sumo telegr travis twitch twitter typeform yandex zendesk";

/// True for a key, flag or field whose value is a credential, whatever it looks like.
pub fn is_credential(name: &str) -> bool {
    marking(name) >= Some(Marking::Token)
}

/// True for a flag that gives a credential, or whose it is.
pub fn is_login(flag: &str) -> bool {
    is_credential(flag) || ends_with_any(&letters(flag), ACCOUNT_ENDS)
}

/// `None` also for a mere hint, which [`is_hint`] takes longer to find.
pub fn marking(name: &str) -> Option<Marking> {
    let letters = letters(name);
    let stem = FORM_ENDS.iter().find_map(|end| letters.strip_suffix(end)).unwrap_or(&letters);
    let is_last_word = |word: &str| {
        let name = name.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
        let (before, last) = name.split_at_checked(name.len().saturating_sub(word.len())).unwrap_or_default();
        let is_hump = last.starts_with(char::is_uppercase) && before.ends_with(char::is_lowercase);
        last.eq_ignore_ascii_case(word) && (is_hump || !before.ends_with(char::is_alphabetic))
    };
    if PASSWORD_ENDS.iter().any(|end| stem.ends_with(end)) || is_last_word("pass") || is_last_word("pw") {
        Some(Marking::Password)
    } else if TOKEN_ENDS.iter().any(|end| stem.ends_with(end)) || matches!(stem, "auth" | "sig" | "fromliteral") {
        Some(Marking::Token)
    } else if let Some(kind) = stem.strip_suffix("key") {
        (name.ends_with("_KEY") || ends_with_any(kind, KEY_KINDS)).then_some(Marking::Token)
    } else if let Some(kind) = stem.strip_suffix("secret") {
        // controller-runtime logs an object under its Kind, such as ExternalSecret.
        let is_kind = name.starts_with(char::is_uppercase) && name.ends_with("Secret");
        let is_object = kind.is_empty() || is_kind || ends_with_any(kind, SECRET_KINDS);
        Some(if is_object { Marking::Secret } else { Marking::Token })
    } else {
        // A variable may end in what it is for, as `DB_PASSWORD_PROD` does.
        let is_inside = name.split('_').any(|part| matches!(part, "PASSWORD" | "TOKEN" | "SECRET"))
            || CONNECTION_STRINGS.iter().any(|word| letters.contains(word));
        (is_inside && !ends_with_any(&letters, REFERENCE_ENDS)).then_some(Marking::Token)
    }
}

pub fn is_hint(name: &str) -> bool {
    let letters = letters(name);
    [HINTS, SERVICES].iter().flat_map(|words| words.split(' ')).any(|word| letters.contains(word))
        && !ends_with_any(&letters, REFERENCE_ENDS)
}

/// The last of a name's letters, in lower case.
fn letters(name: &str) -> ArrayString<48> {
    let mut letters = ArrayString::new();
    let end = &name.as_bytes()[name.len().saturating_sub(letters.capacity())..];
    end.iter()
        .filter(|byte| byte.is_ascii_alphabetic())
        .for_each(|byte| letters.push(byte.to_ascii_lowercase().into()));
    letters
}

fn ends_with_any(letters: &str, ends: &str) -> bool {
    ends.split(' ').any(|end| letters.ends_with(end))
}
