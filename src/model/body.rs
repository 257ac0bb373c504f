//! An object's JSON. A tree takes about ten times the memory of its text, so the objects of a crowd are kept as text.

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use serde_json::Value;

#[derive(Debug)]
pub enum Body {
    /// Only what `Meta` has was kept.
    Unread,
    /// Only the metadata was read, with its annotations and managedFields.
    Metadata(Rc<Value>),
    Tree(Rc<Value>),
    /// Each clone parses it on first use, and frees that tree when it is dropped.
    Text(Rc<str>, OnceCell<Box<Value>>),
}

impl Body {
    pub fn packed(tree: &Value) -> Self {
        Self::Text(tree.to_string().into(), OnceCell::new())
    }
}

impl From<Value> for Body {
    fn from(tree: Value) -> Self {
        Self::Tree(Rc::new(tree))
    }
}

impl Clone for Body {
    fn clone(&self) -> Self {
        match self {
            Self::Unread => Self::Unread,
            Self::Metadata(tree) => Self::Metadata(tree.clone()),
            Self::Tree(tree) => Self::Tree(tree.clone()),
            Self::Text(text, _) => Self::Text(text.clone(), OnceCell::new()),
        }
    }
}

impl Deref for Body {
    type Target = Value;

    fn deref(&self) -> &Value {
        match self {
            Self::Unread => &Value::Null,
            Self::Metadata(tree) | Self::Tree(tree) => tree,
            Self::Text(text, tree) => {
                tree.get_or_init(|| serde_json::from_str(text).expect("it was written from a tree that was parsed"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_keeps_every_value_and_the_order_of_keys() {
        let text = r#"{"z":[1,-9223372036854775808,18446744073709551615,0.5,null,true],"a":{"":"\u0000é\"\\"}}"#;
        let packed = Body::packed(&serde_json::from_str(text).unwrap());
        assert_eq!([packed.to_string(), packed.clone().to_string()], [text; 2]);
    }

    #[test]
    fn every_float_comes_back_exactly() {
        let mut random = fastrand::Rng::with_seed(1);
        let largest = (0..100).map(|step| f64::MAX.to_bits() - step);
        for bits in largest.chain((0..1000).map(|_| random.u64(..))) {
            let number = Value::from(f64::from_bits(bits));
            assert_eq!(*Body::packed(&number), number);
        }
    }
}
