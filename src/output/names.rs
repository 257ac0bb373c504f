//! Objects by name, or by count where they are many.

use super::page::Page;
use crate::model::{ObjectRef, group_by};
use crate::text::words::list_up_to;

const NAMES_SHOWN: usize = 5;

/// `41 pods`, by the type's own plural.
pub fn counted(objects: &[&ObjectRef]) -> String {
    let by_type = group_by(objects, |object| object.ty.qualified());
    let count = |same: &Vec<&&ObjectRef>| {
        let noun = match &same[0].ty {
            ty if same.len() == 1 => ty.kind.to_lowercase(),
            ty if ty.is_built_in() => ty.plural.clone(),
            ty => ty.qualified(),
        };
        format!("{} {noun}", same.len())
    };
    list_up_to(NAMES_SHOWN, by_type.iter().map(count))
}

/// One object by name, or many by count and then by name. Bare names of several types would say little.
pub fn named(page: &Page<'_>, objects: &[&ObjectRef], home: &str) -> String {
    match objects {
        [only] => only.seen_from(home),
        [first, ..] if !page.style.wide && objects.iter().any(|it| it.ty.kind != first.ty.kind) => counted(objects),
        _ => format!("{} ({})", counted(objects), names(page, objects, home)),
    }
}

fn names(page: &Page<'_>, objects: &[&ObjectRef], home: &str) -> String {
    let name = |object: &&ObjectRef| match object.namespace.as_str() {
        namespace if namespace.is_empty() || namespace == home => object.name.clone(),
        namespace => format!("{namespace}/{}", object.name),
    };
    list_up_to(page.style.at_most(NAMES_SHOWN), objects.iter().map(name))
}
