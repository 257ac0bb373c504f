//! Reads one JSON document, and hands on the items of a list one by one.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::lines::Lines;

/// All of a document but the items of its list. It is kept outside, for a message about one that is damaged.
#[derive(Default)]
pub struct Head {
    pub fields: Map<String, Value>,
    pub is_list: bool,
}

/// `take` returns whether to go on.
pub fn read(input: &mut Lines<'_>, head: &mut Head, take: &mut dyn FnMut(Value) -> bool) -> serde_json::Result<()> {
    let room = input.room.clone();
    room.renew();
    let take = &mut |item: Value| {
        room.renew();
        take(item)
    };
    serde_json::Deserializer::from_reader(input).deserialize_any(Document { head, take })
}

struct Document<'a> {
    head: &'a mut Head,
    take: &'a mut dyn FnMut(Value) -> bool,
}

impl<'de> DeserializeSeed<'de> for Document<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Document<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object or a list")
    }

    /// Go writes an empty list so.
    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.head.is_list = true;
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.head.is_list = true;
        while let Some(item) = items.next_element()? {
            if !(self.take)(item) {
                return Err(A::Error::custom("stopped"));
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            // A custom resource may have such a field too.
            let is_named = self.head.fields.get("metadata").is_some_and(|it| it["name"].is_string());
            if key == "items" && !is_named {
                fields.next_value_seed(Document { head: self.head, take: self.take })?;
            } else {
                self.head.fields.insert(key, fields.next_value()?);
            }
        }
        Ok(())
    }
}
