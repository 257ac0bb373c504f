//! The words that tie a finalizer to its controller.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::model::Object;

/// Words that turn up in the names of unrelated controllers.
const COMMON_WORDS: &str = "com org net dev app apps api www example test local internal invalid cloud k8s kubernetes \
    kube sig finalizer finalize finalizing cleanup clean delete deletion protection protect hold block guard keep lock \
    controller operator manager system resource service cluster node pod the and custom external object leader \
    election storage networking infra infrastructure github main core v1alpha1 v1beta1";

/// The telling words of a name, in the singular.
pub fn words_of(name: &str) -> BTreeSet<String> {
    static COMMON: LazyLock<BTreeSet<&str>> = LazyLock::new(|| COMMON_WORDS.split(' ').collect());
    let is_common = |word: &str| COMMON.contains(word);
    let name = name.to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() >= 3 && !is_common(word));
    let singular = words.map(|word| word.strip_suffix('s').filter(|stem| stem.len() >= 3).unwrap_or(word));
    singular.filter(|word| !is_common(word)).map(str::to_owned).collect()
}

/// Whether `name` is a whole part of the object's name, or the value of one of its labels.
pub fn carries_name(object: &Object, name: &str) -> bool {
    format!("-{}-", object.name()).contains(&format!("-{name}-")) || object.meta.labels.values().any(|it| it == name)
}

/// It has a random part, so that nothing else is called the same.
pub fn is_generated(name: &str) -> bool {
    let is_random = |part: &str| {
        part.len() >= 8
            && part.chars().all(|c| c.is_ascii_hexdigit())
            && part.contains(|c: char| c.is_ascii_alphabetic())
    };
    name.split('-').any(is_random)
}

pub fn domain_of(finalizer: &str) -> &str {
    finalizer.split('/').next().unwrap_or_default()
}

/// The part of a domain that one project or company has to itself.
pub fn family(domain: &str) -> &str {
    const SHARED: [&str; 8] =
        ["k8s.io", "x-k8s.io", "kubernetes.io", "github.com", "github.io", "google.com", "openshift.io", "coreos.com"];
    let last = |labels: usize| domain.rmatch_indices('.').nth(labels - 1).map_or(domain, |(dot, _)| &domain[dot + 1..]);
    let own = if SHARED.contains(&last(2)) { last(3) } else { last(2) };
    // Kubernetes' own projects use its two domains side by side.
    own.strip_suffix(".k8s.io").or(own.strip_suffix(".kubernetes.io")).unwrap_or(own)
}

/// What a key says it names: `secret` for `secretRefs`, `secretName` and `secret-name`.
pub fn stem_of(key: &str) -> String {
    let letters: String = key.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
    let suffixes = ["keyref", "references", "reference", "refs", "ref", "names", "name"];
    suffixes.iter().fold(letters.as_str(), |rest, suffix| rest.strip_suffix(suffix).unwrap_or(rest)).to_owned()
}

/// `poolName` can name a CephBlockPool, and `tlsSecretRef` a Secret.
pub fn kind_fits(key: &str, kind: &str) -> bool {
    let (stem, kind) = (stem_of(key), kind.to_lowercase());
    let fits = |stem: &str| stem.ends_with(&kind) || (stem.len() > 3 && kind.ends_with(stem));
    fits(&stem) || stem.strip_suffix('s').is_some_and(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_is_what_one_maker_owns() {
        let families = ["gateway.konghq.com", "fleet.addons.cluster.x-k8s.io", "acme.io", "plain"].map(family);
        assert_eq!(families, ["konghq.com", "cluster.x-k8s.io", "acme.io", "plain"]);
        assert_eq!(family("snapshot.storage.k8s.io"), family("snapshot.storage.kubernetes.io"));
    }

    #[test]
    fn a_key_says_what_it_names() {
        for (key, kind) in [
            ("secretRef", "Secret"),
            ("caSecretName", "Secret"),
            ("pools", "CephBlockPool"),
            ("cluster-name", "Cluster"),
        ] {
            assert!(kind_fits(key, kind), "{key}");
        }
        assert!(!kind_fits("configMapRef", "Secret") && !kind_fits("name", "Secret"));
    }

    #[test]
    fn only_telling_words_count() {
        assert_eq!(Vec::from_iter(words_of("widgets.acme.io/cleanup")), ["acme", "widget"]);
        assert!(words_of("finalizers.example.com/protection").is_empty());
    }
}
