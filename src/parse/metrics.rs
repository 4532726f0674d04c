//! Prometheus's text format, and OpenMetrics: `name{label="value",…} 12 [time]`.

use std::borrow::Cow;

use super::{clean, holds_log, lines};

/// Enough for a prompt, HTTP headers and the first metrics.
const GLANCE_BYTES: usize = 4096;
/// Prometheus counts milliseconds and OpenMetrics seconds. This many are 1973 in the one, and past 5000 in the other.
const FIRST_MILLISECOND: f64 = 1e11;

#[derive(Debug, PartialEq)]
pub struct Sample<'a> {
    pub name: &'a str,
    pub labels: Vec<(&'a str, Cow<'a, str>)>,
    pub value: f64,
    /// Seconds since 1970. Few programs state it.
    pub time: Option<f64>,
}

impl<'a> Sample<'a> {
    /// None for a comment, and for any line that is not a whole sample.
    pub fn parse(line: &'a str) -> Option<Sample<'a>> {
        let (name, mut rest) = split_name(line.trim_start())?;
        let mut labels = Vec::new();
        if let Some(inside) = rest.trim_start().strip_prefix('{') {
            rest = inside.trim_start();
            while !rest.starts_with('}') {
                let (key, after) = split_name(rest).or_else(|| split_quoted(rest))?;
                let (value, after) = split_quoted(after.trim_start().strip_prefix('=')?.trim_start())?;
                labels.push((key, unescape(value)));
                rest = after.trim_start();
                rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
            }
            rest = &rest[1..];
        }
        // An exemplar follows a `#`.
        let mut numbers = rest.split_whitespace().take_while(|word| *word != "#").map(str::parse::<f64>);
        let value = numbers.next()?.ok()?;
        let time = numbers.next().transpose().ok()?;
        let time = time.map(|time| if time < FIRST_MILLISECOND { time } else { time / 1e3 });
        numbers.next().is_none().then_some(Sample { name, labels, value, time })
    }

    /// Empty for a label that is not there: to Prometheus these are the same.
    pub fn label(&self, key: &str) -> &str {
        self.labels.iter().find(|(name, _)| *name == key).map_or("", |(_, value)| value)
    }
}

/// True if a stream that begins so is a scrape.
pub fn is_scrape(start: &[u8]) -> bool {
    let glance = clean(&start[..start.len().min(GLANCE_BYTES)]);
    // A bare word and number could be anything.
    let is_metric = |sample: Sample<'_>| sample.name.ends_with("_total") || !sample.labels.is_empty();
    let is_sign = |line: &str| line.trim_start().starts_with("# TYPE ") || Sample::parse(line).is_some_and(is_metric);
    let is_fit =
        |line: &&str| line.trim().is_empty() || line.trim_start().starts_with('#') || Sample::parse(line).is_some();
    // Only a terminal's prompts and headers may stand beside it, and never an object that quotes one.
    lines(&glance).any(is_sign)
        && lines(&glance).filter(is_fit).count() * 2 >= lines(&glance).count()
        && !glance.contains("apiVersion")
        && !holds_log(&clean(start))
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == ':'))?;
    (end > 0 && !text.starts_with(|c: char| c.is_ascii_digit())).then(|| text.split_at(end))
}

fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('"')?;
    let mut is_escaped = false;
    let end = inside.bytes().position(|byte| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    })?;
    Some((&inside[..end], &inside[end + 1..]))
}

fn unescape(value: &str) -> Cow<'_, str> {
    if !value.contains('\\') {
        return Cow::Borrowed(value);
    }
    let parts = value.split(r"\\").map(|part| part.replace(r"\n", "\n").replace(r#"\""#, "\""));
    Cow::Owned(parts.collect::<Vec<_>>().join("\\"))
}

#[cfg(test)]
mod tests {
    use super::Sample;

    #[test]
    fn reads_labels_values_and_times() {
        let sample = Sample::parse(r#"adds_total{name="a\"},b\\n\n", kind = "",} 1.5e+03 1700000000500"#);
        let sample = sample.expect("a sample");
        assert_eq!((sample.name, sample.value, sample.time), ("adds_total", 1500.0, Some(1_700_000_000.5)));
        assert_eq!([sample.label("name"), sample.label("kind"), sample.label("other")], ["a\"},b\\n\n", "", ""]);
        let sample = Sample::parse("up +Inf 1700000000.5 # {trace_id=\"1\"} 2\r").expect("a sample");
        assert_eq!((sample.value, sample.time), (f64::INFINITY, Some(1_700_000_000.5)));
    }

    #[test]
    fn other_lines_are_no_samples() {
        for line in ["", "# TYPE up gauge", "up", "up{a=\"b", "up{a=\"b\"}", "up 1 2 3", "exit status 1", "12 13"] {
            assert_eq!(Sample::parse(line), None, "{line}");
        }
    }
}
