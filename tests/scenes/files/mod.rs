//! `--from` on what people send: dumps, pastes and bundles.

mod bundles;
mod dumps;
mod limits;
mod omissions;
mod pastes;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::{each, schema, shorthand, text};

pub struct Desk(tempfile::TempDir);

pub struct Run {
    pub code: i32,
    pub stdout: String,
    /// Both streams.
    pub all: String,
}

/// From the shorthand of a scene.
pub fn objects(short: &str) -> Vec<Value> {
    let scene = json!({"objects": serde_saphyr::from_str::<Value>(short).unwrap()});
    each(&shorthand::expand(&scene)["objects"]).cloned().collect()
}

pub fn of_kind(all: &[Value], kind: &str) -> Vec<Value> {
    all.iter().filter(|it| it["kind"] == kind).cloned().collect()
}

/// As `kubectl get` prints it.
pub fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}})
}

pub fn yaml(value: &Value) -> String {
    serde_saphyr::to_string(value).unwrap()
}

pub fn without(object: &Value, path: &str) -> Value {
    let (mut object, (parent, key)) = (object.clone(), path.rsplit_once('/').unwrap());
    object.pointer_mut(parent).and_then(Value::as_object_mut).map(|it| it.shift_remove(key));
    object
}

impl Desk {
    pub fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &std::path::Path {
        self.0.path()
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) -> &Desk {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn run(&self, line: &str) -> Run {
        self.feed(line, |_| Ok(()))
    }

    /// `input` writes to its standard input, until that breaks.
    pub fn feed(&self, line: &str, input: impl FnOnce(&mut dyn Write) -> std::io::Result<()> + Send) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kubectl-unstick"));
        command.args(line.split_whitespace());
        self.start(command, input)
    }

    pub fn start(&self, mut command: Command, input: impl FnOnce(&mut dyn Write) -> std::io::Result<()> + Send) -> Run {
        command.current_dir(self.path()).env_clear().env("HOME", self.path());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || input(&mut stdin));
            child.wait_with_output().unwrap()
        });
        let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Run { code: output.status.code().unwrap_or(-1), all: format!("$ {command:?}\n{stderr}{stdout}"), stdout }
    }

    pub fn report(&self, line: &str) -> Value {
        let run = self.run(&format!("{line} -o json"));
        let report = serde_json::from_str(&run.ends(0).stdout).unwrap();
        schema::assert_valid(&report);
        report
    }
}

impl Run {
    #[track_caller]
    pub fn ends(&self, code: i32) -> &Run {
        assert_eq!(self.code, code, "{}", self.all);
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Run {
        assert!(self.all.contains(words), "expected {words:?}\n{}", self.all);
        self
    }

    #[track_caller]
    pub fn never_says(&self, words: &str) -> &Run {
        assert!(!self.all.split_once('\n').unwrap().1.contains(words), "did not expect {words:?}\n{}", self.all);
        self
    }
}

pub fn verdict(report: &Value) -> &str {
    text(&report["items"][0]["verdict"])
}
