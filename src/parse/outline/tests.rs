//! The outline reader must give the parser's tree for whatever both take.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::{limits, yaml};

const KEYS: &[&str] = &["name", "spec", "f:data", "a.b/c", "\"7\"", "'k:{\"a\":1}'", "."];
/// `>>` stands for a new line that is indented below the key.
const SCALARS: &[&str] = &[
    "cart",
    "12",
    "true",
    "null",
    "~",
    "",
    "{}",
    "[]",
    "[a, b]",
    "{a: 1}",
    "\"3\"",
    "\"a\\nb\\\"\"",
    "'it''s'",
    "a # b",
    "a#b",
    "http://a:1/b",
    "-1",
    "é ü",
    "two>>lines",
    "\"two\\>>\\ lines\"",
    "'two>>lines'",
    "|>>a>>  b",
    "|->>a: b",
    "|+>>a",
    ">>>a>>b",
    "&x a",
    "!!str 1",
    "a: b",
    "\"open",
];

/// Each node is the lines that follow a key or a dash.
fn nodes() -> impl Strategy<Value = String> {
    let scalar = select(SCALARS).prop_map(|text| format!(" {}", text.replace(">>>", ">\n  ").replace(">>", "\n  ")));
    scalar.prop_recursive(4, 24, 4, |inner| {
        let indented = |text: String, by: &str| text.replace('\n', &format!("\n{by}"));
        let map = prop::collection::btree_map(select(KEYS), inner.clone(), 1..4).prop_map(move |members| {
            members.into_iter().map(|(key, value)| indented(format!("\n{key}:{value}"), "  ")).collect()
        });
        let list = (prop::collection::vec(inner, 1..4), select(&["", "  "][..])).prop_map(move |(items, by)| {
            items.into_iter().map(|item| indented(format!("\n- {}", item.trim_start()), by)).collect()
        });
        prop_oneof![map, list]
    })
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn agrees_with_the_parser(spec in nodes(), status in nodes()) {
        let text = format!("spec:{spec}\nstatus:{status}\n");
        let [ours, parsed] = [super::read(&text, &[], 0), yaml::parse(&text, limits::ALIAS_NODES)]
            .map(|tree| tree.ok().map(|tree| (tree.root().digest(), tree.root().size())));
        prop_assert_eq!(ours, parsed, "{}", text);
    }
}
