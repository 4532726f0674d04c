//! Finds the cluster and the credentials, where kubectl does.

use std::env;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use http::header::{HeaderValue, USER_AGENT};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};

use super::api::{Api, Failure};

/// Opens no connection yet, but may run the kubeconfig's credential plugin.
pub async fn connect(kubeconfig: Option<&Path>, context: Option<String>) -> Result<Api> {
    let mut config = configure(kubeconfig, context).await?;
    // Its retries begin after 5 ms and take no notice of each other.
    config.default_retry = false;
    config.headers.push((USER_AGENT, HeaderValue::from_static(concat!("hotloop/", env!("CARGO_PKG_VERSION")))));
    let url = &config.cluster_url;
    let address = url.authority().and_then(|authority| authority.as_str().rsplit('@').next()).unwrap_or_default();
    let address = address.to_owned();
    let client = Client::try_from(config).map_err(Failure::from).context("cannot use the credentials")?;
    Ok(Api::new(client, address))
}

async fn configure(named: Option<&Path>, context: Option<String>) -> Result<Config> {
    let places = named.map_or_else(usual_places, |path| vec![path.to_owned()]);
    let found: Vec<&PathBuf> = places.iter().filter(|path| named.is_some() || path.exists()).collect();
    if found.is_empty() {
        if context.is_none() && env::var_os("KUBERNETES_SERVICE_HOST").is_some() {
            return Config::incluster().map_err(first_line).context("cannot use this pod's service account");
        }
        let places: Vec<String> = places.iter().map(|path| format!(" at {}", path.display())).collect();
        bail!("found no kubeconfig{}. Name one with --kubeconfig or KUBECONFIG.", places.join(" or"));
    }
    let mut kubeconfig = Kubeconfig::default();
    for path in found {
        let merged = Kubeconfig::read_from(path).and_then(|next| kubeconfig.merge(next));
        kubeconfig = merged.map_err(first_line).with_context(|| format!("cannot use {}", path.display()))?;
    }

    let contexts: Vec<&str> = kubeconfig.contexts.iter().map(|context| context.name.as_str()).collect();
    let choices = if contexts.is_empty() { "none".to_owned() } else { contexts.join(", ") };
    match context.as_deref().or(kubeconfig.current_context.as_deref()) {
        None | Some("") => bail!("the kubeconfig has no current context. Name one with --context; it has {choices}."),
        Some(name) if !contexts.contains(&name) => bail!("the kubeconfig has no context {name:?}; it has {choices}."),
        Some(_) => {}
    }
    let names_proxy = kubeconfig.clusters.iter().flat_map(|named| &named.cluster).any(|it| it.proxy_url.is_some());
    let options = KubeConfigOptions { context, ..KubeConfigOptions::default() };
    let config = Config::from_custom_kubeconfig(kubeconfig, &options).await;
    let mut config = config.map_err(first_line).context("cannot use the kubeconfig")?;
    // Go never applies HTTPS_PROXY to this machine, so kind and minikube work for kubectl without NO_PROXY.
    if !names_proxy && config.cluster_url.host().is_some_and(is_loopback) {
        config.proxy_url = None;
    }
    Ok(config)
}

fn usual_places() -> Vec<PathBuf> {
    match env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()).collect(),
        None => Vec::from_iter(env::home_dir().map(|home| home.join(".kube").join("config"))),
    }
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// The further lines quote the file, which holds credentials.
fn first_line(error: impl ToString) -> anyhow::Error {
    anyhow!("{}", error.to_string().lines().next().unwrap_or_default())
}
