//! Past a limit, ours or the system's, comes a clear refusal.

mod common;

use common::findings::{fixture_text, scan};
use common::packing::{file, gzip, tar, zip};
use common::{BINARY, Run, Scratch, api, command};

/// Runs `hotloop` on the output of a shell command, which may never end.
/// The caps measure nothing. They keep a limit that has broken from taking the machine down.
fn capped(scratch: &Scratch, input: &str) -> Run {
    scratch.shell(&format!("ulimit -d 4000000; ({input} || true) | timeout 300 hotloop --threads 2"))
}

/// A watch with this document in the middle of it.
fn watch_around(yaml: &str) -> Run {
    let watch = fixture_text("registry-pod-healthy.yaml");
    let input = format!("{watch}---\napiVersion: v1\nkind: Pod\n{yaml}\n---\n{watch}");
    capped(Scratch::new().write("watch.yaml", input), "cat watch.yaml")
}

#[test]
fn an_endless_line() {
    capped(&Scratch::new(), "tr '\\0' x < /dev/zero").exits(2).prints("over the limit of 64 MiB");
}

#[test]
fn an_endless_document() {
    let input = format!("echo 'apiVersion: v1'; yes '  {}'", "x".repeat(2000));
    capped(&Scratch::new(), &input).exits(2).prints("over the limit of 64 MiB");
}

#[test]
fn a_record_of_too_many_lines_or_pieces_costs_only_itself() {
    let scratch = Scratch::new();
    scratch.write("loop.log", fixture_text("csv-flap.log"));
    for (opening, rest) in [("", "  "), ("2025-03-04T10:00:00Z stderr P ", "2025-03-04T10:00:00Z stderr P ")] {
        let header = format!("{opening}I0304 10:00:00.000000       1 a.go:1] dump");
        let input = format!("echo '{header}'; head -n 9000 <(yes '{rest}{}'); cat loop.log", "x".repeat(8000));
        capped(&scratch, &input).exits(1).prints("a record is over the limit of 64 MiB").prints("lantern.v1.4.0");
    }
}

#[test]
fn endless_containers_in_one_stream() {
    let input = "seq -f '[pod/p%.0f/c] I0304 10:00:00.000000       1 a.go:1] up' inf";
    capped(&Scratch::new(), input).exits(2).prints("more containers than the limit of 50000");
}

#[test]
fn endless_objects() {
    let input = "seq -f 'I0304 10:00:00.000000 1 a.go:1] Syncing a/o%.0f' inf";
    capped(&Scratch::new(), input).exits(2).prints("over the limit of 4000000 tracked objects");
}

#[test]
fn archives_inside_archives() {
    let nested =
        |depth| (0..depth).fold(fixture_text("csv-flap.log").into_bytes(), |inner, _| gzip(tar(&[file("a", inner)])));
    scan(nested(6)).exits(1);
    scan(nested(7)).exits(2).prints("archives nest deeper than the limit of 12");
}

#[test]
fn an_endless_name_in_a_tar() {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::GNULongName);
    header.set_size(1 << 40);
    header.set_cksum();
    let run = capped(Scratch::new().write("header", header.as_bytes()), "cat header /dev/zero");
    run.exits(2).prints("a tar header is over the limit of 64 MiB");
}

#[test]
fn deep_yaml() {
    watch_around(&format!("spec: {}{}", "[".repeat(100), "]".repeat(100))).exits(0);
    watch_around(&format!("spec:\n  {}x", "- ".repeat(100_000))).exits(2).prints("deeper than the limit of 128");
    watch_around(&format!("spec: {}", "[".repeat(100_000))).exits(2).prints("limit");
}

#[test]
fn deep_json() {
    let deep = format!("{{\n    \"metadata\": {{}},\n    \"spec\": {}\n}}\n", "[".repeat(100_000));
    let watch = api::to_json(&api::tug_of_war()[..1]);
    let scratch = Scratch::new();
    scratch.write("watch.json", format!("{}{deep}", watch.repeat(9)));
    capped(&scratch, "cat watch.json").exits(2).prints("deeper than the limit of 128");

    scratch.write("deep.log", format!("{{\"level\":\"info\",\"a\":{}\n", "[".repeat(100_000)));
    capped(scratch.write("loop.log", fixture_text("csv-flap.log")), "cat deep.log loop.log").exits(1);
}

#[test]
fn aliases_that_multiply() {
    watch_around("first: &shared [1, 2]\nsecond: *shared").exits(0);
    let level = |level: usize| format!("l{level}: &l{level} [{}]\n", vec![format!("*l{}", level - 1); 9].join(", "));
    let laughs = format!("l0: &l0 ha\n{}", (1..30).map(level).collect::<String>());
    watch_around(&laughs).exits(2).prints("aliases expand past the limit of 100000 values");
    let long_text = format!("text: &text {}\ncopies: [{}]", "x".repeat(1 << 20), "*text, ".repeat(5000));
    watch_around(&long_text).exits(2).prints("aliases expand past the limit");
}

#[test]
fn maps_as_keys_of_maps() {
    watch_around(&format!("spec: {}a{}", "{".repeat(60), ": b}".repeat(60))).exits(2).prints("used as a key");
}

#[test]
fn a_missing_temporary_folder_is_named() {
    let packed = zip(&[file("a.log", fixture_text("csv-flap-healthy.log"))]);
    Run::fed(command(BINARY).env("TMPDIR", "/no/such/folder"), &packed)
        .exits(2)
        .prints("temporary folder /no/such/folder");
}

#[test]
fn a_limit_on_threads_is_named() {
    // No system has room for such a stack, so starting a thread fails as it does at a limit.
    let mut hotloop = command(BINARY);
    hotloop.env("RUST_MIN_STACK", (1u64 << 60).to_string()).arg("fixtures/csv-flap.log");
    Run::of(&mut hotloop).exits(2).prints("raise the limit on threads");
}
