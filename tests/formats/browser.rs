//! Shows a page in headless Chromium, and asks it questions.

use serde_json::Value;

use crate::common::{Run, Scratch};

#[derive(Clone, Copy, Debug)]
pub enum Frame {
    Plain,
    Dark,
    Narrow,
    NoScripts,
    /// As Prow embeds a page: inside a `<div>`, with only its quotes escaped.
    Spyglass,
    /// A file of its own, with this after the `#` of its address.
    At(&'static str),
}

/// Shows `page` in a frame and returns what the body of the JavaScript function `probe` makes of it.
pub fn inspect(page: &str, frame: Frame, probe: &str) -> Value {
    let source = match frame {
        Frame::Spyglass => format!("<div id=\"wrapper\">{page}</div>"),
        _ => page.replace('&', "&amp;"),
    };
    let source = match frame {
        Frame::At(hash) => format!("src=\"page.html#{hash}\""),
        _ => format!("srcdoc=\"{}\"", source.replace('"', "&quot;")),
    };
    let scripts = if matches!(frame, Frame::NoScripts) { "" } else { "allow-scripts allow-popups allow-forms" };
    let scheme = if matches!(frame, Frame::Dark) { "dark" } else { "light" };
    let width = if matches!(frame, Frame::Narrow) { 400 } else { 1200 };
    let host = format!(
        r#"<!doctype html><meta charset="utf-8">
        <iframe sandbox="allow-same-origin {scripts}" width="{width}" height="300" style="color-scheme: {scheme}" {source}>
        </iframe>
        <script>
        onload = () => {{
          const page = frames[0].document;
          const all = selector => [...page.querySelectorAll(selector)];
          const shown = selector => all(selector).filter(node => node.checkVisibility()).map(node => node.textContent);
          const loop = name => all(".loop").find(node => node.querySelector(".object").textContent.endsWith(name));
          const set = (name, value) => {{
            const field = all(`[name=${{name}}]`)[0];
            field.value = value;
            field.dispatchEvent(new Event("input", {{ bubbles: true }}));
            return shown(".object").sort().join();
          }};
          let result;
          try {{ result = (() => {{ {probe} }})(); }} catch (error) {{ result = String(error); }}
          document.body.textContent = JSON.stringify(result).replace(/[<>&]/g, c => "\\u00" + c.charCodeAt().toString(16));
        }};
        </script>"#
    );
    let scratch = Scratch::new();
    let dom = chromium(scratch.write("host.html", host).write("page.html", page), "host.html", "--dump-dom");
    let body = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>")).unwrap_or_default().0;
    serde_json::from_str(body).unwrap_or_else(|error| panic!("{error}: {dom}"))
}

fn chromium(scratch: &Scratch, file: &str, action: &str) -> String {
    let mut browser = scratch.command("chromium");
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", action]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--allow-file-access-from-files"]);
    browser.arg(format!("--user-data-dir={}", scratch.path("profile").display()));
    // Chromium refuses to start as root with its sandbox on.
    if scratch.shell("id -u").stdout.trim() == "0" {
        browser.arg("--no-sandbox");
    }
    Run::of(browser.arg(format!("file://{}", scratch.path(file).display()))).exits(0).stdout
}
