//! Decodes the Secret or ConfigMap in which Helm 3 and 4 keep one revision of a release.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use k8s_openapi::api::core::v1::Secret;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::manifest::{self, Named};
use crate::model::{Json, ResourceType};
use crate::text::yaml;

/// The error completes "cannot read the release: ". It never quotes the record, which has the release's values.
pub type Decoded = Result<Release, String>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Release {
    /// That of the objects which name none.
    pub namespace: String,
    pub objects: Vec<Named>,
    /// Those that an uninstall runs.
    pub hooks: Vec<Hook>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    pub event: String,
    pub kind: String,
    pub name: String,
}

impl fmt::Display for Hook {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the {} hook {}/{}", self.event, self.kind.to_lowercase(), self.name)
    }
}

#[derive(Deserialize)]
struct Stored {
    namespace: String,
    manifest: Option<String>,
    hooks: Option<Vec<StoredHook>>,
}

#[derive(Deserialize)]
struct StoredHook {
    #[serde(default)]
    kind: String,
    #[serde(default)]
    name: String,
    events: Option<Vec<String>>,
}

impl Release {
    pub(super) fn decode(ty: &ResourceType, record: &Value) -> Decoded {
        let unbase = |text: &[u8]| BASE64_STANDARD.decode(text).map_err(|_| "its data is not base64");
        let mut packed = unbase(record.text("data.release").as_bytes())?;
        if ty.is::<Secret>() {
            packed = unbase(&packed)?;
        }
        let text = yaml::read(GzDecoder::new(&packed[..])).map_err(|why| format!("it cannot be unpacked: {why}"))?;
        let Stored { namespace, manifest, hooks } =
            serde_json::from_str(&text).map_err(|_| "its data is not a Helm release")?;
        let objects =
            manifest::parse(&manifest.unwrap_or_default()).map_err(|_| "its manifest is damaged, or too large")?;
        let on_delete = |StoredHook { kind, name, events }: StoredHook| {
            let events = events.into_iter().flatten().filter(|it| it.ends_with("-delete"));
            events.map(move |event| Hook { event, kind: kind.clone(), name: name.clone() })
        };
        Ok(Self { namespace, objects, hooks: hooks.into_iter().flatten().flat_map(on_delete).collect() })
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::Compression;
    use flate2::write::GzEncoder;
    use k8s_openapi::api::core::v1::ConfigMap;
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::model::fixtures;

    fn decode(bytes: &[u8]) -> Decoded {
        let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
        packer.write_all(bytes).unwrap();
        let record = json!({"data": {"release": BASE64_STANDARD.encode(packer.finish().unwrap())}});
        Release::decode(&ResourceType::of::<ConfigMap>(), &record)
    }

    #[test]
    fn keep_counts_on_a_document_and_not_on_the_items_of_a_list() {
        let kept = "{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {helm.sh/resource-policy: keep}}}";
        let manifest = format!("---\n{kept}\n---\n{{apiVersion: v1, kind: List, items: [{kept}]}}");
        let release = decode(json!({"namespace": "shop", "manifest": manifest}).to_string().as_bytes()).unwrap();
        assert_eq!(Vec::from_iter(release.objects.iter().map(|it| it.is_kept)), [true, false]);
    }

    #[test]
    fn a_record_that_unpacks_to_too_much_is_refused() {
        assert!(decode(&vec![b' '; 33 << 20]).unwrap_err().contains("limit of 32 MiB"));
    }

    proptest! {
        #![proptest_config(fixtures::seeded())]
        #[test]
        fn no_error_quotes_the_record(junk in fixtures::hostile()) {
            let manifest = format!("metadata: hunter2{junk}");
            for text in [json!({"namespace": "a", "manifest": manifest}), json!({"hooks": manifest}), json!(manifest)] {
                prop_assert!(!decode(text.to_string().as_bytes()).unwrap_err().contains("hunter2"));
            }
        }
    }
}
