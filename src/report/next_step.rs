//! The command that would collect the evidence that a finding lacks.

use crate::model::{Finding, Object, Rule};

pub struct NextStep {
    /// What the command would show, as a sentence that ends in a colon.
    pub purpose: &'static str,
    pub command: String,
}

/// `None` when the finding is settled, or names too little to build a command from.
pub fn suggest(finding: &Finding) -> Option<NextStep> {
    let step = |purpose, command: Option<String>| {
        command.map(|command| NextStep { purpose, command: format!("{command} | hotloop --follow") })
    };
    let object = &finding.object;
    let unexplained = finding.cause.is_none() && finding.fields.is_empty() && finding.error.is_none();
    if finding.rule == Rule::RECREATE_LOOP && unexplained {
        step("To see what removes it, watch the Events:", Some(watch_events(object)))
    } else if unexplained && finding.ongoing != Some(false) {
        step("To see which fields change and who writes them, watch the object:", watch(object))
    } else if finding.ongoing.is_none() {
        step("To see whether it is still going:", finding.pod.as_deref().map(follow_log).or_else(|| watch(object)))
    } else {
        None
    }
}

// Values from the input follow `--` or `--flag=`, so that none of them can be read as a flag.

fn watch(object: &Object) -> Option<String> {
    let mut resource = object.kind.as_deref()?.to_lowercase();
    if let Some(group) = object.group.as_deref().filter(|group| !group.is_empty()) {
        resource += &format!(".{group}");
    }
    let (scope, resource, name) = (scope(object), quote(&resource), quote(&object.name));
    let get = format!("kubectl get{scope} -w -o yaml --show-managed-fields");
    // kubectl refuses a name together with --all-namespaces.
    Some(match object.namespace {
        Some(_) => format!("{get} -- {resource} {name}"),
        None => format!("{get} --field-selector=metadata.name={name} -- {resource}"),
    })
}

fn watch_events(object: &Object) -> String {
    format!("kubectl get events{} -w -o yaml", scope(object))
}

fn follow_log(pod: &str) -> String {
    let (namespace, name) = pod.split_once('/').unwrap_or(("", pod));
    // kubectl refuses to follow more than five containers unless told to, and init containers count.
    let flags = "-f --timestamps --all-containers --prefix --max-log-requests=50";
    format!("kubectl logs{} {flags} -- {}", namespace_flag(namespace), quote(name))
}

fn scope(object: &Object) -> String {
    object.namespace.as_deref().map_or_else(|| " --all-namespaces".to_owned(), namespace_flag)
}

fn namespace_flag(namespace: &str) -> String {
    if namespace.is_empty() { String::new() } else { format!(" --namespace={}", quote(namespace)) }
}

/// One word for a POSIX shell.
fn quote(word: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.:/".contains(&byte);
    match !word.is_empty() && word.bytes().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
