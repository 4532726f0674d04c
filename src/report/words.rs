//! Numbers, durations and paces as people say them.

use std::borrow::Cow;

use crate::gate::group::Bug;
use crate::model::{Finding, Time, WindowKind};
use crate::parse::with_ellipsis;

/// `41,220`.
pub fn number(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

/// `1 loop`, `2 loops`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count as u64), if count == 1 { "" } else { "s" })
}

/// `40ms`, `3.6s`, `45s`, `3m20s`, `28m`, `2h5m`, `3d4h`: the longer, the coarser.
pub fn duration(seconds: f64) -> String {
    let rounded = |unit: f64| (seconds / unit).round() as u64;
    let two_units = |total: u64, ratio: u64, large: &str, small: &str| match total % ratio {
        0 => format!("{}{large}", total / ratio),
        rest => format!("{}{large}{rest}{small}", total / ratio),
    };
    match seconds {
        ..=0.0 => "0s".to_owned(),
        ..0.9995 => format!("{}ms", rounded(0.001).max(1)),
        ..9.95 => format!("{}s", rounded(0.1) as f64 / 10.0),
        ..59.5 => format!("{}s", rounded(1.0)),
        ..599.5 => two_units(rounded(1.0), 60, "m", "s"),
        ..3570.0 => format!("{}m", rounded(60.0)),
        ..172_800.0 => two_units(rounded(60.0), 60, "h", "m"),
        _ => two_units(rounded(3600.0), 24, "d", "h"),
    }
}

/// `9 of 9 cycles`, `every 3.6s`, or `-` when the input has no clock.
pub fn pace(finding: &Finding) -> String {
    match finding.cycles {
        Some(cycles) => format!("{} of {}", number(cycles.hit), counted(cycles.total as usize, "cycle")),
        None => period(finding).unwrap_or_else(|| "-".to_owned()),
    }
}

/// `every 3.6s`.
pub fn period(finding: &Finding) -> Option<String> {
    finding.period_seconds.filter(|seconds| *seconds > 0.0).map(|seconds| format!("every {}", duration(seconds)))
}

/// `83 turns`.
pub fn repeats(finding: &Finding) -> String {
    let unit = match (finding.count, finding.count_unit.as_str()) {
        (1, "passes") => "pass",
        (1, plural) => plural.strip_suffix('s').unwrap_or(plural),
        (_, plural) => plural,
    };
    format!("{} {unit}", number(finding.count))
}

/// Whether the loop is over.
pub fn state(finding: &Finding) -> &'static str {
    match finding.ongoing {
        Some(true) => "still going",
        Some(false) => "now over",
        None => "end unknown",
    }
}

/// `still going`, or `7 of 9 still going` when its objects differ.
pub fn bug_state(bug: &Bug) -> String {
    let is_going = |finding: &&Finding| finding.ongoing == Some(true);
    let shown = state(bug.findings().find(is_going).unwrap_or(bug.first));
    let alike = bug.findings().filter(|finding| state(finding) == shown).count();
    match alike == bug.objects() {
        true => shown.to_owned(),
        false => format!("{} of {} {shown}", number(alike as u64), number(bug.objects() as u64)),
    }
}

/// `also shop/a, shop/b and 6 more`: the bug's other objects, of which up to `most` are named.
pub fn also(bug: &Bug, most: usize) -> Option<String> {
    let names = Vec::from_iter(bug.others.iter().take(most).map(|other| other.object.key()));
    (!names.is_empty()).then(|| format!("also {}{}", names.join(", "), and_more(bug.others.len() - names.len())))
}

/// ` and 8 more`, to follow the name of a bug's first object.
pub fn and_more(others: usize) -> String {
    if others == 0 { String::new() } else { format!(" and {} more", number(others as u64)) }
}

/// `28 requests a minute, 14 stored`, over all of a bug's objects.
pub fn cost(bug: &Bug) -> Option<String> {
    let costs = || bug.findings().filter_map(|finding| finding.cost);
    let requests = costs().filter_map(|cost| cost.requests_per_minute).reduce(|a, b| a + b).map(rate);
    let stored = costs().filter_map(|cost| cost.stored_per_minute).reduce(|a, b| a + b).map(rate);
    let a_minute = |rate: String, noun: &str| format!("{rate} {noun}{} a minute", if rate == "1" { "" } else { "s" });
    match (requests, stored) {
        (Some(requests), Some(stored)) if stored == "0" => Some(a_minute(requests, "request") + ", none stored"),
        (Some(requests), Some(stored)) => Some(format!("{}, {stored} stored", a_minute(requests, "request"))),
        (Some(requests), None) => Some(a_minute(requests, "request")),
        (None, stored) => stored.map(|stored| a_minute(stored, "stored write")),
    }
}

/// `0.05`, `2.5`, `1,200`. What is not zero never reads as zero.
fn rate(per_minute: f64) -> String {
    match per_minute {
        ..=0.0 => "0".to_owned(),
        ..0.1 => ((per_minute * 100.0).round().max(1.0) / 100.0).to_string(),
        ..10.0 => ((per_minute * 10.0).round() / 10.0).to_string(),
        _ => number(per_minute.round() as u64),
    }
}

pub fn window_noun(kind: WindowKind) -> &'static str {
    match kind {
        WindowKind::Install => "install",
        WindowKind::Upgrade => "upgrade",
        WindowKind::Outage => "outage",
    }
}

/// Writes times in UTC, without the year when that is only a stand-in.
#[derive(Clone, Copy)]
pub struct Calendar {
    pub year_assumed: bool,
}

impl Calendar {
    /// `2024-03-01 10:15:00`.
    pub fn moment(self, time: Time) -> String {
        let (date, clock) = self.date_and_clock(time);
        format!("{date} {clock}")
    }

    /// `2024-03-01 10:15:00 to 10:43:00 UTC (28m)`.
    pub fn span(self, first: Time, last: Time) -> String {
        let (start, (last_date, last_clock)) = (self.moment(first), self.date_and_clock(last));
        let end = if start.starts_with(&last_date) { last_clock } else { self.moment(last) };
        match last.seconds_since(first) {
            ..1.0 => format!("{start} UTC"),
            seconds => format!("{start} to {end} UTC ({})", duration(seconds)),
        }
    }

    pub fn date_and_clock(self, time: Time) -> (String, String) {
        let text = time.to_string();
        let (date, clock) = text.trim_end_matches('Z').split_once('T').unwrap_or_default();
        let month_and_day = date.split_once('-').filter(|_| self.year_assumed).map(|(_, rest)| rest);
        (month_and_day.unwrap_or(date).to_owned(), clock.to_owned())
    }
}

/// At most `limit` characters, ending with a whole word where one ends in the second half, and `…` if there were more.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, ' ')) => with_ellipsis(&text[..=end]).into(),
        Some((end, _)) => with_ellipsis(&text[..end]).into(),
        None => text.into(),
    }
}

/// Many programs call their main container just that, which names nobody.
pub fn controller(finding: &Finding) -> Option<String> {
    finding.controller.as_ref().filter(|name| *name != "controller").map(|name| format!("controller {name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_in_threes() {
        assert_eq!([0, 999, 1000, 41_220, 1_000_005].map(number), ["0", "999", "1,000", "41,220", "1,000,005"]);
    }

    #[test]
    fn a_cut_falls_between_words_and_is_marked() {
        let cuts = [13, 12, 9, 8, 2].map(|limit| clip("één two three", limit));
        assert_eq!(cuts, ["één two three", "één two …", "één two …", "één two …", "éé…"]);
    }

    #[test]
    fn a_rate_keeps_what_is_small_apart_from_nothing() {
        assert_eq!([0.0, 0.001, 0.054, 0.97, 2.54, 1199.6].map(rate), ["0", "0.01", "0.05", "1", "2.5", "1,200"]);
    }

    #[test]
    fn durations_carry_into_the_next_unit_when_rounded() {
        let seconds = [0.0, 0.04, 0.9999, 3.64, 9.96, 59.6, 200.0, 599.6, 1680.0, 3590.0, 7500.0, 273_600.0];
        let expected = ["0s", "40ms", "1s", "3.6s", "10s", "1m", "3m20s", "10m", "28m", "1h", "2h5m", "3d4h"];
        assert_eq!(seconds.map(duration), expected);
    }

    #[test]
    fn a_span_repeats_the_date_only_when_it_changes_and_hides_an_assumed_year() {
        let [first, same_day, next_day] =
            ["2024-03-01T23:00:00Z", "2024-03-01T23:28:00Z", "2024-03-02T01:00:00Z"].map(|text| text.parse().unwrap());
        assert_eq!(Calendar { year_assumed: false }.span(first, same_day), "2024-03-01 23:00:00 to 23:28:00 UTC (28m)");
        assert_eq!(Calendar { year_assumed: true }.span(first, next_day), "03-01 23:00:00 to 03-02 01:00:00 UTC (2h)");
    }
}
