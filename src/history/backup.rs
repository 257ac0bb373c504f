//! Keeps a copy of each object before it is first written to, and a receipt of what was done.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use k8s_openapi::api::core::v1::Secret;
use serde_json::{Value, json};

use super::receipt::{RECEIPT, Receipt};
use crate::error::{Error, Result};
use crate::mask::blank_secret;
use crate::model::{Json, Object, ObjectRef, short_hash};

/// Copies are flushed to the disk one by one, which goes much faster side by side.
const WRITERS: usize = 32;
const MAX_NAME_PART: usize = 40;

struct Copy {
    file: String,
    version: String,
    /// Once the object has been written to, its copy stays as it is.
    is_final: bool,
}

pub struct Backup {
    root: Option<PathBuf>,
    folder: Option<PathBuf>,
    copies: HashMap<String, Copy>,
    /// A change to it is stored at its next writing.
    pub receipt: Receipt,
    has_written: bool,
}

impl Backup {
    pub fn new(root: Option<PathBuf>, receipt: Receipt) -> Self {
        Self { root, folder: None, copies: HashMap::new(), receipt, has_written: false }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn save<'a>(&mut self, objects: impl IntoIterator<Item = &'a Object>) -> Result<()> {
        self.save_as(objects, false)
    }

    /// For a rescue whose plan has said so.
    pub fn save_with_secrets<'a>(&mut self, objects: impl IntoIterator<Item = &'a Object>) -> Result<()> {
        self.save_as(objects, true)
    }

    /// Writes a file that `kubectl create -f` takes, and returns its folder.
    pub fn save_list(&mut self, file: &str, items: Vec<Value>) -> Result<PathBuf> {
        let (folder, list) = (self.open()?, json!({"apiVersion": "v1", "kind": "List", "items": items}));
        write_private(&folder.join(file), &pretty(&list)).map_err(|error| cannot_write(&folder, &error))?;
        Ok(folder)
    }

    fn save_as<'a>(&mut self, objects: impl IntoIterator<Item = &'a Object>, keeps_secrets: bool) -> Result<()> {
        let folder = self.open()?;
        let mut due: HashMap<&str, &Object> = HashMap::new();
        for object in objects.into_iter().filter(|object| !object.uid().is_empty()) {
            let is_stale = |copy: &Copy| !copy.is_final && copy.version != object.meta.resource_version;
            if self.copies.get(object.uid()).is_none_or(is_stale) || (keeps_secrets && object.ty.is::<Secret>()) {
                due.entry(object.uid()).or_insert(object);
            }
        }
        let files: Vec<(PathBuf, Vec<u8>)> = due
            .values()
            .map(|object| (folder.join(file_name(&object.id())), pretty(&restorable(object, keeps_secrets))))
            .collect();
        let written = std::thread::scope(|scope| {
            let chunks = files.chunks(files.len().div_ceil(WRITERS).max(1));
            let writers: Vec<_> = chunks
                .map(|chunk| scope.spawn(|| chunk.iter().try_for_each(|(path, bytes)| write_private(path, bytes))))
                .collect();
            writers
                .into_iter()
                .try_for_each(|writer| writer.join().unwrap_or_else(|_| Err(io::Error::other("a writer stopped"))))
        });
        written.map_err(|error| cannot_write(&folder, &error))?;
        for (uid, object) in due {
            self.receipt.note_type(&object.ty);
            self.copies.insert(
                uid.into(),
                Copy { file: file_name(&object.id()), version: object.meta.resource_version.clone(), is_final: false },
            );
        }
        Ok(())
    }

    pub fn freeze(&mut self, object: &Object) {
        if let Some(copy) = self.copies.get_mut(object.uid()) {
            copy.is_final = true;
        }
    }

    /// Writes the receipt again with the fields that have been set since, if there is one.
    pub fn conclude(&mut self) -> Result<()> {
        if self.has_written { self.write_receipt(self.receipt.steps.clone()) } else { Ok(()) }
    }

    /// Replaces the receipt. A step that is still `planned` in it may or may not have been carried out.
    pub fn write_receipt(&mut self, mut steps: Vec<Value>) -> Result<()> {
        let folder = self.open()?;
        for step in &mut steps {
            step["copy"] = self.copies.get(step.text("object.uid")).map(|copy| copy.file.as_str()).into();
        }
        (self.receipt.steps, self.has_written) = (steps, true);
        write_private(&folder.join(RECEIPT), &pretty(&json!(self.receipt)))
            .and_then(|()| sync_folder(&folder))
            .map_err(|error| cannot_write(&folder, &error))
    }

    fn open(&mut self) -> Result<PathBuf> {
        if let Some(folder) = &self.folder {
            return Ok(folder.clone());
        }
        let root = self.root.as_ref().ok_or_else(|| {
            Error::new("there is no home folder to keep backups in").hint("Name a folder with --backup-dir.")
        })?;
        let started = self.receipt.started.unwrap_or_default().strftime("%Y%m%dT%H%M%S%.3fZ");
        let name = format!("{started}-{}-{}", plain(&self.receipt.context), std::process::id());
        let folder = root.join(name);
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        // The run's own folder must be new, so that nothing planted in a shared place is followed.
        let created = builder.recursive(true).create(root).and_then(|()| builder.recursive(false).create(&folder));
        created.map_err(|error| cannot_write(root, &error))?;
        Ok(self.folder.insert(folder).clone())
    }
}

fn cannot_write(folder: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot write the backup in {}: {error}", folder.display()))
        .hint("No object is changed without a copy on disk. Free some space, or name another folder with --backup-dir.")
}

fn pretty(value: &Value) -> Vec<u8> {
    format!("{value:#}\n").into_bytes()
}

/// Through a new file that only its owner can read, so that a kill never leaves half a file under the real name.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut file = tempfile::Builder::new().suffix(".partial").tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Makes the new names durable. Windows cannot open a folder, and journals names itself.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) {
        // Some network file systems refuse this, and the files themselves are already flushed.
        let _ = fs::File::open(folder)?.sync_all();
    }
    Ok(())
}

/// Safe in a file name on every system.
fn plain(text: &str) -> String {
    text.chars()
        .take(MAX_NAME_PART)
        .map(|c| if c.is_ascii_alphanumeric() || c == '-' { c.to_ascii_lowercase() } else { '_' })
        .collect()
}

/// The underscore before the first dot keeps clear of names such as `con` that Windows reserves.
pub fn file_name(id: &ObjectRef) -> String {
    let parts =
        [&id.ty.kind, &id.namespace, &id.name].into_iter().filter(|part| !part.is_empty()).map(|part| plain(part));
    format!(
        "{}_{}_{}.json",
        parts.collect::<Vec<_>>().join("_"),
        plain(&id.uid.chars().take(8).collect::<String>()),
        short_hash(&id.uid)
    )
}

/// The object as `kubectl create -f` takes it.
fn restorable(object: &Object, keeps_secrets: bool) -> Value {
    let mut copy = json!({"apiVersion": object.ty.api_version(), "kind": object.ty.kind});
    for (key, value) in object.body.as_object().into_iter().flatten() {
        copy[key] = value.clone();
    }
    if let Some(metadata) = copy["metadata"].as_object_mut() {
        const SERVER_FIELDS: [&str; 5] =
            ["resourceVersion", "managedFields", "deletionTimestamp", "deletionGracePeriodSeconds", "selfLink"];
        metadata.retain(|key, _| !SERVER_FIELDS.contains(&key.as_str()));
    }
    if object.ty.is::<Secret>() && !keeps_secrets {
        blank_secret(&mut copy);
    }
    copy
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::{ResourceType, fixtures};

    #[test]
    fn a_secret_keeps_its_keys_and_loses_its_values_everywhere() {
        let annotations = json!({
            "kubectl.kubernetes.io/last-applied-configuration": r#"{"stringData":{"old":"hunter1"}}"#,
            "note": "it is hunter2",
            "team": "shop",
        });
        let body = json!({"metadata": {"name": "db", "resourceVersion": "7", "annotations": annotations}, "data": {"password": "aHVudGVyMg=="}});
        let copy = restorable(&Object::parse(&ResourceType::of::<Secret>(), body).unwrap(), false);
        let expected = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db", "annotations": {"team": "shop"}}, "data": {"password": ""}});
        assert_eq!(copy, expected);
    }

    proptest! {
        #![proptest_config(fixtures::seeded())]
        #[test]
        fn no_name_escapes_the_folder_or_offends_windows(name in fixtures::hostile(), namespace in fixtures::hostile(), uid in fixtures::hostile()) {
            let file = file_name(&ObjectRef { uid, ..ObjectRef::new(&ResourceType::of::<Secret>(), &namespace, &name) });
            let stem = file.strip_suffix(".json").unwrap();
            prop_assert!(stem.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)));
            prop_assert!(file.len() < 150 && stem.contains('_'));
        }
    }
}
