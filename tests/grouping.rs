//! One bug is one entry for people, and one `group` for programs.

mod common;

use std::collections::HashSet;

use common::logs::{Storm, log, storm};
use common::{Live, Scratch, pipe};

/// 500 Widgets, each in a namespace of its own, that fail on a Secret which is named after them.
fn crowd() -> String {
    let of_one = |index: usize| {
        let (namespace, name) = (&*format!("team-{index}").leak(), &*format!("cart{index}x").leak());
        let lines = log(&[Storm { namespace, seconds: 540..600, ..storm(name) }]);
        let own = lines.lines().filter(|line| line.contains(name));
        Vec::from_iter(own.map(|line| line.replace("\\\"tls\\\"", &format!("\\\"{name}-tls\\\"")) + "\n"))
    };
    let objects = Vec::from_iter((0..500).map(of_one));
    (0..60).flat_map(|second| objects.iter().map(move |lines| lines[second].as_str())).collect()
}

fn groups(args: &[&str], input: &str) -> Vec<String> {
    let findings = pipe(&[&["-o", "json"], args].concat(), input).findings();
    findings.iter().map(|finding| finding["group"].as_str().expect("a group").to_owned()).collect()
}

fn distinct(groups: Vec<String>) -> usize {
    HashSet::<String>::from_iter(groups).len()
}

#[test]
fn a_storm_on_many_objects_is_one_entry_in_every_format_for_people() {
    let scratch = Scratch::new();
    scratch.write("in.log", crowd());
    let output = |format| scratch.run(&["-o", format, "in.log"]).exits(1);
    for (format, most_lines) in [("table", 20), ("wide", 60), ("markdown", 70)] {
        let text = output(format).prints("1 loop on 500 objects").prints("and 499 more").stdout;
        assert!(text.lines().count() <= most_lines, "{text}");
    }
    assert_eq!(output("html").prints("1 loop on 500 objects").stdout.matches("class=\"loop ").count(), 1);

    let findings = output("json").findings();
    let group = findings[0]["group"].as_str().unwrap();
    assert_eq!(findings.iter().filter(|finding| finding["group"] == group).count(), 500);
    let junit = output("junit").stdout;
    assert_eq!(junit.matches(&format!("<property name=\"group\" value=\"{group}\"")).count(), 500);
}

#[test]
fn a_small_group_names_its_objects_and_says_how_many_go_on() {
    let input = log(&[storm("cart"), storm("till"), Storm { seconds: 60..240, ..storm("stock") }]);
    pipe(&[], &input)
        .exits(1)
        .prints("600 every 1s high Widget shop/cart and 2 more")
        .prints("also shop/till, shop/stock 2 of 3 still going")
        .prints("1 loop on 3 objects.");
    for format in ["wide", "markdown"] {
        pipe(&["-o", format], &input).prints("shop/stock (180 passes, low, now over)");
    }
}

#[test]
fn another_kind_controller_or_error_is_another_bug() {
    let with_till = |change: fn(&str) -> String| {
        let input = log(&[storm("cart"), storm("till")]);
        let line = |line: &str| if line.contains("till") { change(line) } else { line.to_owned() } + "\n";
        distinct(groups(&[], &String::from_iter(input.lines().map(line))))
    };
    assert_eq!(with_till(|line| line.replace("tls", "other-secret")), 1);
    assert_eq!(with_till(|line| line.replace("Widget", "Gadget")), 2);
    assert_eq!(with_till(|line| line.replace("\"widget\"", "\"billing\"")), 2);
    assert_eq!(with_till(|line| line.replace("cannot get", "cannot watch")), 2);
}

#[test]
fn a_group_depends_on_no_other_finding() {
    let both = log(&[storm("cart"), storm("till")]);
    assert_eq!(groups(&["--name", "till"], &both), groups(&[], &log(&[storm("cart")])));
}

#[test]
fn an_allowed_object_neither_hides_nor_joins_the_others() {
    let scratch = Scratch::new();
    scratch.write("in.log", log(&["cart", "stock", "till"].map(storm)));
    scratch.write("allow.toml", "[[allow]]\nname = 'cart'\nreason = 'known'\n");
    let table = scratch.run(&["--config", "allow.toml", "in.log"]).exits(1).prints("Widget shop/stock and 1 more");
    table.prints("allowed: known").prints("1 loop on 2 objects, plus 1 allowed loop.");
}

#[test]
fn a_followed_storm_is_announced_by_the_bug() {
    let mut live = Live::start(&["--follow"]);
    live.send(&crowd());
    let text = live.close().exits(1).prints("more objects)").stdout;
    // Each refresh may bring objects that the one before had not seen looping.
    assert!(text.lines().filter(|line| line.contains("started")).count() < 100, "{text}");
}
