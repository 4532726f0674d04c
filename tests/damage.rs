//! Damage is named, the rest is kept, and the exit status is never 0.

mod common;

use common::findings::{fixture_text, scan};
use common::packing::{Files, file, gzip, tar, xz, zip, zstd};
use common::{Scratch, api, logs, pipe};

const HEALTHY: &str = "csv-flap-healthy.log";
const LOOPING: &str = "csv-flap.log";

/// A fixture, and then enough more that the middle of any archive lies after it.
fn bundle(first: &str) -> Files {
    let filler = |index: u64| format!("{:016x}\n", index.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23));
    vec![file("first.log", fixture_text(first)), file("rest.txt", (0..40_000).map(filler).collect::<String>())]
}

fn archives(files: &Files) -> [(&'static str, Vec<u8>); 5] {
    let plain = tar(files);
    [("tar.gz", gzip(&plain)), ("tar.xz", xz(&plain)), ("tar.zst", zstd(&plain)), ("zip", zip(files)), ("tar", plain)]
}

#[test]
fn a_truncated_archive_is_named_and_its_start_is_kept() {
    let expected = scan(fixture_text(LOOPING)).loops();
    for (first, status) in [(HEALTHY, 2), (LOOPING, 1)] {
        for (name, bytes) in archives(&bundle(first)) {
            let run = Scratch::new().write(name, &bytes[..bytes.len() / 2]).run(&["-o", "json", name]).exits(status);
            assert!(run.damaged().contains(&name.to_owned()), "{name}: {:?}", run.damaged());
            assert_eq!(run.loops() == expected, first == LOOPING, "{name}");
        }
    }
}

#[test]
fn no_cut_in_an_archive_passes_for_clean() {
    let files = vec![file("a.log", fixture_text(HEALTHY)), file("b.log", fixture_text(HEALTHY))];
    for (name, bytes) in archives(&files) {
        scan(&bytes).exits(0);
        let end_marker = if name == "tar" { 1024 } else { 1 };
        let between_members = tar(&files[..1]).len() - 1024;
        for length in [3, 600, between_members, bytes.len() - end_marker].into_iter().filter(|end| *end < bytes.len()) {
            assert_eq!(scan(&bytes[..length]).status, 2, "{name} cut at {length}");
        }
    }
}

#[test]
fn a_flipped_bit_is_caught_by_the_checksum() {
    for (name, mut bytes) in
        archives(&bundle(HEALTHY)).into_iter().filter(|(name, _)| !["tar", "tar.zst"].contains(name))
    {
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        assert!(!scan(bytes).exits(2).damaged().is_empty(), "{name}");
    }
}

#[test]
fn the_members_after_a_bad_one_are_read() {
    let files = vec![file("bad.log.gz", &gzip(logs::log(&[]))[..300]), file("good.log", fixture_text(LOOPING))];
    for archive in [tar(&files), zip(&files)] {
        assert_eq!(scan(archive).exits(1).damaged(), ["stdin/bad.log.gz"]);
    }
}

#[test]
fn an_unsupported_archive_says_what_to_do() {
    let files = vec![file("good.log", fixture_text(HEALTHY)), file("more.bz2", b"BZh91AY&SY")];
    pipe(&[], tar(&files)).exits(2).prints("more.bz2").prints("unpack it first");
}

#[test]
fn missing_files_and_links_that_lead_nowhere_are_named() {
    let scratch = Scratch::new();
    scratch.write("logs/good.log", fixture_text(HEALTHY));
    scratch.run(&["logs"]).exits(0);
    assert_eq!(scratch.run(&["-o", "json", "logs", "absent.log"]).exits(2).damaged(), ["absent.log"]);
    scratch.run(&["--fail-on", "never", "logs", "absent.log"]).exits(2);

    scratch.shell("ln -s gone.log logs/dangling.log; ln -s . logs/cycle; ln -s self logs/self").exits(0);
    let run = scratch.run(&["-o", "json", "logs"]).exits(2).prints("logs/good.log");
    assert_eq!(run.damaged(), ["logs/cycle", "logs/dangling.log", "logs/self"]);
}

#[test]
fn an_unreadable_file_or_folder_is_named() {
    let scratch = Scratch::new();
    for name in ["logs/good.log", "logs/closed.log", "logs/closed/inner.log"] {
        scratch.write(name, fixture_text(HEALTHY));
    }
    // Root reads anything, unless it gives up that right.
    let run = scratch.shell(
        "[ $(id -u) != 0 ] || humbly='setpriv --bounding-set=-dac_override,-dac_read_search'
         chmod 0 logs/closed*; trap 'chmod 700 logs/closed*' EXIT; ${humbly:-} hotloop -o json logs",
    );
    assert_eq!(
        run.exits(2).prints("logs/good.log").prints("Permission denied").damaged(),
        ["logs/closed", "logs/closed.log"]
    );
}

#[test]
fn tabs_in_yaml_are_named_as_the_cause() {
    scan(api::to_yaml(&api::tug_of_war()).replace("\n  ", "\n\t")).exits(2).prints("tabs disallowed");
}

#[test]
fn a_fifo_in_a_folder_is_not_waited_for() {
    let scratch = Scratch::new();
    scratch.write("logs/good.log", fixture_text(HEALTHY)).shell("mkfifo logs/fifo; hotloop logs").exits(0);
}

#[test]
fn one_broken_document_costs_only_itself() {
    let watch = api::tug_of_war();
    let one_a_line: String = watch.iter().map(|object| format!("{object}\n")).collect();
    for (text, from, to) in [
        (api::to_yaml(&watch), "\"130\"", "[130"),
        (api::to_yaml(&watch), "\"100\"", "[100"),
        (api::to_json(&watch), "\"130\"", "130\""),
        (one_a_line, "\"130\"", "130\""),
        (api::to_yaml(&[api::list(&api::events())]), "uid: e1", "uid: [e1"),
        (api::to_yaml(&[api::list(&api::events())]), "uid: e1", "uid:e1"),
        (api::to_json(&[api::list(&api::events())]), "\"e1\"", "e1"),
    ] {
        let run = scan(text.replace(from, to)).exits(1).prints("a document is broken");
        assert_eq!(run.damaged(), ["stdin"]);
    }
}

#[test]
fn a_list_that_is_cut_off_is_damage() {
    let list = api::list(&api::events());
    for text in [list.to_string(), api::to_yaml(std::slice::from_ref(&list)), api::to_json(&[list])] {
        let before_the_loop = text.find("operator.1").unwrap();
        let files = vec![file("events", &text[..before_the_loop]), file("good.log", fixture_text(HEALTHY))];
        assert_eq!(scan(tar(&files)).exits(2).damaged(), ["stdin/events"]);
    }
}

#[test]
fn a_log_after_a_long_watch_is_not_passed_over() {
    let idle_watch = api::to_yaml(&vec![api::tug_of_war().remove(0); 300]);
    let input = idle_watch + &fixture_text(LOOPING);
    pipe(&[], input).exits(2).prints("a log follows this document");
}

#[test]
fn a_watch_after_a_log_is_not_passed_over() {
    for watch in [api::to_yaml(&api::tug_of_war()), api::to_json(&api::tug_of_war())] {
        for block_size in ["100", "100000"] {
            pipe(&["--block-size", block_size], logs::log(&[]) + &watch).exits(2).prints("objects follow the log");
        }
    }
}

#[test]
fn invalid_bytes_where_a_kind_could_stand_cause_no_panic() {
    let line =
        b"E0304 10:00:00.000000       1 a.go:1] Error syncing \xff\x8aWidget \"b\" \xc3\x89tat \"c\" not found\n";
    scan([line, fixture_text(LOOPING).as_bytes()].concat()).exits(1);
}

#[test]
fn an_unfinished_last_line_is_no_damage() {
    let log = logs::log(&[]);
    scan(&log[..log.len() - 40]).exits(0);
}

#[test]
fn input_with_nothing_to_judge_is_never_clean() {
    pipe(&[], "").exits(2).prints("is empty");
    pipe(&[], "\n \n").exits(2).prints("is empty");
    pipe(&[], gzip("")).exits(2).prints("is empty");
    pipe(&[], "Dear support,\nplease find the logs attached.\n").exits(2).prints("is not a log");
    pipe(&[], "<html><body>Sign in</body></html>\n").exits(2).prints("is not a log");
    pipe(&[], (0..=255).cycle().take(9000).collect::<Vec<u8>>()).exits(2).prints("is not a log");
    pipe(&[], tar(&[file("notes.txt", "nothing here\n")])).exits(2).prints("No input holds a log");
    Scratch::new().shell("mkdir empty; hotloop empty").exits(2).prints("holds no files");
}

#[test]
fn kubectls_error_is_shown() {
    let refused = "The connection to the server localhost:8080 was refused - did you specify the right host or port?";
    let retries =
        "E0304 10:00:00.000000    4242 memcache.go:265] couldn't get current server API group list\n".repeat(5);
    for (before, error) in [
        (String::new(), "Error from server (NotFound): pods \"operator-0\" not found"),
        (String::new(), "error: the server doesn't have a resource type \"csv\""),
        (
            "Defaulted container \"manager\" out of: manager, proxy\n".to_owned(),
            "Error from server (BadRequest): waiting",
        ),
        (retries, refused),
        (logs::log(&[]), "error: unexpected EOF"),
    ] {
        pipe(&[], format!("{before}{error}\n")).exits(2).prints(error);
    }
}

#[test]
fn an_error_is_kept_even_if_no_record_came_before_it() {
    let blank_lines = gzip("2025-03-04T10:00:00Z stdout F \n".repeat(50));
    let files = vec![file("cut.gz", &blank_lines[..blank_lines.len() - 4]), file("good.log", fixture_text(HEALTHY))];
    assert_eq!(scan(tar(&files)).exits(2).damaged(), ["stdin/cut.gz"]);
}

/// A record each minute, the text after its time made by `rest`.
fn each_minute(rest: impl Fn(usize) -> String) -> String {
    (0..40).map(|minute| format!("2026-03-01T10:{minute:02}:00Z{}\n", rest(minute))).collect()
}

#[test]
fn wrapping_that_tears_no_quote_is_damage_too() {
    let steps = [
        "looking at the mirrors of the northern warehouse",
        "finished with all shelves, racks and pallets today",
        "waiting until every conveyor has settled down",
        "counting parcels that were left behind overnight",
        "asking whether replacements arrived on schedule",
        "sweeping floors between aisles three through nine",
        "putting seventeen refrigerated containers aside now",
    ];
    let prose = each_minute(|minute| format!(" INFO Reconciling Widget shop/w{minute}: {}", steps[minute % 7]));
    let nested = each_minute(|minute| {
        let object = format!(r#"{{"name":"widget-of-the-largest-customer-{minute}","namespace":"shop"}}"#);
        format!("\tINFO\tWidgetController\tReconciling the widget\t{{\"version\": \"1.2.3\", \"widget\": {object}}}")
    });
    for log in [prose, nested] {
        scan(&log).exits(0);
        let run = Scratch::new().write("log", log).shell("fmt -s -w 72 log | hotloop -o json");
        assert_eq!(run.exits(2).prints("wrapped between words").damaged(), ["stdin"]);
    }
}

#[test]
fn varied_output_after_records_of_few_widths_is_no_sign_of_wrapping() {
    let output = ["pulling", "unpacking", "checking", "linking", "starting", "ready"];
    scan(each_minute(|minute| format!(" INFO Reconciling Widget shop/w{minute}\n{} it", output[minute % 6]))).exits(0);
}

#[test]
fn lines_with_tabs_that_a_terminal_broke_are_joined_for_certain() {
    let log = each_minute(|minute| {
        let id = format!("{:032x}", (minute as u128 + 1) * 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced);
        let keys = format!(r#"{{"reconcileID": "{id}", "namespace": "shop", "name": "w{minute}"}}"#);
        format!("\tINFO\t{}\tReconciling Widget\t{keys}", ["queue", "queue-manager"][minute % 2])
    });
    // A line without tabs has more characters than any that fills the window.
    let log = format!("2026-03-01T09:59:00Z INFO {}long\n{log}", "so ".repeat(34));
    let scratch = Scratch::new();
    let whole = scratch.write("log", log).run(&["count", "--all", "log"]).prints("shop/w39").stdout;
    assert_eq!(scratch.shell("fold -w 140 log | hotloop count --all").exits(0).stdout, whole);
}
