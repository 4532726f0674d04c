//! The table, `-o wide`, Markdown, JUnit and the JSON report's manual.

mod common;

use common::logs::{Storm, log, storm};
use common::{BINARY, Run, Scratch, command, fixture, pipe, run};
use quick_junit::{TestCaseStatus, TestSuite};
use serde_json::{Value, json};

const RULES_MANUAL: &str = include_str!("../docs/rules.md");
const FORMATS_MANUAL: &str = include_str!("../docs/report.md");

/// A finding of low severity: three minutes of retries that ends long before the log does.
fn burst(name: &'static str) -> Storm {
    Storm { kind: "Gadget", seconds: 60..240, ..storm(name) }
}

/// So many bugs, each on a kind of its own.
fn distinct_storms(count: u8) -> Vec<Storm> {
    let kind = |index: u8| &*format!("Widget{}{}", char::from(b'A' + index / 26), char::from(b'a' + index % 26)).leak();
    (0..count).map(|index| Storm { kind: kind(index), seconds: 480..600, ..storm("cart-é") }).collect()
}

/// Runs on a storm of the Widget `cart`, which the allow-list covers.
fn allowed(format: &str) -> Run {
    let scratch = Scratch::new();
    scratch.write("in.log", log(&[storm("cart")])).write("allow.toml", "[[allow]]\nname = 'cart'\nreason = 'known'\n");
    scratch.run(&["--config", "allow.toml", "-o", format, "in.log"]).exits(0)
}

/// A Widget that is reconciled once a second with no error, so that the log does not show why.
fn unexplained(namespace: &str, name: &str) -> String {
    let pass = |second: u32| {
        let line = json!({
            "level": "info", "ts": format!("2026-03-01T10:{:02}:{:02}Z", second / 60, second % 60),
            "msg": "Reconciling", "controller": "widget", "controllerKind": "Widget",
            "controllerGroup": "shop.example.com", "namespace": namespace, "name": name,
            "reconcileID": format!("{second:08x}-0000-4000-8000-000000000000"),
        });
        format!("{line}\n")
    };
    (0..600).map(pass).collect()
}

mod table {
    use super::*;

    #[test]
    fn the_count_leads_and_prose_wraps_under_the_name() {
        let expected = "\
COUNT  PACE        SEVERITY  LOOP
   24  every 3.6s  high      ClusterServiceVersion lantern-system/lantern.v1.4.0
                             flaps Failed → Pending → InstallReady:";
        let table = run(&["fixtures/csv-flap.log"]).exits(1).prints("1 loop. Read 125 records from 1 log over 1m25s.");
        assert!(table.stdout.starts_with(expected), "{}", table.stdout);
        table.prints("still going; controller olm-operator");
    }

    #[test]
    fn only_a_name_may_pass_80_columns_and_nothing_trails() {
        let name = "a-very-long-name-".repeat(8) + "end";
        let table =
            pipe(&[], log(&[storm(name.clone().leak()), Storm { kind: "Gadget", ..storm("cart") }])).exits(1).stdout;
        let long_lines: Vec<_> = table.lines().filter(|line| line.chars().count() > 80).collect();
        assert!(matches!(long_lines[..], [line] if line.ends_with(&name)), "{table}");
        assert!(table.lines().all(|line| line == line.trim_end()), "{table:?}");
    }

    #[test]
    fn low_findings_are_listed_only_when_nothing_is_worse() {
        let both = log(&[storm("cart"), burst("stock")]);
        pipe(&[], &both).exits(1).prints("1 loop, plus 1 low-severity finding (-o wide lists it).").omits("stock");
        pipe(&["-o", "wide"], &both).exits(1).prints("Gadget shop/stock").omits("lists it");
        let alone = log(&[burst("stock")]);
        pipe(&[], &alone)
            .exits(0)
            .prints("Gadget shop/stock")
            .prints("now over")
            .prints("No loops, only 1 low-severity finding.");
        pipe(&["--fail-on", "low"], &alone).exits(1).prints("Gadget shop/stock").omits("No loops");
    }

    #[test]
    fn only_a_run_with_no_finding_is_green() {
        let is_green = |args: &[&str]| {
            Run::of(command(BINARY).args(args).env("CLICOLOR_FORCE", "1")).exits(0).stdout.contains("\x1b[32m")
        };
        let tolerant = ["--fail-on", "high", "fixtures/cvo-rewrites.log"];
        assert!(is_green(&["fixtures/cvo-rewrites-healthy.log"]) && !is_green(&tolerant));
        run(&tolerant).prints("2 loops below --fail-on.").omits("No loops");
    }

    #[test]
    fn long_output_has_the_verdict_at_both_ends() {
        let input = log(&distinct_storms(12));
        for format in ["table", "wide"] {
            let scratch = Scratch::new();
            let text = scratch.write("in.log", &input).run(&["-o", format, "in.log", "missing.log"]).exits(1).stdout;
            assert!(text.starts_with("12 loops.\n"), "{text}");
            assert!(text.lines().last().unwrap().starts_with("12 loops. Read "), "{text}");
        }
    }

    #[test]
    fn an_allowed_loop_stays_visible() {
        allowed("table").prints("Widget shop/cart").prints("allowed: known").prints("1 allowed").omits("No loops");
    }

    #[test]
    fn a_clean_run_is_one_line() {
        let clean = run(&["fixtures/cvo-rewrites-healthy.log"]).exits(0).stdout;
        assert!(clean.starts_with("No loops. Read ") && clean.lines().count() == 1, "{clean}");
    }

    #[test]
    fn an_inconclusive_run_gives_each_reason_once_and_never_says_no_loops() {
        let blockers = pipe(&["-o", "json"], "").json()["coverage"]["blockers"].clone();
        let reason = blockers[0].as_str().unwrap();
        for format in ["table", "wide", "markdown"] {
            let text = pipe(&["-o", format], "").exits(2).prints("Inconclusive").omits("No loops").omits("Notes");
            text.prints("Why there is no verdict").prints(reason);
        }
    }

    #[test]
    fn damage_beside_a_loop_is_named() {
        run(&["fixtures/csv-flap.log", "missing.log"]).exits(1).prints("There may be more:").prints("missing.log");
        run(&["fixtures/csv-flap.log"]).omits("There may be more");
    }

    #[test]
    fn colour_changes_nothing_but_the_colour() {
        for format in ["table", "wide"] {
            let args = ["-o", format, "fixtures/reordered-message.log"];
            let coloured = Run::of(command(BINARY).args(args).env("CLICOLOR_FORCE", "1")).stdout;
            assert!(coloured.contains('\x1b'));
            assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), run(&args).stdout);
        }
    }
}

mod wide {
    use super::*;

    #[test]
    fn a_flap_shows_its_cycle_error_and_evidence() {
        run(&["-o", "wide", "fixtures/csv-flap.log"])
            .prints("Rule flapping-condition, cause already-exists")
            .prints("Repeats 24 turns, every 3.6s")
            .prints("Seen 2025-03-04 10:00:00 to 10:01:25 UTC (1m25s)")
            .prints("Cycle Failed → Pending → InstallReady → Failed")
            .prints("\"lantern-service-auth-reader\" already exists Evidence fixtures/csv-flap.log:")
            .omits("Difference")
            .omits("kubectl");
    }

    #[test]
    fn the_difference_is_marked_without_colour() {
        let story = run(&["-o", "wide", "fixtures/reordered-message.log"]);
        story
            .prints("Difference - upgrade is unsafe: field \"[-^.spec.")
            .prints("+ upgrade is unsafe: field \"{+^.spec.");
    }

    #[test]
    fn the_fix_is_the_manuals_for_the_cause_or_else_for_the_rule() {
        let fix = |name: &str| {
            let topic = RULES_MANUAL.split_once(&format!("### {name}\n")).unwrap().1;
            topic.split_once("#### Usual fix\n\n").unwrap().1.split_once("\n\n").unwrap().0
        };
        run(&["-o", "wide", "fixtures/deleted-object.log"]).prints(fix("not-found")).omits(fix("requeue-storm"));
        pipe(&["-o", "wide"], unexplained("shop", "cart")).prints(fix("requeue-storm"));
    }

    #[test]
    fn the_next_command_passes_any_name_to_kubectl_as_one_operand() {
        for (namespace, name) in [("shop", "cart"), ("-A", "--raw=/"), ("a;b", "it's$(touch${IFS}ran)`id`*")] {
            let story = pipe(&["-o", "wide"], unexplained(namespace, name)).exits(1).stdout;
            let next = story.lines().find(|line| line.contains("kubectl")).unwrap_or_else(|| panic!("{story}"));
            let scratch = Scratch::new();
            let shell = scratch.shell(&format!("kubectl() {{ printf '%s\\n' \"$@\"; }}; hotloop() {{ cat; }}; {next}"));
            let flags = format!("--namespace={namespace}\n-w\n-o\nyaml\n--show-managed-fields");
            assert_eq!(shell.exits(0).stdout, format!("get\n{flags}\n--\nwidget.shop.example.com\n{name}\n"));
            assert!(!scratch.path("ran").exists());
        }
    }

    #[test]
    fn the_next_command_follows_a_pod_with_more_than_five_containers() {
        // The log ends hours before its neighbour, so whether the loop goes on is not known.
        let scratch = Scratch::new();
        scratch.write("pods/ops_operator-0_manager.log", log(&[storm("cart")]));
        scratch.write("pods/ops_other-0_manager.log", common::logs::log_during(10_000..10_600, &[]));
        scratch.shell("hotloop -o wide pods/*").prints("--all-containers --prefix --max-log-requests=50 -- operator-0");
    }

    #[test]
    fn with_a_must_gather_next_is_the_file_to_open_and_the_audit_logs_to_ask_for() {
        const ASK: &str = "oc adm must-gather -- /usr/bin/gather_audit_logs";
        let gather = |group: &str, kind: &str, namespace: &str| {
            let log = unexplained(namespace, "cart").replace("shop.example.com", group).replace("Widget", kind);
            let scratch = Scratch::new();
            scratch.write("gather/namespaces/shop/pods/operator-1/operator/operator/logs/current.log", log);
            scratch
        };
        for (group, kind, namespace, file) in [
            ("apps", "DaemonSet", "shop", "namespaces/shop/apps/daemonsets.yaml"),
            ("", "Endpoints", "shop", "namespaces/shop/core/endpoints.yaml"),
            ("shop.example.com", "Policy", "shop", "namespaces/shop/shop.example.com/policies/cart.yaml"),
            ("storage.k8s.io", "StorageClass", "", "cluster-scoped-resources/storage.k8s.io/storageclasses/cart.yaml"),
        ] {
            for format in ["wide", "markdown", "html"] {
                let story = gather(group, kind, namespace).run(&["-o", format, "gather"]).exits(1).stdout;
                let places = [&format!("less {file}"), ASK, "kubectl get"].map(|step| story.find(step));
                assert!(places[0].is_some() && places.is_sorted(), "{story}");
            }
        }
        let audit = json!({
            "kind": "Event", "apiVersion": "audit.k8s.io/v1", "level": "Metadata", "auditID": "1", "verb": "get",
            "stage": "ResponseComplete", "requestReceivedTimestamp": "2026-03-01T10:00:00Z",
        });
        let both = gather("apps", "DaemonSet", "shop");
        both.write("gather/audit_logs/kube-apiserver/a-audit.log", format!("{audit}\n"));
        both.run(&["-o", "wide", "gather"]).prints("less namespaces/").omits(ASK);
        pipe(&["-o", "wide"], unexplained("shop", "cart")).prints("kubectl get").omits("less ").omits("must-gather");
    }

    #[test]
    fn a_long_quote_ends_with_a_whole_word_and_a_mark() {
        let long = log(&[storm("cart")]).replace("cannot get resource", &"cannot get this resource ".repeat(40));
        for (args, lead) in [(&["-o", "wide"][..], "| {"), (&["count"], "error")] {
            let last_words = |input: &str| {
                let text = pipe(args, input).stdout;
                let line = text.lines().find(|line| line.contains(lead)).unwrap().to_owned();
                Vec::from_iter(line.rsplit(' ').take(2).map(str::to_owned))
            };
            let cut = last_words(&long);
            assert!(cut[0] == "…" && ["cannot", "get", "this", "resource"].contains(&&*cut[1]), "{cut:?}");
            assert!(!last_words(&log(&[storm("cart")]))[0].contains('…'));
        }
    }

    #[test]
    fn a_year_that_the_input_does_not_give_is_not_shown() {
        let dated = String::from_utf8(fixture("cvo-rewrites.log")).unwrap();
        let bare: String = dated.lines().map(|line| format!("{}\n", line.split_once("Z ").unwrap().1)).collect();
        pipe(&["-o", "wide"], bare).exits(1).prints("Seen 03-04 10:03:21 to").omits("Notes");
    }

    #[test]
    fn a_long_shared_folder_is_spelled_out_once() {
        let scratch = Scratch::new();
        let long = "image-sha256-".repeat(6);
        for folder in ["short", &long] {
            scratch.write(&format!("{folder}/a.log"), fixture("cvo-rewrites.log"));
            scratch.write(&format!("{folder}/b.log"), fixture("cvo-rewrites-healthy.log"));
        }
        let story = scratch.run(&["-o", "wide", &long]).prints("…/a.log:").prints(&format!("…/ stands for {long}/"));
        assert_eq!(story.stdout.matches(&long).count(), 1);
        let evidence = scratch.run(&["why", "*", &long]).prints("in …/a.log");
        assert_eq!(evidence.stdout.matches(&long).count(), 1);
        scratch.run(&["-o", "wide", "short"]).prints("short/a.log:").omits("stands for");
    }
}

mod markdown {
    use super::*;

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
        let long =
            log(&[storm("cart")]).replace("cannot get resource", "cannot get, list or watch any such resource as");
        let page =
            pipe(&["-o", "markdown"], long).exits(1).prints("cannot get, list or watch any such resource").stdout;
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
}

mod junit {
    use super::*;

    const INPUT: &str = "the input should be enough to judge";
    const STORMS: &str = "no object should be in a requeue-storm";
    const FIGHTS: &str = "no object should be in a controller-fight";
    const CART: &str = "Widget shop/cart should settle";

    fn parse(run: &Run) -> TestSuite {
        let parsed = quick_junit::Report::deserialize_from_str(&run.stdout);
        parsed.unwrap_or_else(|error| panic!("{error}\n{}", run.stdout)).test_suites.remove(0)
    }

    fn outcomes(suite: &TestSuite, name: &str) -> Vec<&'static str> {
        let outcome = |status: &TestCaseStatus| match status {
            TestCaseStatus::Success { .. } => "pass",
            TestCaseStatus::NonSuccess { .. } => "fail",
            TestCaseStatus::Skipped { .. } => "skip",
        };
        suite.test_cases.iter().filter(|case| case.name.as_str() == name).map(|case| outcome(&case.status)).collect()
    }

    #[test]
    fn a_loop_fails_its_object_and_its_rule_with_the_evidence() {
        let run = pipe(&["-o", "junit", "--junit-suite", "nightly"], log(&[storm("cart")])).exits(1);
        let suite = parse(&run);
        assert_eq!(suite.name.as_str(), "nightly");
        assert_eq!(
            [CART, STORMS, FIGHTS, INPUT].map(|name| outcomes(&suite, name)),
            [["fail"], ["fail"], ["pass"], ["pass"]]
        );
        run.prints("Evidence").prints("Reconciler error").omits("\x1b");
    }

    #[test]
    fn a_clean_run_passes_under_the_same_names() {
        let suite = parse(&pipe(&["-o", "junit"], log(&[])).exits(0));
        assert_eq!([STORMS, INPUT].map(|name| outcomes(&suite, name)), [["pass"], ["pass"]]);
        assert_eq!((suite.failures, suite.errors), (0, 0));
    }

    #[test]
    fn an_inconclusive_run_has_no_passing_case() {
        let suite = parse(&pipe(&["-o", "junit"], "").exits(2));
        assert_eq!([INPUT, STORMS, FIGHTS].map(|name| outcomes(&suite, name)), [["fail"], ["skip"], ["skip"]]);
    }

    #[test]
    fn an_allowed_loop_is_a_flake_and_one_below_the_gate_passes() {
        let suite = parse(&allowed("junit"));
        assert_eq!([CART, STORMS].map(|name| outcomes(&suite, name)), [["fail", "pass"], ["fail", "pass"]]);
        let minor = log(&[Storm { kind: "Widget", ..burst("cart") }]);
        assert_eq!(outcomes(&parse(&pipe(&["-o", "junit"], &minor)), CART), ["pass"]);
        assert_eq!(outcomes(&parse(&pipe(&["-o", "junit", "--fail-on", "low"], &minor)), CART), ["fail"]);
    }

    #[test]
    fn names_hold_no_hash_or_version_and_a_minor_twin_makes_no_flake() {
        let pod = |storm| Storm { kind: "Pod", ..storm };
        let storms = [pod(storm("web-5d9c7bf4d8-x7k2p")), pod(burst("web-6f8b5c9d47-b9wq4"))];
        assert_eq!(outcomes(&parse(&pipe(&["-o", "junit"], log(&storms))), "Pod shop/web should settle"), ["fail"]);
        let suite = parse(&run(&["-o", "junit", "fixtures/csv-flap.log"]));
        assert_eq!(outcomes(&suite, "ClusterServiceVersion lantern-system/lantern should settle"), ["fail"]);
    }

    #[test]
    fn markup_from_the_input_stays_text() {
        let name = "]]></failure>&<x>";
        let suite = parse(&pipe(&["-o", "junit"], log(&[storm(name)])).exits(1));
        assert_eq!(outcomes(&suite, &format!("Widget shop/{name} should settle")), ["fail"]);
    }
}

#[test]
fn the_manual_names_every_key_of_the_json_report() {
    fn check(value: &Value) {
        for (key, child) in value.as_object().into_iter().flatten() {
            let is_named = [format!("`{key}`"), format!("\"{key}\"")].iter().any(|name| FORMATS_MANUAL.contains(name));
            assert!(is_named, "docs/report.md lacks {key}");
            // The keys of `excused` are data.
            if key != "excused" {
                check(child);
            }
        }
        value.as_array().into_iter().flatten().for_each(check);
    }
    check(&run(&["-o", "json", "fixtures/cvo-rewrites.log"]).exits(1).json());
}
