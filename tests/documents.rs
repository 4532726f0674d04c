//! The rarer forms in which kubectl and other tools print API objects.

mod common;

use common::api;
use common::findings::scan;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

#[test]
fn json_may_have_any_indent() {
    let owner = json!({ "apiVersion": "v1", "kind": "Shop", "name": "main" });
    let mut watch = api::tug_of_war();
    watch.iter_mut().for_each(|object| object["status"] = json!({ "config": { "sources": [owner, owner] } }));
    for values in [watch.clone(), vec![api::list(&api::events())], vec![json!(watch)]] {
        let expected = scan(api::to_json(&values)).exits(1).outcome();
        for indent in ["", " ", "  ", "   ", "\t", "        "] {
            let mut text = Vec::new();
            for value in &values {
                let formatter = PrettyFormatter::with_indent(indent.as_bytes());
                value.serialize(&mut Serializer::with_formatter(&mut text, formatter)).expect("JSON in memory");
                text.push(b'\n');
            }
            let run = scan(text);
            assert_eq!((run.outcome(), run.damaged()), (expected.clone(), vec![]), "{indent:?}");
        }
    }
}

#[test]
fn json_inside_yaml_is_no_export() {
    let examples = "    examples: |-\n      [\n        {\"apiVersion\": \"v1\", \"kind\": \"Shop\", \"metadata\": {\"name\": \"a\"}}\n      ]\n";
    let yaml =
        api::to_yaml(&api::tug_of_war()).replace("metadata:\n", &format!("metadata:\n  annotations:\n{examples}"));
    assert_eq!(scan(yaml).finding()["object"]["name"], "tug");
}

#[test]
fn kyaml_is_read() {
    let unquoted = regex::Regex::new(r#""(\w+)":"#).expect("a pattern");
    let document = |object: &Value| format!("---\n{}\n", unquoted.replace_all(&format!("{object:#}"), "$1:"));
    let expected = scan(api::to_json(&api::tug_of_war())).exits(1).outcome();
    assert_eq!(scan(String::from_iter(api::tug_of_war().iter().map(document))).outcome(), expected);
}

#[test]
fn a_blank_cell_moves_no_other() {
    let row = |step: usize| format!("cart                {:<8}vm-7    3d\n", ["True", "False"][step % 2]);
    let table = "NAME   PROVIDERID   READY   NODE    AGE\n".to_owned() + &String::from_iter((0..40).map(row));
    assert_eq!(scan(table).finding()["rule"], "flapping-condition");
}

#[test]
fn describe_ends_with_events() {
    let description = |age: &str| {
        format!(
            "Name:         cart\nNamespace:    shop\nLabels:       <none>\nAPI Version:  shop.example.com/v1\nKind:         Widget\n\
             Events:\n  Type    Reason   Age  From  Message\n  ----    ------   ---  ----  -------\n  \
             Normal  Updated  {age}  widget-controller  Updated the remote settings\n"
        )
    };
    let object = json!({ "group": "shop.example.com", "kind": "Widget", "namespace": "shop", "name": "cart" });
    assert_eq!(scan(description("3s (x900 over 20m)")).finding()["object"], object);
    assert!(scan(description("3s (x90 over 20d)")).loops().is_empty());
}
