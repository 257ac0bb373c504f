//! For a text that cannot be read: why, and the command that gives one that can.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::error::Error;
use crate::mask::pattern;

const SEARCHED_BYTES: usize = 64 << 10;
/// What `kubectl describe` prints only for this type. It names the kind of a custom resource.
const DESCRIBED: [(&str, &str); 7] = [
    ("Node:", "pod"),
    ("Reclaim Policy:", "pv"),
    ("Used By:", "pvc"),
    ("Mounted By:", "pvc"),
    ("Session Affinity:", "service"),
    ("Taints:", "node"),
    ("No resource quota", "namespace"),
];

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(SEARCHED_BYTES)]
}

/// The value of the least indented field of that name. An owner has a kind and a name too.
fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let line =
        pattern(&format!(r#"(?im)(^ *|[{{,] *)"?{name}"?: *["']?([A-Za-z0-9][A-Za-z0-9.-]*)["']?(?:[,}}\s]|$)"#));
    line.captures_iter(text).min_by_key(|it| it[1].len()).and_then(|it| Some(it.get(2)?.as_str()))
}

fn command(text: &str) -> String {
    static ASKED: LazyLock<Regex> = LazyLock::new(|| pattern(r" (?:describe|get) ([a-z][a-z0-9.]*)[ /]"));
    let text = start_of(text);
    let described = DESCRIBED.iter().find(|(mark, _)| text.lines().any(|it| it.trim_start().starts_with(mark)));
    let asked = ASKED.captures(text).and_then(|it| Some(it.get(1)?.as_str()));
    let kind = field(text, "kind").filter(|it| !it.ends_with("List")).or(asked).or(described.map(|it| it.1));
    let place = field(text, "namespace").map(|it| format!(" -n {it}")).unwrap_or_default();
    let (kind, name) = (kind.map_or("TYPE".into(), str::to_lowercase), field(text, "name").unwrap_or("NAME"));
    format!("kubectl get {kind} {name}{place} -o yaml")
}

/// `text` is what could be read of it.
pub fn ask_again(why: impl Into<String>, text: &str) -> Error {
    Error::new(why)
        .hint("Ask for the output of this, as a file or in a code fence:")
        .hint(format!("  {}", command(text)))
}

pub const HEADLESS: &str = "it is part of an object, without apiVersion and kind";

/// For all the text of a file in which no object starts.
pub fn without_objects(text: &str) -> Error {
    static DESCRIPTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^ *(?:Name|Labels|Finalizers): "));
    static FRAGMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)^\s*"?(?:finalizers|deletionTimestamp)"?:"#));
    static TABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^ *NAME(?:SPACE)?  +[A-Z]"));
    let why = match start_of(text) {
        text if text.starts_with("PK\u{3}\u{4}") => {
            return Error::new("it is a zip archive").hint("Unpack it, and give the folder.");
        }
        text if text.contains(['\0', '\u{fffd}']) => return Error::new(NOT_TEXT),
        text if DESCRIPTION.is_match(text) => {
            "it is the output of kubectl describe, which leaves out much of what holds an object"
        }
        text if FRAGMENT.is_match(text) => HEADLESS,
        text if TABLE.is_match(text) => "it has a table, but no objects",
        _ => "it has no objects",
    };
    ask_again(why, text)
}

pub const NOT_TEXT: &str = "it is not valid UTF-8 text; save it as UTF-8";
