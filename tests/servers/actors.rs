//! Small controllers, healthy and not, that run until they are dropped.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::client::{Client, custom, named};

pub const SHOP: &str = "/api/v1/namespaces/shop";
const QUICKLY: Duration = Duration::from_millis(400);

pub struct Actor(Option<(Sender<()>, JoinHandle<()>)>);

impl Drop for Actor {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

/// Calls `act` with the number of the round.
pub fn every(period: Duration, client: &Client, act: impl Fn(&Client, usize) + Send + 'static) -> Actor {
    let (client, (stop, stopped)) = (client.clone(), mpsc::channel());
    let thread = thread::spawn(move || {
        for round in 0.. {
            act(&client, round);
            if stopped.recv_timeout(period) != Err(RecvTimeoutError::Timeout) {
                break;
            }
        }
    });
    Actor(Some((stop, thread)))
}

pub fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

/// Two operators take turns on `data.colour` of a ConfigMap or a Secret.
pub fn fight(client: &Client, plural: &str, name: &str) -> Actor {
    // The server records no managers for an object that is created without a field.
    client.create(&format!("{SHOP}/{plural}"), json!({ "metadata": { "name": name }, "data": { "colour": "none" } }));
    let path = format!("{SHOP}/{plural}/{name}");
    every(QUICKLY, client, move |client, round| {
        // Both colours are valid base64.
        let (manager, colour) = [("blue-operator", "blue"), ("pink-operator", "pink")][round % 2];
        client.patch(manager, &path, json!({ "data": { "colour": colour } }));
    })
}

/// Defines the kind, and flips the condition of one such object.
pub fn flap(client: &Client, kind: &str, name: &str) -> Actor {
    let collection = client.define(kind);
    client.create(&collection, custom(kind, name));
    let path = format!("{collection}/{name}/status");
    every(QUICKLY, client, move |client, round| {
        let condition = json!({ "type": "Ready", "status": (["True", "False"][round % 2]), "reason": "Probe" });
        client.patch("widget-operator", &path, json!({ "status": { "conditions": [condition] } }));
    })
}

/// Gives a Secret a new value, which begins with `prefix`, and copies it to where some tools do.
pub fn rotate(client: &Client, name: &str, prefix: &'static str) -> Actor {
    let copy = json!({ "stringData": { "key": prefix } }).to_string();
    let annotations =
        json!({ "kubectl.kubernetes.io/last-applied-configuration": copy, "example.com/original": prefix });
    client.create(&format!("{SHOP}/secrets"), json!({ "metadata": { "name": name, "annotations": annotations } }));
    let path = format!("{SHOP}/secrets/{name}");
    every(QUICKLY, client, move |client, round| {
        client.patch("key-operator", &path, json!({ "stringData": { "key": format!("{prefix}{round}") } }));
    })
}

pub fn recreate(client: &Client, name: &'static str) -> Actor {
    every(QUICKLY * 2, client, move |client, _| {
        let _ = client.send("DELETE", &format!("{SHOP}/serviceaccounts/{name}"), &json!(null));
        let _ = client.send("POST", &format!("{SHOP}/serviceaccounts"), &named(name));
    })
}

/// Writes that the server accepts and does not store.
pub fn write_in_vain(client: &Client) -> Actor {
    client.create(&format!("{SHOP}/limitranges"), json!({ "metadata": { "name": "idle" }, "spec": { "limits": [] } }));
    every(QUICKLY / 10, client, |client, _| {
        client.patch(
            "idle-operator",
            &format!("{SHOP}/limitranges/idle"),
            json!({ "metadata": { "labels": { "a": "b" } } }),
        );
    })
}

/// Holds a Lease as client-go's leader election does.
pub fn lead(client: &Client, lease: &str, pod: &str) -> Actor {
    let leases = "/apis/coordination.k8s.io/v1/namespaces/shop/leases";
    let spec = json!({ "holderIdentity": format!("{pod}_0b1e6a52-7c7e-4d5c-9a43-2f1d6c8e9b10") });
    client.create(leases, json!({ "metadata": { "name": lease }, "spec": spec }));
    let path = format!("{leases}/{lease}");
    every(Duration::from_secs(1), client, move |client, _| {
        let time = humantime::format_rfc3339_micros(SystemTime::now()).to_string();
        client.patch("leader", &path, json!({ "spec": { "renewTime": time } }));
    })
}

/// A lock in an annotation, a node's status, and a ConfigMap and a Secret that say when they were last looked at.
pub fn heartbeats(client: &Client) -> [Actor; 2] {
    client.create("/api/v1/nodes", named("beating"));
    client.create(&format!("{SHOP}/secrets"), named("checked"));
    ["mutex", "health"].into_iter().for_each(|name| client.create(&format!("{SHOP}/configmaps"), named(name)));
    let lock = every(Duration::from_secs(1), client, |client, _| {
        let record = json!({ "holderIdentity": "elder", "renewTime": now() }).to_string();
        let annotations = json!({ "control-plane.alpha.kubernetes.io/leader": record });
        client.patch(
            "elder",
            &format!("{SHOP}/configmaps/mutex"),
            json!({ "metadata": { "annotations": annotations } }),
        );
    });
    let slow = every(Duration::from_secs(10), client, |client, _| {
        let ready = json!({ "type": "Ready", "status": "True", "lastHeartbeatTime": now() });
        client.patch("kubelet", "/api/v1/nodes/beating/status", json!({ "status": { "conditions": [ready] } }));
        client.patch("prober", &format!("{SHOP}/configmaps/health"), json!({ "data": { "checked": now() } }));
        client.patch("prober", &format!("{SHOP}/secrets/checked"), json!({ "stringData": { "checked": now() } }));
    });
    [lock, slow]
}

/// Stands in for the kubelets: each pod becomes ready, or succeeds if it is not to be restarted.
pub fn run_pods(client: &Client) -> Actor {
    every(QUICKLY, client, |client, round| {
        let pending = client.send("GET", &format!("{SHOP}/pods?fieldSelector=status.phase%3DPending"), &json!(null));
        for (index, pod) in pending.iter().filter_map(|list| list["items"].as_array()).flatten().enumerate() {
            let ready = json!({ "type": "Ready", "status": "True", "lastTransitionTime": now() });
            let status = match pod["spec"]["restartPolicy"].as_str() {
                Some("Never") => json!({ "phase": "Succeeded" }),
                _ => {
                    json!({ "phase": "Running", "podIP": format!("10.1.{}.{}", 1 + round % 250, 1 + index), "conditions": [ready] })
                }
            };
            let name = pod["metadata"]["name"].as_str().unwrap_or_default();
            client.patch("kubelet", &format!("{SHOP}/pods/{name}/status"), json!({ "status": status }));
        }
    })
}

/// Keeps replacing a pod under a generated name. Each is deleted once it is in this phase.
pub fn replace_pods(client: &Client, stem: &'static str, phase: &'static str) -> Actor {
    every(QUICKLY, client, move |client, _| {
        let spec = json!({ "containers": [{ "name": "main", "image": "main" }], "restartPolicy": "Never" });
        let pod = json!({ "metadata": { "generateName": format!("{stem}-") }, "spec": spec });
        let Ok(pod) = client.send("POST", &format!("{SHOP}/pods"), &pod) else { return };
        let path = format!("{SHOP}/pods/{}", pod["metadata"]["name"].as_str().unwrap_or_default());
        client.patch("kubelet", &format!("{path}/status"), json!({ "status": { "phase": phase } }));
        thread::sleep(QUICKLY / 2);
        let _ = client.send("DELETE", &path, &json!(null));
    })
}
