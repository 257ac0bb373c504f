//! Values for unit tests.

use k8s_openapi::api::core::v1::ConfigMap;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::object::Object;
use super::resource::ResourceType;

/// A ConfigMap in `shop` that is being deleted.
pub fn config_map(name: &str, finalizers: &[&str]) -> Object {
    let metadata = json!({
        "name": name, "namespace": "shop", "uid": format!("uid-{name}"), "resourceVersion": "7",
        "deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": finalizers,
    });
    Object::parse(&ResourceType::of::<ConfigMap>(), json!({"metadata": metadata})).unwrap()
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// Text made of what shells, terminals and file systems treat specially.
pub fn hostile() -> impl Strategy<Value = String> {
    let pieces: Vec<&str> =
        "a|Z|1|-|.|..|/|\\| |\t|\n|\r|'|\"|`|$|$(id)|%|%PATH%|!|^|&|;|<|>|(|)|{|}|[|]|*|?|#|~|@|,|:|=|é|名|\
        \u{1b}[2J|\u{7f}|\u{9b}|\u{202e}|\u{2066}|\u{200b}|\u{2018}|\u{201c}|\u{2013}|con"
            .split('|')
            .chain(["|"])
            .collect();
    prop::collection::vec(prop::sample::select(pieces), 1..12).prop_map(|pieces| pieces.concat())
}
