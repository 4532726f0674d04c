//! A real etcd and kube-apiserver on loopback, from the folder that KUBEBUILDER_ASSETS names.

mod common;

use std::fs::File;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Duration;

use common::{BINARY, Live, Run, Scratch, doc_block, eventually, names};
use serde_json::Value;

const USERS: [&str; 3] = ["admin", "blue-operator", "green-operator"];

const AUDIT_POLICY: &str = "\
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: RequestResponse
    resources: [{group: '', resources: [configmaps]}]
  - level: Metadata
";

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The servers stop before their folder is removed, since fields drop in order.
struct Cluster {
    servers: Vec<Process>,
    scratch: Scratch,
}

impl Cluster {
    fn start() -> Cluster {
        let mut cluster = Cluster { servers: Vec::new(), scratch: Scratch::new() };
        let [client, peer, api] = free_ports();
        let [client, peer] = [client, peer].map(|port| format!("http://127.0.0.1:{port}"));
        let tokens = USERS.map(|user| format!("{},{user},{user},system:masters\n", cluster.token(user)));
        cluster.scratch.write("tokens.csv", tokens.concat()).write("policy.yaml", AUDIT_POLICY);
        cluster.scratch.write("kubeconfig", cluster.kubeconfig(api));

        cluster.serve(
            "etcd",
            &format!(
                "--data-dir=data --unsafe-no-fsync --listen-client-urls={client} --advertise-client-urls={client} \
                 --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
            ),
        );
        // The server makes its own serving key, which is good enough to sign service accounts too.
        cluster.serve(
            "kube-apiserver",
            &format!(
                "--etcd-servers={client} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={api} \
                 --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 --cert-dir=certs \
                 --service-account-key-file=certs/apiserver.key --service-account-signing-key-file=certs/apiserver.key \
                 --service-account-issuer=https://127.0.0.1 --token-auth-file=tokens.csv --authorization-mode=RBAC \
                 --audit-policy-file=policy.yaml --audit-log-path=audit.log"
            ),
        );
        eventually(|| {
            let has_stopped = cluster.servers.iter_mut().any(|server| !matches!(server.0.try_wait(), Ok(None)));
            let logs = cluster.scratch.read("etcd.log") + &cluster.scratch.read("kube-apiserver.log");
            assert!(!has_stopped, "a server stopped:\n{logs}");
            let is_ready = Run::of(&mut cluster.kubectl("admin", "get --raw /readyz")).status == 0;
            is_ready.then_some(()).ok_or(logs)
        });
        cluster.run("admin", "create namespace shop");
        cluster
    }

    fn serve(&mut self, program: &str, flags: &str) {
        let log = File::create(self.scratch.path(&format!("{program}.log"))).expect("the log can be made");
        let server = self.asset(program).args(flags.split_whitespace()).stderr(log).spawn();
        self.servers.insert(0, Process(server.expect("the server starts")));
    }

    /// With an empty environment, so that no proxy, home folder or other cluster can come into play.
    fn asset(&self, program: &str) -> Command {
        let assets = std::env::var_os("KUBEBUILDER_ASSETS").expect("KUBEBUILDER_ASSETS names the binaries' folder");
        let mut command = self.scratch.command(PathBuf::from(assets).join(program));
        command.env_clear().env("HOME", self.scratch.path("")).env("KUBECONFIG", self.scratch.path("kubeconfig"));
        command
    }

    fn token(&self, user: &str) -> String {
        let folder = self.scratch.path("");
        format!("{user}{}", folder.file_name().expect("the folder has a random name").display())
    }

    fn kubeconfig(&self, port: u16) -> String {
        let cluster = format!("{{server: 'https://127.0.0.1:{port}', certificate-authority: certs/apiserver.crt}}");
        let users = USERS.map(|user| format!("{{name: {user}, user: {{token: {}}}}}", self.token(user)));
        let contexts =
            USERS.map(|user| format!("{{name: {user}, context: {{cluster: test, user: {user}, namespace: shop}}}}"));
        format!(
            "apiVersion: v1\nkind: Config\nclusters: [{{name: test, cluster: {cluster}}}]\nusers: [{}]\ncontexts: [{}]\n",
            users.join(", "),
            contexts.join(", ")
        )
    }

    fn kubectl(&self, user: &str, args: &str) -> Command {
        let mut kubectl = self.asset("kubectl");
        kubectl.args(["--context", user]).args(args.split_whitespace());
        kubectl
    }

    #[track_caller]
    fn run(&self, user: &str, args: &str) -> Run {
        Run::of(&mut self.kubectl(user, args)).exits(0)
    }

    fn set(&self, user: &str, config_map: &str, colour: &str) {
        let patch = format!(r#"{{"data":{{"colour":"{colour}"}}}}"#);
        self.run(user, &format!("patch configmap {config_map} --field-manager={user} --type=merge -p {patch}"));
    }
}

fn free_ports() -> [u16; 3] {
    let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").expect("loopback has a free port"));
    listeners.each_ref().map(|listener| listener.local_addr().expect("the listener has an address").port())
}

#[track_caller]
fn assert_only_the_fight(report: &Value) {
    assert_eq!(names(&report["findings"]), ["contested"], "{report:#}");
    let fight = &report["findings"][0];
    assert_eq!([&fight["rule"], &fight["object"]["kind"]], ["controller-fight", "ConfigMap"], "{fight:#}");
    let mut writers: Vec<String> = serde_json::from_value(fight["writers"].clone()).expect("a list of names");
    writers.sort();
    assert_eq!(writers, USERS[1..]);
    assert!(fight["fields"].to_string().contains("colour"), "{fight:#}");
}

#[test]
#[ignore = "needs etcd, kube-apiserver and kubectl in KUBEBUILDER_ASSETS"]
fn a_fight_shows_in_a_real_watch_and_a_real_audit_log() {
    let cluster = Cluster::start();
    for name in ["contested", "quiet"] {
        cluster.run("admin", &format!("create configmap {name} --from-literal=colour=none"));
    }
    let mut live = Live::start(&["--follow", "-o", "json"]);
    let mut watch = cluster.kubectl("admin", "get configmaps -w -o yaml --show-managed-fields");
    let watcher = Process(watch.stdout(live.take_stdin()).spawn().unwrap());
    // The command holds a copy of the pipe, which would keep it open after kubectl has gone.
    drop(watch);

    for round in 0..30 {
        cluster.set("blue-operator", "contested", "blue");
        cluster.set("green-operator", "contested", "green");
        // On a fast machine, the whole fight would otherwise be a burst of three seconds.
        std::thread::sleep(Duration::from_millis(500));
        if round % 10 == 0 {
            cluster.set("admin", "quiet", &format!("shade-{round}"));
        }
    }
    assert!(live.line_with(r#""event":"started""#).contains("contested"));
    drop(watcher);
    let watched = live.close().exits(1);
    assert_only_the_fight(&serde_json::from_str(watched.stdout.lines().last().unwrap()).unwrap());

    // A copy, because the server goes on writing.
    cluster.scratch.write("copy.log", cluster.scratch.read("audit.log"));
    assert_only_the_fight(&cluster.scratch.run(&["copy.log", "-o", "json"]).exits(1).json());
    cluster.scratch.run(&["copy.log", "--name", "quiet"]).prints("Read ").omits("shop/quiet");
}

#[test]
#[ignore = "needs etcd, kube-apiserver and kubectl in KUBEBUILDER_ASSETS"]
fn the_api_server_accepts_the_documented_job_and_kubectl_runs_the_plugin() {
    let cluster = Cluster::start();
    let job = doc_block("docs/fleet.md", "yaml", "kind: Job");
    let create = |job: &str| {
        let mut kubectl = cluster.kubectl("admin", "create -f - --validate=strict --dry-run=server -o json");
        Run::fed(&mut kubectl, job.as_bytes())
    };
    let spec = create(&job).exits(0).json()["spec"].take();
    assert_eq!(spec["completionMode"], "Indexed");
    assert_eq!(spec["template"]["spec"]["containers"][0]["env"][0]["value"], spec["completions"].to_string());
    create(&job.replace("completionMode", "completionStyle")).exits(1).says("unknown field");

    std::os::unix::fs::symlink(BINARY, cluster.scratch.path("kubectl-hotloop")).unwrap();
    let plugin = |args: &[&str]| Run::of(cluster.asset("kubectl").env("PATH", cluster.scratch.path("")).args(args));
    plugin(&["hotloop", "--help"]).exits(0).prints("Usage: kubectl hotloop");
    cluster.scratch.write("in.log", common::logs::log(&[common::logs::storm("cart")]));
    plugin(&["hotloop", "in.log"]).exits(1).prints("Widget shop/cart");
}
