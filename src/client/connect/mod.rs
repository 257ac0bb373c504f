//! Turns kubectl's connection flags and the kubeconfig into a client that goes where kubectl would, as the same user.
//!
//! `kubeconfig` reads the files, `selection` applies the flags, `credentials` proves who the user is, and `service`
//! sends requests over `pool`. kube's own loader and connector are not used: they differ from kubectl in ways that
//! pick another cluster, run a login three times, or cost a TLS handshake for each parallel request.

mod credential;
mod credentials;
mod dial;
mod environment;
mod exec_plugin;
mod explain;
mod flags;
mod impersonation;
mod kubeconfig;
mod kubeconfig_schema;
mod kuberc;
mod no_proxy;
mod oidc;
mod oidc_store;
mod pem;
mod pool;
mod proxy;
mod selection;
mod service;
mod trust;
mod url;
mod wire;

use std::time::Duration;

use crate::error::Result;
use credentials::Credentials;
use dial::Dialer;
use environment::Environment;
pub use explain::explain_transport_error;
pub use flags::ConnectFlags;
use kubeconfig::Kubeconfig;
use pool::Pool;
use proxy::Proxy;
use selection::Selection;
use service::ApiService;
use trust::Trust;

pub struct Connection {
    pub client: kube::Client,
    /// Empty when no context is in use, as with `--server` alone or in a pod.
    pub context: String,
    pub namespace: String,
    /// The name of the kubeconfig's user.
    pub user: String,
    /// The server's URL, without credentials.
    pub server: String,
    /// `--request-timeout`, where one above zero was given.
    pub request_timeout: Option<Duration>,
    /// The flags that take a printed kubectl command to the same cluster as the same user. Never a credential.
    pub kubectl_flags: Vec<String>,
}

impl ConnectFlags {
    /// The names of all contexts, for completion.
    pub fn context_names(&self) -> Vec<String> {
        let kubeconfig = Kubeconfig::load(&self.kubeconfig, &Environment::of_process());
        kubeconfig.map(|kubeconfig| kubeconfig.contexts.into_keys().collect()).unwrap_or_default()
    }
}

/// Prepares a client, logging in where the kubeconfig asks for that. Sends nothing to the API server.
pub async fn connect(flags: &ConnectFlags) -> Result<Connection> {
    let environment = Environment::of_process();
    let kubeconfig = Kubeconfig::load(&flags.kubeconfig, &environment)?;
    let selection = Selection::new(flags, &kubeconfig, &environment)?;
    let Selection { server, cluster, user, .. } = &selection;

    let proxy = Proxy::choose(server, &cluster.proxy_url, &environment)?;
    let trust = Trust::of_cluster(cluster)?;
    let dialer = Dialer::new(server.clone(), proxy, &trust, &cluster.tls_server_name)?;
    let headers = impersonation::headers(user)?;
    // Last, so that nobody is sent through a login only to hear that the kubeconfig is broken.
    let credentials = Credentials::log_in(&selection, &flags.kuberc, environment).await?;

    // On loopback, compressing costs more time than it saves.
    let compress = !cluster.disable_compression && !server.is_loopback();
    let service = ApiService { server: server.clone(), pool: Pool::new(dialer), credentials, headers };
    Ok(Connection {
        client: service.into_client(&selection.namespace, compress),
        server: server.to_string(),
        request_timeout: flags.request_timeout.filter(|timeout| !timeout.is_zero()),
        kubectl_flags: flags.for_kubectl(server, &selection.context),
        context: selection.context,
        namespace: selection.namespace,
        user: selection.user_name,
    })
}
