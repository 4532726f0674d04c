//! Lines that are known to say nothing about a loop, and are most of some logs. They are dropped unparsed.

use crate::parse::Text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Chatter {
    /// What a healthy cluster-version-operator repeats for every manifest or status check.
    Cvo,
    /// client-go and gRPC, in any program.
    Library,
}

/// `message` is the first line of a klog record at the info level.
#[inline]
pub fn classify(message: &str) -> Option<Chatter> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| message.starts_with(prefix));
    let syncs = |prefix: &str| {
        message.strip_prefix(prefix).is_some_and(|rest| {
            ["cluster version ", "available updates ", "upgradeable "].iter().any(|what| rest.starts_with(what))
        })
    };
    // `<kind> "<name>" (<i> of <n>)`
    let names_task =
        |prefix: &str| message.strip_prefix(prefix).is_some_and(|rest| rest.ends_with(')') && !rest.starts_with('"'));
    let (is_cvo, is_library) = match message.bytes().next()? {
        b'R' => {
            (names_task("Running sync for ") || (starts(&["Running "]) && message.cut(" on worker ").is_some()), false)
        }
        b'D' => (
            names_task("Done syncing for ")
                || starts(&["Dropping status report from earlier", "Desired version from "]),
            false,
        ),
        b'W' => (false, starts(&["Waited for ", "Waiting for caches to sync"])),
        b'S' => (syncs("Started syncing ") || starts(&["Synchronizing errs=", "Synchronizing status errs="]), false),
        b'F' => (syncs("Finished syncing "), false),
        b'U' => (starts(&["Update work is equal to current target", "Update error "]), false),
        b'P' => (starts(&["Precreated resource ", "Previous sync status: "]), false),
        // The TLS profile is set in memory, before the comparison.
        b'C' => (
            starts(&["Canceled worker "]) || (starts(&["ConfigMap "]) && message.contains(" TLS profile ")),
            starts(&["Caches are synced"]),
        ),
        b'm' => (starts(&["merge into existing history "]), false),
        b'T' => (false, starts(&["Throttling request took ", "Trace["])),
        b'"' => (false, starts(&["\"HTTP\" verb=", "\"Waited before sending request\""])),
        b'c' | b'p' => (false, starts(&["ccResolverWrapper: ", "parsed scheme: ", "pickfirstBalancer: "])),
        _ => (false, false),
    };
    if is_cvo { Some(Chatter::Cvo) } else { is_library.then_some(Chatter::Library) }
}
