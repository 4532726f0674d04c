//! The formats for people and for CI, one a file.

mod browser;
#[path = "../common/mod.rs"]
mod common;
mod html;
mod junit;
mod markdown;
mod table;
mod wide;

use common::logs::{Storm, log, storm};
use common::{Run, Scratch};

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
