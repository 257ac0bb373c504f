//! What a file's path says it holds, in the layouts of the tools that collect dumps.

use crate::client::offline::dump::Provenance;
use crate::client::offline::request::{LogId, Request};
use crate::client::offline::types::named_after;

pub enum Role {
    Objects(Origin),
    Log(LogId),
    /// When a must-gather was made.
    Timestamp,
    Other,
}

#[derive(Clone, Default)]
pub struct Origin {
    pub provenance: Provenance,
    /// What a list in it was asked for.
    pub request: Option<Request>,
    /// It is the output of a command that this tool has printed, with its errors.
    pub is_answer: bool,
    /// The namespace of a list that says only of what type it is.
    pub namespace: Option<String>,
}

impl Origin {
    fn collected() -> Self {
        Self { provenance: Provenance { is_collected: true, ..Provenance::default() }, ..Self::default() }
    }

    pub fn is_of_a_bundle(&self) -> bool {
        self.provenance.is_collected && !self.is_answer
    }
}

pub fn role(path: &[&str]) -> Role {
    let Some((name, folders)) = path.split_last() else { return Role::Other };
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let below = |root: &str| folders.iter().rposition(|it| *it == root).map(|at| &folders[at + 1..]);
    match extension.to_ascii_lowercase().as_str() {
        "log" => log(folders, stem).map_or(Role::Other, Role::Log),
        "json" | "yaml" | "yml" => Role::Objects(match () {
            () if let Some(request) = Request::of_file(stem) => {
                Origin { request: Some(request), is_answer: true, ..Origin::collected() }
            }
            () if let Some(folders) = below("cluster-resources") => support_bundle(folders, stem),
            () if below("cluster-scoped-resources").is_some() => Origin::collected(),
            () if let Some([namespace, rest @ ..]) = below("namespaces")
                && (*namespace == stem || rest.first().is_some_and(|it| is_a_group(it))) =>
            {
                Origin { namespace: Some((*namespace).into()).filter(|_| rest.len() == 1), ..Origin::collected() }
            }
            // kubectl cluster-info dump
            () => {
                Origin { namespace: named_after(stem).and(folders.last()).map(|it| (*it).into()), ..Origin::default() }
            }
        }),
        "txt" | "md" => Role::Objects(Origin::default()),
        "" if stem == "timestamp" => Role::Timestamp,
        _ => Role::Other,
    }
}

/// As must-gather names the folders of a namespace.
fn is_a_group(folder: &str) -> bool {
    folder.contains('.') || ["core", "apps", "batch", "autoscaling", "policy", "pods"].contains(&folder)
}

fn log(folders: &[&str], stem: &str) -> Option<LogId> {
    match folders {
        [.., "cluster-resources", "pods", "logs", namespace, pod] if !stem.ends_with("-logs-errors") => {
            let earlier = stem.strip_suffix("-previous");
            Some(LogId::new([namespace, pod, earlier.unwrap_or(stem)], earlier.is_some()))
        }
        [.., "namespaces", namespace, "pods", pod, container, _, "logs"] => {
            Some(LogId::new([namespace, pod, container], stem.starts_with("previous")))
        }
        _ => LogId::of_file(stem),
    }
}

/// Its lists can be bare arrays, and their items can lack a kind.
fn support_bundle(folders: &[&str], stem: &str) -> Origin {
    let (name, namespace) = match folders {
        ["custom-resources"] | [] => (stem, ""),
        ["custom-resources", name] | [name] => (*name, stem),
        _ => return Origin::collected(),
    };
    let ty = named_after(name).filter(|_| !stem.ends_with("-errors"));
    let word = ty.map(|ty| ty.qualified()).or(name.contains('.').then(|| name.into()));
    // Unless it is a typed list, this has only the namespaces that were collected.
    let word = word.filter(|it| it != "namespaces");
    let request = word.map(|word| Request { types: vec![word], namespace: Some(namespace.into()) });
    Origin { provenance: Provenance { ty, ..Origin::collected().provenance }, request, ..Origin::default() }
}
