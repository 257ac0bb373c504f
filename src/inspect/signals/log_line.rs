//! What one line of a controller's log is, and whom it is about.

use super::wording::{is_conflict, is_error_like, mentions};
use crate::inspect::names::is_generated;

pub fn is_error(line: &str) -> bool {
    let klog_level = line
        .chars()
        .next()
        .filter(|_| line.get(1..5).is_some_and(|date| date.bytes().all(|byte| byte.is_ascii_digit())));
    let mut words = line.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).take(8);
    let is_routine = klog_level == Some('I')
        || words.any(|word| ["info", "debug", "trace"].iter().any(|level| word.eq_ignore_ascii_case(level)));
    let admits_failure = || {
        mentions(
            line,
            &["failed to", "unable to", "cannot ", "could not", "error syncing", "\"error\":", "error=", "err="],
        )
    };
    let is_grave = || matches!(klog_level, Some('E' | 'F')) || is_crash(line) || is_error_like(line);
    !is_conflict(line) && if is_routine { admits_failure() } else { is_grave() }
}

pub fn is_crash(line: &str) -> bool {
    mentions(line, &["panic:", "panicked at", "observed a panic", "fatal"])
}

/// The controller cannot see or change a whole type, whichever object it is at.
pub fn is_about_a_watch(line: &str) -> bool {
    const SIGNS: [&str; 7] = [
        "failed to list",
        "failed to watch",
        "caches to sync",
        "cache to be synced",
        "no matches for kind",
        "initial object list",
        "failed to get informer",
    ];
    mentions(line, &SIGNS)
}

/// Whether the line names this object, and not one with a longer name or a namesake in another namespace.
pub fn is_about(line: &str, name: &str, namespace: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    let occurrences = |word: &str| -> Vec<usize> {
        let stands_alone = |start: &usize| {
            let after = &line[start + word.len()..];
            !line[..*start].ends_with(|c| is_part(c) || c == '.')
                && !after.strip_prefix('.').unwrap_or(after).starts_with(is_part)
        };
        line.match_indices(word).map(|(start, _)| start).filter(stands_alone).collect()
    };
    if !line.contains(name) {
        return false;
    }
    let joined = [format!("{name}.{namespace}"), format!("{namespace}.{name}"), format!("{namespace}_{name}")];
    if !namespace.is_empty() && joined.iter().any(|both| !occurrences(both).is_empty()) {
        return true;
    }
    let starts = occurrences(name);
    if starts.is_empty() || namespace.is_empty() || is_generated(name) {
        return !starts.is_empty();
    }
    let names_a_namespace =
        line.to_lowercase().contains("namespace") || starts.iter().all(|start| line[..*start].ends_with('/'));
    !names_a_namespace || !occurrences(namespace).is_empty()
}

/// A structured line without its stack trace, which would bury the error.
pub fn without_stack(line: &str) -> String {
    match serde_json::from_str::<serde_json::Map<String, serde_json::Value>>(line) {
        Ok(mut fields) => {
            fields.retain(|key, _| !["stacktrace", "errorVerbose", "reconcileID"].contains(&key.as_str()));
            serde_json::Value::Object(fields).to_string()
        }
        Err(_) => line.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::{is_about, is_error};

    #[test]
    fn routine_lines_are_no_errors() {
        for line in ["E0101 sync.go:1] shop/db", "ERROR Reconciler error", r#"level=info msg="failed to delete""#] {
            assert!(is_error(line), "{line}");
        }
        for line in [
            r#"{"level":"info","msg":"waiting","timeout":"10m"}"#,
            "I0101 a.go:1] 0 failures",
            "ERROR the object has been modified",
        ] {
            assert!(!is_error(line), "{line}");
        }
    }

    #[test]
    fn takes_only_lines_about_this_object() {
        for line in [
            "cleanup of shop/db failed",
            r#"{"name":"db","namespace":"shop"}"#,
            "cannot delete db.",
            "object.ref=Cluster.v1beta1.cluster.x-k8s.io/db.shop",
        ] {
            assert!(is_about(line, "db", "shop"), "{line}");
        }
        for line in [
            "shop/db-2 failed",
            "other/db failed",
            r#"{"name":"db","namespace":"shop-2"}"#,
            "mydb failed",
            "db.acme.io is down",
            "Cluster.v1.acme.io/db.shop-2",
        ] {
            assert!(!is_about(line, "db", "shop"), "{line}");
        }
    }
}
