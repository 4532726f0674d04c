//! What Windows, terminals, chat and trackers do to text must not change the findings.

mod common;

use common::envelopes::Envelope;
use common::findings::{HEALTHY, fixture_text, scan};
use common::loggers::{Logger, START, ZapTime};
use common::{Scratch, api, names};

fn inputs() -> Vec<(&'static str, String)> {
    let stern = ("stern", Envelope::Stern.looping(START, &[Logger::KlogStructured]));
    api::looping_inputs().into_iter().chain(HEALTHY.map(|name| (name, fixture_text(name)))).chain([stern]).collect()
}

#[track_caller]
fn assert_harmless<T: AsRef<[u8]>>(inputs: Vec<(&str, String)>, change: impl Fn(&str) -> T) {
    assert!(!inputs.is_empty());
    let differs = |(_, input): &(&str, String)| scan(change(input)).outcome() != scan(input).outcome();
    assert_eq!(inputs.into_iter().filter(differs).map(|(name, _)| name).collect::<Vec<_>>(), [""; 0]);
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn hard_wrap(text: &str, column: usize) -> String {
    each_line(text, |line| {
        let chars: Vec<char> = line.chars().collect();
        chars.chunks(column).map(String::from_iter).collect::<Vec<_>>().join("\n")
    })
}

#[test]
fn every_looping_input_has_a_loop_and_every_twin_has_none() {
    for (name, input) in inputs() {
        assert_eq!(scan(input).status, i32::from(!HEALTHY.contains(&name)), "{name}");
    }
}

#[test]
fn windows_line_ends_and_byte_order_marks() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_harmless(inputs(), windows);
    assert_harmless(inputs(), |text| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_harmless(inputs(), |text| windows(text).encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
}

#[test]
fn bare_carriage_returns() {
    assert_harmless(inputs(), |text| text.replace('\n', "\r"));
}

#[test]
fn colour_codes() {
    assert_harmless(inputs(), |text| each_line(text, |line| format!("\x1b[1;32m{line}\x1b[0m\x1b[K")));
}

#[test]
fn no_break_spaces() {
    assert_harmless(inputs(), |text| text.replace(' ', "\u{a0}"));
}

#[test]
fn tabs_turned_into_spaces() {
    let zap = Envelope::Bare.looping(START, &[Logger::ZapConsole(ZapTime::Rfc3339)]);
    let lower_case = zap.replace("\tERROR", "\terror").replace("\tINFO", "\tinfo");
    let with_tabs = [inputs(), vec![("zap", zap), ("zap in lower case", lower_case)]].concat();
    for spaces in [" ", "    "] {
        assert_harmless(with_tabs.iter().filter(|(_, text)| text.contains('\t')).cloned().collect(), |text| {
            text.replace('\t', spaces)
        });
    }
}

#[test]
fn lines_wrapped_in_mid_token() {
    for column in [72, 80, 133] {
        assert_harmless(inputs(), |text| hard_wrap(text, column));
    }
    for column in [42, 55] {
        assert_harmless(vec![("table", api::csv_table())], |text| hard_wrap(text, column));
    }
}

fn logs() -> Vec<(&'static str, String)> {
    inputs().into_iter().filter(|(name, _)| name.ends_with(".log")).collect()
}

#[test]
fn tabs_may_count_for_their_width() {
    let log = fixture_text("deleted-object.log");
    assert_eq!(
        Scratch::new().write("log", &log).shell("fold -w 100 log | hotloop -o json").outcome(),
        scan(log).outcome()
    );
}

#[test]
fn lines_wrapped_twice() {
    let looping = logs().into_iter().filter(|(name, _)| !HEALTHY.contains(name)).collect();
    assert_harmless(looping, |text| hard_wrap(&hard_wrap(text, 100), 72));
}

#[test]
fn lines_wrapped_below_wider_prose() {
    let prose = format!("{}\n", "It never stops. ".repeat(9));
    assert_harmless(logs(), |text| format!("{prose}{}", hard_wrap(text, 80)));
}

#[test]
fn lines_wrapped_between_words_keep_their_loops_and_are_never_clean() {
    for (name, input) in logs().into_iter().filter(|(name, _)| *name != "audit.log") {
        for wrap in ["fold -s -w 80", "fold -s -w 76 | sed 's/ $//'", "fmt -s -w 72"] {
            let run = Scratch::new().write("log", &input).shell(&format!("cat log | {wrap} | hotloop -o json"));
            // `fmt` also turns spaces into tabs.
            if !wrap.starts_with("fmt") {
                assert_eq!(names(&run.json()["findings"]), names(&scan(&input).json()["findings"]), "{name}: {wrap}");
            }
            assert_eq!(run.damaged(), ["stdin"], "{name}: {wrap}");
            run.prints("wrapped between words");
        }
    }
}

#[test]
fn short_messages_of_two_lines_are_no_sign_of_wrapping() {
    let line = |second: usize| {
        let header = format!("I0304 10:{second:02}:00.000000       1 a.go:1]");
        let advice = ["Check the quota", "See the events", "Try again"][second % 3];
        format!(
            "{header} Syncing Widget shop/order-{second} for the first time since it was made\n{header} Note:\n{advice}\n"
        )
    };
    scan((0..30).map(line).collect::<String>()).exits(0);
}

#[test]
fn other_output_between_records_of_one_width_is_no_sign_of_wrapping() {
    let line = |second: usize| {
        let output = ["GET /healthz 200", "PUT /x 200", "Release \"cart\" is deployed"][second % 3];
        format!(
            "I0304 10:{:02}:{:02}.000000       1 a.go:1] Reconciling Widget shop/cart\n{output}\n",
            second / 60,
            second % 60
        )
    };
    let run = scan((0..300).map(line).collect::<String>());
    assert_eq!((&run.finding()["count"], run.damaged().len()), (&300.into(), 0));
}

#[test]
fn text_between_tables_and_long_messages_are_no_sign_of_wrapping() {
    let poll =
        |age: u32| format!("Thu Mar 12 10:00:00 UTC 2026\nNAME   READY   URL   AGE\ncart   True          {age}m\n");
    scan((1..30).map(poll).collect::<String>()).exits(0);
    let wide_poll = |age: u32| {
        format!(
            "Thu Mar  5 10:00:00 UTC 2026\nNAME                          READY   URL   AGE\ncart-of-the-largest-customer  True          {}m\n",
            age * 7
        )
    };
    scan((1..30).map(wide_poll).collect::<String>()).exits(0);
    let machine = |index: u32| {
        let row = |phase: &str, age: &str| format!("{:<30}{phase:<15}{:<40}{age}\n", format!("worker-{index}"), "");
        row("", "0s") + &row("Provisioning", "1s")
    };
    let header = format!("{:<30}{:<15}{:<14}{:<13}{:<13}AGE\n", "NAME", "PHASE", "TYPE", "REGION", "ZONE");
    let master = format!("{:<30}{:<15}{:<14}{:<13}{:<13}140m\n", "master-0", "Running", "large", "east-1", "east-1a");
    scan(header + &master + &String::from_iter((0..8).map(machine))).exits(0);
    let event =
        |pod: u32| format!("5m          Warning   Unhealthy   pod/a{pod}   Probe failed on port {pod}\ntimed out\n");
    scan(
        (1..30)
            .map(event)
            .fold("LAST SEEN   TYPE      REASON      OBJECT   MESSAGE\n".to_owned(), |all, row| all + &row),
    )
    .exits(0);
}

#[test]
fn tables_and_yaml_wrapped_between_words_are_never_clean() {
    let events =
        api::to_yaml(&[api::list(&api::events())]).replace("is ready", "is ready and has nothing to do for now");
    for (input, cause) in [
        (api::csv_table(), "wrapped between words"),
        (events.replace(" because", "\nbecause, as ever,"), "a document is broken"),
    ] {
        let run = Scratch::new().write("text", input).shell("fold -s -w 58 text | hotloop -o json");
        assert_eq!(run.prints(cause).damaged(), ["stdin"]);
    }
}

#[test]
fn a_count_in_quotes() {
    let list = api::to_yaml(&[api::list(&api::events())]);
    assert_harmless(vec![("events", list)], |text| text.replace("count: 200", "count: \"200\""));
}

#[test]
fn a_repeated_longest_line_is_no_sign_of_wrapping() {
    let line = "updating configmap shop/settings due to diff in data\n";
    common::pipe(&["count"], line.repeat(30)).prints("30 write");
    let with_stack =
        "E0304 10:00:00.000000       1 a.go:1] Error syncing Widget shop/a: not found\nmain.run\n\t/a.go:1\n";
    common::pipe(&["count"], with_stack.repeat(30)).prints("30 error").omits("foundmain");
}

#[test]
fn a_prompt_and_prose_above_and_below() {
    let above = "Hi team,\n\nthis is what we see: it never stops.\noutput:\n$ kubectl get something\n```\n";
    assert_harmless(inputs(), |text| format!("{above}{text}^C\n```\nCould you have a look?\n"));
}

#[test]
fn kubectls_own_warning_above() {
    let warning = "W0304 10:00:00.000000    4242 warnings.go:70] v1 Endpoints is deprecated\n";
    assert_harmless(inputs(), |text| format!("{warning}{text}"));
}

#[test]
fn a_margin_from_a_quote_or_a_code_block() {
    let prose = "We upgraded last night.\n".repeat(8);
    for margin in ["> ", "    "] {
        assert_harmless(inputs(), |text| {
            format!("{prose}{}{prose}", each_line(text, |line| format!("{margin}{line}")))
        });
    }
}

#[test]
fn spaces_at_the_end_of_lines() {
    assert_harmless(inputs(), |text| text.replace('\n', "  \n"));
}

#[test]
fn no_last_newline() {
    assert_harmless(inputs(), |text| text.trim_end().to_owned());
}

#[test]
fn nul_and_invalid_bytes() {
    assert_harmless(inputs(), |text| format!("{}{}", "\0".repeat(4096), text.replace('\n', "\n\0\0")));
    assert_harmless(logs(), |text| [b"\xff\xc3 torn write \x80\n", text.as_bytes(), b"\xe2\x82\n"].concat());
}

#[test]
fn a_first_and_last_record_cut_off() {
    let is_stream = |(name, _): &(&str, String)| !name.starts_with("events") && *name != "table.txt";
    for (name, input) in api::looping_inputs().into_iter().filter(is_stream) {
        let (cut, whole) = (scan(&input[37..input.len() - 23]).exits(1), scan(&input));
        assert_eq!(names(&cut.json()["findings"]), names(&whole.json()["findings"]), "{name}");
        assert_eq!(cut.damaged(), [""; 0], "{name}");
    }
}

#[test]
fn a_row_or_an_object_is_never_judged_by_its_halves() {
    let rows = |header: &str, row: fn(u32) -> String| {
        String::from_iter([header.to_owned()].into_iter().chain((0..40).map(row)))
    };
    let pods = rows("NAMESPACE   NAME                                READY   STATUS    RESTARTS   AGE\n", |index| {
        format!("storefront  web-{:<1$}1/1     Running   0          {index}m\n", index / 2, 32 + index as usize / 4)
    });
    let events = rows("LAST SEEN   TYPE     REASON   OBJECT        MESSAGE\n", |index| {
        format!(
            "0s          Normal   Sold     widget/w{index:<2}    Sold {} to customer-number-{index} at noon\n",
            index * 3
        )
    });
    let zap = rows("", |index| {
        let fields = format!(
            r#"{{"controller": "loglevel-policy", "controllerKind": "Widget", "name": "w{index}", "namespace": "shop"}}"#
        );
        format!("2026-03-01T10:{index:02}:00Z\tINFO\tReconciling widget settings\t{fields}\n")
    });
    for text in [pods, events, zap] {
        scan(&text).exits(0);
        for wrap in ["fold -s -w 60", "fmt -s -w 56"] {
            let run = Scratch::new().write("text", &text).shell(&format!("{wrap} text | hotloop -o json"));
            assert_eq!(run.exits(2).prints("wrapped between words").damaged(), ["stdin"]);
        }
    }
}

#[test]
fn a_table_whose_later_rows_are_torn_is_never_clean() {
    let row = |index: u32, gap: &str| format!("storefront   web-{:<20}1/1     Running   0{gap}5m\n", index / 2);
    let table = |gap: &str| {
        let rows = (0..1200).map(|index| row(index, if index < 700 { "          " } else { gap }));
        "NAMESPACE    NAME                    READY   STATUS    RESTARTS   AGE\n".to_owned() + &String::from_iter(rows)
    };
    scan(table("          ")).exits(0);
    assert_eq!(scan(table("\n")).exits(2).prints("may have been wrapped").damaged(), ["stdin"]);
}

#[test]
fn json_that_is_torn_at_no_certain_place_is_never_clean() {
    let log = |joint: &str| {
        let keys = format!(r#""controller":"widget","name":"cart","note":"{}","reconcileID":"1""#, "a b ".repeat(200));
        String::from_iter((0..40).map(|minute| {
            format!(r#"{{"level":"info","ts":"2026-03-01T10:{minute:02}:00Z","msg":"Looked{joint}at Widget shop/a",{keys}}}"#) + "\n"
        }))
    };
    scan(log(" ")).exits(0);
    scan(log("\n")).exits(2).prints("not understood");
}
