//! Finds, reads and merges kubeconfig files by kubectl's rules.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_saphyr::DuplicateKeyPolicy;

use super::environment::Environment;
use super::flags::given;
use super::kubeconfig_schema::{Cluster, Context, File, User};
use crate::error::{Error, Result};
use crate::text::decode;

#[derive(Default)]
pub(super) struct Kubeconfig {
    /// Every file that was looked for, found or not.
    pub searched: Vec<PathBuf>,
    pub current_context: String,
    pub contexts: BTreeMap<String, Context>,
    pub clusters: BTreeMap<String, Cluster>,
    /// Each user, and the file that defines it.
    pub users: BTreeMap<String, (User, PathBuf)>,
}

impl Kubeconfig {
    /// Reads `--kubeconfig`, which must exist; else those files in `KUBECONFIG` that do; else the one at home.
    pub fn load(flag: &Option<String>, environment: &Environment) -> Result<Self> {
        let searched: Vec<PathBuf> = match (given(flag), environment.get("KUBECONFIG")) {
            (Some(path), _) => vec![path.into()],
            (None, Some(list)) => std::env::split_paths(list).filter(|path| is_set(path)).collect(),
            (None, None) => vec![environment.home_kubeconfig(cfg!(windows))],
        };
        let mut merged = Self::default();
        for path in &searched {
            match std::fs::read(path) {
                Ok(bytes) => merged.add(path, &bytes)?,
                Err(error) if error.kind() == io::ErrorKind::NotFound && given(flag).is_none() => {}
                Err(error) => {
                    return Err(Error::new(format!("cannot read the kubeconfig {}: {error}", path.display()))
                        .hint("Check the path and its permissions, or name another file with --kubeconfig."));
                }
            }
        }
        Ok(Self { searched, ..merged })
    }

    /// Merges one more file. Whatever was defined first stays, whole.
    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.merge(path, bytes).map_err(|why| {
            Error::new(format!("the kubeconfig {} is broken: {why}", path.display()))
                .hint("Repair that file, or name another with --kubeconfig.")
        })
    }

    fn merge(&mut self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        let file: File = parse_document(bytes)?;
        if !matches!(file.kind.as_str(), "" | "Config") || !matches!(file.api_version.as_str(), "" | "v1") {
            return Err("it should have `apiVersion: v1` and `kind: Config`".into());
        }
        if self.current_context.is_empty() {
            self.current_context = file.current_context;
        }
        // Absolute, so that a plugin at `./login` is never looked up in PATH.
        let path = std::path::absolute(path).map_err(|error| error.to_string())?;
        let anchor = |relative: &mut PathBuf| {
            if let Some(folder) = path.parent().filter(|_| is_set(relative)) {
                *relative = folder.join(&*relative);
            }
        };
        let contexts = file.contexts.into_iter().flatten().map(|entry| (entry.name, entry.context));
        let clusters = file.clusters.into_iter().flatten().map(|mut entry| {
            anchor(&mut entry.cluster.certificate_authority);
            (entry.name, entry.cluster)
        });
        let users = file.users.into_iter().flatten().map(|entry| {
            let mut user = entry.user;
            [&mut user.client_certificate, &mut user.client_key, &mut user.token_file].into_iter().for_each(anchor);
            if let Some(exec) = user.exec.as_mut().filter(|exec| exec.command.components().count() > 1) {
                anchor(&mut exec.command);
            }
            (entry.name, (user, path.clone()))
        });
        add_new("context", contexts, &mut self.contexts)?;
        add_new("cluster", clusters, &mut self.clusters)?;
        add_new("user", users, &mut self.users)
    }
}

pub(super) fn is_set(path: &Path) -> bool {
    !path.as_os_str().is_empty()
}

fn add_new<T>(
    kind: &str,
    entries: impl Iterator<Item = (String, T)>,
    merged: &mut BTreeMap<String, T>,
) -> Result<(), String> {
    let mut in_this_file = BTreeSet::new();
    for (name, entry) in entries {
        if !in_this_file.insert(name.clone()) {
            return Err(format!("it defines the {kind} {name:?} twice"));
        }
        merged.entry(name).or_insert(entry);
    }
    Ok(())
}

/// Parses JSON, or the first document of YAML. An error gives only a position, as the text may hold credentials.
pub(super) fn parse_document<T: DeserializeOwned + Default>(bytes: &[u8]) -> Result<T, String> {
    let text = decode::decode(bytes)?;
    if text.trim_start().starts_with('{')
        && let Ok(value) = serde_json::from_str(&text)
    {
        return Ok(value);
    }
    let options = serde_saphyr::options! { duplicate_keys: DuplicateKeyPolicy::LastWins, with_snippet: false };
    // Nearly every file is one document, which parses faster from a string than from a reader.
    if let Ok(value) = serde_saphyr::from_str_with_options(&text, options.clone()) {
        return Ok(value);
    }
    let first = serde_saphyr::read_with_options(&mut text.as_bytes(), options).next();
    first.unwrap_or_else(|| Ok(T::default())).map_err(|error| match error.location() {
        Some(at) => format!("bad YAML or a value of the wrong type at line {}, column {}", at.line(), at.column()),
        None => "it is not valid YAML".into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merge(files: &[&str]) -> Result<Kubeconfig> {
        let mut merged = Kubeconfig::default();
        for (index, text) in files.iter().enumerate() {
            merged.add(Path::new(&format!("folder{index}/config")), text.as_bytes())?;
        }
        Ok(merged)
    }

    #[test]
    fn the_first_definition_wins_whole() {
        let merged = merge(&[
            "current-context: ''\ncontexts: [{name: a, context: {cluster: one}}]",
            "current-context: a\ncontexts: [{name: a, context: {cluster: two, namespace: shop}}]",
            "current-context: b",
        ])
        .unwrap();
        assert_eq!(merged.current_context, "a");
        assert_eq!((&*merged.contexts["a"].cluster, &*merged.contexts["a"].namespace), ("one", ""));
    }

    #[test]
    fn tolerates_what_kubectl_tolerates() {
        for text in [
            "",
            "# nothing\n",
            "---\n",
            "clusters: null\nusers:\ncontexts: [null]\npreferences: {}\nunknown: 1",
            "users: [{name: a, user: {auth-provider: {name: oidc, config: null}, exec: {args: null, env: null}}}]",
            "{\n\t\"kind\": \"Config\"\n}",
        ] {
            assert_eq!(merge(&[text]).map(|merged| merged.current_context), Ok(String::new()), "{text}");
        }
        for text in ["current-context: b\ncurrent-context: a", "current-context: a\n---\ncurrent-context: b"] {
            assert_eq!(merge(&[text]).map(|merged| merged.current_context), Ok("a".into()), "{text}");
        }
    }

    #[test]
    fn paths_are_relative_to_their_file_and_bare_commands_stay_bare() {
        let merged = merge(&[
            "users: [{name: a, user: {tokenFile: token, exec: {command: aws}}}]",
            "users: [{name: b, user: {exec: {command: ./login}}}]",
        ])
        .unwrap();
        let (a, b) = (&merged.users["a"].0, &merged.users["b"].0);
        assert!(a.token_file.ends_with("folder0/token") && !is_set(&a.client_key));
        assert_eq!(a.exec.as_ref().unwrap().command, Path::new("aws"));
        assert!(b.exec.as_ref().unwrap().command.ends_with("folder1/login"));
    }

    #[test]
    fn errors_name_the_place_and_quote_nothing() {
        for (text, expected) in [
            ("users:\n- name: a\n  user: hunter2\n", "line 3"),
            ("users:\n- name: a\n  user:\n    token: \"hunter2\n", "line 4"),
            ("users:\n- name: a\n  user: {token: *hunter2}\n", "line 3"),
            ("hunter2", "line 1"),
            ("kind: hunter2", "kind: Config"),
            ("users: [{name: a}, {name: a}]", "user \"a\" twice"),
        ] {
            let message = merge(&[text]).err().unwrap().message;
            assert!(message.contains(expected) && !message.contains("hunter2"), "{message}");
        }
    }
}
