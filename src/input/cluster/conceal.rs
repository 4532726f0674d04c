//! Takes credentials out of an object before it goes anywhere.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;

use crate::model::Time;
use crate::normalize::secret;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Replaces a value by a stand-in that changes when it does. The key is random and never stored, so that nobody can
/// test a guess against a capture.
#[derive(Default)]
pub struct Concealer(RandomState);

impl Concealer {
    pub fn conceal(&self, object: &mut Value) {
        // Other tools than kubectl also copy a Secret into an annotation, each under a name of its own.
        let is_secret = object["kind"] == "Secret";
        if let Some(annotations) = object.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut) {
            annotations.remove(LAST_APPLIED);
            annotations.values_mut().filter(|_| is_secret).for_each(|value| self.replace(value));
        }
        self.search("", object);
    }

    fn search(&self, key: &str, value: &mut Value) {
        match value {
            _ if key == "managedFields" => {}
            Value::Array(variables) if key == "env" => {
                variables.iter_mut().filter_map(|variable| variable.get_mut("value")).for_each(|it| self.replace(it));
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.search(key, item)),
            // An operator's object may hold the manifest of a Secret that it is to make.
            Value::Object(members) => {
                let is_secret = members.get("kind").is_some_and(|kind| kind == "Secret");
                for (key, member) in members {
                    if key == "stringData" || (is_secret && key == "data") {
                        self.replace(member);
                    } else {
                        self.search(key, member);
                    }
                }
            }
            Value::String(_) if secret::is_credential(key) => self.replace(value),
            Value::String(text) => match secret::redact(text) {
                Cow::Borrowed(_) => {}
                // The rest of a message is evidence.
                Cow::Owned(redacted) if key == "message" => *text = redacted,
                Cow::Owned(_) => self.replace(value),
            },
            _ => {}
        }
    }

    /// A time stays, since it tells a heartbeat from a change.
    fn replace(&self, value: &mut Value) {
        if value.as_str().is_none_or(|text| text.parse::<Time>().is_err()) {
            // In letters, because a change from one hexadecimal id to another counts as no change.
            let digest = self.0.hash_one(value.to_string());
            let letters = (0..16).map(|place| char::from(b'g' + (digest >> (place * 4)) as u8 % 16));
            *value = Value::String("hidden_".chars().chain(letters).collect());
        }
    }
}
