//! A finalizer that does no cleanup, but stands for one other object: `tf.dependency.of.orders-db`.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::group_objects::GroupObjects;
use crate::inspect::names::{family, words_of};
use crate::inspect::{Case, Purpose};
use crate::mask::pattern;
use crate::model::Object;

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:depend[ae]n(?:cy|t)[._-]?(?:of|for)|(?:use|used|needed|required|referenced|ref)[._-]?by)[./_-](.+)$",
    )
});

pub enum Marker {
    /// With the name that it gives.
    Stale(String),
    StandsFor(Vec<Object>),
}

impl Marker {
    /// None for any other finalizer, and where the object could not be looked for.
    pub async fn of(case: Case<'_>, finalizer: &str) -> Option<Self> {
        let by_words = MARKER.captures(finalizer).and_then(|found| Some((found.get(1)?.as_str(), None)));
        let (name, kind) = by_words.or_else(|| by_kind(case, finalizer)).filter(|_| case.entry(finalizer).is_none())?;
        let home = case.object.namespace();
        let beside = async {
            let is_searched = !home.is_empty() && case.purpose != Purpose::Listing;
            if is_searched { Some(case.reader.contents(home).await) } else { None }
        };
        let (group_objects, beside) = tokio::join!(GroupObjects::of(case, finalizer), beside);
        let is_meant = |other: &&Object| {
            let is_near = ["", other.namespace()].contains(&home) || other.namespace().is_empty();
            let qualified = |joint: &str| format!("{}{joint}{}", other.namespace(), other.name()) == name;
            let fits =
                (other.name() == name && is_near) || other.uid() == name || [".", "-", "_"].into_iter().any(qualified);
            fits && kind.is_none_or(|kind| kind == other.ty.kind) && other.uid() != case.object.uid()
        };
        let mut found: Vec<Object> = group_objects.found.objects.iter().filter(is_meant).cloned().collect();
        // Among the controller's own types the answer is sure; a namesake of any other type is only a fallback.
        if group_objects.groups.is_empty() || case.object.ty.is_built_in() {
            found.extend(
                beside.iter().flat_map(|scan| &scan.objects).filter(is_meant).filter(|it| it.ty.is_built_in()).cloned(),
            );
        }
        let was_searched = !group_objects.groups.is_empty() || beside.is_some_and(|scan| scan.failures.is_empty());
        match found.is_empty() {
            true => (group_objects.is_complete && was_searched).then(|| Self::Stale(name.into())),
            false => Some(Self::StandsFor(found)),
        }
    }
}

/// `KeystoneService-placement`. Only a kind's own spelling counts: `backup-retention` stands for no Backup.
fn by_kind<'a>(case: Case<'_>, finalizer: &'a str) -> Option<(&'a str, Option<&'a str>)> {
    let (kind, name) = finalizer.rsplit('/').next()?.split_once(['-', '.', '_'])?;
    let own = &case.object.ty;
    let mut types =
        case.reader.discovery.stored().filter(|ty| !ty.is_built_in() && family(&ty.group) == family(&own.group));
    (types.any(|ty| ty.kind == kind) && kind != own.kind && !words_of(name).is_empty()).then_some((name, Some(kind)))
}
