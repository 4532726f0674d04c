//! `-o html`. The ignored tests need `chromium` on the PATH.

use serde_json::json;

use crate::browser::{Frame, inspect};
use crate::common::logs::{self, Storm, storm};
use crate::common::{Scratch, api, pipe, run};

const MARKUP_NAME: &str = "<img/src=x/onerror=top.ran=1>";
const MARKUP_MESSAGE: &str = "</pre><script>top.ran=1</script> &lt;u&gt; <!--";

/// A loop from the start, one from half-way, and a burst that is over.
fn three_loops() -> String {
    let late = Storm { kind: "Gadget", seconds: 300..600, ..storm("late") };
    let burst = Storm { kind: "Gizmo", namespace: "lab", seconds: 60..240, ..storm("burst") };
    pipe(&["-o", "html"], logs::log(&[storm("early"), late, burst])).exits(1).stdout
}

/// One bug on six Widgets, of which the last is in a namespace of its own, and one on a Gadget.
fn crowded_log() -> String {
    let others = [Storm { namespace: "yard", ..storm("zinc") }, Storm { kind: "Gadget", ..storm("probe") }];
    logs::log(&[&["cart", "door", "lamp", "rack", "till"].map(storm)[..], &others].concat())
}

fn crowded_page() -> String {
    pipe(&["-o", "html"], crowded_log()).exits(1).stdout
}

fn page_with_markup() -> String {
    let log = logs::log(&[storm(MARKUP_NAME)]).replace("cannot get resource", MARKUP_MESSAGE);
    pipe(&["-o", "html"], log).exits(1).stdout
}

#[test]
fn the_page_refers_to_nothing_outside_itself() {
    let page = three_loops().replace("href=\"data:,\"", "");
    assert!(page.contains("default-src 'none'"));
    for reference in ["src=", "href=", "url(", "@import", "://"] {
        assert!(!page.contains(reference), "{reference} in:\n{page}");
    }
}

#[test]
fn only_a_clean_run_says_no_loops() {
    pipe(&["-o", "html"], logs::log(&[])).exits(0).prints("<h1>No loops</h1>").omits("<details class=\"loop");
    pipe(&["-o", "html"], "")
        .exits(2)
        .prints("<h1>Inconclusive</h1>")
        .prints("Why there is no verdict")
        .omits("No loops");
}

#[test]
fn bars_give_their_times_and_add_up_to_the_count() {
    let page = run(&["-o", "html", "fixtures/reordered-message.log"]).exits(1).stdout;
    let bars = page.split("<i style=").skip(1).map(|bar| bar.split('"').nth(3).unwrap().rsplit_once(": ").unwrap());
    let (times, counts): (Vec<_>, Vec<_>) = bars.unzip();
    assert!(times[0].starts_with("2025-03-04 09:59:5") || times[0].starts_with("2025-03-04 10:00:00"), "{times:?}");
    assert!(times.is_sorted());
    assert_eq!(counts.iter().map(|count| count.split(' ').next().unwrap().parse::<u64>().unwrap()).sum::<u64>(), 30);
}

#[test]
#[ignore = "needs chromium"]
fn installs_and_upgrades_are_marked_where_they_happened() {
    let rollout = |from: &str, to: &str| json!({ "startedTime": format!("2026-03-01T{from}:00Z"), "completionTime": format!("2026-03-01T{to}:00Z") });
    let version = json!({
        "apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": { "name": "version" },
        "status": { "history": [rollout("10:04", "10:05"), rollout("09:30", "10:01")] },
    });
    let scratch = Scratch::new();
    scratch.write(
        "gather/cluster-scoped-resources/config.openshift.io/clusterversions/version.yaml",
        api::to_yaml(&[version]),
    );
    scratch.write("gather/namespaces/shop/pods/shop-1/shop/shop/logs/current.log", logs::log(&[storm("cart")]));
    let probe = r#"
        const plot = all(".plot")[0].getBoundingClientRect();
        const tenths = x => Math.round(10 * (x - plot.left) / plot.width);
        const place = band => [band.getBoundingClientRect()].flatMap(box => [tenths(box.left), tenths(box.right)]);
        return [all(".plot .band").map(band => [band.title.split(",")[0], ...place(band)]).sort(), all(".swatch").length];"#;
    let page = scratch.run(&["-o", "html", "gather"]).exits(1).stdout;
    assert_eq!(inspect(&page, Frame::Spyglass, probe), json!([[["install", 0, 1], ["upgrade", 4, 5]], 2]));
}

#[test]
fn coverage_explains_too_short_where_it_says_it() {
    pipe(&["-o", "html"], logs::log_during(0..10, &[])).exits(2).prints("“too short” was read to its end");
    pipe(&["-o", "html"], logs::log(&[])).exits(0).omits("too short");
}

#[test]
#[ignore = "needs chromium"]
fn markup_in_names_and_messages_stays_text() {
    let page = page_with_markup();
    let probe = r#"return {
        ran: "ran" in window, injected: all("img, u, .loop script").length,
        name: all(".object")[0].textContent, quotes: all("pre").map(node => node.textContent).join(),
        requests: frames[0].performance.getEntriesByType("resource").length,
    }"#;
    for frame in [Frame::Plain, Frame::Spyglass] {
        let seen = inspect(&page, frame, probe);
        assert_eq!([&seen["ran"], &seen["injected"], &seen["requests"]], [&json!(false), &json!(0), &json!(0)]);
        assert_eq!(seen["name"], format!("Widget shop/{MARKUP_NAME}"), "{frame:?}");
        assert!(seen["quotes"].as_str().unwrap().contains(MARKUP_MESSAGE), "{frame:?}: {seen}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn timelines_share_one_axis() {
    let probe = r#"
        const axis = all(".axis")[0].getBoundingClientRect();
        const tenths = x => Math.round(10 * (x - axis.left) / axis.width);
        const extent = name => {
          const bars = [...loop(name).querySelectorAll(".plot i")].map(bar => bar.getBoundingClientRect());
          return { left: bars[0].left, right: bars.at(-1).right };
        };
        const halfWay = all(".axis span").find(tick => tick.textContent == "10:06").getBoundingClientRect();
        const loops = ["early", "late", "burst"].map(extent).map(bars => [tenths(bars.left), tenths(bars.right)]);
        return [loops, tenths(halfWay.left + halfWay.width / 2)];"#;
    assert_eq!(inspect(&three_loops(), Frame::Plain, probe), json!([[[0, 10], [5, 10], [1, 4]], 6]));
}

#[test]
#[ignore = "needs chromium"]
fn stories_and_checkboxes_work_without_javascript() {
    let probe = r##"
        const closed = shown(".location").length;
        loop("late").querySelector("summary").click();
        const labels = shown("dt");
        all(".filters input")[0].click();
        return [closed, labels.includes("Evidence"), labels.includes("Usual fix"), shown(".object"), shown("#search")];"##;
    assert_eq!(inspect(&three_loops(), Frame::NoScripts, probe), json!([0, true, true, ["Gizmo lab/burst"], []]));
}

#[test]
#[ignore = "needs chromium"]
fn the_text_filter_works_inside_spyglass() {
    let probe = r##"
        const texts = ["SHOP/late gadget", "forbidden now over", "usual fix", "Evidence", ""];
        return [shown("#search").length, ...texts.map(text => set("text", text))];"##;
    let everything = "Gadget shop/late,Gizmo lab/burst,Widget shop/early";
    let expected = json!([1, "Gadget shop/late", "Gizmo lab/burst", "", "", everything]);
    assert_eq!(inspect(&three_loops(), Frame::Spyglass, probe), expected);
}

#[test]
#[ignore = "needs chromium"]
fn kind_namespace_and_controller_filter_with_a_count_and_a_word_for_nothing() {
    let probe = r##"
        const state = rows => [rows, ...shown("#matches, #nothing")];
        const steps = [state(set("namespace", "shop")), state(set("kind", "Gadget")), state(set("controller", "gizmo"))];
        all("#clear")[0].click();
        return [...steps, shown(".object").length, shown("#clear").length, all("a[href]").length];"##;
    let expected = json!([
        ["Gadget shop/late,Widget shop/early", "2 of 3 shown"],
        ["Gadget shop/late", "1 of 3 shown"],
        ["", "0 of 3 shown", "No loop matches these filters."],
        3,
        0,
        0,
    ]);
    assert_eq!(inspect(&three_loops(), Frame::Spyglass, probe), expected);
}

#[test]
#[ignore = "needs chromium"]
fn a_filter_finds_an_object_that_only_the_story_lists() {
    let probe = r#"
        const state = rows => [rows, shown(".others code")];
        return [state(set("text", "zinc")), state(set("text", "")), state(set("namespace", "yard"))];"#;
    let found = json!(["Widget shop/cart", ["yard/zinc"]]);
    let expected = json!([found, ["Gadget shop/probe,Widget shop/cart", []], found]);
    assert_eq!(inspect(&crowded_page(), Frame::Spyglass, probe), expected);
}

#[test]
#[ignore = "needs chromium"]
fn filters_live_in_the_address() {
    let probe = r#"
        set("namespace", "shop");
        set("text", "a b");
        all("[value=low]")[0].click();
        return frames[0].location.hash;"#;
    assert_eq!(inspect(&three_loops(), Frame::At(""), probe), "#namespace=shop&text=a+b&hide=low");
    let rows = |hash| inspect(&three_loops(), Frame::At(hash), r#"return shown(".object")"#);
    assert_eq!(rows("namespace=shop&text=early"), json!(["Widget shop/early"]));
    assert_eq!(rows("hide=high"), json!(["Gizmo lab/burst"]));
    assert_eq!(rows("kind=Unheard"), json!([]));
}

#[test]
#[ignore = "needs chromium"]
fn a_findings_id_opens_it_clear_of_the_heading() {
    let report = pipe(&["-o", "json"], crowded_log()).json();
    let probe = r#"
        const target = page.getElementById(frames[0].location.hash.slice(1));
        const top = target.getBoundingClientRect().top;
        const isInView = top >= all(".heading")[0].getBoundingClientRect().bottom && top < 300;
        const link = target.closest(".loop").querySelector("a").hash.slice(1);
        return [all(".loop[open] .object").map(node => node.textContent), isInView, link == target.closest(".loop").id];"#;
    for (name, row) in [("probe", "Gadget shop/probe"), ("cart", "Widget shop/cart"), ("zinc", "Widget shop/cart")] {
        let finding = report["findings"].as_array().unwrap().iter().find(|found| found["object"]["name"] == name);
        let id = finding.unwrap()["id"].as_str().unwrap().to_owned().leak();
        assert_eq!(inspect(&crowded_page(), Frame::At(id), probe), json!([[row], true, true]), "{name}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn the_heading_hides_no_focused_row() {
    let probe = r#"
        all(".loop").forEach(node => node.open = true);
        const row = all(".loop > summary")[1];
        frames[0].scrollBy(0, row.getBoundingClientRect().top - 5);
        row.scrollIntoView({ block: "nearest" });
        return row.getBoundingClientRect().top >= all(".heading")[0].getBoundingClientRect().bottom;"#;
    assert_eq!(inspect(&three_loops(), Frame::Plain, probe), json!(true));
}

#[test]
#[ignore = "needs chromium"]
fn print_shows_the_stories() {
    let by_style = r#"
        const closed = shown("dt").length;
        [...page.styleSheets[0].cssRules].find(rule => rule.conditionText == "print").media.mediaText = "all";
        return [closed, shown("dt").filter(label => label == "Evidence").length, shown(".filters").length];"#;
    assert_eq!(inspect(&three_loops(), Frame::NoScripts, by_style), json!([0, 3, 0]));
    let by_script = r#"return ["beforeprint", "afterprint"].map(event => {
        frames[0].dispatchEvent(new Event(event));
        return all(".loop[open]").length;
    })"#;
    assert_eq!(inspect(&three_loops(), Frame::Spyglass, by_script), json!([3, 0]));
}

#[test]
#[ignore = "needs chromium"]
fn loops_below_the_threshold_are_not_green() {
    let colour = |args: &[&str]| {
        let page = run(&[&["-o", "html"], args].concat()).exits(0).stdout;
        inspect(&page, Frame::Plain, r#"return frames[0].getComputedStyle(all("h1")[0]).color"#)
    };
    assert_eq!(colour(&["fixtures/cvo-rewrites-healthy.log"]), "rgb(26, 115, 55)");
    assert_eq!(colour(&["--fail-on", "high", "fixtures/cvo-rewrites.log"]), "rgb(52, 101, 164)");
}

#[test]
#[ignore = "needs chromium"]
fn on_a_phone_the_name_gets_the_full_width() {
    let probe = r#"return all(".what")[0].offsetWidth / all(".loop")[0].offsetWidth > 0.9"#;
    assert_eq!([Frame::Narrow, Frame::Plain].map(|frame| inspect(&three_loops(), frame, probe)), [true, false]);
}

#[test]
#[ignore = "needs chromium"]
fn spyglass_can_fit_its_frame_to_the_page() {
    let probe = r##"
        const changes = new MutationObserver(() => {});
        changes.observe(page, { attributes: true, subtree: true });
        const height = () => all("#wrapper")[0].offsetHeight;
        const before = height();
        const holdsEverything = Math.abs(before - page.documentElement.scrollHeight) <= 1;
        all(".filters input")[0].click();
        return [holdsEverything, height() < before, changes.takeRecords().length > 0];"##;
    assert_eq!(inspect(&three_loops(), Frame::Spyglass, probe), json!([true, true, true]));
}

#[test]
#[ignore = "needs chromium"]
fn all_text_has_enough_contrast_in_light_and_dark() {
    // WCAG's relative luminance, and its least contrast for body text.
    let probe = r#"
        all("details").forEach(node => node.open = true);
        const style = node => frames[0].getComputedStyle(node);
        const linear = value => value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4;
        const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3)
          .reduce((sum, value, at) => sum + linear(value) * [0.2126, 0.7152, 0.0722][at], 0);
        const behind = node => style(node).backgroundColor.startsWith("rgb(") ? style(node).backgroundColor : behind(node.parentElement);
        const contrast = node => {
          const both = [style(node).color, behind(node)].map(colour => luminance(colour) + 0.05);
          return Math.max(...both) / Math.min(...both);
        };
        const faint = all("main *").filter(node => node.textContent.trim() && contrast(node) < 4.5);
        return { dark: luminance(behind(page.body)) < 0.1, faint: faint.map(node => node.tagName) };"#;
    let page = three_loops();
    assert_eq!(inspect(&page, Frame::Plain, probe), json!({ "dark": false, "faint": [] }));
    assert_eq!(inspect(&page, Frame::Dark, probe), json!({ "dark": true, "faint": [] }));
}

#[test]
#[ignore = "needs chromium"]
fn a_narrow_window_needs_no_sideways_scrolling() {
    let probe = "return page.documentElement.scrollWidth - page.documentElement.clientWidth";
    let wordy = Storm { kind: "ClusterwideHorizontalWidgetAutoscalingPolicyBindingTemplate", ..storm("probe") };
    for page in [page_with_markup(), pipe(&["-o", "html"], logs::log(&[storm("cart"), wordy])).stdout] {
        assert_eq!(inspect(&page, Frame::Narrow, probe), json!(0));
    }
}
