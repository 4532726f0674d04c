//! What is measured.

use crate::bundle::Packing::{self, Folder, Tar, TarGz, TarXz, TarZst, Zip};
use crate::input::Input::{self, Bundle, Capture, File, Pair, Pipe, Reports, SmallFile, Unstored, WithRules};
use crate::input::MB;
use crate::stream::Envelope::{Bare, Compose, Cri, Csv, Docker, FluentBit, Prefix, Timestamps};
use crate::stream::{Stream, stream};

pub struct Workload {
    pub name: &'static str,
    pub input: Input,
    /// hotloop's arguments. It runs in the folder that holds `input`.
    pub arguments: &'static str,
    pub exit_status: i32,
    /// Too large to repeat: it runs once, and only when named.
    pub memory_only: bool,
}

const fn run(name: &'static str, input: Input, arguments: &'static str, exit_status: i32) -> Workload {
    Workload { name, input, arguments, exit_status, memory_only: false }
}

const fn scan(name: &'static str, input: Input) -> Workload {
    run(name, input, if matches!(input, Pipe(_) | Unstored { .. }) { "-" } else { "input" }, 1)
}

const fn bare(script: &'static str) -> Workload {
    scan(script, File(stream(script, Bare)))
}

const fn bundle(name: &'static str, packing: Packing) -> Workload {
    scan(name, Bundle { packing, pods: 200, bytes: 100 * MB })
}

const CVO: Stream = stream("cvo", Timestamps);
const ZAP: Stream = stream("zap-json", Bare);
const STORMS: Stream = stream("storms", Timestamps);

pub const WORKLOADS: &[Workload] = &[
    scan("small", SmallFile(stream("cvo", Bare))),
    scan("cvo", File(CVO)),
    scan("cvo-pipe", Pipe(CVO)),
    bare("olm"),
    bare("zap-json"),
    bare("klog"),
    bare("zap-console"),
    bare("slog-logrus"),
    scan("cri", File(stream("klog", Cri))),
    scan("docker", File(stream("klog", Docker))),
    scan("prefix", File(stream("klog", Prefix))),
    scan("export-prefix", File(stream("klog", Compose))),
    scan("export-json", File(stream("klog", FluentBit))),
    scan("export-csv", File(stream("klog", Csv))),
    bare("month"),
    bare("diffs"),
    bare("audit"),
    bare("audit-bodies"),
    bare("events-yaml"),
    bare("events-json"),
    bare("watch-yaml"),
    bare("watch-json"),
    bare("watch-table"),
    scan("capture", Capture(stream("capture", Bare))),
    bundle("folder", Folder),
    bundle("tar", Tar),
    bundle("tar.gz", TarGz),
    bundle("tar.xz", TarXz),
    bundle("tar.zst", TarZst),
    bundle("zip", Zip),
    scan("small-files", Bundle { packing: Folder, pods: 25_000, bytes: 100 * MB }),
    scan("many-objects", File(Stream { objects: Some(100_000), ..stream("slog-logrus", Bare) })),
    run("user-rules", WithRules(stream("own-messages", Bare)), "--config rules.toml input", 1),
    run("follow", Pipe(ZAP), "--follow", 1),
    run("count", File(ZAP), "count input", 0),
    run("why", File(ZAP), "why runaway input", 0),
    run("top", File(stream("audit", Bare)), "top input", 0),
    run("compare", Pair(STORMS), "compare input/before input/after", 1),
    run("baseline", File(STORMS), "baseline input", 0),
    run("o-table", File(STORMS), "-o table input", 1),
    run("o-wide", File(STORMS), "-o wide input", 1),
    run("o-json", File(STORMS), "-o json input", 1),
    run("o-markdown", File(STORMS), "-o markdown input", 1),
    run("o-junit", File(STORMS), "-o junit input", 1),
    run("o-html", File(STORMS), "-o html input", 1),
    run("fleet", Reports { count: 10_000 }, "fleet input", 0),
    Workload { memory_only: true, ..scan("huge-pipe", Unstored { stream: ZAP, bytes: 10_000 * MB }) },
    Workload { memory_only: true, ..scan("huge-archive", Bundle { packing: TarGz, pods: 200, bytes: 2000 * MB }) },
    Workload {
        memory_only: true,
        ..scan("huge-audit", Unstored { stream: stream("audit-writes", Bare), bytes: 1000 * MB })
    },
    Workload {
        memory_only: true,
        ..scan("short-lived", Unstored { stream: stream("short-lived", Bare), bytes: 600 * MB })
    },
];
