//! `hotloop count`.

mod common;

use std::collections::HashSet;

use common::logs::{Storm, log, storm};
use common::{Scratch, pipe, run};
use serde_json::json;

/// The count and the action of each line, as `awk` would cut them.
fn columns(text: &str) -> Vec<(u64, &str)> {
    let fields = text.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    fields.map(|fields| (fields[0].parse().expect("a count"), fields[1])).collect()
}

fn klog(lines: impl IntoIterator<Item = (usize, String)>) -> String {
    let repeated = lines.into_iter().flat_map(|(times, message)| std::iter::repeat_n(message, times));
    let line = |(at, message): (usize, String)| {
        format!("I0301 10:{:02}:{:02}.000000       1 main.go:1] {message}\n", at / 60 % 60, at % 60)
    };
    repeated.enumerate().map(line).collect()
}

/// Chatter is the commonest, and writes are the rarest.
fn mixed() -> String {
    let lines = [
        (90, "tick"),
        (50, "Reconciling Widget shop/cart"),
        (3, "Updated Service lab/probe"),
        (5, "Deleted Service shop/till"),
        (4, "Updated ConfigMap shop/prices"),
        (2, "Updated ConfigMap shop/stock"),
    ];
    klog(lines.map(|(times, message)| (times, message.to_owned())))
}

#[test]
fn changes_lead_passes_follow_and_chatter_is_left_out() {
    let tally = pipe(&["count"], mixed()).exits(0).says("1 row left out; --all lists every row").omits("tick");
    assert_eq!(columns(&tally.stdout), [(5, "delete"), (4, "write"), (3, "write"), (2, "write"), (50, "pass")]);
    let all = pipe(&["count", "--all"], mixed()).exits(0).omits("left out");
    assert_eq!(all.stdout, tally.stdout + "     90 other  tick\n");
}

#[test]
fn chatter_is_listed_when_there_is_nothing_else() {
    assert_eq!(pipe(&["count"], klog([(30, "tick".to_owned())])).exits(0).stdout, "     30 other  tick\n");
}

#[test]
fn the_rewritten_objects_of_a_cvo_log_come_first_with_their_real_kinds() {
    let writes = run(&["count", "--action", "write", "fixtures/cvo-rewrites.log"]).exits(0).omits("left out");
    let writes = writes.prints("9 write ImageStream openshift/cli").prints("9 write CronJob openshift-backup/nightly");
    assert!(columns(&writes.stdout).iter().all(|(_, action)| *action == "write"));
    let first_two = |text: &str| Vec::from_iter(text.lines().take(2).map(str::to_owned));
    assert_eq!(first_two(&run(&["count", "fixtures/cvo-rewrites.log"]).stdout), first_two(&writes.stdout));
}

#[test]
fn many_writes_do_not_crowd_out_a_flood_of_passes() {
    let writes = (0..30).map(|index| (2, format!("Updated Service shop/till-{index}")));
    let input = klog(writes.chain([(500, "Reconciling Widget shop/cart".to_owned())]));
    let rows = |args: &[&str]| pipe(&[&["count"], args].concat(), &input).exits(0).stdout.lines().count();
    pipe(&["count"], &input).prints("500 pass Widget shop/cart").says("10 rows left out");
    assert_eq!([rows(&[]), rows(&["--action", "write"]), rows(&["--top", "25"]), rows(&["--all"])], [21, 30, 25, 31]);
    assert_eq!(rows(&["--action", "write,pass", "--top", "3"]), 3);
    assert_eq!(pipe(&["count", "-o", "json"], &input).json()["left_out"], 10);
    pipe(&["count", "--action", "update"], "").exits(2).says("write, create, delete");
}

#[test]
fn known_changes_lead_mere_verbs_and_lines_about_no_object_come_last() {
    let event = |index| {
        let about = r#"Event(v1.ObjectReference{Kind:"Deployment", Namespace:"shop", Name:"operator"})"#;
        (
            2,
            format!(
                "{about}: type: 'Normal' reason: 'SecretUpdated' Updated Secret/key-{index} -n shop because it changed"
            ),
        )
    };
    let verb = |index| (30, format!("Updating Service shop/till-{index}"));
    let rest = [(90, "Updating the flow table".to_owned()), (3, "Reconciling Widget shop/cart".to_owned())];
    let rows = |events| {
        let tally = pipe(&["count"], klog((0..events).map(event).chain((0..9).map(verb)).chain(rest.clone()))).exits(0);
        let columns = columns(&tally.stdout);
        Vec::from_iter(columns.chunk_by(|a, b| a == b).map(|run| format!("{}x {} {}", run.len(), run[0].0, run[0].1)))
    };
    assert_eq!(rows(1), ["1x 2 write", "9x 30 write", "1x 3 pass", "1x 90 write"]);
    assert_eq!(rows(25), ["20x 2 write", "5x 30 write", "1x 3 pass", "1x 90 write"]);
}

#[test]
fn what_happened_once_is_left_out_only_where_there_is_too_much() {
    let once = |objects| (0..objects).map(|index| (1, format!("Created Service shop/till-{index}")));
    let repeated = || [(3, "Created Service shop/cart".to_owned())];
    let rows = |input: String| pipe(&["count"], input).exits(0).stdout.lines().count();
    assert_eq!([19, 20].map(|objects| rows(klog(once(objects).chain(repeated())))), [20, 1]);
    assert_eq!(rows(klog(once(30))), 20);
}

#[test]
fn by_adds_up_each_action_apart() {
    let by = |key| pipe(&["count", "--by", key, "--action", "write,delete"], mixed()).exits(0).stdout;
    assert_eq!(by("kind"), "      6 write  ConfigMap\n      5 delete Service\n      3 write  Service\n");
    assert_eq!(by("namespace"), "      6 write  shop\n      5 delete shop\n      3 write  lab\n");
    assert_eq!(by("controller"), "      9 write  (unknown)\n      5 delete (unknown)\n");

    let input = log(&[storm("cart"), storm("till"), Storm { kind: "Gadget", ..storm("probe") }]);
    let sums = pipe(&["count", "--by", "controller", "--action", "error", "-o", "json"], input).exits(0).json();
    let row = |count: u64, key: &str| json!({ "count": count, "action": "error", "key": key });
    assert_eq!(sums["rows"], json!([row(1200, "widget"), row(600, "gadget")]));
}

#[test]
fn controller_picks_rows_and_a_mistyped_one_is_refused() {
    let input = log(&[storm("cart"), Storm { kind: "Gadget", ..storm("probe") }]);
    pipe(&["count", "--controller", "gad*"], &input).exits(0).prints("shop/probe").omits("cart");
    pipe(&["count", "--controller", "gizmo"], &input).exits(2).says("--controller matches no controller");
}

#[test]
fn a_line_is_listed_once() {
    let tally = run(&["count", "--all", "fixtures/reordered-message.log"]).exits(0);
    let tally = tally.prints("30 pass ClusterExtension tidewatch: reconcile starting");
    assert_eq!(columns(&tally.stdout), [(30, "error"), (30, "pass")]);

    let scratch = Scratch::new();
    let other_controller = log(&[storm("cart")]).replace(r#""controller":"widget""#, r#""controller":"audit""#);
    scratch.write("logs/a.log", log(&[storm("cart")])).write("logs/b.log", other_controller);
    let both = scratch.run(&["count", "--all", "logs"]).exits(0).prints("1200 error Widget shop/cart").stdout;
    assert_eq!(both.lines().map(|line| &line[8..]).collect::<HashSet<_>>().len(), both.lines().count());
}

#[test]
fn it_gives_no_verdict_but_refuses_unusable_input() {
    let tally = pipe(&["count", "-o", "json"], log(&[storm("cart")])).exits(0).json();
    assert_eq!((&tally["rows"][0]["count"], common::names(&tally["rows"])[0]), (&600.into(), "cart"));
    pipe(&["count"], "").exits(2).says("hotloop:");
    run(&["count", "missing.log"]).exits(2).says("missing.log");
}
