//! Holds reports to the published JSON Schema. The schema uses few keywords, and any other fails the check.

use serde_json::Value;

#[track_caller]
pub fn assert_valid(report: &Value) {
    let schema: Value = serde_json::from_str(include_str!("../../docs/report.schema.json")).unwrap();
    check(&schema, &schema, report, "");
}

fn check(root: &Value, schema: &Value, value: &Value, path: &str) {
    for (keyword, rule) in schema.as_object().unwrap() {
        let rules = || rule.as_array().cloned().unwrap_or_else(|| vec![rule.clone()]);
        match keyword.as_str() {
            "$schema" | "$defs" | "title" | "description" => {}
            "$ref" => check(root, root.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value, path),
            "type" => assert!(rules().contains(&type_of(value).into()), "{path} is not {rule}: {value}"),
            // `examples` lists the words that exist today; a report may not use an undocumented one.
            "const" | "enum" | "examples" => assert!(rules().contains(value), "{path} is not among {rule}: {value}"),
            "required" => rules()
                .iter()
                .for_each(|name| assert!(value.get(name.as_str().unwrap()).is_some(), "{path} lacks {name}")),
            "items" => value.as_array().unwrap().iter().for_each(|item| check(root, rule, item, &format!("{path}[]"))),
            "properties" => {
                for (name, inner) in value.as_object().unwrap() {
                    check(
                        root,
                        rule.get(name).unwrap_or_else(|| panic!("{path}.{name} is undocumented")),
                        inner,
                        &format!("{path}.{name}"),
                    );
                }
            }
            other => panic!("the checker does not know {other}"),
        }
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
