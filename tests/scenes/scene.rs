//! One scene, in a home folder of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

use crate::shorthand;

const SNAPSHOT: &str = "snapshot.json";

/// The files of all scenes, or of those whose `folder/name` has `UNSTICK_SCENE` in it.
pub fn chosen() -> Vec<PathBuf> {
    let wanted = std::env::var("UNSTICK_SCENE").unwrap_or_default();
    let folders = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenes")).unwrap();
    let files = folders.flat_map(|folder| std::fs::read_dir(folder.unwrap().path())).flatten();
    let mut paths = Vec::from_iter(files.map(|it| it.unwrap().path()));
    paths.retain(|it| it.extension().is_some_and(|it| it == "yaml") && name_of(it).contains(&wanted));
    assert!(!paths.is_empty(), "no scene has {wanted:?} in its name");
    paths.sort();
    paths
}

pub fn name_of(path: &Path) -> String {
    let folder = path.parent().unwrap().file_name().unwrap();
    format!("{}/{}", folder.display(), path.file_stem().unwrap().display())
}

pub struct Scene {
    pub file: Value,
    pub home: tempfile::TempDir,
}

impl Scene {
    pub fn load(path: &Path) -> Scene {
        let file: Value = serde_saphyr::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
        let home = tempfile::tempdir().unwrap();
        let recording =
            file["recording"].as_str().map(|name| std::fs::read_to_string(path.with_file_name(name)).unwrap());
        let snapshot = recording.unwrap_or_else(|| shorthand::expand(&file).to_string());
        std::fs::write(home.path().join(SNAPSHOT), snapshot).unwrap();
        for (name, text) in file["files"].as_object().into_iter().flatten() {
            std::fs::write(home.path().join(name), text.as_str().unwrap()).unwrap();
        }
        Scene { file, home }
    }

    /// Each command line, with what it should come to.
    pub fn runs(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.file["expect"].as_object().expect("a scene needs `expect`").iter()
    }

    pub fn snapshot(&self) -> Value {
        serde_json::from_slice(&std::fs::read(self.home.path().join(SNAPSHOT)).unwrap()).unwrap()
    }

    pub fn replace_snapshot(&self, snapshot: &Value) {
        std::fs::write(self.home.path().join(SNAPSHOT), snapshot.to_string()).unwrap();
    }

    pub fn run(&self, line: &str) -> Output {
        self.run_from(SNAPSHOT, line)
    }

    pub fn run_from(&self, file: &str, line: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kubectl-unstick"));
        command.args(["--from", file, "-n", shorthand::HOME]).args(line.split_whitespace());
        command.current_dir(self.home.path()).env_clear().env("HOME", self.home.path()).env("COLUMNS", "80");
        let mut output = command.output().unwrap();
        // Every command has one of these, which `files/dumps.rs` checks.
        let printed = String::from_utf8(output.stdout).unwrap();
        let guards = [" --context THEIR-CONTEXT", " --kube-context THEIR-CONTEXT", &format!(" --from {file}")];
        output.stdout = guards.iter().fold(printed, |text, guard| text.replace(guard, "")).into();
        output
    }

    pub fn report(&self, line: &str) -> Value {
        let printed = self.run(&format!("{line} -o json")).stdout;
        let mut reader = serde_json::Deserializer::from_slice(&printed);
        reader.disable_recursion_limit();
        reader.into_iter().next().map_or(Value::Null, Result::unwrap)
    }
}
