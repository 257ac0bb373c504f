//! The API server explains some refusals by printing the object, or a diff of it. Only the paths are kept.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex_lite::Regex;

use super::patterns::{HIDDEN, pattern};
use crate::text::words::list;

/// A log line or a controller's message may have the diff with its line ends escaped.
static LINE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"\n|\\+n"));
/// A unified diff's hunk, or the first line of one by go-cmp.
static OPENING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:@@ -\d|[-+ ] *[&*\[\]\w.]*[{(]$)"));
static FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^([-+ ])(\s*)\\*"?([A-Za-z]\w*)\\*"?:"#));
static WHOLE_VALUE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)(Invalid value: )[\w.*&\[\]]*\{[^{}]*:(?:.*\}\]?(: [^\s\x22]+ )|.*)"));

pub fn without_objects(text: &str) -> String {
    let text = if text.contains('\n') || text.contains("\\n") { without_diff(text) } else { text.to_owned() };
    if !text.contains("Invalid value: ") {
        return text;
    }
    WHOLE_VALUE.replace(&text, format!("${{1}}{HIDDEN}${{2}}")).into_owned()
}

fn without_diff(text: &str) -> String {
    // go-cmp puts no-break spaces in at random, so that nobody parses it.
    let plain = |line: &str| line.replace('\u{a0}', " ").replace("\\u00a0", " ").replace("\\t", "\t");
    let lines: Vec<String> = LINE_END.split(text).map(plain).collect();
    let is_changed = |line: &String| line.starts_with(['-', '+']);
    let first = lines.iter().skip(1).position(|line| OPENING.is_match(line)).map(|at| at + 1);
    let Some(first) = first.filter(|first| lines[*first..].iter().any(is_changed)) else { return text.to_owned() };
    let last = lines.iter().rposition(|line| line.starts_with(['-', '+', ' ', '\t', '@'])).unwrap_or(first);
    let (mut above, mut paths) = (Vec::<(usize, String)>::new(), IndexSet::<String>::new());
    for line in &lines[first..=last] {
        let Some(field) = FIELD.captures(line) else {
            above.retain(|_| !line.starts_with('@'));
            continue;
        };
        above.retain(|(depth, _)| *depth < field[2].len());
        above.push((field[2].len(), field[3].to_owned()));
        paths.extend(is_changed(line).then(|| Vec::from_iter(above.iter().map(|(_, name)| name.as_str())).join(".")));
    }
    let place = if paths.is_empty() { "its values".into() } else { list(paths) };
    format!("{} (it differs in {place}){}", lines[..first].join("\n"), lines[last + 1..].join("\n"))
}

#[cfg(test)]
mod tests {
    use super::without_objects;

    #[test]
    fn a_diff_of_either_form_leaves_its_paths() {
        let unified = "may not change\n@@ -9,6 +9,8 @@\n    \"Env\": [\n     {\n      \"Value\": \"hunter1\",\n-     \"Name\": \"A\",\n+     \"Name\": \"hunter2\",\n";
        let go = "may not change\n\u{a0}\u{a0}core.PodSpec{\n  \tEnv: []core.EnvVar{\n  \t\t{Value: \"hunter1\"},\n+\u{a0}\t\tName: \"hunter2\",\n  \t},\n  }\n";
        for diff in [unified, go] {
            assert_eq!(without_objects(diff), "may not change (it differs in Env.Name)");
            let logged = serde_json::json!({"error": diff, "name": "web"}).to_string();
            assert_eq!(without_objects(&logged), r#"{"error":"may not change (it differs in Env.Name)","name":"web"}"#);
        }
    }

    #[test]
    fn an_object_as_an_invalid_value_goes_and_the_reason_stays() {
        for value in
            [r#"core.PodTemplateSpec{Env:[]core.EnvVar{{Value:"a}: hunter2"}}}"#, r#"{"env":[{"value":"hunter2"}]}"#]
        {
            let message = format!("spec.template: Invalid value: {value}: field is immutable");
            assert_eq!(without_objects(&message), "spec.template: Invalid value: [masked]: field is immutable");
            assert!(!without_objects(&message[..message.len() - 22]).contains("hunter"));
        }
    }

    #[test]
    fn other_lists_and_values_stay() {
        for text in [
            "tool said:\n--- stderr\nError: no\n- retry",
            "2 errors:\n- one\n- two",
            r#"Invalid value: []string{"a/b"}: no new finalizers"#,
            "C:\\new {\n",
        ] {
            assert_eq!(without_objects(text), text);
        }
    }
}
