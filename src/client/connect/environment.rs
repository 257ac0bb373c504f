//! What the process's surroundings say about where to connect, as a value that tests can make up.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

const VARIABLES: [&str; 17] = [
    "KUBECONFIG",
    "KUBERC",
    "KUBECTL_KUBERC",
    "KUBERNETES_MASTER",
    "KUBERNETES_SERVICE_HOST",
    "KUBERNETES_SERVICE_PORT",
    "POD_NAMESPACE",
    "HOME",
    "HOMEDRIVE",
    "HOMEPATH",
    "USERPROFILE",
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "NO_PROXY",
    "no_proxy",
];

pub(super) struct Environment {
    variables: HashMap<&'static str, OsString>,
    /// Where a pod finds its token, CA and namespace.
    pub service_account: PathBuf,
}

impl Environment {
    pub fn of_process() -> Self {
        Self {
            // Asked for by name, because Windows matches names in any case.
            variables: VARIABLES.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))).collect(),
            service_account: "/var/run/secrets/kubernetes.io/serviceaccount".into(),
        }
    }

    #[cfg(test)]
    pub fn with(variables: &[(&'static str, &str)]) -> Self {
        assert!(variables.iter().all(|(name, _)| VARIABLES.contains(name)));
        let variables = variables.iter().map(|&(name, value)| (name, value.into())).collect();
        Self { variables, service_account: "no-such-folder".into() }
    }

    /// A variable's value, unless it is empty.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(name).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(|value| value.to_string_lossy().into_owned())
    }

    /// The API server's URL as a pod sees it, or `None` outside a pod.
    pub fn in_cluster_server(&self) -> Option<String> {
        let (host, port) = (self.text("KUBERNETES_SERVICE_HOST")?, self.text("KUBERNETES_SERVICE_PORT")?);
        let host = if host.contains(':') { format!("[{host}]") } else { host };
        self.service_account.join("token").is_file().then(|| format!("https://{host}:{port}"))
    }

    pub fn pod_namespace(&self) -> Option<String> {
        self.in_cluster_server()?;
        self.text("POD_NAMESPACE").or_else(|| {
            let namespace = std::fs::read_to_string(self.service_account.join("namespace")).ok()?;
            Some(namespace.trim().to_owned()).filter(|namespace| !namespace.is_empty())
        })
    }

    /// `.kube/config` in the home folder. Windows has three ideas of home: the first that holds the file wins.
    pub fn home_kubeconfig(&self, windows: bool) -> PathBuf {
        let in_home = |home: &OsStr| PathBuf::from(home).join(".kube").join("config");
        let usual = in_home(self.get("HOME").unwrap_or_default());
        if !windows {
            return usual;
        }
        let drive_and_path =
            self.get("HOMEDRIVE").zip(self.get("HOMEPATH")).map(|(drive, path)| [drive, path].join(OsStr::new("")));
        let homes = [self.get("HOME"), drive_and_path.as_deref(), self.get("USERPROFILE")];
        let files: Vec<_> = homes.into_iter().flatten().map(in_home).collect();
        files.iter().find(|file| file.exists()).or(files.last()).cloned().unwrap_or(usual)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_takes_the_first_home_that_holds_a_kubeconfig() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().to_str().unwrap();
        let (home, profile) = (format!("{root}/home"), format!("{root}/profile"));
        let environment = Environment::with(&[
            ("HOME", &home),
            ("HOMEDRIVE", root),
            ("HOMEPATH", "/drive"),
            ("USERPROFILE", &profile),
        ]);
        for name in ["profile", "drive", "home"] {
            let file = folder.path().join(name).join(".kube/config");
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(&file, "").unwrap();
            assert_eq!(environment.home_kubeconfig(true), file);
            assert!(environment.home_kubeconfig(false).starts_with(&home));
        }
    }
}
