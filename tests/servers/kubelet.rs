//! A node on loopback, with one pod whose log shows a Widget that fails on every pass.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, SystemTime};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::json;

use super::Cluster;
use super::actors::{Actor, SHOP, every};
use super::client::named;

pub const POD: &str = "shop-operator-6d4cf56db6-x7k2p";

pub fn start(cluster: &Cluster) -> Actor {
    // The API server does not check a kubelet's certificate, so its own will do.
    let chain = CertificateDer::pem_file_iter(cluster.scratch.path("certs/apiserver.crt")).expect("a certificate");
    let key = PrivateKeyDer::from_pem_file(cluster.scratch.path("certs/apiserver.key")).expect("a key");
    #[expect(deprecated, reason = "kube is built with ring too")]
    let versions = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = versions
        .with_safe_default_protocol_versions()
        .expect("ring has them")
        .with_no_client_auth()
        .with_single_cert(chain.flatten().collect(), key);
    let config = Arc::new(config.expect("the key fits the certificate"));
    let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
    listener.set_nonblocking(true).expect("a socket need not block");

    let client = cluster.client();
    let port = listener.local_addr().expect("the listener has an address").port();
    let address = json!({ "type": "InternalIP", "address": "127.0.0.1" });
    let status = json!({ "addresses": [address], "daemonEndpoints": { "kubeletEndpoint": { "Port": port } } });
    client.create("/api/v1/nodes", named("worker"));
    client.patch("kubelet", "/api/v1/nodes/worker/status", json!({ "status": status }));
    let spec = json!({ "nodeName": "worker", "containers": [{ "name": "manager", "image": "operator" }] });
    client.create(&format!("{SHOP}/pods"), json!({ "metadata": { "name": POD }, "spec": spec }));

    every(Duration::from_millis(50), &client, move |_, _| {
        if let Ok((socket, _)) = listener.accept() {
            let config = config.clone();
            thread::spawn(move || serve(socket, config));
        }
    })
}

/// It ends when the API server hangs up.
fn serve(socket: TcpStream, config: Arc<ServerConfig>) -> io::Result<()> {
    socket.set_nonblocking(false)?;
    let mut stream = StreamOwned::new(ServerConnection::new(config).map_err(io::Error::other)?, socket);
    let head: Vec<String> =
        BufReader::new(&mut stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    if !head.first().is_some_and(|line| line.contains(&format!("/containerLogs/shop/{POD}/manager?"))) {
        return stream.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
    }
    stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")?;
    for pass in 0_u64.. {
        let time = humantime::format_rfc3339_nanos(SystemTime::now());
        let record = format!(
            concat!(
                r#"{{"level":"error","ts":"{}","msg":"Reconciler error","controller":"widget","#,
                r#""controllerGroup":"shop.example.com","controllerKind":"Widget","namespace":"shop","name":"cart","#,
                r#""reconcileID":"{:08x}-0000-4000-8000-000000000000","error":"the warehouse is closed"}}"#
            ),
            time, pass
        );
        stream.write_all(format!("{time} {record}\n").as_bytes())?;
        thread::sleep(Duration::from_millis(300));
    }
    Ok(())
}
