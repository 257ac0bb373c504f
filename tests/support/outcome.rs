//! What a run printed, sent and saved. A failed assertion shows all of its output.

use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::audit::{AuditTrail, AuditedRequest};
use super::invocation::Home;

#[derive(Clone)]
pub struct Outcome {
    /// The exit code, or minus the number of the signal that killed it.
    pub code: i32,
    /// On a terminal, both streams, without escape sequences.
    pub stdout: String,
    pub stderr: String,
    pub home: Home,
    description: String,
    audit: AuditTrail,
}

impl Outcome {
    pub(super) fn pending(description: String, home: Home, audit: AuditTrail) -> Outcome {
        Outcome { code: i32::MIN, stdout: String::new(), stderr: String::new(), home, description, audit }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("stdout is not JSON: {error}\n{self}"),
        }
    }

    /// Every request that reached the API server.
    pub fn requests(&self) -> Vec<AuditedRequest> {
        self.audit.requests()
    }

    /// The requests that were meant to change something: no reads, dry runs or access reviews, nor the Events about them.
    pub fn writes(&self) -> Vec<AuditedRequest> {
        self.requests().into_iter().filter(|it| it.is_write() && it.resource != "events").collect()
    }

    pub fn backup_dir(&self) -> PathBuf {
        self.home.backup_dir()
    }

    /// Every file under the default backup folder, sorted.
    pub fn backup_files(&self) -> Vec<PathBuf> {
        files_under(&self.backup_dir())
    }

    #[track_caller]
    pub fn assert_code(&self, code: i32) -> &Self {
        assert!(self.code == code, "expected exit code {code}\n{self}");
        self
    }

    /// Any white space matches any other, so that wrapping does not matter.
    #[track_caller]
    pub fn assert_stdout(&self, text: &str) -> &Self {
        assert!(holds(&self.stdout, text), "expected {text:?} on stdout\n{self}");
        self
    }

    #[track_caller]
    pub fn assert_stderr(&self, text: &str) -> &Self {
        assert!(holds(&self.stderr, text), "expected {text:?} on stderr\n{self}");
        self
    }

    /// Its stdout without the flags that say where a command goes, in which a replay differs.
    pub fn without_places(&self) -> String {
        regex_lite::Regex::new(r#" --(context lab|from [^ "\n]+)"#).unwrap().replace_all(&self.stdout, "").into()
    }

    /// On either stream.
    #[track_caller]
    pub fn assert_says(&self, text: &str) -> &Self {
        assert!(holds(&self.stdout, text) || holds(&self.stderr, text), "expected {text:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn assert_never_says(&self, text: &str) -> &Self {
        assert!(!holds(&self.stdout, text) && !holds(&self.stderr, text), "did not expect {text:?}\n{self}");
        self
    }

    /// `assert_json("/items/0/verdict", "stuck")`
    #[track_caller]
    pub fn assert_json(&self, pointer: &str, expected: impl Into<Value>) -> &Self {
        let (report, expected) = (self.json(), expected.into());
        let found = report.pointer(pointer);
        assert!(found == Some(&expected), "expected {expected} at {pointer}, found {found:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn assert_no_writes(&self) -> &Self {
        let writes = Vec::from_iter(self.requests().into_iter().filter(AuditedRequest::is_write));
        assert!(writes.is_empty(), "expected no writes, found {writes:#?}\n{self}");
        self
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = if self.code == i32::MIN { "none yet".into() } else { self.code.to_string() };
        write!(f, "{}\nexit code: {code}\n--- stdout\n{}\n--- stderr\n{}", self.description, self.stdout, self.stderr)
    }
}

fn holds(output: &str, text: &str) -> bool {
    let flatten = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    flatten(output).contains(&flatten(text))
}

/// Sorted. Links are not followed: a Wine prefix has one to the root folder.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| if path.is_dir() && !path.is_symlink() { files_under(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}
