//! What a wrapper says about the line in it, under the names that log stores use.

use std::cell::RefCell;
use std::sync::LazyLock;

use crate::model::{Container, DAY, Time, hash_on};
use crate::normalize::lexicon::Lexicon;
use crate::normalize::memo::Memo;
use crate::parse::Text;
use crate::parse::envelope::WriterKey;
use crate::parse::stamp::{self, Stamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Line,
    Time,
    Namespace,
    Pod,
    Container,
    /// A log stream or file, which may be named after its container.
    Stream,
    /// `P` marks a piece of a longer line.
    Piece,
}

/// Keys in lower case and without punctuation. One matches a whole key, or the last words of a key's path.
const ROLES: [(Role, &[&str]); 7] = [
    (
        Role::Line,
        &[
            "log",
            "line",
            "message",
            "msg",
            "raw",
            "textpayload",
            "jsonpayload",
            "logmessage",
            "logentry",
            "logs",
            "body",
            "stringvalue",
            "content",
            "structured",
        ],
    ),
    (
        Role::Time,
        &[
            "timestamp",
            "time",
            "ts",
            "date",
            "datetime",
            "timegenerated",
            "timegeneratedutc",
            "timeunixnano",
            "tsns",
            "realtimetimestamp",
        ],
    ),
    (Role::Namespace, &["namespace", "namespacename", "podnamespace"]),
    (Role::Pod, &["pod", "podname", "pods"]),
    (Role::Container, &["container", "containername", "syslogidentifier"]),
    (Role::Stream, &["logstream", "logstreamname", "source", "filename", "filepath", "tag"]),
    (Role::Piece, &["p", "logtag"]),
];

thread_local! {
    static KNOWN_KEYS: RefCell<Memo<Option<Role>>> = const { RefCell::new(Memo::new()) };
}

static BY_KEY: LazyLock<Lexicon<Role>> =
    LazyLock::new(|| Lexicon::new(ROLES.iter().flat_map(|(role, keys)| keys.iter().map(|key| (*key, *role)))));

/// `parent` is the key of the object that holds `key`.
#[inline]
pub fn role_of(parent: &str, key: &str) -> Option<Role> {
    KNOWN_KEYS.with_borrow_mut(|known| known.get(hash_on(hash_on(0, parent), key), || look_up(parent, key)))
}

fn look_up(parent: &str, key: &str) -> Option<Role> {
    let named = |text: &str| BY_KEY.get(&text.replace(|c: char| !c.is_ascii_alphanumeric(), ""));
    let is_scope = |role: &Role| matches!(role, Role::Namespace | Role::Pod | Role::Container);
    // Elastic's `pod: {name}`, and the flattened `kubernetes.pod_name` or `k8s_pod_name`.
    let scope =
        if key == "name" { Some(parent) } else { ["kubernetes", "k8s"].iter().find_map(|lead| key.strip_prefix(lead)) };
    match scope {
        Some(scope) => named(scope).filter(is_scope),
        None => named(key),
    }
}

#[derive(Clone, Debug, Default)]
pub struct Label {
    /// Of the input.
    pub line: u64,
    pub stamp: Option<Stamp>,
    pub writer: WriterKey,
    pub is_partial: bool,
    /// A CI system stamped it as it was printed.
    pub is_from_ci: bool,
}

impl Label {
    pub fn set(&mut self, role: Role, value: &str) {
        let part = |label: &mut Label, set: fn(&mut Container, String)| {
            set(label.writer.container.get_or_insert_default(), value.to_owned());
        };
        match role {
            _ if value.is_empty() => {}
            Role::Line => {}
            Role::Time => self.stamp = shipping_time(value).map(|(stamp, _)| stamp).or(self.stamp),
            Role::Namespace => part(self, |container, name| container.namespace = Some(name)),
            Role::Pod => part(self, |container, name| container.pod = name),
            Role::Container => part(self, |container, name| container.name = name),
            Role::Stream if !value.contains("containers") => {}
            Role::Stream => {
                let file = ["containers/", "containers."].iter().find_map(|folder| value.rsplit_once(folder));
                if let Some(container) = file.and_then(|(_, file)| Container::of_link(file)) {
                    self.writer.container = Some(container);
                }
            }
            Role::Piece => self.is_partial = value == "P",
        }
    }

    /// CloudWatch's streams and journald's hosts tell writers apart where no pod is named.
    pub fn set_stand_in(&mut self, name: &str) {
        self.set(Role::Stream, name);
        if !self.has_pod() {
            self.set(Role::Pod, name);
        }
    }

    pub fn has_pod(&self) -> bool {
        self.writer.container.as_ref().is_some_and(|container| !container.pod.is_empty())
    }

    /// A namespace alone names no writer, and a container alone stands for its pod.
    pub fn to_writer(&self) -> WriterKey {
        let mut writer = self.writer.clone();
        if let Some(container) = writer.container.as_mut().filter(|container| container.pod.is_empty()) {
            container.pod.clone_from(&container.name);
        }
        writer.container.take_if(|container| container.pod.is_empty());
        writer
    }
}

/// The time that `text` begins with, as any log store spells it, and its length.
pub fn shipping_time(text: &str) -> Option<(Stamp, usize)> {
    text.bytes().next().filter(|first| first.is_ascii_digit() || first.is_ascii_uppercase())?;
    let zoneless = |(time, length)| (Stamp { time, has_zone: false }, length);
    with_weekday_and_zone(text)
        .or_else(|| stamp::syslog(text.as_bytes()).or_else(|| kibana(text)).or_else(|| azure(text)).map(zoneless))
        .or_else(|| epoch(text))
}

/// `[Wed ]2026-03-04 10:00:00[ UTC]`
fn with_weekday_and_zone(text: &str) -> Option<(Stamp, usize)> {
    let weekday = text.as_bytes().get(3) == Some(&b' ')
        && ["Mon ", "Tue ", "Wed ", "Thu ", "Fri ", "Sat ", "Sun "].iter().any(|day| text.starts_with(day));
    let start = if weekday { 4 } else { 0 };
    let (time, length) = stamp::dated(&text.as_bytes()[start..])?;
    let (stamp, rest) = text[start..].split_at(length);
    let name = rest.strip_prefix(' ').and_then(|rest| rest.split(' ').next()).unwrap_or_default();
    let is_utc = matches!(name, "UTC" | "GMT");
    let name_length = if is_utc || (weekday && name.bytes().all(|byte| byte.is_ascii_uppercase())) {
        rest.len().min(name.len() + 1)
    } else {
        0
    };
    let end = text.ceil_char_boundary(start + length + name_length);
    Some((Stamp { time, has_zone: is_utc || stamp::has_zone(stamp) }, end))
}

/// `Mar 4, 2026 @ 10:00:00.120`
fn kibana(text: &str) -> Option<(Time, usize)> {
    let month = stamp::month(text.as_bytes())?;
    let (day, rest) = text.get(4..)?.split_once(", ")?;
    let clock = rest.get(4..)?.strip_prefix(" @ ")?;
    let (since_midnight, length) = stamp::clock(clock.as_bytes())?;
    let time = Time::from_civil(rest[..4].parse().ok(), month, day.parse().ok()?, since_midnight)?;
    Some((time, text.len() - clock.len() + length))
}

/// `3/4/2026, 9:00:00.120 AM`
fn azure(text: &str) -> Option<(Time, usize)> {
    let (date, rest) = text.get(..text.len().min(32))?.cut(", ")?;
    let [month, day, year] = date.split('/').collect::<Vec<_>>()[..] else { return None };
    let (clock, half) = rest.split_once(' ')?;
    let padded = if clock.find(':') == Some(1) { format!("0{clock}") } else { clock.to_owned() };
    let afternoon = ["AM", "PM"].iter().position(|name| half.starts_with(name))? as i64 * DAY / 2;
    let since_midnight = stamp::clock(padded.as_bytes())?.0 % (DAY / 2) + afternoon;
    let time = Time::from_civil(Some(year.parse().ok()?), month.parse().ok()?, day.parse().ok()?, since_midnight)?;
    Some((time, date.len() + clock.len() + ",  AM".len()))
}

fn epoch(text: &str) -> Option<(Stamp, usize)> {
    let length = text.bytes().take(32).take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
    Some((Stamp { time: stamp::epoch(&text[..length])?, has_zone: true }, length))
}
