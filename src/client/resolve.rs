//! Resolves a type's name as kubectl does.

use std::rc::Rc;

use super::discovery::Discovery;
use crate::error::{Error, Result};
use crate::model::ResourceType;
use crate::text::words::{list, similar};

impl Discovery {
    /// The type that kubectl would pick, then any others that share the name.
    pub fn resolve(&self, word: &str) -> Result<Vec<Rc<ResourceType>>> {
        Some(self.called(word)).filter(|it| !it.is_empty()).ok_or_else(|| self.unknown(word))
    }

    pub(super) fn called(&self, word: &str) -> Vec<Rc<ResourceType>> {
        let (name, rest) = word.split_once('.').unwrap_or((word, ""));
        let lower = name.to_lowercase();
        let by_name = |ty: &ResourceType| ty.plural == lower || ty.singular == lower || ty.kind.to_lowercase() == lower;
        let by_short_name = |ty: &ResourceType| ty.short_names.iter().any(|short| short == name);
        let in_version = |ty: &ResourceType| {
            rest.split_once('.')
                .is_some_and(|(version, group)| ty.version == version && (ty.group == group || group.is_empty()))
        };
        let in_group = |ty: &ResourceType| !ty.secondary && (rest.is_empty() || ty.group == rest);
        let in_group_prefix = |ty: &ResourceType| !ty.secondary && ty.group.starts_with(rest);

        let places: [&dyn Fn(&ResourceType) -> bool; 3] = [&in_version, &in_group, &in_group_prefix];
        let names: [&dyn Fn(&ResourceType) -> bool; 2] = [&by_name, &by_short_name];
        for place in places {
            for is_named in names {
                let found: Vec<_> = self.types.iter().filter(|ty| place(ty) && is_named(ty)).cloned().collect();
                if !found.is_empty() {
                    return found;
                }
            }
        }
        Vec::new()
    }

    /// The types in a category such as `all`.
    pub fn category(&self, word: &str) -> Vec<Rc<ResourceType>> {
        self.stored().filter(|ty| ty.categories.iter().any(|category| category == word)).cloned().collect()
    }

    fn unknown(&self, word: &str) -> Error {
        if self.failed.iter().any(|it| it.is_any()) {
            return Error::new(format!("the files have no object of the type \"{word}\""))
                .hint("--from alone shows what they are about.");
        }
        let name = word.split('.').next().unwrap_or(word);
        let names = self.types.iter().flat_map(|ty| [&ty.plural, &ty.singular].into_iter().chain(&ty.short_names));
        let mut error = Error::new(format!("the server has no resource type \"{word}\""));
        error = match similar(name, names.map(String::as_str)).as_slice() {
            [] => error.hint("`kubectl api-resources` lists the types. The form is: kubectl unstick TYPE NAME"),
            near => error.hint(format!("Did you mean {}?", near.join(" or "))),
        };
        if !self.failed.is_empty() {
            let groups = list(self.failed.iter().map(|failed| &failed.group));
            error = error.hint(format!("It may belong to an API group that does not answer: {groups}."));
        }
        error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn discovery() -> Discovery {
        let ty = |group: &str, version: &str, kind: &str, short: &str| {
            Rc::new(ResourceType {
                group: group.into(),
                version: version.into(),
                kind: kind.into(),
                plural: format!("{}s", kind.to_lowercase()),
                singular: kind.to_lowercase(),
                short_names: vec![short.into()],
                secondary: version == "v1beta1",
                ..ResourceType::default()
            })
        };
        let types = vec![
            ty("", "v1", "Service", "svc"),
            ty("apps", "v1", "Deployment", "deploy"),
            ty("apps", "v1beta1", "Deployment", "deploy"),
            ty("serving.knative.dev", "v1", "Service", "ksvc"),
            ty("acme.test", "v1", "Deploy", "d"),
        ];
        Discovery { types, failed: Vec::new() }
    }

    #[test]
    fn picks_what_kubectl_picks() {
        for (word, expected) in [
            ("svc", "v1"),
            ("SERVICES", "v1"),
            ("services.v1.", "v1"),
            ("service.serving", "serving.knative.dev/v1"),
            ("deploy.app", "apps/v1"),
            ("Deployment.v1beta1.apps", "apps/v1beta1"),
            ("deploy", "acme.test/v1"),
        ] {
            assert_eq!(discovery().resolve(word).unwrap()[0].api_version(), expected, "{word}");
        }
    }

    #[test]
    fn refuses_what_kubectl_refuses() {
        for word in ["SVC", "services.v1", "", "."] {
            assert!(discovery().resolve(word).is_err(), "{word}");
        }
        assert_eq!(discovery().resolve("servcie").unwrap_err().hints, ["Did you mean service or services?"]);
    }
}
