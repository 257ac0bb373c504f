//! Turns kubectl's connection flags and the kubeconfig into a client.

use std::path::PathBuf;
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig};

use crate::error::{Error, Result};

/// kubectl's connection flags.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Connection (as in kubectl)")]
pub struct ConnectFlags {
    /// The namespace to look in
    #[arg(short = 'n', long)]
    pub namespace: Option<String>,
    /// The kubeconfig context to use
    #[arg(long)]
    pub context: Option<String>,
    /// The kubeconfig file to use
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
}

impl ConnectFlags {
    /// The names of all contexts, for completion.
    pub fn context_names(&self) -> Vec<String> {
        self.load().map(|file| file.contexts.into_iter().map(|context| context.name).collect()).unwrap_or_default()
    }

    fn load(&self) -> Result<Kubeconfig> {
        self.kubeconfig
            .as_ref()
            .map_or_else(Kubeconfig::read, Kubeconfig::read_from)
            .map_err(|error| Error::new(error.to_string()))
    }
}

pub struct Connection {
    pub client: kube::Client,
    /// Empty when no context is in use, as with `--server` alone or in a pod.
    pub context: String,
    pub namespace: String,
    /// The server's URL, without credentials.
    pub server: String,
    /// `--request-timeout`, where one above zero was given.
    pub request_timeout: Option<Duration>,
    /// The flags that take a printed kubectl command to the same cluster as the same user. Never a credential.
    pub kubectl_flags: Vec<String>,
}

pub async fn connect(flags: &ConnectFlags) -> Result<Connection> {
    let file = flags.load()?;
    let context = flags.context.clone().or(file.current_context.clone()).unwrap_or_default();
    let options = KubeConfigOptions { context: Some(context.clone()), ..Default::default() };
    let mut config =
        kube::Config::from_custom_kubeconfig(file, &options).await.map_err(|error| Error::new(error.to_string()))?;
    config.default_retry = false;
    Ok(Connection {
        namespace: flags.namespace.clone().unwrap_or(config.default_namespace.clone()),
        server: config.cluster_url.to_string(),
        client: config.try_into().map_err(|error: kube::Error| Error::new(error.to_string()))?,
        request_timeout: None,
        kubectl_flags: vec!["--context".into(), context.clone()],
        context,
    })
}

/// The cause of a failed request in plain words, and the next step.
pub fn explain_transport_error(error: &kube::Error) -> (String, String) {
    (error.to_string(), "Check that `kubectl get namespaces` works.".into())
}
