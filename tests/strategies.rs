//! The same bytes give the same report, however they are cut, shared out and delivered.

mod common;

use common::envelopes::{self, Envelope};
use common::findings::{HEALTHY, assert_all_give, fixture_text, scan};
use common::loggers::{self, Logger, START};
use common::{BINARY, Run, Scratch, api};

#[test]
fn blocks_threads_and_pipes_do_not_change_the_report() {
    let lines = loggers::lines(&loggers::looping(START), &Logger::all());
    let wrapped = envelopes::ALL.map(|envelope| (format!("{envelope:?}"), envelope.wrap(&lines)));
    let plain = api::looping_inputs().into_iter().chain(HEALTHY.map(|name| (name, fixture_text(name))));
    let snapshot = ("one object", format!("$ kubectl get service\n{}^C\n", api::to_json(&api::tug_of_war()[..1])));
    let plain = plain.chain([snapshot]);
    for (name, input) in plain.map(|(name, input)| (name.to_owned(), input)).chain(wrapped) {
        // A file of this name is called what a pipe is called in the report.
        let scratch = Scratch::new();
        scratch.write("stdin", &input);
        let case = |[block_size, threads, path]: [&str; 3]| {
            let args = ["-o", "json", "--block-size", block_size, "--threads", threads, path];
            let run = Run::fed(scratch.command(BINARY).args(args), input.as_bytes());
            (format!("{name} {args:?}"), run.json())
        };
        let strategies = [
            ["1", "1", "stdin"],
            ["1", "4", "-"],
            ["700", "4", "stdin"],
            ["5000", "1", "-"],
            ["9000000", "4", "stdin"],
        ];
        assert_all_give(&scan(&input).json(), strategies.map(case));
    }
}

#[test]
fn a_pause_after_a_notice_does_not_decide_how_a_pipe_is_read() {
    let stern = Envelope::Stern.wrap(&loggers::lines(&loggers::looping(START), &[Logger::KlogStructured]));
    let scratch = Scratch::new();
    scratch.write("stern.log", &stern);
    let slow = scratch.shell("(echo '+ operator-0 › manager'; sleep 0.6; cat stern.log) | hotloop -o json");
    assert_eq!(slow.exits(1).loops(), scan(stern).loops());
}
