//! Which strings of an object a diagnosis can use: names, references, states, and what controllers say.
//!
//! A rule that reads another field has to have it listed here. The scenes fail otherwise, since each is replayed from
//! its recording.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde_json::Value;

use crate::model::{Json, ResourceType};

/// Lower-case names of status fields that hold an identifier in another system.
pub const ID_FIELDS: [&str; 12] = [
    "arn",
    "selflink",
    "externalref",
    "externalid",
    "externalname",
    "resourceid",
    "instanceid",
    "providerid",
    "volumehandle",
    "hostname",
    "address",
    "id",
];

/// Fields of Kubernetes' own types, at any depth, besides those that end in `Name`.
const BUILT_IN_FIELDS: &str = "name namespace uid kind apiVersion apiGroup apiGroups apiVersions group version resource \
    resources resourceNames verbs operations scope plural shortNames storedVersions strategy failurePolicy matchPolicy validationActions \
    type status phase key operator values effect finalizers driver attacher volumeHandle volumeID diskURI providerID \
    persistentVolumeReclaimPolicy accessModes volumeMode storage whenScaled whenDeleted holderIdentity managedBy \
    component reportingComponent fieldPath clusterIP clusterIPs cidrs ip hostname address addresses url image";
/// Their maps of labels, and those whose keys anyone can choose.
const LABEL_MAPS: [&str; 4] = ["labels", "matchLabels", "selector", "nodeSelector"];
const FREE_MAPS: [&str; 4] = ["annotations", "volumeAttributes", "options", "parameters"];
/// Fields of any type, by their whole path.
const PATHS: &str = "kind apiVersion spec.hostPath.path spec.local.path spec.deletionPolicy spec.reclaimPolicy \
    spec.managementPolicies spec.managementState spec.driver spec.providerID spec.targetGroupARN spec.resourceID spec.topicName \
    spec.volumeSnapshotClassName spec.source.persistentVolumeClaimName spec.source.snapshotHandle \
    spec.source.volumeSnapshotContentName spec.source.volumeGroupSnapshotContentName \
    spec.source.groupSnapshotHandles.volumeGroupSnapshotHandle spec.volumeSnapshotRef.name \
    spec.volumeSnapshotRef.namespace spec.volumeSnapshotRef.uid spec.volumeGroupSnapshotRef.name \
    spec.volumeGroupSnapshotRef.namespace spec.volumeGroupSnapshotRef.uid status.boundVolumeSnapshotContentName \
    status.boundVolumeGroupSnapshotContentName status.snapshotHandle status.volumeGroupSnapshotHandle \
    status.addresses.value status.loadBalancer.ingress.ip";
/// In a custom resource's status: parts of the name of a field that is for people, or of any field above it.
const WORDING: &str = "phase state status stage result message msg reason detail description error fail";
const TOPICS: &str = "condition error delet clean finaliz uninstall remov teardown destroy detach deprovision terminat \
    unbind deregist decommission evacuat wait block depend inuse in-use in_use hold postpon deferr";
/// The ends of the keys of annotations.
const ANNOTATIONS: &str = "helm.sh/hook helm.sh/resource-policy helm.sh/release-name helm.sh/release-namespace \
    argocd.argoproj.io/tracking-id crossplane.io/external-name downscaler/original-replicas unit.juju.is/id \
    pv.kubernetes.io/migrated-to karpenter.sh/do-not-disrupt karpenter.sh/do-not-evict deletion-policy reconcile-policy \
    kubectl.kubernetes.io/restartedAt";
const ADDRESSES: [&str; 7] = ["url", "uri", "image", "handle", "path", "providerid", "resourceid"];
const CONTENT: [&str; 3] = ["data", "binaryData", "stringData"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// A name, a reference or a state.
    Name,
    /// An address in another system, which can have a credential in it.
    Id,
    /// Words, which can echo anything.
    Message,
    /// Of use only if it is the name of an object.
    Unknown,
    /// Never of use: a variable's value, or the content of a ConfigMap.
    Setting,
    Credential,
}

/// Where a string is.
pub struct Place<'a> {
    pub ty: &'a ResourceType,
    /// The keys above it. Lists do not count.
    pub path: &'a [&'a str],
    /// What it is called: its key, the name of its variable, or its flag.
    pub label: &'a str,
}

/// Calls `visit` for each string and number outside the metadata, and in the annotations. It returns a replacement.
pub fn walk(
    ty: &ResourceType,
    object: &Value,
    visit: &mut dyn FnMut(&Place<'_>, &Value) -> Option<Value>,
) -> Option<Value> {
    descend(ty, object, &mut Vec::new(), "", visit)
}

/// None where nothing was replaced, so that a walk which only looks copies nothing.
fn descend<'a>(
    ty: &ResourceType,
    value: &'a Value,
    path: &mut Vec<&'a str>,
    label: &str,
    visit: &mut dyn FnMut(&Place<'_>, &Value) -> Option<Value>,
) -> Option<Value> {
    let mut copy: Option<Value> = None;
    match value {
        Value::Object(fields) => {
            for (key, inner) in fields {
                if path[..] == ["metadata"] && key != "annotations" {
                    continue;
                }
                let named =
                    [value.text("name"), value.text("key")].into_iter().find(|name| key == "value" && !name.is_empty());
                path.push(key);
                if let Some(new) = descend(ty, inner, path, named.unwrap_or(key), visit) {
                    copy.get_or_insert_with(|| value.clone())[key] = new;
                }
                path.pop();
            }
        }
        Value::Array(items) => {
            for (position, item) in items.iter().enumerate() {
                let before = position.checked_sub(1).and_then(|it| items[it].as_str());
                let flag = before.filter(|it| it.starts_with('-') && !it.contains('='));
                let flag = flag.filter(|_| !item.as_str().is_some_and(|it| it.starts_with("--")));
                if let Some(new) = descend(ty, item, path, flag.unwrap_or(label), visit) {
                    copy.get_or_insert_with(|| value.clone())[position] = new;
                }
            }
        }
        Value::String(_) | Value::Number(_) => return visit(&Place { ty, path, label }, value),
        _ => {}
    }
    copy
}

fn has(words: &str, test: impl FnMut(&str) -> bool) -> bool {
    words.split(' ').any(test)
}

impl Place<'_> {
    pub fn use_of(&self, text: &str) -> Use {
        static BUILT_IN: LazyLock<HashSet<&str>> = LazyLock::new(|| BUILT_IN_FIELDS.split(' ').collect());
        static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| PATHS.split(' ').collect());
        let (key, above) = self.path.split_last().map_or(("", &[][..]), |(key, above)| (*key, above));
        let is_secret = self.ty.is_kind("", "Secret");
        let is_built_in = self.ty.is_built_in();
        let is_variable = key == "value" && self.label != key;
        let setting = text.split_once('=').filter(|_| !is_variable).map_or(self.label, |it| it.0);
        let of_identity =
            || if ADDRESSES.iter().any(|end| key.to_lowercase().ends_with(end)) { Use::Id } else { Use::Name };
        match self.path {
            [part, ..] if CONTENT.contains(part) => {
                if is_secret {
                    Use::Credential
                } else {
                    Use::Setting
                }
            }
            ["metadata", "annotations", key] => of_annotation(key, text, is_secret),
            _ if is_built_in && above.last().is_some_and(|it| LABEL_MAPS.contains(it)) => Use::Name,
            _ if names_a_credential(self.label) && !key.ends_with("Ref") && !(is_built_in && key == "secret") => {
                Use::Credential
            }
            _ if text.parse::<jiff::Timestamp>().is_ok() || KNOWN.contains(&*self.path.join(".")) => of_identity(),
            _ if !is_built_in && is_below_credentials(above, key) => Use::Credential,
            _ if is_built_in && (is_watch_setting(setting) || is_driver_setting(setting)) => Use::Name,
            _ if is_variable && (is_built_in || above.first() != Some(&"status")) => Use::Setting,
            _ if is_built_in && above.iter().any(|it| FREE_MAPS.contains(it)) => Use::Setting,
            _ if is_built_in && ["message", "reason", "note"].contains(&key) => Use::Message,
            _ if is_built_in && (BUILT_IN.contains(key) || key.ends_with("Name")) => of_identity(),
            _ if is_built_in => Use::Setting,
            _ if ["kind", "apiVersion", "apiGroup", "group"].contains(&key) => Use::Name,
            ["status", inner @ ..] => of_status(inner, text),
            _ => Use::Unknown,
        }
    }
}

/// As in `secrets.db` or `credentials.admin`. The parts of a reference only say where the credential is.
fn is_below_credentials(above: &[&str], key: &str) -> bool {
    let holds_them = |it: &&str| names_a_credential(it) || ["secrets", "stringData", "auth"].contains(it);
    let is_a_reference =
        has("name namespace key kind apiversion apigroup type source method provider ref message reason", |it| {
            key.to_lowercase().ends_with(it)
        });
    above.iter().any(holds_them) && !is_a_reference && !above.iter().any(|it| it.ends_with("Ref"))
}

/// It is a document or a command line, and so not what a controller has to say.
fn is_structured(text: &str) -> bool {
    let has_flag = text.split(" --").skip(1).any(|rest| rest.starts_with(char::is_alphabetic));
    text.trim_start().starts_with('{') || has_flag || text.starts_with("-----BEGIN")
}

/// Whether an annotation has a controller's error. Any annotation of a Secret may repeat its values.
pub fn may_report_error(key: &str, text: &str) -> bool {
    let own = key.rsplit('/').next().unwrap_or(key).to_lowercase().replace("failover", "");
    let is_error = has("error fail", |it| own.contains(it)) && text.trim().contains(' ');
    is_error || (key.starts_with("kopf.") && text.contains("\"message\"") && !is_a_manifest(key))
}

fn of_annotation(key: &str, text: &str, is_secret: bool) -> Use {
    if has("true false disabled", |it| text.eq_ignore_ascii_case(it)) || has(ANNOTATIONS, |it| key.ends_with(it)) {
        Use::Name
    } else if may_report_error(key, text) && !is_secret {
        Use::Message
    } else if names_a_credential(key) {
        Use::Credential
    } else {
        Use::Setting
    }
}

fn of_status(path: &[&str], text: &str) -> Use {
    let (whole, key) = (path.join(".").to_lowercase(), path.last().unwrap_or(&"").to_lowercase());
    if ID_FIELDS.contains(&key.as_str()) || text.starts_with("arn:") {
        Use::Id
    } else if is_status_message(&key, text)
        && (has(WORDING, |it| key.contains(it))
            || has(TOPICS, |it| whole.contains(it))
            || text.trim().matches(' ').count() > 2)
    {
        Use::Message
    } else {
        Use::Unknown
    }
}

/// Whether a field of a status can be for people, where its name or its place suggests so.
pub fn is_status_message(key: &str, text: &str) -> bool {
    let key = key.to_lowercase();
    has("message msg reason error", |it| key.contains(it))
        || !(is_structured(text) || names_a_credential(&key) || key.ends_with("key"))
}

/// Deployment tools keep a whole manifest in such an annotation.
pub fn is_a_manifest(annotation: &str) -> bool {
    ["applied", "original", "last-handled"].iter().any(|word| annotation.contains(word))
        && !annotation.contains("replicas")
}

/// So that `API_KEY`, `api-key` and `apiKey` are alike.
pub fn squashed(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '-' | '_')).map(|c| c.to_ascii_lowercase()).collect()
}

/// Whether a variable or a flag limits a controller to some namespaces, which a diagnosis has to know.
pub fn is_watch_setting(name: &str) -> bool {
    let name = squashed(name);
    ["watchnamespace", "watchnamespaces", "watchednamespaces"].iter().any(|known| name.ends_with(known))
}

/// Whether a variable or a flag gives a CSI driver its name.
pub fn is_driver_setting(name: &str) -> bool {
    squashed(name).ends_with("drivername")
}

/// It only widens what is withheld: a value under such a name is masked even if it is short, or a plain word.
pub fn names_a_credential(key: &str) -> bool {
    const ENDS: &str = "pass password passwords passwd pwd passphrase token tokens secret credential credentials \
        connectionstring apikey accesskey secretkey privatekey accountkey licensekey encryptionkey sshkey dsn kubeconfig \
        userdata";
    let key = squashed(key);
    has(ENDS, |word| key.ends_with(word))
}
