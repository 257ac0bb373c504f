//! Reads the manifests that `-f` names.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::{self, MAX_OBJECTS};
use crate::error::{Error, Result};
use crate::model::manifest::{Named, parse};
use crate::text::yaml;

pub fn read_all(paths: &[PathBuf], is_recursive: bool) -> Result<Vec<Named>> {
    let mut named = Vec::new();
    let mut all = files::expand(paths, is_recursive)?;
    // The patches beside a kustomization would fail first, with a less helpful error.
    all.sort_by_key(|path| !is_called_kustomization(path));
    for path in all {
        let failed = |why: String| {
            let hint =
                "-f takes what kubectl delete -f takes: YAML or JSON objects with apiVersion, kind and metadata.name.";
            files::unreadable(&path, &why).hint(hint)
        };
        let text = files::text(&path).map_err(failed)?;
        if is_a_kustomization(&path, &text) {
            let folder = files::folder_of(&path);
            return Err(files::unreadable(&path, "it is a kustomization, not a manifest").hint(kustomize_hint(folder)));
        }
        yaml::check_separators(&text)
            .map_err(|it| Error { hints: it.hints, ..files::unreadable(&path, &it.message) })?;
        named.extend(parse(&text).map_err(failed)?);
        if named.len() > MAX_OBJECTS {
            return Err(failed(files::too_many_objects()));
        }
    }
    if named.is_empty() {
        return Err(Error::new("the input names no objects")
            .hint("A folder is searched for .yaml, .yml and .json files; -R includes subfolders."));
    }
    Ok(named)
}

pub fn kustomize_hint(folder: &Path) -> String {
    format!("Render it first: kubectl kustomize {} | kubectl unstick -f -", folder.display())
}

fn is_called_kustomization(path: &Path) -> bool {
    path.file_stem().is_some_and(|name| name.eq_ignore_ascii_case("kustomization"))
}

/// It need not state its kind, and Flux has a kind of that name too, which is an object like any other.
fn is_a_kustomization(path: &Path, text: &str) -> bool {
    let is_called_so = is_called_kustomization(path);
    let is_one =
        |it: &Value| it["apiVersion"].as_str().map_or(is_called_so, |it| it.starts_with("kustomize.config.k8s.io/"));
    (is_called_so || text.contains("kustomize.config.k8s.io/"))
        && yaml::manifests(text).is_ok_and(|all| all.iter().any(is_one))
}
