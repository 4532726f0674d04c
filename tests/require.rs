//! `--require`.

mod common;

use common::api::{audit, tug_of_war};
use common::logs::{log, log_during, storm};
use common::{Scratch, pipe};

#[test]
fn require_fails_a_run_whose_collection_failed() {
    let scratch = Scratch::new();
    scratch.write("logs/shop/widget.log", log(&[])).write("logs/gadget.log", "");
    scratch.write("logs/brief.log", log_during(0..10, &[])).write("logs/notes.txt", "Dear all, it is fine.\n");
    let require = |globs| scratch.run(&["logs", "--require", globs]);
    for met in ["widget", "widget.log", "shop/*.log", "logs/shop", "logs/shop/widget.log", "widget,logs"] {
        require(met).exits(0).prints("No loops");
    }
    for unmet in ["gadget", "gadget.log", "notes.txt", "idget.log", "shop"] {
        require(unmet).exits(2).prints(&format!("--require {unmet} is not met")).omits("No loops");
    }
    require("widget,gadget").exits(2).omits("--require widget");
    require("brief.log").exits(2).prints("too short to judge");
    scratch.run(&["logs", "--require", "gadget", "-o", "junit"]).exits(2).prints("<failure").says("--require gadget");
}

#[test]
fn neither_a_loop_nor_an_audit_log_makes_up_for_a_required_log() {
    for level in ["medium", "never"] {
        pipe(&["--require", "gadget", "--fail-on", level], log(&[storm("cart")])).exits(2).prints("shop/cart");
    }
    pipe(&["--require", "widget"], log(&[storm("cart")])).exits(1);
    pipe(&["--require", "writer-0"], audit("services", &tug_of_war()).concat()).exits(2).prints("shop/tug");
}
