//! Each profile in `src/programs` has a folder of fixtures here, and a snapshot of what is found in each of them.
//!
//! A fixture's name says what it must give. `loop-*` has a finding that gates. `low-*` has one that does not.
//! `healthy-*` is judged and has none. `other-*` is a loop of another program that uses the same words or keys, which
//! the profile must leave alone.
//!
//! `UPDATE_SNAPSHOTS=1 cargo test --test programs` rewrites the snapshots.

#[path = "../common/mod.rs"]
mod common;

use std::path::{Path, PathBuf};
use std::{env, fs};

use common::{ROOT, doc_page, run};
use serde_json::Value;

macro_rules! profiles {
    ($($profile:ident,)*) => {
        const PROFILES: &[&str] = &[$(stringify!($profile)),*];
        $(#[test]
        fn $profile() {
            check(stringify!($profile));
        })*
    };
}

profiles! {
    argo_cd,
    cert_manager,
    client_go,
    crossplane,
    cvo,
    external_dns,
    flux,
    kube_apiserver,
    kube_controller_manager,
    kubelet,
    library_go,
    multus,
    olm,
    olm_v1,
    open_vswitch,
    openshift,
    ovn_kubernetes,
}

#[test]
fn every_profile_has_fixtures_and_a_row_in_the_docs() {
    let files = names_in(&Path::new(ROOT).join("src/programs"));
    let mut profiles: Vec<&str> = files.iter().map(|file| file.trim_end_matches(".rs")).collect();
    profiles.retain(|name| !["mod", "profile"].contains(name));
    assert_eq!(profiles, PROFILES, "each profile needs a line in `profiles!`");
    let page = doc_page("docs/programs.md");
    for profile in profiles {
        assert!(page.contains(&format!("| `{profile}` |")), "docs/programs.md has no row for {profile}");
    }
}

fn check(profile: &str) {
    let folder = PathBuf::from_iter([ROOT, "tests/programs", profile]);
    let fixtures = names_in(&folder);
    assert!(!fixtures.is_empty(), "{profile} has no fixture");
    let reports = Vec::from_iter(fixtures.iter().map(|name| {
        let scan = run(&["-o", "json", &format!("tests/programs/{profile}/{name}")]);
        (name, scan.status, scan.findings())
    }));
    let section = |(name, status, findings): &(&String, i32, Vec<Value>)| {
        format!("{name}: exit {status}\n{}", findings.iter().map(describe).collect::<String>())
    };
    let found = reports.iter().map(section).collect::<Vec<_>>().join("\n");
    let snapshot = folder.with_extension("snap");
    if env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(&snapshot, &found).expect("the snapshot can be written");
    }
    // An update cannot make a wrong verdict the expected one.
    for report @ (name, status, findings) in &reports {
        let is_right = match name.split('-').next() {
            Some("healthy") => *status == 0 && findings.is_empty(),
            Some("low") => *status == 0 && !findings.is_empty(),
            Some("loop" | "other") => *status == 1,
            _ => panic!("{name} must begin with loop-, low-, healthy- or other-"),
        };
        assert!(is_right, "{}", section(report));
    }
    let stored = fs::read_to_string(&snapshot).unwrap_or_default();
    assert!(found == stored, "{profile}.snap differs; UPDATE_SNAPSHOTS=1 rewrites it as:\n{found}");
}

fn describe(finding: &Value) -> String {
    let text = |value: &Value| match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let [kind, namespace, name] = ["kind", "namespace", "name"].map(|key| text(&finding["object"][key]));
    let [rule, severity, count, unit, cause, basis, ongoing, controller, behavior] =
        ["rule", "severity", "count", "count_unit", "cause", "basis", "ongoing", "controller", "behavior"]
            .map(|key| text(&finding[key]));
    format!(
        "  {kind} {namespace}/{name}: {rule}, {severity}, {count} {unit}\n    \
         cause {cause}, basis {basis}, ongoing {ongoing}, controller {controller}\n    {behavior}\n"
    )
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut names = Vec::from_iter(entries.map(|entry| entry.expect("an entry").file_name().display().to_string()));
    names.sort();
    names
}
