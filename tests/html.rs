//! `-o html`. The ignored tests need `chromium` on the PATH.

mod common;

use common::logs::{self, Storm, storm};
use common::{Run, Scratch, pipe};
use serde_json::{Value, json};

const MARKUP_NAME: &str = "<img/src=x/onerror=top.ran=1>";
const MARKUP_MESSAGE: &str = "</pre><script>top.ran=1</script> &lt;u&gt; <!--";

/// A loop from the start, one from half-way, and a burst that is over.
fn three_loops() -> String {
    let storms =
        [storm("early"), Storm { seconds: 300..600, ..storm("late") }, Storm { seconds: 60..240, ..storm("burst") }];
    pipe(&["-o", "html"], logs::log(&storms)).exits(1).stdout
}

fn hostile_page() -> String {
    let log = logs::log(&[storm(MARKUP_NAME)]).replace("cannot get resource", MARKUP_MESSAGE);
    pipe(&["-o", "html"], log).exits(1).stdout
}

#[derive(Clone, Copy, Debug)]
enum Frame {
    Plain,
    Dark,
    Narrow,
    NoScripts,
    /// As Prow embeds a page: inside a `<div>`, with only its quotes escaped.
    Spyglass,
}

/// Shows `page` in a frame and returns what the body of the JavaScript function `probe` makes of it.
fn inspect(page: &str, frame: Frame, probe: &str) -> Value {
    let source = match frame {
        Frame::Spyglass => format!("<div id=\"wrapper\">{page}</div>"),
        _ => page.replace('&', "&amp;"),
    };
    let source = source.replace('"', "&quot;");
    let scripts = if matches!(frame, Frame::NoScripts) { "" } else { "allow-scripts" };
    let scheme = if matches!(frame, Frame::Dark) { "dark" } else { "light" };
    let width = if matches!(frame, Frame::Narrow) { 400 } else { 1200 };
    let host = format!(
        r#"<!doctype html><meta charset="utf-8">
        <iframe sandbox="allow-same-origin {scripts}" width="{width}" style="color-scheme: {scheme}" srcdoc="{source}">
        </iframe>
        <script>
        onload = () => {{
          const page = frames[0].document;
          const all = selector => [...page.querySelectorAll(selector)];
          const shown = selector => all(selector).filter(node => node.checkVisibility()).map(node => node.textContent);
          const loop = name => all(".loop").find(node => node.querySelector(".object").textContent.endsWith(name));
          let result;
          try {{ result = (() => {{ {probe} }})(); }} catch (error) {{ result = String(error); }}
          document.body.textContent = JSON.stringify(result).replace(/[<>&]/g, c => "\\u00" + c.charCodeAt().toString(16));
        }};
        </script>"#
    );
    let dom = chromium(&host);
    let body = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>")).unwrap_or_default().0;
    serde_json::from_str(body).unwrap_or_else(|error| panic!("{error}: {dom}"))
}

fn chromium(page: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("host.html", page);
    let mut browser = scratch.command("chromium");
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--dump-dom"]);
    browser.args(["--disable-background-networking", "--disable-component-update"]);
    browser.arg(format!("--user-data-dir={}", scratch.path("profile").display()));
    // Chromium refuses to start as root with its sandbox on.
    if scratch.shell("id -u").stdout.trim() == "0" {
        browser.arg("--no-sandbox");
    }
    Run::of(browser.arg(format!("file://{}", scratch.path("host.html").display()))).exits(0).stdout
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
#[ignore = "needs chromium"]
fn markup_in_names_and_messages_stays_text() {
    let page = hostile_page();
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
        const extent = name => loop(name).querySelector(".bars").getBoundingClientRect();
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
    assert_eq!(inspect(&three_loops(), Frame::NoScripts, probe), json!([0, true, true, ["Widget shop/burst"], []]));
}

#[test]
#[ignore = "needs chromium"]
fn the_text_filter_works_inside_spyglass() {
    let probe = r##"
        const search = all("#search")[0];
        return [shown("#search").length, ...["SHOP/late widget", "no such loop", ""].map(text => {
          search.value = text;
          search.dispatchEvent(new Event("input"));
          return shown(".object").sort().join();
        })];"##;
    let everything = "Widget shop/burst,Widget shop/early,Widget shop/late";
    assert_eq!(inspect(&three_loops(), Frame::Spyglass, probe), json!([1, "Widget shop/late", "", everything]));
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
    assert_eq!(inspect(&hostile_page(), Frame::Narrow, probe), json!(0));
}
