//! Spells a command so that a shell passes on exactly its words.

use serde_json::Value;

use super::style::{Shell, Style};
use crate::model::{Command, Word};
use crate::text::printable::{escape_unprintable, is_unprintable};

impl Style {
    pub fn spell(&self, command: &Command) -> String {
        let mut parts = command.0.split(|word| *word == Word::Redirect);
        let stages = parts.next().unwrap_or_default().split(|word| *word == Word::Pipe);
        let stages: Vec<Vec<String>> = stages.map(|stage| self.arguments(stage)).collect();
        let files = parts.flat_map(|file| self.arguments(file));
        let errors = command.0.contains(&Word::WithErrors).then(|| " 2>&1".to_owned());
        let redirect: String =
            files.map(|file| format!(" > {}", quote(self.shell, &file, false))).chain(errors).collect();
        let all = || stages.iter().flatten();
        if self.shell == Shell::Cmd && all().any(|argument| argument.contains(is_unprintable)) {
            return "rem cmd cannot pass one of these values. Use --shell powershell.".into();
        }
        // PowerShell's versions agree only about arguments without a quote or a final backslash. For others, all
        // are told to follow the rules of 5.1.
        let is_legacy =
            self.shell == Shell::Powershell && all().any(|it| it.is_empty() || it.contains('"') || it.ends_with('\\'));
        let spell_stage = |arguments: &Vec<String>| {
            let is_converted = self.shell == Shell::Posix
                && self.is_msys
                && arguments.iter().any(|argument| argument.starts_with('/'));
            let words = arguments.iter().map(|argument| quote(self.shell, argument, is_legacy));
            is_converted.then(|| "MSYS_NO_PATHCONV=1".to_owned()).into_iter().chain(words).collect::<Vec<_>>().join(" ")
        };
        let variables = command.0.iter().filter_map(|word| match (word, self.shell) {
            (Word::Variable(name, value), Shell::Posix) => Some(format!("{name}={value} ")),
            (Word::Variable(name, value), Shell::Powershell) => Some(format!("$env:{name} = '{value}'; ")),
            (Word::Variable(name, value), Shell::Cmd) => Some(format!("set \"{name}={value}\" && ")),
            _ => None,
        });
        let line =
            String::from_iter(variables) + &stages.iter().map(spell_stage).collect::<Vec<_>>().join(" | ") + &redirect;
        if is_legacy { format!("& {{ $PSNativeCommandArgumentPassing = 'Legacy'; {line} }}") } else { line }
    }

    fn arguments(&self, words: &[Word]) -> Vec<String> {
        let is_own = matches!(words.get(1), Some(Word::Text(program)) if program == "unstick");
        let expand = |word: &Word| match word {
            Word::Connection if is_own && !self.from.is_empty() => self.from.clone(),
            Word::Text(text) => vec![text.clone()],
            Word::Patch(patch) => vec![flow_yaml(patch)],
            Word::Connection => self.connection.clone(),
            Word::HelmConnection => self.connection.iter().map(|word| for_helm(word)).collect(),
            Word::Pipe | Word::Redirect | Word::WithErrors | Word::Variable(..) => Vec::new(),
        };
        words.iter().flat_map(expand).collect()
    }
}

/// A flag that helm lacks stays as it is, so that helm refuses to run rather than go to another cluster.
fn for_helm(word: &str) -> String {
    match word {
        "--context" | "--as-group" | "--tls-server-name" | "--insecure-skip-tls-verify" => {
            word.replacen("--", "--kube-", 1)
        }
        "--server" => "--kube-apiserver".into(),
        "--certificate-authority" => "--kube-ca-file".into(),
        "--as" => "--kube-as-user".into(),
        other => other.into(),
    }
}

/// kubectl reads a patch as YAML, whose single quotes survive inside every shell's double quotes.
/// The spaces stay: they keep Git Bash from taking the patch for a path.
fn flow_yaml(value: &Value) -> String {
    match value {
        Value::String(text) if text.contains(is_unprintable) => crate::text::printable::printable(&value.to_string()),
        Value::String(text) => format!("'{}'", text.replace('\'', "''")),
        Value::Array(items) => format!("[{}]", items.iter().map(flow_yaml).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            format!(
                "{{{}}}",
                fields
                    .iter()
                    .map(|(key, value)| format!("'{key}': {}", flow_yaml(value)))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        other => other.to_string(),
    }
}

fn quote(shell: Shell, argument: &str, is_legacy: bool) -> String {
    let consists_of =
        |extra: &str| !argument.is_empty() && argument.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c));
    // PowerShell splits `-a.b`, and zsh expands `=a`.
    let is_misread = argument.starts_with('=')
        || (argument.starts_with('-') && !argument.starts_with("--") && argument.contains(['.', ':']));
    if consists_of("-_./:=") && !is_misread && argument != "--" {
        return argument.to_owned();
    }
    if consists_of("-_./:= '[]{}(),|@*+") {
        return format!("\"{argument}\"");
    }
    match shell {
        Shell::Posix if argument.contains(is_unprintable) => {
            let bytes = |code: u32| {
                char::from_u32(code)
                    .unwrap_or_default()
                    .to_string()
                    .bytes()
                    .map(|byte| format!("\\{byte:03o}"))
                    .collect()
            };
            format!("$'{}'", escape_unprintable(&argument.replace('\\', "\\\\").replace('\'', "\\'"), bytes))
        }
        Shell::Posix => format!("'{}'", argument.replace('\'', r"'\''")),
        Shell::Powershell if is_legacy && (argument.is_empty() || argument.contains(['"', '\\'])) => {
            powershell_string(&windows_argument(argument))
        }
        Shell::Powershell => powershell_string(argument),
        Shell::Cmd if argument.contains(['"', '%', '!']) => {
            // With its quotes escaped too, cmd never enters a quoted stretch, in which a caret would be literal.
            let is_special = |c: char| "\"%!^&|<>()".contains(c);
            windows_argument(argument)
                .chars()
                .flat_map(|c| is_special(c).then_some('^').into_iter().chain([c]))
                .collect()
        }
        Shell::Cmd => windows_argument(argument),
    }
}

/// In double quotes, by the rules with which a Windows program splits its command line.
fn windows_argument(argument: &str) -> String {
    let mut quoted = String::from('"');
    let mut backslashes = 0;
    for character in argument.chars() {
        if character == '"' {
            quoted += &"\\".repeat(backslashes + 1);
        }
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
        quoted.push(character);
    }
    quoted + &"\\".repeat(backslashes) + "\""
}

/// PowerShell takes typographic quotes for plain ones.
fn powershell_string(text: &str) -> String {
    let escape = |special: &str, prefix: fn(char) -> char| -> String {
        text.chars().flat_map(|c| special.contains(c).then(|| prefix(c)).into_iter().chain([c])).collect()
    };
    if text.contains(is_unprintable) {
        let escaped = escape("`$\"\u{201c}\u{201d}\u{201e}", |_| '`');
        format!("\"{}\"", escape_unprintable(&escaped, |code| format!("$([char]{code})")))
    } else {
        format!("'{}'", escape("'\u{2018}\u{2019}\u{201a}\u{201b}", |quote| quote))
    }
}

#[cfg(test)]
mod tests;
