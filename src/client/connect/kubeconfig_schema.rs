//! The fields of a kubeconfig file. As in Go, a missing field, `null` and an empty value all mean the same.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer};

/// Text that must never be shown.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(transparent)]
pub(super) struct Secret(pub String);

impl Secret {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("(hidden)")
    }
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// Declares structs in which every field may be missing or `null`.
macro_rules! lenient {
    ($($(#[$outer:meta])* struct $name:ident { $($(#[$inner:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Clone, Default, Deserialize)]
        #[serde(default)]
        $(#[$outer])*
        pub(super) struct $name {
            $($(#[$inner])* #[serde(deserialize_with = "or_default")] pub $field: $type,)*
        }
    )*};
}

lenient! {
    #[serde(rename_all = "kebab-case")]
    struct File {
        #[serde(rename = "apiVersion")]
        api_version: String,
        kind: String,
        current_context: String,
        contexts: Vec<Option<NamedContext>>,
        clusters: Vec<Option<NamedCluster>>,
        users: Vec<Option<NamedUser>>,
    }

    struct NamedContext {
        name: String,
        context: Context,
    }

    struct NamedCluster {
        name: String,
        cluster: Cluster,
    }

    struct NamedUser {
        name: String,
        user: User,
    }

    struct Context {
        cluster: String,
        user: String,
        namespace: String,
    }

    #[serde(rename_all = "kebab-case")]
    struct Cluster {
        server: String,
        tls_server_name: String,
        insecure_skip_tls_verify: bool,
        certificate_authority: PathBuf,
        certificate_authority_data: String,
        proxy_url: String,
        disable_compression: bool,
        extensions: Vec<Extension>,
    }

    struct Extension {
        name: String,
        extension: serde_json::Value,
    }

    #[serde(rename_all = "kebab-case")]
    struct User {
        client_certificate: PathBuf,
        client_certificate_data: String,
        client_key: PathBuf,
        client_key_data: Secret,
        token: Secret,
        #[serde(rename = "tokenFile")]
        token_file: PathBuf,
        username: String,
        password: Secret,
        #[serde(rename = "as")]
        as_user: String,
        as_uid: String,
        as_groups: Vec<String>,
        as_user_extra: BTreeMap<String, Vec<String>>,
        auth_provider: Option<AuthProvider>,
        exec: Option<Exec>,
    }

    struct AuthProvider {
        name: String,
        config: BTreeMap<String, Option<String>>,
    }

    #[serde(rename_all = "camelCase")]
    struct Exec {
        api_version: String,
        command: PathBuf,
        args: Vec<Option<String>>,
        env: Vec<ExecVariable>,
        install_hint: String,
        provide_cluster_info: bool,
        interactive_mode: String,
    }

    struct ExecVariable {
        name: String,
        value: String,
    }
}
