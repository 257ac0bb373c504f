//! Who ran what, for the receipt.

use crate::history::Provenance;

use crate::mask::{HIDDEN, mask};

const CREDENTIAL_FLAGS: [&str; 2] = ["--token", "--password"];

/// `user` is the kubeconfig's, and `flags` lead kubectl to the same cluster.
pub fn provenance(user: &str, flags: &[String]) -> Provenance {
    let arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let login = ["USER", "USERNAME", "LOGNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    Provenance { user: user.into(), login, command: without_credentials(arguments), connection: flags.into() }
}

fn without_credentials(arguments: impl Iterator<Item = String>) -> Vec<String> {
    let mut words = vec!["kubectl".to_owned(), "unstick".into()];
    for word in arguments {
        let is_a_value = words.last().is_some_and(|flag| CREDENTIAL_FLAGS.contains(&flag.as_str()));
        words.push(match (word.split_once('='), word.split_once("://")) {
            _ if is_a_value => HIDDEN.into(),
            (Some((flag, _)), _) if CREDENTIAL_FLAGS.contains(&flag) => format!("{flag}={HIDDEN}"),
            (_, Some((scheme, rest))) => format!("{scheme}://{}", mask(rest.rsplit('@').next().unwrap_or(rest))),
            _ => word,
        });
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_spelling_of_a_credential_is_kept() {
        let line = "svc web --token -hunter2 --password=hunter2 -s https://hunter2@a.test --server=https://u:hun@ter2@b.test -l token=x";
        let kept = super::without_credentials(line.split(' ').map(Into::into)).join(" ");
        let expected =
            "svc web --token [masked] --password=[masked] -s https://a.test --server=https://b.test -l token=x";
        assert_eq!(kept, format!("kubectl unstick {expected}"));
    }
}
