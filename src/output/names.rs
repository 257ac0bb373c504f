//! Objects by name, or by count where they are many.

use super::page::Page;
use crate::model::{ObjectRef, group_by};
use crate::text::words::list_up_to;

const TYPES_SHOWN: usize = 4;
const NAMES_SHOWN: usize = 3;

/// `41 pods`, by the type's own plural.
pub fn counted(objects: &[&ObjectRef]) -> String {
    let by_type = group_by(objects, |object| object.ty.qualified());
    let count = |same: &Vec<&&ObjectRef>| {
        format!("{} {}", same.len(), if same.len() == 1 { same[0].ty.label() } else { same[0].ty.plural_label() })
    };
    list_up_to(TYPES_SHOWN, by_type.iter().map(count))
}

/// A few objects by name, or many by count and then by name. Bare names of several types would say little.
pub fn named(page: &Page<'_>, objects: &[&ObjectRef], home: &str) -> String {
    let Some(first) = objects.first() else { return String::new() };
    let is_one_place = objects.iter().all(|it| it.namespace == first.namespace);
    let most = page.style.at_most(NAMES_SHOWN);
    if objects.len() == 1 || objects.iter().any(|it| it.ty.kind != first.ty.kind) {
        let each = || list_up_to(most, objects.iter().map(|it| it.seen_from(home)));
        return if objects.len() <= most { each() } else { counted(objects) };
    }
    let name = |it: &&ObjectRef| if is_one_place { it.name.clone() } else { format!("{}/{}", it.namespace, it.name) };
    let is_away = is_one_place && !["", home].contains(&first.namespace.as_str());
    let place = if is_away { format!(" in {}", first.namespace) } else { String::new() };
    format!("{}{place} ({})", counted(objects), list_up_to(most, objects.iter().map(name)))
}

/// Each once.
pub fn distinct<'a>(objects: impl IntoIterator<Item = &'a ObjectRef>) -> Vec<&'a ObjectRef> {
    group_by(objects, |it| (it.path(), &it.uid)).iter().map(|same| same[0]).collect()
}
