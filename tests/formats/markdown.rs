//! `-o markdown`.

use crate::common::logs::{Storm, log, storm};
use crate::common::{BINARY, Run, Scratch, command, fixture, pipe, run};
use crate::{allowed, burst, distinct_storms};

#[test]
fn the_title_names_the_worst_loop_and_its_story_comes_first() {
    let page = run(&["-o", "markdown", "fixtures/cvo-rewrites.log"]).exits(1).omits("Left out");
    assert!(page.stdout.starts_with("## `CronJob openshift-backup/nightly` is rewritten"), "{}", page.stdout);
    let parts = [
        "`spec.suspend`",
        "**Evidence**",
        "## Also found",
        "| 9 | 9 of 9 cycles | medium, still going | `ImageStream openshift/cli` |",
        "### `ImageStream openshift/cli`",
        ": 2 loops.** Read ",
    ];
    let places = parts.map(|part| page.stdout.find(part).unwrap_or_else(|| panic!("{part}: {}", page.stdout)));
    assert!(places.is_sorted(), "{}", page.stdout);
    run(&["-o", "markdown", "fixtures/csv-flap.log"]).omits("Also found").omits("| Count |");
}

#[test]
fn a_run_that_passes_is_not_titled_as_a_bug() {
    for page in [allowed("markdown"), pipe(&["-o", "markdown"], log(&[burst("stock")])).exits(0)] {
        assert!(page.stdout.starts_with("## hotloop: "), "{}", page.stdout);
        page.prints("| Count |").prints("**Evidence**");
    }
}

#[test]
fn a_long_title_ends_at_a_clause_and_the_story_gives_the_rest() {
    let long = log(&[storm("cart")]).replace("cannot get resource", "cannot get, list or watch any such resource as");
    let page = pipe(&["-o", "markdown"], long).exits(1).prints("cannot get, list or watch any such resource").stdout;
    let title = page.lines().next().unwrap();
    assert!(title.ends_with(" …") && title.matches('"').count().is_multiple_of(2), "{title}");
}

#[test]
fn paths_start_at_the_bundles_root_and_tell_nothing_of_the_users_disk() {
    const LOG: &str = "namespaces/olm/pods/olm-1/olm/olm/logs/current.log";
    let scratch = Scratch::new();
    scratch.write(&format!("acme-case/gather/image/{LOG}"), fixture("csv-flap.log"));
    scratch.write("acme-case/logs/inner/olm.log", fixture("csv-flap.log"));
    scratch.shell("tar -C acme-case -czf acme-case/gather.tgz gather").exits(0);
    let page = |paths: &[&str]| {
        let paths = Vec::from_iter(paths.iter().map(|path| scratch.path(&format!("acme-case/{path}"))));
        Run::of(command(BINARY).args(["-o", "markdown"]).args(paths)).exits(1).omits("acme-case").omits("/tmp")
    };
    for bundle in ["gather", "gather/", "gather.tgz", &format!("gather/image/{LOG}")] {
        page(&[bundle]).prints(&format!("```text {LOG}:"));
    }
    page(&["logs"]).prints("```text inner/olm.log:");
    page(&["logs/inner/olm.log", "missing.log"]).prints("```text olm.log:").prints("- missing.log: there is no");
}

#[test]
fn a_large_report_fits_a_tracker_and_accounts_for_every_loop() {
    let page = pipe(&["-o", "markdown"], log(&distinct_storms(150))).exits(1).prints(": 150 loops").stdout;
    assert!((28_000..=32_767).contains(&page.encode_utf16().count()), "{}", page.len());
    assert_eq!(page.matches("\n```").count() % 2, 0, "a code block was left open");
    let (rows, stories) = (page.matches("| `Widget").count(), page.matches("\n### ").count());
    assert!(page.contains(&format!(": {} more loops.", 149 - rows)), "{page}");
    assert!(page.contains(&format!("the details of {} loops.", 149 - stories)), "{page}");
}

#[test]
fn markup_from_the_input_stays_text() {
    let storms = [storm("a|`b`<i>"), Storm { kind: "Zither", ..storm("a|`b`<i>") }];
    let log = log(&storms).replace("secrets \\\"tls\\\"", "<b> ![x](y) @admin ```");
    pipe(&["-o", "markdown"], log)
        .exits(1)
        .prints("## `` Widget shop/a|`b`<i> ``")
        .prints("| `` Zither shop/a\\|`b`<i> `` |")
        .prints(r"\<b\> !\[x\](y) `@admin` \`\`\`")
        .prints("- **Error:** ```` <b> ![x](y) @admin ``` is forbidden")
        .prints("````text");
}
