//! What is true of one program: how it is told apart, its chatter, its messages and what it owns. One file a program.
//!
//! A profile takes only what no other program is known to say, or else states nothing that would be false of another.
//! Whatever it leaves goes to the conventions in `recognize`.

mod argo_cd;
mod cert_manager;
mod client_go;
mod crossplane;
mod cvo;
mod external_dns;
mod flux;
mod kube_apiserver;
pub mod kube_controller_manager;
mod kubelet;
mod library_go;
mod multus;
pub mod olm;
mod olm_v1;
mod open_vswitch;
mod openshift;
mod ovn_kubernetes;
mod profile;

pub use cvo::NAME as CVO;
pub use profile::{KubeEvent, Sink};

use self::profile::Profile;
use crate::model::Event;
use crate::parse::Record;

/// Asks each profile in turn, until one takes the input. The calls are static, as most lines pass through them all.
macro_rules! any_profile {
    ($method:ident($($argument:expr),*)) => {
        cvo::Cvo::$method($($argument),*)
            .or_else(|| olm::Olm::$method($($argument),*))
            .or_else(|| library_go::LibraryGo::$method($($argument),*))
            .or_else(|| client_go::ClientGo::$method($($argument),*))
            .or_else(|| openshift::OpenShift::$method($($argument),*))
            .or_else(|| olm_v1::OlmV1::$method($($argument),*))
            .or_else(|| kube_controller_manager::KubeControllerManager::$method($($argument),*))
            .or_else(|| kube_apiserver::KubeApiserver::$method($($argument),*))
            .or_else(|| kubelet::Kubelet::$method($($argument),*))
            .or_else(|| ovn_kubernetes::OvnKubernetes::$method($($argument),*))
            .or_else(|| open_vswitch::OpenVswitch::$method($($argument),*))
            .or_else(|| multus::Multus::$method($($argument),*))
            .or_else(|| argo_cd::ArgoCd::$method($($argument),*))
            .or_else(|| flux::Flux::$method($($argument),*))
            .or_else(|| cert_manager::CertManager::$method($($argument),*))
            .or_else(|| crossplane::Crossplane::$method($($argument),*))
            .or_else(|| external_dns::ExternalDns::$method($($argument),*))
    };
}

/// Says whether the first line of a klog record at the info level is known to say nothing about a loop, and if so,
/// which program that shows it to be. Such lines are most of some logs, and are dropped unparsed.
#[inline]
pub fn chatter(message: &str) -> Option<Option<&'static str>> {
    any_profile!(chatter(message))
}

#[inline]
pub fn read_log(record: &Record<'_>, sink: &mut impl Sink) -> bool {
    any_profile!(log(record, sink)).is_some()
}

pub fn read_event(event: &KubeEvent<'_>, sink: &mut impl Sink) -> bool {
    any_profile!(event(event, sink)).is_some()
}

/// Amends a successful request by what is known of its user.
pub fn amend_request(request: &mut Event<'_>, verb: &str) {
    let _ = any_profile!(request(request, verb));
}
