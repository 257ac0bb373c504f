//! The words that tie a finalizer to its controller.

use std::collections::BTreeSet;
use std::sync::LazyLock;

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

#[cfg(test)]
mod tests {
    use super::words_of;

    #[test]
    fn only_telling_words_count() {
        assert_eq!(Vec::from_iter(words_of("widgets.acme.io/cleanup")), ["acme", "widget"]);
        assert!(words_of("finalizers.example.com/protection").is_empty());
    }
}
