//! A command for a person to run, before any shell's quoting.

use serde_json::Value;

use super::object::{ObjectRef, is_invented};

#[derive(Debug, Clone, PartialEq)]
pub enum Word {
    Text(String),
    /// A JSON Patch, which is spelled so that every shell passes it on unchanged.
    Patch(Value),
    /// The flags that lead kubectl to this cluster.
    Connection,
    /// The same, as helm spells them.
    HelmConnection,
    /// A variable that the program needs, and its value. Both are plain words.
    Variable(&'static str, &'static str),
    Pipe,
    /// The output goes to the file that the next word names.
    Redirect,
    /// So do the errors.
    WithErrors,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Command(pub Vec<Word>);

impl Command {
    pub fn new<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> Self {
        Self::default().args(words)
    }

    /// `kubectl VERB TYPE NAME -n NAMESPACE`, for this cluster.
    pub fn kubectl(verb: &str, object: &ObjectRef) -> Self {
        let command = Self::new(["kubectl"]).args(verb.split(' '));
        // A name that starts with a dash would be read as a flag.
        let command = if object.name.starts_with('-') {
            command.args([format!("{}/{}", object.ty.kubectl_name(), object.name)])
        } else {
            command.args([&object.ty.kubectl_name(), &object.name])
        };
        command.within(&object.namespace)
    }

    /// This plugin on one object. It shows what it has found before it writes, so the short name of the type will do.
    pub fn unstick(object: &ObjectRef) -> Self {
        Self::new(["kubectl", "unstick", &object.to_string()]).within(&object.namespace)
    }

    /// Adds the namespace, if any, and the connection flags.
    #[must_use]
    pub fn within(self, namespace: &str) -> Self {
        if namespace.is_empty() { self } else { self.args(["-n", namespace]) }.word(Word::Connection)
    }

    #[must_use]
    pub fn args<S: AsRef<str>>(mut self, words: impl IntoIterator<Item = S>) -> Self {
        self.0.extend(words.into_iter().map(|word| Word::Text(word.as_ref().to_owned())));
        self
    }

    #[must_use]
    pub fn word(mut self, word: Word) -> Self {
        self.0.push(word);
        self
    }

    /// Without quotes or connection flags, for a record that outlives the shell.
    pub fn plain(&self) -> String {
        let texts =
            self.0.iter().filter_map(|word| if let Word::Text(text) = word { Some(text.as_str()) } else { None });
        texts.collect::<Vec<_>>().join(" ")
    }

    #[must_use]
    pub fn json_patch(self, mut operations: Vec<Value>) -> Self {
        operations.retain(|it| !(it["path"] == "/metadata/uid" && it["value"].as_str().is_some_and(is_invented)));
        self.args(["--type=json", "-p"]).word(Word::Patch(operations.into()))
    }
}
