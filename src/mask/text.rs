//! Text from the cluster, made fit to show.

use super::diff::without_objects;
use super::{patterns, values};

pub fn mask(text: &str) -> String {
    patterns::hide(&values::hide(&without_objects(text), false))
}

/// For an ID, which is often made of an object's own settings, and is no use with holes in it.
pub fn mask_id(id: &str) -> String {
    patterns::hide(&values::hide(id, true))
}
