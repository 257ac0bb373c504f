//! Telling like from unlike.

pub const DIGEST_LENGTH: usize = 16;

/// A short hash that stays the same across runs, platforms and releases (FNV-1a).
pub fn short_hash(text: &str) -> String {
    let hash = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{hash:08x}")
}

/// A digest of these facts, in any order, that is too long to be met again by chance.
pub fn digest(facts: impl IntoIterator<Item = String>) -> String {
    let sorted = serde_json::json!(std::collections::BTreeSet::from_iter(facts)).to_string();
    let hash = ring::digest::digest(&ring::digest::SHA256, sorted.as_bytes());
    hash.as_ref().iter().take(DIGEST_LENGTH / 2).map(|byte| format!("{byte:02x}")).collect()
}

/// Groups items by key, in order of first appearance.
pub fn group_by<T, K: std::hash::Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut groups: indexmap::IndexMap<K, Vec<T>> = indexmap::IndexMap::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values().collect()
}
