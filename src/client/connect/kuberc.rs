//! The one part of kubectl's preferences that bears on connecting: which login plugins may run.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::environment::Environment;
use super::flags::given;
use crate::error::{Error, Result};
use crate::text::yaml;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preference {
    credential_plugin_policy: Option<String>,
    credential_plugin_allowlist: Option<Vec<Allowed>>,
}

/// kubectl 1.35 calls the field `name`, and later ones `command`.
#[derive(Deserialize)]
struct Allowed {
    #[serde(alias = "name")]
    command: PathBuf,
}

/// The program to run for `command`, unless the user's kuberc forbids it. `flag` is `--kuberc`.
pub(super) fn permitted(command: &Path, flag: &Option<String>, environment: &Environment) -> Result<PathBuf> {
    let variable = environment.text("KUBERC");
    let stated = given(flag).or(variable.as_deref()).map(PathBuf::from);
    let usual = Some(environment.home_kubeconfig(cfg!(windows)).with_file_name("kuberc")).filter(|it| it.exists());
    let is_off = variable.as_deref() == Some("off") || environment.text("KUBECTL_KUBERC").as_deref() == Some("false");
    let Some(file) = stated.or(usual).filter(|_| !is_off) else { return Ok(command.into()) };

    let invalid = |why: String| {
        Error::new(format!("cannot use the kuberc {}: {why}", file.display())).hint("Correct it, or set KUBERC=off.")
    };
    let refused = |why: &str| {
        Error::new(format!("the login plugin {} is not allowed: {why} in {}", command.display(), file.display()))
            .hint("If you trust that program, allow it there. Otherwise ask who wrote the kubeconfig.")
    };
    let documents = yaml::read_file(&file).and_then(|text| yaml::documents(&text, yaml::DuplicateKeyPolicy::LastWins));
    let preferences: Vec<Preference> = documents.map_err(invalid)?;
    let mut policies = preferences.into_iter().map(|it| (it.credential_plugin_policy, it.credential_plugin_allowlist));
    let (policy, allowlist) = policies.find(|(policy, list)| policy.is_some() || list.is_some()).unwrap_or_default();
    match (policy.as_deref().unwrap_or_default(), allowlist.as_deref()) {
        ("" | "AllowAll", None) => Ok(command.into()),
        ("DenyAll", None) => Err(refused("credentialPluginPolicy is DenyAll")),
        ("Allowlist", Some(allowed @ [_, ..])) => {
            // Only the path that was checked is run.
            let found = which::which(command).ok();
            let is_it =
                |it: &Allowed| it.command == command || (found.is_some() && which::which(&it.command).ok() == found);
            let is_allowed = allowed.iter().any(is_it);
            is_allowed.then(|| found.unwrap_or(command.into())).ok_or_else(|| refused("it is not on the allowlist"))
        }
        _ => Err(invalid("credentialPluginPolicy must be AllowAll, DenyAll, or Allowlist with an allowlist".into())),
    }
}
