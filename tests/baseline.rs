//! `hotloop baseline`.

mod common;

use common::Scratch;
use common::logs::{Storm, log, log_during, storm};

const GATE: [&str; 3] = ["--config", "hotloop.toml", "in.log"];

#[test]
fn a_baseline_passes_today_adds_nothing_twice_and_fails_a_new_loop() {
    for append in
        ["hotloop baseline in.log --config hotloop.toml >> hotloop.toml", "hotloop baseline in.log >> hotloop.toml"]
    {
        let scratch = Scratch::new();
        scratch.write("in.log", log(&[storm("cart")])).shell(append).exits(0);
        scratch.run(&GATE).exits(0);
        let first = scratch.read("hotloop.toml");
        scratch.shell(append).exits(0).says("nothing to add");
        assert_eq!(scratch.read("hotloop.toml"), first);

        scratch.write("in.log", log(&[storm("cart"), storm("till")])).run(&GATE).exits(1);
        scratch.shell(append).exits(0);
        scratch.run(&GATE).exits(0);
        assert_eq!(scratch.read("hotloop.toml").matches("[[allow]]").count(), 2);
    }
}

#[test]
fn a_baseline_covers_the_same_loop_again_and_nothing_worse() {
    let during = |seconds, period| log_during(0..7200, &[Storm { seconds, period, ..storm("cart") }]);
    for (seen, alike, worse, note) in [
        (during(0..200, 1), during(900..1200, 1), during(0..7200, 1), "covers a low loop, and this one is high"),
        (during(0..7200, 4), during(0..7200, 2), during(0..7200, 1), "has a cap of"),
        (during(0..1900, 1), during(0..2500, 1), during(0..6500, 1), "covers 5700 repeats"),
    ] {
        let scratch = Scratch::new();
        scratch.write("in.log", seen).shell("hotloop baseline in.log > hotloop.toml").exits(0);
        scratch.write("in.log", alike).run(&GATE).exits(0).omits("not allowed");
        scratch.write("in.log", worse).run(&GATE).exits(1).prints(note);
    }
}

#[test]
fn a_baseline_appends_to_a_file_with_no_final_newline() {
    let scratch = Scratch::new();
    scratch.write("in.log", log(&[storm("cart")])).write("hotloop.toml", "[thresholds]\nflips = 6");
    scratch.shell("hotloop baseline in.log --config hotloop.toml >> hotloop.toml").exits(0);
    scratch.run(&GATE).exits(0);
}

#[test]
fn a_baseline_takes_names_literally() {
    let scratch = Scratch::new();
    scratch.write("in.log", log(&[storm("c*")])).shell("hotloop baseline in.log > hotloop.toml").exits(0);
    scratch.run(&GATE).exits(0);
    scratch.write("in.log", log(&[storm("cart")])).run(&GATE).exits(1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_baseline_leaves_alone_a_file_that_appending_would_break() {
    let utf16: Vec<u8> = "\u{feff}[thresholds]\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for config in [utf16, b"allow = [{ name = 'till', reason = 'known' }]\n".to_vec()] {
        let scratch = Scratch::new();
        scratch.write("in.log", log(&[storm("cart")])).write("hotloop.toml", &config);
        scratch.shell("hotloop baseline in.log >> hotloop.toml").exits(2).says("would break that file");
        assert_eq!(std::fs::read(scratch.path("hotloop.toml")).unwrap(), config);
    }
}

#[test]
fn a_baseline_of_unreadable_input_fails() {
    assert_eq!(Scratch::new().run(&["baseline", "missing.log"]).exits(2).says("missing.log").stdout, "");
}
