//! Writes to the test cluster, far more cheaply than kubectl can.

use std::path::Path;
use std::sync::Arc;

use kube::config::Kubeconfig;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use crate::common::eventually;

#[derive(Clone)]
pub struct Client {
    runtime: Arc<Runtime>,
    client: kube::Client,
}

impl Client {
    pub fn new(kubeconfig: &Path) -> Client {
        let runtime = Builder::new_current_thread().enable_all().build().expect("a runtime");
        let kubeconfig = Kubeconfig::read_from(kubeconfig).expect("the kubeconfig is there");
        let mut config = kube::Config::try_from(kubeconfig).expect("the kubeconfig is whole");
        config.proxy_url = None;
        let client = runtime.block_on(async { config.try_into() }).expect("a client");
        Client { runtime: Arc::new(runtime), client }
    }

    pub fn send(&self, method: &str, path: &str, body: &Value) -> Result<Value, String> {
        let format = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let request = http::Request::builder().method(method).uri(path).header("Content-Type", format).body(body);
        let answer = self.runtime.block_on(self.client.request(request.expect("a valid request")));
        answer.map_err(|error| format!("{method} {path}: {error}"))
    }

    /// Tries again while the server does not know a new kind yet.
    #[track_caller]
    pub fn create(&self, collection: &str, object: Value) {
        eventually(|| self.send("POST", &format!("{collection}?fieldManager=installer"), &object));
    }

    /// Like a controller, it takes no notice of a failure.
    pub fn patch(&self, manager: &str, path: &str, patch: Value) {
        let _ = self.send("PATCH", &format!("{path}?fieldManager={manager}"), &patch);
    }

    /// Defines a kind in the group `shop.example.com`, and returns the path of its objects in `shop`.
    pub fn define(&self, kind: &str) -> String {
        let plural = format!("{}s", kind.to_lowercase());
        let version = json!({
            "name": "v1", "served": true, "storage": true, "subresources": { "status": {} },
            "schema": { "openAPIV3Schema": { "type": "object", "x-kubernetes-preserve-unknown-fields": true } },
        });
        let spec = json!({
            "group": "shop.example.com", "scope": "Namespaced", "names": { "kind": kind, "plural": plural },
            "versions": [version],
        });
        let definition = json!({ "metadata": { "name": format!("{plural}.shop.example.com") }, "spec": spec });
        self.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition);
        format!("/apis/shop.example.com/v1/namespaces/shop/{plural}")
    }
}

pub fn named(name: &str) -> Value {
    json!({ "metadata": { "name": name } })
}

pub fn custom(kind: &str, name: &str) -> Value {
    json!({ "apiVersion": "shop.example.com/v1", "kind": kind, "metadata": { "name": name }, "spec": { "size": 1 } })
}
