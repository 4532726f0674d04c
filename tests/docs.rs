//! The manual agrees with the binary, and its links lead somewhere.

mod common;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use common::{ROOT, Scratch, doc_block, doc_blocks, doc_page, run};
use regex::Regex;
use serde_json::Value;

fn pages() -> Vec<String> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).expect("the folder docs").flatten();
    let docs = docs.map(|entry| format!("docs/{}", entry.file_name().display())).filter(|name| name.ends_with(".md"));
    docs.chain(["README.md", "CHANGELOG.md"].map(str::to_owned)).collect()
}

/// True when `output` is `shown`, where a line `...` stands for any lines.
fn agrees(shown: &[&str], output: &[&str]) -> bool {
    match shown {
        [] => output.is_empty(),
        ["...", rest @ ..] => (0..=output.len()).any(|skipped| agrees(rest, &output[skipped..])),
        [line, rest @ ..] => output.first() == Some(line) && agrees(rest, &output[1..]),
    }
}

#[test]
fn every_command_of_the_triage_page_prints_what_it_shows() {
    let scratch = Scratch::new();
    symlink(Path::new(ROOT).join("fixtures"), scratch.path("fixtures")).unwrap();
    let session = format!("\n{}", doc_blocks("docs/triage.md", "console").concat());
    let mut status = 0;
    for step in session.split("\n$ ").skip(1) {
        let lines: Vec<_> = step.lines().collect();
        let run = scratch.shell(&lines[0].replace("$?", &status.to_string()));
        let output: Vec<_> = run.stdout.lines().collect();
        assert!(agrees(&lines[1..], &output), "the page shows:\n{step}\nbut it prints:\n{}{}", run.stdout, run.stderr);
        status = run.status;
    }
    assert!(scratch.read("bug.md").contains("Probably lantern-operator undoes"));
    assert!(scratch.read("loops.html").contains("lanterns.example.com"));
}

#[test]
fn the_readme_shows_what_its_first_command_prints() {
    assert_eq!(run(&["fixtures/csv-flap.log"]).stdout, doc_block("README.md", "text", "COUNT"));
}

#[test]
fn every_option_is_named() {
    let option = Regex::new(r"(?m)^ +(?:-\w, )?(--[\w-]+)").unwrap();
    for command in ["", "cluster", "count", "why", "top", "compare", "baseline", "fleet"] {
        let own_page = if ["cluster", "top"].contains(&command) { command } else { "commands" };
        let text = doc_page("docs/commands.md") + &doc_page(&format!("docs/{own_page}.md"));
        let help = Scratch::new().shell(&format!("hotloop {command} -h")).exits(0).stdout;
        let options = Vec::from_iter(option.captures_iter(&help).map(|found| found[1].to_owned()));
        assert!(options.len() > 2, "{help}");
        for option in options {
            assert!([' ', '`'].iter().any(|end| text.contains(&format!("`{option}{end}"))), "{command} {option}");
        }
    }
}

#[test]
fn every_key_of_the_json_report_is_named() {
    fn check(page: &str, value: &Value) {
        for (key, child) in value.as_object().into_iter().flatten() {
            let is_named = [format!("`{key}`"), format!("\"{key}\"")].iter().any(|name| page.contains(name));
            assert!(is_named, "docs/report.md lacks {key}");
            // The keys of `excused` are data.
            if key != "excused" {
                check(page, child);
            }
        }
        value.as_array().into_iter().flatten().for_each(|item| check(page, item));
    }
    check(&doc_page("docs/report.md"), &run(&["-o", "json", "fixtures/cvo-rewrites.log"]).exits(1).json());
}

#[test]
fn every_config_example_loads_and_changes_no_decision_on_the_fixtures() {
    let scratch = Scratch::new();
    let why = |config: &str| {
        let fixtures = format!("{ROOT}/fixtures");
        scratch.write("c.toml", config).run(&["why", "*", &fixtures, "--config", "c.toml"]).exits(0).stdout
    };
    let examples = Vec::from_iter(pages().iter().flat_map(|page| doc_blocks(page, "toml")));
    assert!(examples.len() >= 3);
    let by_default = why("");
    for example in examples {
        assert_eq!(why(&example), by_default, "{example}");
    }
    assert_ne!(why("[thresholds]\nstorm_repeats = 21"), by_default);
}

#[test]
fn every_link_has_its_page_and_heading_and_the_readme_lists_every_page() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let anchor =
        |heading: &str| heading.trim_start_matches(['#', ' ']).to_lowercase().replace(',', "").replace(' ', "-");
    for page in pages() {
        assert!(!page.starts_with("docs/") || doc_page("README.md").contains(&format!("]({page}) |")), "{page}");
        let path = Path::new(ROOT).join(&page);
        for found in link.captures_iter(&doc_page(&page)) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            assert!(target.exists(), "{page}: {}", &found[0]);
            if let Some(wanted) = found.get(2) {
                let text = fs::read_to_string(target).unwrap();
                let is_there = text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted.as_str());
                assert!(is_there, "{page}: {}", &found[0]);
            }
        }
    }
}
