//! kubectl's connection flags. As in kubectl, an empty value is the same as none, and the last of a repeated flag wins.

use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args};

use super::kubeconfig_schema::Secret;
use super::url::Url;

#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Connection (as in kubectl)", args_override_self = true)]
pub struct ConnectFlags {
    /// The namespace to look in
    #[arg(short = 'n', long)]
    pub namespace: Option<String>,
    /// The kubeconfig context to use
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// The kubeconfig file to use
    #[arg(long, value_name = "FILE")]
    pub(super) kubeconfig: Option<String>,
    /// The kubeconfig cluster to use
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    pub(super) cluster: Option<String>,
    /// The kubeconfig user to use
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    pub(super) user: Option<String>,
    /// The API server's address
    #[arg(short = 's', long, value_name = "URL", hide_short_help = true)]
    pub(super) server: Option<String>,
    /// A bearer token to log in with
    #[arg(long, allow_hyphen_values = true, hide_short_help = true)]
    pub(super) token: Option<Secret>,
    /// Act as this user or service account
    #[arg(long = "as", value_name = "USER", hide_short_help = true)]
    pub(super) as_user: Option<String>,
    /// With --as: act as a member of this group (repeatable)
    #[arg(long, value_name = "GROUP", hide_short_help = true)]
    pub(super) as_group: Vec<String>,
    /// With --as: act with this UID
    #[arg(long, value_name = "UID", hide_short_help = true)]
    pub(super) as_uid: Option<String>,
    /// With --as: act with this extra attribute (repeatable)
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value, hide_short_help = true)]
    pub(super) as_user_extra: Vec<(String, String)>,
    /// The CA certificate to check the server against
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub(super) certificate_authority: Option<String>,
    /// A client certificate to log in with
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub(super) client_certificate: Option<String>,
    /// The client certificate's private key
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub(super) client_key: Option<String>,
    /// The name to expect in the server's certificate
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    pub(super) tls_server_name: Option<String>,
    /// Do not check the server's certificate, so anyone on the path can pose as it
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    #[arg(hide_short_help = true)]
    pub(super) insecure_skip_tls_verify: Option<bool>,
    /// A user name for basic authentication
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    pub(super) username: Option<String>,
    /// A password for basic authentication
    #[arg(long, allow_hyphen_values = true, hide_short_help = true)]
    pub(super) password: Option<Secret>,
    /// How long to wait for each request, such as 30s
    #[arg(long, value_name = "DURATION", value_parser = crate::text::duration::parse, hide_short_help = true)]
    pub(super) request_timeout: Option<Duration>,
    /// Do not ask the server to compress its replies
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    #[arg(hide_short_help = true)]
    pub(super) disable_compression: Option<bool>,
    /// kubectl's preferences, which can limit the login plugins
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub(super) kuberc: Option<String>,

    // These concern only kubectl itself. They are accepted so that aliases and wrappers which add them keep working.
    #[arg(long = "cache-dir", aliases = ["log-flush-frequency", "vmodule"], hide = true)]
    _ignored_value: Option<String>,
    #[arg(long = "match-server-version", num_args = 0..=1, require_equals = true, hide = true)]
    _ignored_switch: Option<String>,
}

/// A flag's value, unless it is empty.
pub(super) fn given(flag: &Option<String>) -> Option<&str> {
    flag.as_deref().filter(|value| !value.is_empty())
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("expected KEY=VALUE")?;
    Ok((key.into(), value.into()))
}

impl ConnectFlags {
    /// The words that take kubectl to the same place. Tokens and passwords are left out.
    pub(super) fn for_kubectl(&self, server: &Url, context: &str) -> Vec<String> {
        let server = given(&self.server).map(|_| server.to_string());
        let context = Some(context.to_owned());
        let mut words = Vec::new();
        for (name, flag) in [
            ("--kubeconfig", &self.kubeconfig),
            ("--context", &context),
            ("--cluster", &self.cluster),
            ("--user", &self.user),
            ("--server", &server),
            ("--certificate-authority", &self.certificate_authority),
            ("--tls-server-name", &self.tls_server_name),
            ("--client-certificate", &self.client_certificate),
            ("--client-key", &self.client_key),
            ("--as", &self.as_user),
            ("--as-uid", &self.as_uid),
        ] {
            words.extend(given(flag).into_iter().flat_map(|value| [name.into(), value.into()]));
        }
        for group in &self.as_group {
            words.extend(["--as-group".into(), group.clone()]);
        }
        for (key, value) in &self.as_user_extra {
            words.extend(["--as-user-extra".into(), format!("{key}={value}")]);
        }
        if self.insecure_skip_tls_verify == Some(true) {
            words.push("--insecure-skip-tls-verify".into());
        }
        words
    }

    #[cfg(test)]
    pub(super) fn parse(line: &str) -> Self {
        let command = Self::augment_args(clap::Command::new("test").no_binary_name(true));
        clap::FromArgMatches::from_arg_matches(&command.try_get_matches_from(line.split_whitespace()).unwrap()).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::super::environment::Environment;
    use super::super::kubeconfig::Kubeconfig;
    use super::super::selection::Selection;
    use super::*;

    #[test]
    fn the_last_of_a_repeated_flag_wins_and_groups_add_up() {
        let flags = ConnectFlags::parse(
            "-n a -n b --insecure-skip-tls-verify --insecure-skip-tls-verify=false --as-group x --as-group y,z \
             --cache-dir c --kuberc k --match-server-version",
        );
        assert_eq!(flags.namespace.as_deref(), Some("b"));
        assert_eq!(flags.insecure_skip_tls_verify, Some(false));
        assert_eq!(flags.as_group, ["x", "y,z"]);
    }

    #[test]
    fn credentials_reach_neither_printed_commands_nor_debug_output() {
        let flags = ConnectFlags::parse("--token -hunter2 --password hunter2 --as bob --as-group ops --user=");
        assert!(!format!("{flags:?}").contains("hunter2"));

        let flags = ConnectFlags { server: Some("https://me:hunter2@a.test/k8s/?key=hunter2".into()), ..flags };
        let selection = Selection::new(&flags, &Kubeconfig::default(), &Environment::with(&[])).unwrap();
        assert_eq!(
            flags.for_kubectl(&selection.server, &selection.context).join(" "),
            "--server https://a.test/k8s --as bob --as-group ops"
        );
    }
}
