//! The values that were withheld from the objects read so far, and their removal from a message that echoes one.
//!
//! They are kept for the thread, which is the whole run, so that no one who quotes text can forget to ask for them.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex_lite::Regex;
use serde_json::Value;

use super::fields::{self, Place, Use, is_a_manifest, names_a_credential, squashed};
use super::patterns::{HIDDEN, pattern};
use crate::model::{Json, ResourceType};

/// Shorter values would be found in text that has nothing to do with them.
pub const SHORTEST: usize = 4;
/// From this length on, a value counts inside a longer word too.
const TELLING: usize = 10;
const LONGEST: usize = 8000;
/// The ends of the names of settings that say where or what, and that an error is not much use without.
const LOCATORS: &str = "names namespace ref id ids arn region zone location host hostname address endpoint server \
    port cidr domain image path class type policy version project cluster account bucket database topic queue role group";

#[derive(Default)]
struct Withheld {
    /// By their first bytes, the lengths that values have.
    lengths: HashMap<[u8; SHORTEST], Vec<usize>>,
    /// With whether each is a credential for certain.
    values: HashMap<Box<str>, bool>,
    /// The names of objects are shown anyway.
    names: HashSet<Box<str>>,
}

thread_local! {
    static WITHHELD: RefCell<Withheld> = RefCell::default();
}

pub fn learn_name(name: &str) {
    WITHHELD.with_borrow_mut(|it| it.names.insert(name.into()));
}

/// To be called for every object that is read in full.
pub fn learn(ty: &ResourceType, object: &Value) {
    ["metadata.name", "metadata.namespace"].into_iter().for_each(|path| learn_name(object.text(path)));
    WITHHELD.with_borrow_mut(|withheld| {
        fields::walk(ty, object, &mut |place: &Place<'_>, value: &Value| {
            let text = value.as_str().filter(|text| text.len() >= SHORTEST)?;
            match place.use_of(text) {
                Use::Name | Use::Message => {}
                Use::Credential => withheld.add_credential(text),
                // It repeats the rest of the object.
                _ if is_a_manifest(place.label) && place.path[0] == "metadata" => {}
                Use::Unknown | Use::Setting => withheld.add_setting(place.label, text),
            }
            None
        })
    });
}

impl Withheld {
    fn add(&mut self, value: &str, is_certain: bool) {
        let quoted = Value::from(value).to_string();
        for spelling in [value, &quoted[1..quoted.len() - 1]] {
            let Some(start) = spelling.as_bytes().first_chunk().filter(|_| spelling.len() <= LONGEST) else { continue };
            *self.values.entry(spelling.into()).or_default() |= is_certain;
            let lengths = self.lengths.entry(*start).or_default();
            if let Err(position) = lengths.binary_search(&spelling.len()) {
                lengths.insert(position, spelling.len());
            }
        }
    }

    fn add_credential(&mut self, text: &str) {
        let decoded = STANDARD.decode(text).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        self.add(&STANDARD.encode(text), true);
        for value in [text].into_iter().chain(decoded.as_deref()).map(str::trim) {
            if !["true", "false", "none", "null"].contains(&value) {
                self.add(value, true);
                self.add(&crate::model::escape(value), true);
                self.add_parts(value);
            }
        }
    }

    fn add_setting(&mut self, label: &str, text: &str) {
        self.add_word(label, text.trim());
        self.add_parts(text);
    }

    /// A command line, a file or a URL is seldom echoed whole.
    fn add_parts(&mut self, text: &str) {
        static PART: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"(?:([\w.-]+)["']?(?:=|: )\s*["']?)?((?:[^\s,;&"'=]|=+$)+)"#));
        if let Some((_, rest)) = text.split_once("://") {
            let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let password = authority.rsplit_once('@').and_then(|(login, _)| login.split_once(':'));
            password.into_iter().for_each(|(_, password)| self.add(password, true));
            self.add_word("", path);
        }
        if !text.contains([' ', '\n', '=', '"']) {
            return;
        }
        for part in PART.captures_iter(text) {
            let value = part[2].strip_prefix("-p").unwrap_or(&part[2]);
            match part.get(1).map(|label| label.as_str()) {
                Some(label) if names_a_credential(label) && !["true", "false", "null"].contains(&value) => {
                    self.add(value, true)
                }
                Some(label) => self.add_word(label, value),
                None if value.contains(|c: char| c.is_ascii_digit()) => self.add_word("", value),
                None => {}
            }
        }
    }

    fn add_word(&mut self, label: &str, value: &str) {
        if could_be_a_credential(value) && !is_a_locator(label, value) {
            self.add(value, false);
        }
    }
}

/// It is no flag, no size or version, no URL as a whole, and no word such as `postgres` or `IfNotPresent`.
fn could_be_a_credential(value: &str) -> bool {
    let bytes = value.as_bytes();
    let is_number = value.trim_start_matches('v').trim_start_matches(|c: char| !c.is_alphabetic()).len() <= 3;
    let is_camel = bytes.first().is_some_and(u8::is_ascii_uppercase)
        && !bytes.windows(3).any(|three| three.iter().all(u8::is_ascii_uppercase));
    let is_word = bytes.iter().all(u8::is_ascii_alphabetic) && (value.len() <= TELLING || is_camel);
    value.len() >= 6 && !is_number && !is_word && !value.starts_with("--") && !value.contains("://")
}

fn is_a_locator(label: &str, value: &str) -> bool {
    let label = squashed(label);
    let is_guarded =
        ["secret", "token", "pass", "key"].iter().any(|it| label.contains(it)) || value.contains([' ', '?']);
    label.ends_with("name") || (!is_guarded && LOCATORS.split(' ').any(|end| label.ends_with(end)))
}

pub fn hide(text: &str, is_for_credentials_only: bool) -> String {
    WITHHELD.with_borrow(|withheld| {
        let is_part = |c: char| c.is_alphanumeric();
        let value_at = |start: usize| {
            let lengths = withheld.lengths.get(text.as_bytes()[start..].first_chunk()?)?;
            lengths.iter().rev().filter_map(|length| text.get(start..start + length)).find(|value| {
                let stands_alone =
                    || !text[..start].ends_with(is_part) && !text[start + value.len()..].starts_with(is_part);
                withheld.values.get(*value).is_some_and(|is_certain| *is_certain || !is_for_credentials_only)
                    && (value.len() >= TELLING || stands_alone())
                    && !withheld.names.contains(*value)
            })
        };
        let (mut masked, mut end) = (String::with_capacity(text.len()), 0);
        for (start, character) in text.char_indices() {
            // Values can overlap, and no end of one may be left showing.
            match value_at(start) {
                Some(value) => {
                    masked.push_str(if start < end { "" } else { HIDDEN });
                    end = end.max(start + value.len());
                }
                None if start >= end => masked.push(character),
                None => {}
            }
        }
        masked
    })
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Secret;
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::model::fixtures;

    fn learn_spec(spec: Value) {
        let ty = ResourceType { group: "acme.test".into(), kind: "Database".into(), ..ResourceType::default() };
        learn(&ty, &json!({"metadata": {"name": "orders-db"}, "spec": spec}));
    }

    #[test]
    fn an_echo_is_masked_whatever_the_field_is_called() {
        learn_spec(json!({
            "adminPassword": "pony", "blob": "hunter2", "command": "mysql -phunter3x -h db", "a": ["--pin", "hunter4"],
            "values": "db:\n  login: hunter-five\n", "notify": "https://u:hunter6@chat.test/hooks/hunter7", "q": "hun\"ter8",
        }));
        learn(&ResourceType::of::<Secret>(), &json!({"data": {"key": STANDARD.encode("hunter nine")}}));
        let echoes = [
            "pony",
            "hunter2",
            "hunter3x",
            "hunter4",
            "hunter-five",
            "hunter6",
            "/hooks/hunter7",
            "hun\\\"ter8",
            "hunter nine",
            "aHVudGVyIG5pbmU=",
        ];
        for echo in echoes {
            assert_eq!(hide(&format!("cannot use '{echo}'."), false), "cannot use '[masked]'.");
        }
    }

    #[test]
    fn what_an_error_is_about_stays() {
        learn_spec(json!({
            "engine": "postgres", "size": "100GiB", "region": "eu-west-1", "bucket": "shop-logs", "source": "orders-db",
            "pull": "IfNotPresent", "subnetId": "subnet-0abc", "password": "pony", "version": "v1.22.3",
        }));
        let text = "postgres v1.22.3 orders-db: 100GiB of shop-logs in eu-west-1, subnet-0abc IfNotPresent ponytail";
        assert_eq!(hide(text, false), text);
    }

    proptest! {
        #![proptest_config(fixtures::seeded())]
        #[test]
        fn no_password_survives_in_any_text(password in fixtures::hostile(), around in fixtures::hostile()) {
            let password = format!("hunter{password}hunter");
            learn_spec(json!({"password": password}));
            let masked = crate::mask::mask(&format!("{around}{password}{around}"));
            prop_assert!(!masked.contains("hunter"), "{masked}");
        }
    }
}
