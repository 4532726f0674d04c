//! The file that `--config` names, and what is said about mistakes in it.

mod common;

use common::logs::{log, storm};
use common::{Run, Scratch};

const ALLOW_CART: &str = "# known loops\n[[allow]]\nname = \"cart\"\nreason = \"déjà vu\"\n";

fn scan_with(config: impl AsRef<[u8]>) -> Run {
    Scratch::new().write("in.log", log(&[storm("cart")])).write("c.toml", config).run(&["--config", "c.toml", "in.log"])
}

#[test]
fn windows_encodings_and_line_ends_mean_the_same() {
    let with_mark = format!("\u{feff}{}", ALLOW_CART.replace('\n', "\r\n"));
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| with_mark.encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>();
    for config in [ALLOW_CART.into(), with_mark.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
    {
        scan_with(config).exits(0).prints("allowed: déjà vu");
    }
}

#[test]
fn only_the_named_file_is_configuration() {
    let scratch = Scratch::new();
    scratch.write("in.log", log(&[storm("cart")])).write("hotloop.toml", ALLOW_CART);
    scratch.run(&["in.log"]).exits(1);
    scratch.run(&["in.log", "--config", "other.toml"]).exits(2).says("cannot read the config file other.toml");
    scan_with("").exits(1);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let cases = [
        ("[[allow]]\nnmae = 'cart'", 7, "unknown field `nmae`"),
        ("[treshold]", 6, "unknown field `treshold`"),
        ("[thresholds]\nflips = 0", 7, "nonzero"),
        ("[[allow]]\nname = 'cart'", 6, "needs a `reason` or a `link`"),
        ("[[allow]]\nreason = 'x'", 6, "would allow every loop"),
        ("[[allow]]\nname = 'a['\nreason = 'x'", 6, "unclosed character class"),
        ("[[allow]]\nrule = 'storm'\nreason = 'x'", 6, "unknown rule `storm`"),
        ("[[allow]]\nname = 'a'\nreason = 'x'\nexpires = '01/02/2030'", 6, "YYYY-MM-DD"),
        ("[[allow]]\nname = 'a'\nreason = 'x'\nmax_per_minute = 0", 6, "above 0"),
        ("[[rule]]\npattern = '(open'\naction = 'pass'", 6, "unclosed group"),
        ("[[rule]]\npattern = 'x'\naction = 'poke'", 8, "unknown variant `poke`"),
        ("[[rule]]\npattern = \"\\d+\"", 7, "single quotes"),
        ("[[allow]]\nname = “cart”", 7, "typographic quotes"),
        ("[[allow]]\nname\u{a0}= 'cart'", 7, "non-breaking"),
    ];
    for (mistake, line, message) in cases {
        let run = scan_with(format!("{ALLOW_CART}\n{mistake}\n")).exits(2);
        assert_eq!(run.says(&format!("c.toml: line {line}:")).says(message).stdout, "");
    }
    scan_with(b"# caf\xe9\n").exits(2).says("not UTF-8");
}

#[test]
fn a_rule_that_taught_nothing_says_so() {
    let rule = |pattern: &str| format!("[[rule]]\npattern = '{pattern}'\naction = 'pass'\n");
    let scratch = Scratch::new();
    scratch.write("rules.toml", ["^Reconciling$", "^Reconcilling$", "^tick$"].map(rule).concat());
    scratch.write("in.log", log(&[]) + "{\"level\":\"info\",\"ts\":\"2026-03-01T10:10:00Z\",\"msg\":\"tick\"}\n");
    let (unmatched, nameless) =
        ("on line 4 of the config matched no line", "on line 7 of the config matched only lines that name no object");
    scratch.run(&["--config", "rules.toml", "in.log"]).exits(0).prints(unmatched).prints(nameless).omits("line 1 ");
    scratch.run(&["count", "--config", "rules.toml", "in.log"]).exits(0).says(unmatched).omits("line 1 ");
}
