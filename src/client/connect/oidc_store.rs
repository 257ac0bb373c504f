//! Keeps refreshed OIDC tokens in the kubeconfig, where kubectl will look for them next.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::NamedTempFile;

use super::kubeconfig::{Kubeconfig, parse_document};
use super::kubeconfig_schema::AuthProvider;
use crate::error::{Error, Result};

pub(super) struct TokenStore {
    file: PathBuf,
    user: String,
}

impl TokenStore {
    pub fn new(file: &Path, user: &str) -> Self {
        Self { file: file.into(), user: user.into() }
    }

    pub fn read(&self) -> Option<AuthProvider> {
        // A pipe, as in `--kubeconfig <(…)`, can be read only once.
        let bytes = self.file.is_file().then(|| fs::read(&self.file))?.ok()?;
        let mut kubeconfig = Kubeconfig::default();
        kubeconfig.add(&self.file, &bytes).ok()?;
        kubeconfig.users.remove(&self.user)?.0.auth_provider
    }

    /// Takes the lock, to be held until the new tokens are saved, and checks that they can be.
    pub fn reserve(&self) -> Result<NamedTempFile> {
        let check = || {
            let lock = self.lock()?;
            self.edited(&[])?;
            OpenOptions::new().write(true).open(&self.file).map(|_| lock)
        };
        check().map_err(|error| {
            let file = self.file.display();
            Error::new(format!("the OIDC login has expired, and a new one could not be saved in {file}: {error}"))
                .hint(format!("Make that file and its folder writable, and remove {file}.lock if it is left over."))
        })
    }

    /// Sets the keys that have a value. As when kubectl saves the file, comments are lost.
    pub fn save(&self, tokens: &[(&str, Option<&str>)]) -> Result<()> {
        let saved = self.edited(tokens).and_then(|text| {
            // A file that is mounted on its own cannot be replaced, only rewritten.
            self.replace(&text).or_else(|error| match error.kind() {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Err(error),
                _ => fs::write(&self.file, &text),
            })
        });
        saved.map_err(|error| {
            Error::new(format!("cannot save the refreshed OIDC login in {}: {error}", self.file.display()))
                .hint("Put that right, then log in again.")
        })
    }

    /// kubectl's own lock: a file beside the kubeconfig, removed when the value is dropped.
    fn lock(&self) -> io::Result<NamedTempFile> {
        let name = self.file.file_name().unwrap_or_default();
        tempfile::Builder::new().prefix(name).rand_bytes(0).suffix(".lock").tempfile_in(folder_of(&self.file))
    }

    fn edited(&self, tokens: &[(&str, Option<&str>)]) -> io::Result<String> {
        if !self.file.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut document: Value = parse_document(&fs::read(&self.file)?).map_err(io::Error::other)?;
        let config = document
            .get_mut("users")
            .and_then(Value::as_array_mut)
            .and_then(|users| users.iter_mut().find(|user| user["name"] == self.user))
            .and_then(|user| user.pointer_mut("/user/auth-provider/config")?.as_object_mut())
            .ok_or_else(|| io::Error::other("the user is no longer in it"))?;
        config.extend(tokens.iter().filter_map(|&(key, token)| Some((key.into(), token?.into()))));
        serde_saphyr::to_string(&document).map_err(|_| io::Error::other("it cannot be written as YAML"))
    }

    /// All or nothing, keeping any symbolic link, the owner and the mode.
    fn replace(&self, text: &str) -> io::Result<()> {
        let target = fs::canonicalize(&self.file)?;
        let metadata = fs::metadata(&target)?;
        let mut draft = NamedTempFile::new_in(folder_of(&target))?;
        draft.write_all(text.as_bytes())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(draft.as_file(), Some(metadata.uid()), Some(metadata.gid()))?;
        }
        draft.as_file().set_permissions(metadata.permissions())?;
        draft.as_file().sync_all()?;
        draft.persist(target)?;
        Ok(())
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "
unknown: {kept: ['yes', '0123', '1e3', '', 'a: b', true, 7]}
users:
- {name: other, user: {auth-provider: {name: oidc, config: {refresh-token: old}}}}
- {name: me, user: {auth-provider: {name: oidc, config: {refresh-token: old}}}}
";

    fn store() -> (TokenStore, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("config"), FILE).unwrap();
        (TokenStore::new(&folder.path().join("config"), "me"), folder)
    }

    #[test]
    fn saving_changes_the_tokens_and_nothing_else() {
        let (store, folder) = store();
        store.save(&[("id-token", Some("new")), ("refresh-token", None)]).unwrap();
        let mut expected: Value = parse_document(FILE.as_bytes()).unwrap();
        expected["users"][1]["user"]["auth-provider"]["config"]["id-token"] = "new".into();
        assert_eq!(parse_document(&fs::read(&store.file).unwrap()), Ok(expected));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn kubectls_lock_stops_a_refresh_and_stays() {
        let (store, folder) = store();
        let (lock, reserved) = (folder.path().join("config.lock"), store.reserve().unwrap());
        assert!(lock.exists());
        drop(reserved);
        fs::write(&lock, "").unwrap();
        assert!(store.reserve().is_err() && lock.exists());
    }

    #[cfg(unix)]
    #[test]
    fn a_link_and_the_mode_survive() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let (store, folder) = store();
        let link = folder.path().join("link");
        symlink(&store.file, &link).unwrap();
        fs::set_permissions(&store.file, fs::Permissions::from_mode(0o640)).unwrap();
        TokenStore::new(&link, "me").save(&[("id-token", Some("new"))]).unwrap();
        assert!(link.is_symlink() && store.read().unwrap().config.contains_key("id-token"));
        assert_eq!(fs::metadata(&store.file).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
