//! Masks secrets and control characters. Every text that came from the input passes through here before any output.

use std::sync::LazyLock;

use regex::{Captures, Regex, RegexBuilder};

use crate::model::{Coverage, Finding, Object, Report, TallyRow};

const MASK: &str = "<redacted>";

/// In each, the group is the part to keep.
const PATTERNS: [&str; 8] = [
    r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)(?s:.*?)(?:-----END [A-Z ]*-----|\z)",
    // The payload of a Secret or ConfigMap, as JSON, YAML, Go or Python prints it.
    r#"(\b(?:[dD]ata|[sS]tringData|[bB]inaryData)\\*["']?\s*[:=]\s*)(?:\{|map\[|\n\s+)(?s:.*)"#,
    r#"(?i)(\b(?:bearer|basic)\s+)[a-z0-9._~+/=-]{12,}"#,
    r#"(?i)((?:password|passwd|pwd|passphrase|token|api[_-]?key|(?:secret|access|private)[_-]?(?:access[_-]?)?key|client[_-]?secret|[a-z]_secret|authorization|\bauth|\bsig)\\*["']?\s*[:=]\s*)(?:\\*"[^"\\]*|'[^']*|(?:bearer\s+|basic\s+)?[^\s"',;&\\]+)"#,
    r"(://[^/\s:@]*:)[^\s/@]+@",
    r"()\beyJ[A-Za-z0-9_=-]{8,}(?:\.[A-Za-z0-9_=-]*)*",
    r"()\b(?:sha256~|gh[pousr]_|github_pat_|xox[abprs]-|AKIA|ASIA|LS0tLS1CRUdJTi)[A-Za-z0-9_+/=-]{8,}",
    // The body of a key or a Secret's value, on its own.
    r"()(?:^|[\s\x22'])[A-Za-z0-9+/]{56,}={0,2}",
];

/// Text without any of these cannot match, so most runs never pay for compiling the patterns.
const HINTS: [&str; 20] = [
    "-----", "data", "bearer", "basic", "pass", "pwd", "token", "key", "secret", "auth", "sig", "@", "eyj", "sha256~",
    "gh", "github_", "xox", "akia", "asia", "ls0t",
];

static SECRETS: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives: Vec<String> = PATTERNS.iter().map(|pattern| format!("(?:{pattern})")).collect();
    // Matching bytes makes the automaton far smaller, and every class here stops at ASCII or takes all that follows.
    RegexBuilder::new(&alternatives.join("|").replace(r"\b", r"(?-u:\b)").replace("(?i)", "(?i)"))
        .build()
        .expect("the patterns are valid")
});

pub fn mask(report: &mut Report) {
    report.findings.iter_mut().for_each(mask_finding);
    mask_coverage(&mut report.coverage);
    [&mut report.cluster.id, &mut report.cluster.version].into_iter().flatten().for_each(one_line);
}

pub(super) fn mask_tally(rows: &mut [TallyRow], coverage: &mut Coverage) {
    for row in rows {
        row.object.iter_mut().for_each(mask_object);
        free_text(&mut row.message);
    }
    mask_coverage(coverage);
}

fn mask_finding(finding: &mut Finding) {
    if finding.object.is_kind("Secret") {
        // Whatever a line about a Secret goes on to say may be its content, under any key.
        finding.samples.clear();
        for evidence in &mut finding.evidence {
            let name = &finding.object.name;
            let end = evidence
                .text
                .find(name)
                .map(|at| at + name.len())
                .filter(|end| evidence.text[*end..].contains(['=', '{', '[', '"']));
            end.into_iter().for_each(|end| evidence.text.replace_range(end.., &format!(" {MASK}")));
        }
    }
    std::iter::once(&mut finding.object).chain(&mut finding.related).for_each(mask_object);
    let lists =
        [&mut finding.fields, &mut finding.cycle, &mut finding.writers, &mut finding.witnesses].into_iter().flatten();
    let optional = [&mut finding.controller, &mut finding.pod, &mut finding.allowed].into_iter().flatten();
    lists.chain(optional).chain([&mut finding.id, &mut finding.count_unit]).for_each(one_line);
    for text in [&mut finding.summary, &mut finding.behavior] {
        free_text(text);
        one_line(text);
    }
    finding.samples.iter_mut().chain(&mut finding.error).for_each(free_text);
    for evidence in &mut finding.evidence {
        one_line(&mut evidence.source);
        free_text(&mut evidence.text);
    }
}

fn mask_object(object: &mut Object) {
    [&mut object.group, &mut object.kind, &mut object.namespace]
        .into_iter()
        .flatten()
        .chain([&mut object.name])
        .for_each(one_line);
}

fn mask_coverage(coverage: &mut Coverage) {
    for note in coverage.notes.iter_mut().chain(&mut coverage.blockers) {
        free_text(note);
        one_line(note);
    }
    for source in &mut coverage.sources {
        source.witnesses.iter_mut().chain(&mut source.controller).chain([&mut source.source]).for_each(one_line);
    }
}

fn free_text(text: &mut String) {
    let lower = text.to_ascii_lowercase();
    let has_long_word =
        || text.split(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/').any(|word| word.len() >= 56);
    if HINTS.iter().any(|hint| lower.contains(hint)) || has_long_word() {
        let keep = |found: &Captures<'_>| {
            let is_digest = found[0].bytes().skip(1).all(|byte| byte.is_ascii_hexdigit());
            let kept = found.iter().skip(1).flatten().next().map_or("", |group| group.as_str());
            if is_digest { found[0].to_owned() } else { format!("{kept}{MASK}") }
        };
        *text = SECRETS.replace_all(text, keep).into_owned();
    }
    replace_controls(text, |c| c == '\n' || c == '\t');
}

fn one_line(text: &mut String) {
    replace_controls(text, |_| false);
}

/// Control characters can drive a terminal, and the bidirectional ones can make text read as something else.
fn replace_controls(text: &mut String, is_allowed: impl Fn(char) -> bool) {
    let is_unsafe = |c: char| {
        (c.is_control() && !is_allowed(c))
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
    };
    if text.contains(is_unsafe) {
        *text = text
            .chars()
            .map(|c| {
                if !is_unsafe(c) {
                    c
                } else if c.is_whitespace() {
                    ' '
                } else {
                    '\u{fffd}'
                }
            })
            .collect();
    }
}
