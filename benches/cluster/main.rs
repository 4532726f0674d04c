//! Measures `hotloop cluster` on a real API server with many kinds and objects, and prints a Markdown table.

#[path = "../../tests/common/mod.rs"]
mod common;
#[path = "../../tests/servers/mod.rs"]
mod servers;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use common::{BINARY, Live};
use serde_json::{Value, json};
use servers::client::custom;
use servers::{Cluster, actors};

const KINDS: usize = 200;
const OBJECTS: usize = 50_000;
const WRITERS: usize = 4;
const RUN: Duration = Duration::from_secs(120);
/// Ordinary traffic: one object after another is changed, with this pause between them.
const TRAFFIC_PAUSE: Duration = Duration::from_millis(10);

fn main() {
    // `cargo test --all-targets` runs this too.
    if !env::args().any(|argument| argument == "--bench") {
        return;
    }
    let mut cluster = Cluster::start();
    let collections = fill(&cluster);
    // A new server has yet to load each kind, as after an upgrade.
    cluster.stop_api_server();
    cluster.start_api_server();
    let client = cluster.client();
    let _loops = [actors::fight(&client, "configmaps", "contested"), actors::rotate(&client, "rotated", "value")];
    let _traffic = actors::every(TRAFFIC_PAUSE, &client, move |client, round| {
        let path = format!("{}/object-{}", collections[round % KINDS], round % OBJECTS);
        client.patch("editor", &path, json!({ "spec": { "size": round + 2 } }));
    });

    let mut hotloop = cluster.isolated(env::var_os("HOTLOOP").unwrap_or(BINARY.into()));
    let started = Instant::now();
    let live = Live::of(hotloop.args(["cluster", "--context", "observer", "--follow", "-o", "json"]));
    let first = live.line_with(r#""event":"started""#);
    let first_finding = started.elapsed();
    assert!(first.contains("contested") || first.contains("rotated"), "{first}");
    thread::sleep(RUN.saturating_sub(first_finding));
    let status = fs::read_to_string(format!("/proc/{}/status", live.id())).expect("this is Linux");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
    let peak: f64 = peak.expect("the kernel gives the peak");
    let run = live.signal("INT").exits(1);
    let report: Value = serde_json::from_str(run.stdout.lines().last().expect("a report")).expect("it is JSON");
    let mut found = common::names(&report["findings"]);
    found.sort_unstable();
    assert_eq!(found, ["contested", "rotated"]);

    let requests = cluster.requests_of("observer");
    let (mut by_resource, mut full_watches) = (BTreeMap::<String, usize>::new(), 0);
    for target in requests.iter().filter_map(|request| request.get("objectRef")) {
        match target.get("name") {
            Some(_) => full_watches += 1,
            None => *by_resource.entry(format!("{} {}", target["apiGroup"], target["resource"])).or_default() += 1,
        }
    }
    let (for_resources, most) = (by_resource.values().sum::<usize>(), by_resource.values().max().unwrap_or(&0));
    let refused = requests.iter().filter(|request| request["responseStatus"]["code"] == 429).count();
    println!("| Figure | Value |\n|---|--:|");
    println!("| Resources watched | {} |", by_resource.len());
    println!("| First finding | {:.1} s |", first_finding.as_secs_f64());
    println!("| Peak memory | {:.0} MB |", peak * 1024.0 / 1e6);
    println!("| Requests for a resource, mean | {:.2} |", for_resources as f64 / by_resource.len() as f64);
    println!("| Requests for a resource, most | {most} |");
    println!("| Requests that were answered with 429 | {refused} |");
    println!("| Full watches | {full_watches} |");
    println!(
        "| Requests for discovery, the version and counters | {} |",
        requests.len() - for_resources - full_watches
    );
    println!("\nNotes: {}", report["coverage"]["notes"]);
}

/// Returns each kind's path.
fn fill(cluster: &Cluster) -> Vec<String> {
    let (kind, client) = (|number: usize| format!("Kind{}", number % KINDS), cluster.client());
    let collections = Vec::from_iter((0..KINDS).map(|number| client.define(&kind(number))));
    thread::scope(|scope| {
        for writer in 0..WRITERS {
            let (client, collections) = (cluster.client(), &collections);
            scope.spawn(move || {
                for number in (writer..OBJECTS).step_by(WRITERS) {
                    client.create(&collections[number % KINDS], custom(&kind(number), &format!("object-{number}")));
                }
            });
        }
    });
    collections
}
