//! A real etcd and kube-apiserver on loopback, from the folder that KUBEBUILDER_ASSETS names.

// Each test file, and the benchmark, uses its own part of this module.
#![allow(dead_code)]

pub mod actors;
pub mod client;
pub mod kubelet;

use std::ffi::OsStr;
use std::fs::File;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use self::client::Client;
use crate::common::{BINARY, Run, Scratch, eventually};

/// Each has a context of its own name. `observer` is an administrator too, whom only hotloop uses.
const ADMINS: [&str; 4] = ["admin", "blue-operator", "green-operator", "observer"];
/// These have no rights until a test gives them some.
const GUESTS: [&str; 3] = ["auditor", "tenant", "nobody"];

const AUDIT_POLICY: &str = "\
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: None
    users: [system:apiserver]
  - level: RequestResponse
    resources: [{group: '', resources: [configmaps]}]
    verbs: [create, update, patch, delete]
  - level: Metadata
";

/// On a small machine, a server that starts would stall the controllers of another test.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The servers stop before their folder is removed, since fields drop in order.
pub struct Cluster {
    controllers: Option<Process>,
    api_server: Option<Process>,
    etcd: Option<Process>,
    pub scratch: Scratch,
    ports: [u16; 3],
    _turn: MutexGuard<'static, ()>,
}

impl Cluster {
    /// With a namespace `shop`.
    pub fn start() -> Cluster {
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let (scratch, ports) = (Scratch::new(), free_ports());
        let mut cluster = Cluster { controllers: None, api_server: None, etcd: None, scratch, ports, _turn };
        let token = |user, group| format!("{},{user},{user},{group}\n", cluster.token(user));
        let tokens = ADMINS.map(|user| token(user, "system:masters")).concat()
            + &GUESTS.map(|user| token(user, "guests")).concat();
        cluster.scratch.write("tokens.csv", tokens).write("policy.yaml", AUDIT_POLICY);
        cluster.scratch.write("kubeconfig", cluster.kubeconfig());

        let [client, peer] = [ports[0], ports[1]].map(|port| format!("http://127.0.0.1:{port}"));
        cluster.etcd = cluster.serve(
            "etcd",
            &format!(
                "--data-dir=data --unsafe-no-fsync --listen-client-urls={client} --advertise-client-urls={client} \
                 --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
            ),
        );
        cluster.start_api_server();
        cluster.run("admin", "create namespace shop");
        cluster
    }

    pub fn start_api_server(&mut self) {
        let [etcd, _, api] = self.ports;
        // The server makes its own serving key, which is good enough to sign service accounts too.
        self.api_server = self.serve(
            "kube-apiserver",
            &format!(
                "--etcd-servers=http://127.0.0.1:{etcd} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
                 --secure-port={api} --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 \
                 --cert-dir=certs --service-account-key-file=certs/apiserver.key \
                 --service-account-signing-key-file=certs/apiserver.key --service-account-issuer=https://127.0.0.1 \
                 --token-auth-file=tokens.csv --authorization-mode=RBAC --disable-admission-plugins=ServiceAccount \
                 --audit-policy-file=policy.yaml --audit-log-path=audit.log --audit-log-maxsize=1000"
            ),
        );
        eventually(|| {
            let mut servers = self.etcd.iter_mut().chain(&mut self.api_server);
            let has_stopped = servers.any(|server| !matches!(server.0.try_wait(), Ok(None)));
            let logs = self.scratch.read("etcd.log") + &self.scratch.read("kube-apiserver.log");
            assert!(!has_stopped, "a server stopped:\n{logs}");
            let is_ready = Run::of(&mut self.kubectl("admin", "get --raw /readyz")).status == 0;
            is_ready.then_some(()).ok_or(logs)
        });
    }

    pub fn stop_api_server(&mut self) {
        self.api_server = None;
    }

    pub fn start_controllers(&mut self) {
        let flags = "--kubeconfig=kubeconfig --secure-port=0 --leader-elect-renew-deadline=50s --leader-elect-lease-duration=60s";
        self.controllers = self.serve("kube-controller-manager", flags);
    }

    fn serve(&self, program: &str, flags: &str) -> Option<Process> {
        let log = File::create(self.scratch.path(&format!("{program}.log"))).expect("the log can be made");
        let server = self.asset(program).args(flags.split_whitespace()).stderr(log).spawn();
        Some(Process(server.expect("the server starts")))
    }

    pub fn asset(&self, program: &str) -> Command {
        let assets = std::env::var_os("KUBEBUILDER_ASSETS").expect("KUBEBUILDER_ASSETS names the binaries' folder");
        self.isolated(PathBuf::from(assets).join(program))
    }

    /// With an empty environment, so that no proxy, home folder or other cluster can come into play.
    pub fn isolated(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.scratch.command(program);
        command.env_clear().env("HOME", self.scratch.path("")).env("KUBECONFIG", self.scratch.path("kubeconfig"));
        command
    }

    /// `hotloop cluster ARGS`, as this user.
    pub fn hotloop(&self, user: &str, args: &str) -> Command {
        let mut hotloop = self.isolated(BINARY);
        hotloop.args(["cluster", "--context", user]).args(args.split_whitespace());
        hotloop
    }

    pub fn token(&self, user: &str) -> String {
        let folder = self.scratch.path("");
        format!("{user}{}", folder.file_name().expect("the folder has a random name").display())
    }

    fn kubeconfig(&self) -> String {
        let port = self.ports[2];
        let cluster = format!("{{server: 'https://127.0.0.1:{port}', certificate-authority: certs/apiserver.crt}}");
        let list =
            |entry: &dyn Fn(&str) -> String| Vec::from_iter(ADMINS.into_iter().chain(GUESTS).map(entry)).join(", ");
        format!(
            "apiVersion: v1\nkind: Config\ncurrent-context: admin\nclusters: [{{name: test, cluster: {cluster}}}]\n\
             users: [{}]\ncontexts: [{}]\n",
            list(&|user| format!("{{name: {user}, user: {{token: {}}}}}", self.token(user))),
            list(&|user| format!("{{name: {user}, context: {{cluster: test, user: {user}, namespace: shop}}}}")),
        )
    }

    pub fn kubectl(&self, user: &str, args: &str) -> Command {
        let mut kubectl = self.asset("kubectl");
        kubectl.args(["--context", user]).args(args.split_whitespace());
        kubectl
    }

    #[track_caller]
    pub fn run(&self, user: &str, args: &str) -> Run {
        Run::of(&mut self.kubectl(user, args)).exits(0)
    }

    #[track_caller]
    pub fn apply(&self, manifest: &str) {
        Run::fed(&mut self.kubectl("admin", "apply -f -"), manifest.as_bytes()).exits(0);
    }

    pub fn client(&self) -> Client {
        Client::new(&self.scratch.path("kubeconfig"))
    }

    /// One entry for each of this user's requests, in the order in which they were answered.
    pub fn requests_of(&self, user: &str) -> Vec<Value> {
        let log = self.scratch.read("audit.log");
        let entries = log.lines().filter(|line| line.contains(user)).filter_map(|line| serde_json::from_str(line).ok());
        let mut seen = std::collections::HashSet::new();
        entries.filter(|it: &Value| it["user"]["username"] == user && seen.insert(it["auditID"].to_string())).collect()
    }
}

fn free_ports() -> [u16; 3] {
    let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").expect("loopback has a free port"));
    listeners.each_ref().map(|listener| listener.local_addr().expect("the listener has an address").port())
}
