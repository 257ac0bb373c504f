//! Reads the user's YAML and JSON within fixed limits, so that no file can exhaust the machine.

use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;
pub use serde_saphyr::DuplicateKeyPolicy;
use serde_saphyr::budget::{EnforcingPolicy, check_yaml_budget};

use super::decode;
use crate::error::Error;

pub const MAX_MEBIBYTES: u64 = 32;
const MAX_DEPTH: usize = 100;
const MAX_NODES: usize = 2_000_000;
const MAX_ALIAS_EVENTS: usize = 200_000;

pub fn read_file(path: &Path) -> Result<String, String> {
    read(std::fs::File::open(path).map_err(|error| error.to_string())?)
}

pub fn read(input: impl Read) -> Result<String, String> {
    let mut bytes = Vec::new();
    input.take((MAX_MEBIBYTES << 20) + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() as u64 > MAX_MEBIBYTES << 20 {
        return Err(format!("it is larger than the limit of {MAX_MEBIBYTES} MiB"));
    }
    decode::decode(&bytes)
}

/// Every document that is not empty. Errors give the position but not the line, which may hold a Secret.
pub fn documents<T: DeserializeOwned>(text: &str, repeats: DuplicateKeyPolicy) -> Result<Vec<T>, String> {
    let options = serde_saphyr::options! {
        with_snippet: false,
        strict_booleans: true,
        ignore_binary_tag_for_string: true,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        duplicate_keys: repeats,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_NODES,
            max_events: 2 * MAX_NODES,
            max_documents: MAX_NODES,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_ALIAS_EVENTS },
    };
    // Files that were joined keep their byte-order marks.
    let text = text.replace("\n\u{feff}", "\n");
    // Reading keeps every node until the limit is met, where counting keeps none.
    if let Some(budget) = options.budget.clone().filter(|_| text.len() > 2 * MAX_NODES)
        && let Ok(report) = check_yaml_budget(&text, budget, EnforcingPolicy::AllContent)
        && report.nodes > MAX_NODES
    {
        return Err(too_many_nodes());
    }
    serde_saphyr::from_multiple_with_options(&text, options).map_err(|error| error.to_string())
}

/// As kubectl reads them.
pub fn manifests<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, String> {
    json_stream(text)?.map_or_else(|| documents(text, DuplicateKeyPolicy::LastWins), Ok)
}

/// The keys that an object has only once. Charts repeat others, such as labels, and kubectl lets them.
#[derive(Default)]
pub struct TopKeys([bool; 2]);

impl TopKeys {
    /// `line` is not indented.
    pub fn is_repeat(&mut self, line: &str) -> bool {
        let key = ["kind:", "metadata:"].iter().position(|key| line.starts_with(key));
        key.is_some_and(|at| std::mem::replace(&mut self.0[at], true))
    }
}

pub fn joined(line: usize) -> Error {
    Error::new(format!("two objects are joined at line {line}, so one would be lost"))
        .hint("Put a line with --- between them.")
}

/// Fails where two objects follow each other without a separator.
pub fn check_separators(text: &str) -> Result<(), Error> {
    let mut keys = TopKeys::default();
    for (line, number) in text.lines().map(|it| it.trim_start_matches('\u{feff}')).zip(1..) {
        if line.starts_with("---") || line.starts_with("...") {
            keys = TopKeys::default();
        } else if keys.is_repeat(line) {
            return Err(joined(number));
        }
    }
    Ok(())
}

/// JSON objects one after another, as jq prints them, which are not YAML. None for any other text.
fn json_stream<T: DeserializeOwned>(text: &str) -> Result<Option<Vec<T>>, String> {
    if !text.trim_start().starts_with('{') {
        return Ok(None);
    }
    if json_nodes(text) > MAX_NODES {
        return Err(too_many_nodes());
    }
    Ok(serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<T>, _>>().ok())
}

fn too_many_nodes() -> String {
    format!("it has more than the limit of {MAX_NODES} nodes")
}

/// Each key and value either follows a separator or is the first in its brackets.
fn json_nodes(text: &str) -> usize {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let starts_node = |byte: &u8| {
        is_quoted ^= *byte == b'"' && !is_escaped;
        is_escaped = *byte == b'\\' && !is_escaped;
        !is_quoted && b"{[,:".contains(byte)
    };
    text.bytes().filter(starts_node).count()
}
