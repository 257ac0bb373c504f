//! Runs a kubeconfig's exec plugin, as EKS, AKS, GKE and OIDC logins use.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::Stdio;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};

use super::credential::{Credential, bearer_authorization};
use super::kubeconfig::{is_set, parse_document};
use super::kubeconfig_schema::{Cluster, Exec, Secret};
use super::pem;
use super::trust::Trust;
use crate::error::{Error, Result};

const V1: &str = "client.authentication.k8s.io/v1";
const V1BETA1: &str = "client.authentication.k8s.io/v1beta1";
const CLUSTER_EXTENSION: &str = "client.authentication.k8s.io/exec";

pub(super) struct ExecPlugin {
    exec: Exec,
    is_interactive: bool,
    /// The value of `KUBERNETES_EXEC_INFO`.
    info: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    api_version: Option<String>,
    status: Option<Status>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    token: Option<Secret>,
    client_certificate_data: Option<Secret>,
    client_key_data: Option<Secret>,
    expiration_timestamp: Option<String>,
}

impl ExecPlugin {
    pub fn new(exec: &Exec, cluster: &Cluster) -> Result<Self> {
        let is_interactive = is_interactive(exec, io::stdin().is_terminal())?;
        let mut info =
            json!({"kind": "ExecCredential", "apiVersion": exec.api_version, "spec": {"interactive": is_interactive}});
        if exec.provide_cluster_info {
            info["spec"]["cluster"] = cluster_info(cluster)?;
        }
        Ok(Self { exec: exec.clone(), is_interactive, info: info.to_string() })
    }

    pub fn run_as(mut self, program: PathBuf) -> Self {
        self.exec.command = program;
        self
    }

    /// The plugin is never killed, even if this is cancelled: it may be half-way through saving a login.
    pub async fn run(&self) -> Result<Credential> {
        let child = tokio::process::Command::new(self.program())
            .args(self.exec.args.iter().map(|argument| argument.as_deref().unwrap_or_default()))
            .envs(self.exec.env.iter().map(|variable| (&variable.name, &variable.value)))
            .env("KUBERNETES_EXEC_INFO", &self.info)
            .stdin(if self.is_interactive { Stdio::inherit() } else { Stdio::null() })
            .stdout(Stdio::piped())
            .stderr(Stdio::inherit())
            .spawn()
            .map_err(|error| self.cannot_start(&error))?;
        let output = child.wait_with_output().await.map_err(|error| self.cannot_start(&error))?;
        if !output.status.success() {
            return Err(self
                .failure(&format!("failed ({})", output.status))
                .hint("Follow any message from it above. Usually, you need to log in to your provider again."));
        }
        self.read_reply(&output.stdout)
    }

    /// Windows finds `az.cmd` for `az` only by way of `PATHEXT`.
    fn program(&self) -> PathBuf {
        #[cfg(windows)]
        if let Ok(path) = which::which(&self.exec.command) {
            return path;
        }
        self.exec.command.clone()
    }

    fn read_reply(&self, stdout: &[u8]) -> Result<Credential> {
        let bad_reply =
            |what: &str| self.failure(what).hint("Update the plugin, or check its `args` in the kubeconfig.");
        let reply: Reply = parse_document(stdout).map_err(|_| bad_reply("did not print a valid ExecCredential"))?;
        if reply.api_version.is_some_and(|version| version != self.exec.api_version) {
            return Err(bad_reply(&format!(
                "did not answer in the kubeconfig's apiVersion, {}",
                self.exec.api_version
            )));
        }
        let status = reply.status.unwrap_or_default();
        let [token, certificate, key] = [status.token, status.client_certificate_data, status.client_key_data]
            .map(|field| field.filter(|field| !field.is_empty()));
        let identity = match (certificate, key) {
            (Some(certificate), Some(key)) => Some(pem::identity(certificate.0.as_bytes(), key.0.as_bytes())?),
            (None, None) if token.is_some() => None,
            _ => return Err(bad_reply("returned neither a token nor a certificate with its key")),
        };
        let authorization = token.map(|token| bearer_authorization(&token.0)).transpose();
        let authorization = authorization.map_err(|_| bad_reply("returned a token with a line break in it"))?;
        // Plugins write the end of the year 9999 for "never", which is just past what a timestamp can hold.
        let expires =
            status.expiration_timestamp.filter(|time| !time.starts_with("9999-12-3")).map(|time| time.parse());
        let expires = expires.transpose().map_err(|_| bad_reply("returned an expiry that is not a time"))?;
        Ok(Credential::new(authorization, identity, expires))
    }

    fn cannot_start(&self, error: &io::Error) -> Error {
        if error.kind() != io::ErrorKind::NotFound {
            return self.failure(&format!("cannot be run: {error}")).hint("Check that it is an executable program.");
        }
        let missing = self.failure("is not installed");
        match self.exec.install_hint.trim() {
            "" => missing.hint("Install it, or add its folder to PATH."),
            hint => hint.lines().filter(|line| !line.trim().is_empty()).fold(missing, Error::hint),
        }
    }

    /// Names the command alone: its arguments and output may hold credentials.
    fn failure(&self, what: &str) -> Error {
        Error::new(format!("the login plugin {} {what}", self.exec.command.display()))
    }
}

/// Checks the plugin's settings, and says whether it gets the terminal.
fn is_interactive(exec: &Exec, has_terminal: bool) -> Result<bool> {
    let invalid = |what: &str| {
        Error::new(format!("the kubeconfig's exec plugin {what}"))
            .hint("Correct the user's `exec` section, or have your provider's tool write the kubeconfig again.")
    };
    if !is_set(&exec.command) {
        return Err(invalid("has no command"));
    }
    if ![V1, V1BETA1].contains(&exec.api_version.as_str()) {
        return Err(invalid(&format!("has the apiVersion {:?}, not {V1} or {V1BETA1}", exec.api_version)));
    }
    match exec.interactive_mode.as_str() {
        "Never" => Ok(false),
        "IfAvailable" => Ok(has_terminal),
        "" if exec.api_version == V1BETA1 => Ok(has_terminal),
        "Always" if has_terminal => Ok(true),
        "Always" => Err(Error::new(format!("the login plugin {} needs a terminal", exec.command.display()))
            .hint("Run this at a terminal, with nothing piped into it.")),
        _ => Err(invalid("needs an interactiveMode of Never, IfAvailable or Always")),
    }
}

fn cluster_info(cluster: &Cluster) -> Result<Value> {
    let authorities = match Trust::of_cluster(cluster)? {
        Trust::Authorities(pem) => BASE64_STANDARD.encode(pem),
        Trust::SystemRoots | Trust::Anyone => String::new(),
    };
    let config = cluster.extensions.iter().find(|extension| extension.name == CLUSTER_EXTENSION);
    let mut info = json!({"server": cluster.server, "config": config.map(|config| &config.extension)});
    for (key, value) in [
        ("tls-server-name", json!(cluster.tls_server_name)),
        ("insecure-skip-tls-verify", json!(cluster.insecure_skip_tls_verify)),
        ("certificate-authority-data", json!(authorities)),
        ("proxy-url", json!(cluster.proxy_url)),
        ("disable-compression", json!(cluster.disable_compression)),
    ] {
        if value != "" && value != false {
            info[key] = value;
        }
    }
    Ok(info)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exec(api_version: &str, mode: &str) -> Exec {
        Exec {
            command: "login".into(),
            api_version: api_version.into(),
            interactive_mode: mode.into(),
            ..Exec::default()
        }
    }

    #[test]
    fn a_plugin_gets_stdin_only_if_that_is_a_terminal() {
        for (version, mode, at_terminal, piped) in [
            (V1, "Never", Some(false), Some(false)),
            (V1, "IfAvailable", Some(true), Some(false)),
            (V1, "Always", Some(true), None),
            (V1, "", None, None),
            (V1BETA1, "", Some(true), Some(false)),
            ("client.authentication.k8s.io/v1alpha1", "Never", None, None),
        ] {
            let outcomes = [true, false].map(|terminal| is_interactive(&exec(version, mode), terminal).ok());
            assert_eq!(outcomes, [at_terminal, piped], "{version} {mode}");
        }
    }

    #[test]
    fn a_bad_reply_is_never_quoted() {
        let plugin = ExecPlugin::new(&exec(V1, "Never"), &Cluster::default()).unwrap();
        for reply in [
            "hunter2",
            r#"{"status": "hunter2"}"#,
            r#"{"status": {"token": "hunter2\n"}}"#,
            r#"{"status": {"clientKeyData": "hunter2"}}"#,
            r#"{"status": {"token": "t", "expirationTimestamp": "hunter2"}}"#,
            r#"{"apiVersion": "hunter2", "status": {"token": "t"}}"#,
        ] {
            let error = plugin.read_reply(reply.as_bytes()).err().unwrap();
            assert!(error.message.starts_with("the login plugin login") && !format!("{error:?}").contains("hunter2"));
        }
    }
}
