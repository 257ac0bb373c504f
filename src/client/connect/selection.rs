//! Picks the cluster, user and namespace from the kubeconfig and the flags, by kubectl's rules of precedence.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::environment::Environment;
use super::flags::{ConnectFlags, given};
use super::kubeconfig::{Kubeconfig, is_set};
use super::kubeconfig_schema::{Cluster, Context, Secret, User};
use super::url::Url;
use crate::error::{Error, Result};

pub(super) struct Selection {
    pub context: String,
    pub namespace: String,
    pub server: Url,
    pub cluster: Cluster,
    pub user: User,
    pub user_name: String,
    /// The kubeconfig file that defines the user.
    pub user_file: PathBuf,
}

impl Selection {
    pub fn new(flags: &ConnectFlags, kubeconfig: &Kubeconfig, environment: &Environment) -> Result<Self> {
        let context_name = given(&flags.context).unwrap_or(&kubeconfig.current_context);
        let context = match kubeconfig.contexts.get(context_name) {
            Some(context) => context.clone(),
            None if context_name.is_empty() => Context::default(),
            None => return Err(undefined("context", context_name, &kubeconfig.contexts)),
        };

        // A name that leads nowhere is an error even where kubectl would go on to localhost or the pod's own cluster.
        let cluster_name = given(&flags.cluster).unwrap_or(&context.cluster);
        let mut cluster = match kubeconfig.clusters.get(cluster_name) {
            Some(cluster) => cluster.clone(),
            None if cluster_name.is_empty() || (given(&flags.cluster).is_none() && given(&flags.server).is_some()) => {
                Cluster::default()
            }
            None => return Err(undefined("cluster", cluster_name, &kubeconfig.clusters)),
        };
        let user_name = given(&flags.user).unwrap_or(&context.user);
        let defined_user = kubeconfig.users.get(user_name);
        let (mut user, user_file) = defined_user.cloned().unwrap_or_default();

        if cluster.server.is_empty() && given(&flags.server).is_none() {
            if !cluster_name.is_empty() {
                return Err(Error::new(format!("the kubeconfig's cluster {cluster_name:?} has no server"))
                    .hint("Add its `server`, or pass --server."));
            } else if let Some(server) = environment.in_cluster_server() {
                let folder = &environment.service_account;
                cluster = Cluster { server, certificate_authority: folder.join("ca.crt"), ..Cluster::default() };
                let User { as_user, as_uid, as_groups, as_user_extra, .. } = user;
                let token_file = folder.join("token");
                user = User { token_file, as_user, as_uid, as_groups, as_user_extra, ..User::default() };
            } else {
                cluster.server = environment.text("KUBERNETES_MASTER").ok_or_else(|| no_cluster(kubeconfig))?;
            }
        }
        override_cluster(&mut cluster, flags);
        override_user(&mut user, flags);

        let server = Url::parse(&cluster.server).filter(|url| matches!(url.scheme.as_str(), "http" | "https"));
        let server = server.ok_or_else(|| {
            Error::new("the server's address is not a valid URL")
                .hint("Write --server, or the kubeconfig's `server`, as https://HOST:PORT.")
        })?;
        let has_login =
            !user.token.is_empty() || !user.username.is_empty() || is_set(&user.token_file) || is_set(&user.client_key);
        let needs_user = given(&flags.user).is_some() || (!user_name.is_empty() && server.is_https() && !has_login);
        if defined_user.is_none() && needs_user {
            return Err(undefined("user", user_name, &kubeconfig.users));
        }

        let namespace = given(&flags.namespace).map(String::from);
        let namespace = namespace
            .or(Some(context.namespace.clone()).filter(|namespace| !namespace.is_empty()))
            .or_else(|| environment.pod_namespace())
            .unwrap_or_else(|| "default".into());
        Ok(Self {
            context: context_name.into(),
            namespace,
            server,
            cluster,
            user,
            user_name: user_name.into(),
            user_file,
        })
    }
}

fn override_cluster(cluster: &mut Cluster, flags: &ConnectFlags) {
    if let Some(server) = given(&flags.server) {
        cluster.server = server.into();
        // That name belonged to the server being replaced.
        cluster.tls_server_name.clear();
    }
    replace(&mut cluster.tls_server_name, &flags.tls_server_name);
    // Either flag replaces all that the file says about trust.
    let insecure = flags.insecure_skip_tls_verify == Some(true);
    if insecure || given(&flags.certificate_authority).is_some() {
        cluster.insecure_skip_tls_verify = insecure;
        cluster.certificate_authority = given(&flags.certificate_authority).unwrap_or_default().into();
        cluster.certificate_authority_data.clear();
    }
    cluster.disable_compression |= flags.disable_compression == Some(true);
}

fn override_user(user: &mut User, flags: &ConnectFlags) {
    if let Some(token) = flags.token.as_ref().filter(|token| !token.is_empty()) {
        user.token = token.clone();
        user.token_file.clear();
    }
    if let Some(password) = flags.password.as_ref().filter(|password| !password.is_empty()) {
        user.password = password.clone();
    }
    if let Some(path) = given(&flags.client_certificate) {
        user.client_certificate = path.into();
        user.client_certificate_data.clear();
    }
    if let Some(path) = given(&flags.client_key) {
        user.client_key = path.into();
        user.client_key_data = Secret::default();
    }
    replace(&mut user.username, &flags.username);
    replace(&mut user.as_user, &flags.as_user);
    replace(&mut user.as_uid, &flags.as_uid);
    if !flags.as_group.is_empty() {
        user.as_groups.clone_from(&flags.as_group);
    }
    let mut extra = BTreeMap::<String, Vec<String>>::new();
    for (key, value) in &flags.as_user_extra {
        extra.entry(key.clone()).or_default().push(value.clone());
    }
    user.as_user_extra.extend(extra);
}

fn replace(field: &mut String, flag: &Option<String>) {
    if let Some(value) = given(flag) {
        *field = value.into();
    }
}

fn undefined<T>(kind: &str, name: &str, defined: &BTreeMap<String, T>) -> Error {
    let error = Error::new(format!("the kubeconfig has no {kind} named {name:?}"));
    let likeness = defined.keys().map(|other| (strsim::jaro_winkler(name, other), other));
    match likeness.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, closest)) => error.hint(format!("Did you mean {closest:?}?")),
        None => error,
    }
    .hint(format!("List them with `kubectl config get-{kind}s`, and choose one with --{kind}."))
}

fn no_cluster(kubeconfig: &Kubeconfig) -> Error {
    if !kubeconfig.contexts.is_empty() {
        return Error::new("no context with a cluster is selected")
            .hint("List them with `kubectl config get-contexts`, and choose one with --context.");
    }
    let files: Vec<_> = kubeconfig.searched.iter().map(|path| path.display().to_string()).collect();
    let files = if files.is_empty() { "KUBECONFIG".into() } else { files.join(", ") };
    Error::new(format!("no cluster is configured: found no context in {files}"))
        .hint("Name a kubeconfig with --kubeconfig or KUBECONFIG, or a server with --server.")
        .hint("With MicroK8s, k3s or Rancher, go through its kubectl, as in `microk8s kubectl unstick`.")
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "
current-context: main
contexts:
- {name: main, context: {cluster: one, user: ann, namespace: shop}}
- {name: plain, context: {cluster: one, user: ann}}
- {name: dangling, context: {cluster: gone, user: gone}}
clusters:
- {name: one, cluster: {server: 'https://one.test', tls-server-name: inner.test, certificate-authority-data: YQ==}}
- {name: hollow}
users:
- {name: ann, user: {token: secret, as: bob, as-groups: [old]}}
";

    fn select(file: &str, flags: &str, environment: &Environment) -> Result<Selection> {
        let mut kubeconfig = Kubeconfig::default();
        kubeconfig.add("config".as_ref(), file.as_bytes())?;
        Selection::new(&ConnectFlags::parse(flags), &kubeconfig, environment)
    }

    fn pod() -> (Environment, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("token"), "token").unwrap();
        std::fs::write(folder.path().join("namespace"), "of-pod\n").unwrap();
        let mut environment =
            Environment::with(&[("KUBERNETES_SERVICE_HOST", "::1"), ("KUBERNETES_SERVICE_PORT", "6443")]);
        environment.service_account = folder.path().into();
        (environment, folder)
    }

    #[test]
    fn flags_replace_whole_groups_of_settings() {
        let flags = "-s https://two.test --insecure-skip-tls-verify --as-group new --namespace=";
        let Selection { cluster, user, namespace, .. } = select(FILE, flags, &Environment::with(&[])).unwrap();
        assert_eq!((&*cluster.tls_server_name, &*cluster.certificate_authority_data), ("", ""));
        assert_eq!((&*user.as_user, user.as_groups), ("bob", vec!["new".to_owned()]));
        assert_eq!(namespace, "shop");
    }

    #[test]
    fn a_pod_without_a_kubeconfig_uses_its_service_account() {
        let (environment, folder) = pod();
        let selection = select("", "--as bob", &environment).unwrap();
        assert_eq!(selection.server.to_string(), "https://[::1]:6443");
        assert_eq!(selection.user.token_file, folder.path().join("token"));
        assert_eq!((&*selection.namespace, &*selection.context, &*selection.user.as_user), ("of-pod", "", "bob"));
    }

    #[test]
    fn a_pod_lends_its_namespace_to_a_kubeconfig_but_its_token_to_no_other_server() {
        let (environment, _folder) = pod();
        assert_eq!(select(FILE, "", &environment).unwrap().namespace, "shop");
        assert_eq!(select(FILE, "--context plain", &environment).unwrap().namespace, "of-pod");
        assert!(!is_set(&select("", "-s https://two.test", &environment).unwrap().user.token_file));
    }

    #[test]
    fn a_name_that_leads_nowhere_never_falls_back_to_the_pods_cluster() {
        let (environment, _folder) = pod();
        for (flags, expected) in [
            ("--context mian", "no context named \"mian\""),
            ("--context dangling", "no cluster named \"gone\""),
            ("--context dangling --cluster one", "no user named \"gone\""),
            ("--cluster hollow", "has no server"),
            ("--user nobody --token t", "no user named \"nobody\""),
        ] {
            let message = select(FILE, flags, &environment).err().unwrap().message;
            assert!(message.contains(expected), "{flags}: {message}");
        }
        assert!(select(FILE, "--context mian", &environment).err().unwrap().hints[0].contains("\"main\""));
    }
}
