//! Name stems and finding ids: what stays the same when an object is generated anew or upgraded.

use xxhash_rust::xxh3::xxh3_64;

use crate::model::Object;

/// Kinds that exist in several API groups under one name, so that only the group tells them apart.
const COLLIDING_KINDS: [&str; 7] = ["Authentication", "Config", "Console", "DNS", "Image", "Ingress", "Network"];

/// Kinds whose names their owners generate.
const GENERATED_KINDS: [&str; 7] =
    ["Pod", "ReplicaSet", "EndpointSlice", "InstallPlan", "CertificateRequest", "CertificateSigningRequest", "Job"];

/// The name less a generated suffix or a ClusterServiceVersion's version.
pub fn stem(object: &Object) -> &str {
    match object.kind.as_deref() {
        Some("ClusterServiceVersion" | "OperatorCondition") | None => without_version(&object.name),
        Some(kind) if GENERATED_KINDS.contains(&kind) => without_generated_suffix(&object.name),
        Some(_) => &object.name,
    }
}

/// The name itself, and what [`stem`] may make of it for some kind.
pub fn possible_stems(name: &str) -> [&str; 3] {
    [name, without_version(name), without_generated_suffix(name)]
}

/// True when both may be the same object, in this run or another. Unknown parts match anything.
pub fn same_stem(a: &Object, b: &Object) -> bool {
    stem(a) == stem(b) && a.scope_fits(b)
}

/// The group, if it takes that to tell the object from others.
pub fn telling_group(object: &Object) -> Option<&str> {
    let kind = object.kind.as_deref().unwrap_or_default();
    let may_collide = kind.is_empty() || (COLLIDING_KINDS.contains(&kind) && object.name == "cluster");
    object.group.as_deref().filter(|group| may_collide && !group.is_empty())
}

/// The id of a finding about this object. Users store it, so its inputs and hash never change.
pub fn finding_id(object: &Object) -> String {
    let kind = object.kind.as_deref().unwrap_or_default();
    let group = telling_group(object);
    let namespace = object.namespace.as_deref().unwrap_or_default();
    let identity = format!("{}\n{}\n{namespace}\n{}", group.unwrap_or_default(), kind.to_lowercase(), stem(object));
    format!("{:016x}", xxh3_64(identity.as_bytes()))
}

/// The names that a controller goes by: `program/controller` and each part of it, or a user such as
/// `system:serviceaccount:namespace:name` and each ending of it.
pub fn controller_spellings(controller: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(controller), |rest| Some(rest.split_once(':')?.1)).chain(controller.split('/'))
}

/// Strips a pod's random suffix and a ReplicaSet's template hash.
pub fn without_generated_suffix(name: &str) -> &str {
    let name = strip_random(name, |length| length == 5);
    strip_random(name, |length| (8..=10).contains(&length))
}

/// Strips the number that a StatefulSet gives each of its pods.
pub fn without_ordinal(name: &str) -> &str {
    name.rsplit_once('-').filter(|(_, number)| number.parse::<u16>().is_ok()).map_or(name, |(stem, _)| stem)
}

/// Strips only the five characters that `generateName` adds.
pub fn without_random_suffix(name: &str) -> &str {
    strip_random(name, |length| length == 5)
}

/// The same five characters, where no dash comes before them.
pub fn without_random_end(name: &str) -> &str {
    let parts = name
        .split_at_checked(name.len().saturating_sub(5))
        .filter(|(stem, end)| stem.len() > 2 && end.bytes().all(is_random));
    parts.map_or(name, |(stem, _)| stem)
}

/// apimachinery's rand.String leaves out vowels and look-alike digits, so words rarely match.
fn is_random(byte: u8) -> bool {
    matches!(byte, b'b'..=b'd' | b'f'..=b'h' | b'j'..=b'n' | b'p'..=b't' | b'v'..=b'x' | b'z' | b'2' | b'4'..=b'9')
}

fn strip_random(name: &str, has_length: impl Fn(usize) -> bool) -> &str {
    let length = name.bytes().rev().take_while(|byte| is_random(*byte)).count();
    let stem = name[..name.len() - length].strip_suffix('-');
    stem.filter(|stem| !stem.is_empty() && has_length(length)).unwrap_or(name)
}

fn without_version(name: &str) -> &str {
    let starts_version = |rest: &str| {
        let mut parts = rest.strip_prefix('v').unwrap_or(rest).splitn(3, '.');
        let mut is_number = || parts.next().is_some_and(|part| part.parse::<u32>().is_ok());
        is_number() && is_number() && parts.next().is_some()
    };
    name.match_indices('.').map(|(at, _)| at).find(|at| starts_version(&name[at + 1..])).map_or(name, |at| &name[..at])
}
