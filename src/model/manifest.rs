//! Which objects the text of a manifest names.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text::yaml;

pub const RESOURCE_POLICY: &str = "helm.sh/resource-policy";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Named {
    pub api_version: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    /// Its document has Helm's resource policy. With any value, `helm uninstall` leaves it alone.
    pub is_kept: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a Kubernetes object")]
struct Document {
    api_version: Option<String>,
    kind: Option<String>,
    metadata: Option<Metadata>,
    /// A custom resource may have such a field, of any shape.
    items: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Metadata {
    name: Option<String>,
    namespace: Option<String>,
    #[serde(default)]
    annotations: Value,
}

pub fn parse(text: &str) -> Result<Vec<Named>, String> {
    let documents: Vec<Document> = yaml::manifests(text)?;
    let mut named = Vec::new();
    for (document, number) in documents.into_iter().zip(1..) {
        let is_kept = document.metadata.as_ref().is_some_and(|it| it.annotations.get(RESOURCE_POLICY).is_some());
        let start = named.len();
        flatten(document, None, &mut named)
            .map_err(|missing| format!("document {number} has an object without {missing}"))?;
        named[start..].iter_mut().for_each(|it| it.is_kept = is_kept);
    }
    Ok(named)
}

/// `implied` is the apiVersion and kind that a typed list, such as a PodList, gives its items.
fn flatten(document: Document, implied: Option<(&str, &str)>, named: &mut Vec<Named>) -> Result<(), &'static str> {
    let Document { api_version, kind, metadata, items } = document;
    if api_version.is_none() && kind.is_none() && metadata.is_none() && items.is_none() && implied.is_none() {
        return Err("apiVersion and kind");
    }
    let given = |value: Option<String>, fallback: Option<&str>| {
        value.or(fallback.map(Into::into)).filter(|text| !text.is_empty())
    };
    let api_version = given(api_version, implied.map(|(api_version, _)| api_version)).ok_or("apiVersion")?;
    let kind = given(kind, implied.map(|(_, kind)| kind)).ok_or("kind")?;
    let Metadata { name, namespace, .. } = metadata.unwrap_or_default();
    match (kind.strip_suffix("List"), items, given(name, None)) {
        (Some(item_kind), Some(Value::Array(items)), _) if items.iter().all(Value::is_object) => {
            items.into_iter().try_for_each(|item| {
                let item = Document::deserialize(item).map_err(|_| "text for its apiVersion, kind or name")?;
                flatten(item, Some((&api_version, item_kind)), named)
            })
        }
        (Some(_), None, None) => Ok(()),
        (None, Some(_), None) => Err("metadata.name, or a list without a kind that ends in List"),
        (_, _, name) => {
            named.push(Named {
                name: name.ok_or("metadata.name")?,
                namespace: namespace.unwrap_or_default(),
                api_version,
                kind,
                is_kept: false,
            });
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::parse;
    use crate::model::fixtures;

    fn names(text: &str) -> Vec<String> {
        parse(text).unwrap().into_iter().map(|it| format!("{}/{}/{}", it.kind, it.namespace, it.name)).collect()
    }

    #[test]
    fn reads_documents_lists_and_json_streams() {
        let pod = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "namespace": "n"}}"#;
        assert_eq!(names(&format!("# only a comment\n---\n{pod}\n---\n---\n{pod}\n")), ["Pod/n/a"; 2]);
        assert_eq!(names(&format!("{pod}\n{pod}")), ["Pod/n/a"; 2]);
        assert_eq!(names(&format!("apiVersion: v1\nkind: List\nitems:\n- {pod}\n")), ["Pod/n/a"]);
        assert_eq!(names("apiVersion: v1\r\nkind: PodList\r\nitems:\r\n- metadata: {name: b}\r\n"), ["Pod//b"]);
        assert_eq!(
            names("apiVersion: a.test/v1\nkind: AllowList\nmetadata: {name: c}\nitems: [1, 2]\n"),
            ["AllowList//c"]
        );
    }

    #[test]
    fn reads_odd_values_as_kubectl_does() {
        let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
        for value in
            ["!!binary /w==", "1234e999", ".inf", "-.inf", ".nan", "123456789012345678901234567890123456789012"]
        {
            assert_eq!(names(&format!("{map}data: {{key: {value}}}")), ["ConfigMap//a"], "{value}");
            let list = format!("apiVersion: v1\nkind: PodList\nitems:\n- metadata: {{name: b}}\n  spec: [{value}]\n");
            assert_eq!(names(&list), ["Pod//b"], "{value}");
        }
        for joint in ["---\n\u{feff}", "\u{feff}---\n", "---\r\n\u{feff}# note\r\n"] {
            assert_eq!(names(&format!("{map}{joint}{map}")), ["ConfigMap//a"; 2]);
        }
    }

    #[test]
    fn json_is_held_to_the_node_limit_but_text_in_it_is_not() {
        let many = "{},".repeat(2_000_000);
        let list = format!(r#"{{"apiVersion": "v1", "kind": "List", "items": [{many}{{}}]}}"#);
        assert!(parse(&list).unwrap_err().contains("limit of 2000000 nodes"));
        let quoted =
            format!(r#"{{"apiVersion": "v1", "kind": "Pod", "metadata": {{"name": "a"}}, "note": "\"{many}"}}"#);
        assert_eq!(names(&quoted), ["Pod//a"]);
    }

    #[test]
    fn says_what_is_missing_and_where() {
        assert_eq!(
            parse("apiVersion: v1\nkind: Pod\nmetadata: {generateName: a}").unwrap_err(),
            "document 1 has an object without metadata.name"
        );
    }

    #[test]
    fn refuses_alias_bombs_and_deep_nesting() {
        let levels =
            (1..12).map(|level| format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(", ")));
        let bomb =
            format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\na0: &a0 [x]\n{}", levels.collect::<String>());
        assert!(parse(&bomb).is_err());
        assert!(
            parse(&format!(
                "apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec: {}{}",
                "[".repeat(5000),
                "]".repeat(5000)
            ))
            .is_err()
        );
    }

    proptest! {
        #![proptest_config(fixtures::seeded())]
        #[test]
        fn any_name_survives_and_any_text_is_answered(name in fixtures::hostile(), junk in fixtures::hostile()) {
            let manifest = serde_json::json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}}).to_string();
            prop_assert_eq!(&parse(&manifest).unwrap()[0].name, &name);
            prop_assert!(parse(&junk).map_or(true, |named| named.is_empty()));
        }
    }
}
